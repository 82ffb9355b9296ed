"""Turns syntax trees into Python functions that run them. What it does not know, it refuses."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from fieldsmith.proof.c.code import (
    Code,
    Frame,
    Loop,
    Path,
    Signature,
    cast,
    combined,
    is_true,
    literal,
    load,
    operation,
    store,
    unread,
)
from fieldsmith.proof.c.expressions import Expressions, is_a
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.objects import (
    CHAR,
    DOUBLE,
    INT,
    PAIR,
    Array,
    Int,
    Pointer,
    PointerTo,
    Type,
    allocate,
)
from fieldsmith.proof.c.tokens import Place, SourceError
from fieldsmith.proof.c.unit import STANDARD_TYPES, VECTOR, Node, Unit
from fieldsmith.proof.program import DEFINED, ENDS, RefusalError

_MOST_STEPS, _MOST_DEPTH = 1_000_000, 20
_WORD, _BYTE = Int(64), Int(8)
_BASIC: dict[str, Type] = {"char": CHAR, "double": DOUBLE, VECTOR: PAIR}
_BASIC |= {"int": INT, "unsigned": Int(32), "unsigned int": Int(32), "unsigned char": _BYTE}
_BASIC |= {"unsigned long long": _WORD, "__int128": Int(128, True), "unsigned __int128": Int(128)}

Statement = Callable[[Frame], Any]
"""It gives None, unless the function returns: then a tuple of its result."""


@contextmanager
def _at(place: Place) -> Iterator[None]:
    try:
        yield
    except SourceError:
        raise
    except RefusalError as refusal:
        raise SourceError(refusal.claim, refusal.detail, place) from None


def _count(f: Frame) -> None:
    f.path.steps += 1
    if f.path.steps > _MOST_STEPS or f.depth > _MOST_DEPTH:
        raise RefusalError(ENDS, "this runs for too long")


def _require_progress(counters: list[Pointer], seen: set[object]) -> None:
    """Rounds on secrets grow ever slower, so an endless loop would never reach the limit."""
    values = tuple(cells[at] for cells, at in counters)
    if values and all(isinstance(each, int) for each in values):
        if values in seen:
            raise RefusalError(ENDS, "this loop's counter comes back to an earlier value")
        seen.add(values)


class Machine:
    def __init__(self, unit: Unit, pointer_bits: int) -> None:
        self.unit, self.size_type = unit, Int(pointer_bits)
        self._known: dict[tuple[str, str], Any] = {}
        self.still = Frame(Path(Integers(0, bool), 0), {}, 0)
        """Where constant expressions run."""

    def _once(self, name: str, method: str) -> Any:
        """Return what a method of `_Reader` makes of a declaration at file scope."""
        if (name, method) not in self._known:
            if name not in self.unit.named:
                raise unread(f"the name {name}")
            declaration, self._known[name, method] = self.unit.named[name], None
            with _at(declaration.places[0]):
                found = getattr(_Reader(self, declaration), method)(
                    name, self.unit.parse(declaration)
                )
            self._known[name, method] = found
        if self._known[name, method] is None:
            del self._known[name, method]
            raise unread(f"the declaration of {name}")
        return self._known[name, method]

    def type_named(self, name: str) -> Type:
        if name in _BASIC or name == "void":
            return _BASIC.get(name)
        if name in STANDARD_TYPES and name not in self.unit.named:
            return (
                self.size_type
                if name == "size_t"
                else Int(int(name.strip("uint_")), name[0] == "i")
            )
        kind: Type = self._once(name, "named_type")
        return kind

    def constant(self, name: str) -> tuple[Code, bool]:
        """Return an enumerator's value or an object's address, and whether it is the latter."""
        found: tuple[Code, bool] = self._once(name, "named_constant")
        return found

    def signature(self, name: str) -> Signature:
        found: Signature = self._once(name, "signature")
        return found

    def follow(self, name: str, path: Path, arguments: list[Any], depth: int = 0) -> Any:
        return self._once(name, "function")(Frame(path, {}, depth), arguments)


class _Reader(Expressions):
    """Of a function's type and statements too."""

    def _parameters(self, node: Node) -> list[Node]:
        if not (is_a(node.type, "FuncDecl") and node.type.args):
            raise unread("this as a function")
        listed: list[Node] = node.type.args.params
        return [] if len(listed) == 1 and self._type(listed[0]) is None else listed

    def signature(self, name: str, nodes: list[Node]) -> Signature:
        if len(nodes) != 1:
            raise unread("several functions in one declaration")
        node = nodes[0].decl if is_a(nodes[0], "FuncDef") else nodes[0]
        declared = map(self._type, self._parameters(node))
        kinds = tuple(PointerTo(x.item) if isinstance(x, Array) else x for x in declared)
        return Signature(self._type(node.type.type), kinds)

    def function(self, name: str, nodes: list[Node]) -> Callable[[Frame, list[Any]], Any] | None:
        if not is_a(nodes[0], "FuncDef"):
            return None
        (self._result, kinds), self._name = self._machine.signature(name), name
        parameters = [*zip(self._parameters(nodes[0].decl), kinds, strict=True)]
        for each, kind in parameters:
            self._declare(each, kind)
        body = self._statement(nodes[0].body)

        def run(f: Frame, arguments: list[Any]) -> Any:
            _count(f)
            for (each, kind), value in zip(parameters, arguments, strict=True):
                f.variables[each] = allocate(kind, each.name)
                store(f, f.variables[each], value, kind)
            returned = body(f)
            for each, _ in parameters:
                f.variables[each].cells.variable.is_alive = False
            if not returned and self._result:
                raise RefusalError(DEFINED, f"{name} ends without a result")
            return returned and returned[0]

        return run

    def _declare(self, node: Node, kind: Type) -> None:
        if node.name in self._scope:
            raise unread("a variable that hides another")  # a loop's proof must see them all
        self._scope[node.name] = (Code(kind, lambda f: f.variables[node]), node)

    def _effect(self, node: Node) -> Statement:
        """An assignment may be only a whole expression, or an operand of its commas."""
        if is_a(node, "ExprList"):
            return self._sequence([self._effect(each) for each in node.exprs])
        if is_a(node, "Assignment"):
            name, address, value = (
                node.op[:-1],
                self._address(node.lvalue),
                self._value(node.rvalue),
            )
        elif is_a(node, "UnaryOp") and node.op.lstrip("p") in ("++", "--"):
            name, address, value = node.op[-1], self._address(node.expr), literal(INT, 1)
        else:
            return combined(None, lambda *_: None, self._value(node)).run
        kind = address.kind
        if not name:
            return combined(None, partial(store, kind=kind), address, cast(value, kind)).run
        operands: list[Any] = [None, None]  # no call comes between their setting and their use
        old, given = Code(kind, lambda _: operands[0]), Code(value.kind, lambda _: operands[1])
        new = cast(operation(name, old, given), kind).run

        def update(f: Frame, pointer: Pointer, operand: Any) -> None:
            operands[:] = load(f, pointer), operand
            store(f, pointer, new(f), kind)

        return combined(None, update, address, value).run

    def _local(self, node: Node) -> Statement:
        if is_a(node.type, "Enum"):
            self._enumerate(node.type)
            return lambda _: None
        if node.storage or not node.name:
            raise unread("this declaration in a function")
        self._declare(node, kind := self._declared(node))
        initial = node.init and self._initial(node.init, kind).run

        def run(f: Frame) -> None:
            f.variables[node] = pointer = allocate(kind, node.name)
            if initial:
                store(f, pointer, initial(f), kind)

        return run

    @staticmethod
    def _sequence(statements: list[Statement]) -> Statement:
        def run(f: Frame) -> Any:
            for statement in statements:
                if returned := statement(f):
                    return returned
            return None

        return run

    def _block(self, read: Callable[[], Statement]) -> Statement:
        """Read in a new scope, whose variables end with it."""
        self._scope = self._scope.new_child()
        inner, own = read(), [node for _, node in self._scope.maps[0].values() if node]
        self._scope = self._scope.parents

        def run(f: Frame) -> Any:
            returned = inner(f)
            for node in own:
                if pointer := f.variables.pop(node, None):
                    pointer.cells.variable.is_alive = False
            return returned

        return run if own else inner

    def _loop(self, first: Node, condition: Node, last: Node, inner: Node) -> Statement:
        start, test = self._statement(first), self._value(condition).run
        visible = {name: code for name, (code, node) in self._scope.items() if node}
        counters = [node for _, node in self._scope.maps[0].values() if node]
        step, body = self._statement(last), self._statement(inner)

        def run(f: Frame) -> Any:
            def goes_on() -> bool:
                _count(f)
                return is_true(test(f))

            start(f)
            variables = {name: (code.run(f), code.kind) for name, code in visible.items()}
            own = [f.variables[node] for node in counters]
            if not f.path.took_loop(
                self._name, Loop(variables, own, goes_on, partial(body, f), partial(step, f))
            ):
                seen = set[object]()
                while goes_on():
                    _require_progress(own, seen)
                    if returned := body(f):
                        return returned
                    step(f)
            return None

        return run

    def _unplaced(self, node: Node) -> Statement:
        if is_a(node, "Compound"):
            items = node.block_items or ()
            return self._block(lambda: self._sequence([self._statement(x) for x in items]))
        if is_a(node, "DeclList"):
            return self._sequence([self._statement(each) for each in node.decls])
        if is_a(node, "Decl"):
            return self._local(node)
        if is_a(node, "For"):
            return self._block(partial(self._loop, node.init, node.cond, node.next, node.stmt))
        if is_a(node, "While"):
            return self._block(partial(self._loop, None, node.cond, None, node.stmt))
        if is_a(node, "If"):
            test = self._value(node.cond).run
            then, otherwise = self._statement(node.iftrue), self._statement(node.iffalse)
            return lambda f: then(f) if is_true(test(f)) else otherwise(f)
        if is_a(node, "Return") and bool(node.expr) == bool(self._result):
            result = (
                cast(self._value(node.expr), self._result) if node.expr else literal(None, None)
            )
            return lambda f: (result.run(f),)
        return self._effect(node)

    def _statement(self, node: Node) -> Statement:
        if node is None or is_a(node, "EmptyStatement"):
            return lambda _: None
        place = self._places[node.coord.line - 1 if node.coord else 0]
        with _at(place):
            inner = self._unplaced(node)

        def run(f: Frame) -> Any:
            f.path.line = place.line
            try:
                return inner(f)
            except RefusalError:
                with _at(place):
                    raise

        return run
