"""Turns syntax trees into Python functions that run them. What it does not know, it refuses."""

import re
from collections import ChainMap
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
    choice,
    combined,
    integer,
    is_true,
    literal,
    load,
    loaded,
    member,
    operation,
    store,
    unread,
)
from fieldsmith.proof.c.flat import size_of
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.intrinsics import INTRINSICS, STATEMENTS
from fieldsmith.proof.c.objects import (
    ANY_WORD,
    CHAR,
    DOUBLE,
    INT,
    NULL,
    PAIR,
    Array,
    Int,
    Pointer,
    PointerTo,
    Struct,
    Type,
    allocate,
    blank,
    copied,
)
from fieldsmith.proof.c.operators import promoted, public
from fieldsmith.proof.c.tokens import Place, SourceError
from fieldsmith.proof.c.unit import ALIGNED, STANDARD_TYPES, VECTOR, Declaration, Node, Unit
from fieldsmith.proof.program import DEFINED, ENDS, RefusalError

_MOST_STEPS, _MOST_DEPTH = 1_000_000, 20
_WORD, _BYTE = Int(64), Int(8)
_BASIC: dict[str, Type] = {"char": CHAR, "double": DOUBLE, VECTOR: PAIR}
_BASIC |= {"int": INT, "unsigned": Int(32), "unsigned int": Int(32), "unsigned char": _BYTE}
_BASIC |= {"unsigned long long": _WORD, "__int128": Int(128, True), "unsigned __int128": Int(128)}

Statement = Callable[[Frame], Any]
"""It gives None, unless the function returns: then a tuple of its result."""


def _is(node: Node, *kinds: str) -> bool:
    return type(node).__name__ in kinds


@contextmanager
def _at(place: Place) -> Iterator[None]:
    try:
        yield
    except SourceError:
        raise
    except RefusalError as refusal:
        raise SourceError(refusal.claim, refusal.detail, place) from None


def _number(text: str) -> Code:
    found = re.fullmatch(r"(0x[\da-fA-F]+|[1-9]\d*|0)(u?)", text)
    kinds = (INT, Int(32), Int(64, True), _WORD)
    for kind in kinds if found else ():
        assert found
        is_allowed = not found[2] if kind.is_signed else found[2] or "x" in text
        if is_allowed and (value := int(found[1], 0)) <= kind.most:
            return literal(kind, value)
    raise unread(f"the constant {text}")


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


class _Reader:
    """Of one declaration at file scope."""

    def __init__(self, machine: Machine, declaration: Declaration) -> None:
        self._machine, self._places = machine, declaration.places
        self._scope = ChainMap[str, tuple[Code, Node]]()
        """Each local name's address and declaration; or an enumerator's value, and None."""
        self._name, self._result = "", Signature(None, ()).result

    def _fixed(self, node: Node) -> int:
        code = self._value(node)
        try:
            return int(public(cast(code, integer(code.kind)).run(self._machine.still)))
        except KeyError:
            raise unread("an array of variable length") from None

    def _type(self, node: Node) -> Type:
        if _is(node, "Typename", "TypeDecl", "Typedef") or (
            _is(node, "Decl") and node.bitsize is None
        ):
            return self._type(node.type)
        if _is(node, "IdentifierType"):
            return self._machine.type_named(" ".join(node.names))
        if _is(node, "PtrDecl") and "restrict" not in node.quals:
            return PointerTo(self._type(node.type))
        if _is(node, "ArrayDecl") and node.dim and 0 < (length := self._fixed(node.dim)) < 1 << 16:
            return Array(self._type(node.type), length)
        if _is(node, "Struct") and node.decls is None:
            return self._machine.type_named(f"struct {node.name}")
        if _is(node, "Struct", "Union") and node.decls and not self._name:
            return self._aggregate(node)
        raise unread("this type")

    def _aggregate(self, node: Node) -> Struct:
        """A union is a row of words, which only a cast reaches. Alignment may add no padding."""
        members = {each.name: self._type(each) for each in node.decls}
        alignment = members.pop(ALIGNED, None)
        kind = Struct((*members,), (*members.values(),))
        if _is(node, "Union"):
            if {size_of(each) % 8 for each in kind.members} != {0}:
                raise unread("this union")
            kind = Struct(("",), (Array(ANY_WORD, max(map(size_of, kind.members)) // 8),))
        if alignment and size_of(kind) % size_of(alignment):
            raise unread("a type that its alignment pads")
        return kind

    def named_type(self, name: str, nodes: list[Node]) -> Type:
        if not name.startswith("struct "):
            return next(
                (self._type(x) for x in nodes if _is(x, "Typedef") and x.name == name), None
            )
        node = nodes[0]
        while not _is(node, "Struct"):
            node = node.type
        return self._type(node)

    def _enumerate(self, node: Node) -> None:
        value = -1
        for each in node.values.enumerators:
            if each.name in self._scope:
                raise unread("an enumerator that hides a variable")
            value = value + 1 if each.value is None else self._fixed(each.value)
            if INT.wrapped(value) != value:
                raise unread("an enumerator that is no int")
            self._scope[each.name] = (literal(INT, value), None)

    def named_constant(self, name: str, nodes: list[Node]) -> tuple[Code, bool]:
        if _is(nodes[0].type, "Enum"):
            self._enumerate(nodes[0].type)
            return self._scope[name][0], False
        node: Node = next((each for each in nodes if each.name == name), None)
        if not (_is(node, "Decl") and node.init and node.quals == ["const"]):
            raise unread(f"{name}, which is no constant")
        kind = self._declared(node)
        if isinstance(kind, PointerTo):
            raise unread(f"{name}, which is a pointer")
        pointer = allocate(kind, name)
        self._machine.still.path.memory.store(
            pointer, self._initial(node.init, kind).run(self._machine.still)
        )
        pointer.cells.variable.is_writable = False
        return literal(kind, pointer), True

    def _declared(self, node: Node) -> Type:
        if _is(node.type, "ArrayDecl") and not node.type.dim and _is(node.init, "InitList"):
            return Array(self._type(node.type.type), len(node.init.exprs))
        return self._type(node)

    def _initial(self, node: Node, kind: Type) -> Code:
        """Braces may not be left out. What a list leaves out is zero."""
        if not _is(node, "InitList"):
            return cast(self._value(node), kind)
        if not isinstance(kind, Array | Struct):
            raise unread("braces around a number")
        kinds = kind.members if isinstance(kind, Struct) else (kind.item,) * kind.length
        if len(node.exprs) > len(kinds):
            raise unread("too long a list")
        rest = copied(blank(kind, NULL.cells.variable, 0))[len(node.exprs) :]
        items = map(self._initial, node.exprs, kinds)
        return combined(kind, lambda _, *values: [*values, *rest], *items)

    def _parameters(self, node: Node) -> list[Node]:
        if not (_is(node.type, "FuncDecl") and node.type.args):
            raise unread("this as a function")
        listed: list[Node] = node.type.args.params
        return [] if len(listed) == 1 and self._type(listed[0]) is None else listed

    def signature(self, name: str, nodes: list[Node]) -> Signature:
        if len(nodes) != 1:
            raise unread("several functions in one declaration")
        node = nodes[0].decl if _is(nodes[0], "FuncDef") else nodes[0]
        declared = map(self._type, self._parameters(node))
        kinds = tuple(PointerTo(x.item) if isinstance(x, Array) else x for x in declared)
        return Signature(self._type(node.type.type), kinds)

    def function(self, name: str, nodes: list[Node]) -> Callable[[Frame, list[Any]], Any] | None:
        if not _is(nodes[0], "FuncDef"):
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

    def _lookup(self, name: str) -> tuple[Code, bool]:
        if name in self._scope:
            return self._scope[name][0], self._scope[name][1] is not None
        if name == "NULL" and name not in self._machine.unit.named:
            return literal(PointerTo(None), NULL), False
        return self._machine.constant(name)

    def _address(self, node: Node) -> Code:
        """Its `kind` is that of the object."""
        if _is(node, "ID") and (found := self._lookup(node.name))[1]:
            return found[0]
        if _is(node, "ArrayRef"):
            start, offset = self._value(node.name), self._value(node.subscript)
            if start.kind != PAIR:
                return self._target(operation("+", start, offset))
            pair, offset = self._address(node.name), cast(offset, INT)
            return combined(_WORD, lambda _, at, k: member(at, (0, 1).index(k)), pair, offset)
        if _is(node, "UnaryOp") and node.op == "*":
            return self._target(self._value(node.expr))
        if _is(node, "StructRef"):
            is_direct = node.type == "."
            base = self._address(node.name) if is_direct else self._target(self._value(node.name))
            if isinstance(base.kind, Struct) and node.field.name in base.kind.names:
                index = base.kind.names.index(node.field.name)
                return combined(base.kind.members[index], lambda _, at: member(at, index), base)
        raise unread("this as an object")

    @staticmethod
    def _target(pointer: Code) -> Code:
        if not isinstance(pointer.kind, PointerTo):
            raise unread("this as a pointer")
        return pointer._replace(kind=pointer.kind.target)

    def _value(self, node: Node) -> Code:
        if _is(node, "Constant"):
            return _number(node.value)
        if _is(node, "ID") and not (found := self._lookup(node.name))[1]:
            return found[0]
        if _is(node, "BinaryOp"):
            return operation(node.op, self._value(node.left), self._value(node.right))
        if _is(node, "TernaryOp"):
            return choice(*map(self._value, (node.cond, node.iftrue, node.iffalse)))
        if _is(node, "Cast"):
            return cast(self._value(node.expr), self._type(node.to_type), is_written=True)
        if _is(node, "CompoundLiteral") and isinstance(kind := self._type(node.type), Struct):
            return self._initial(node.init, kind)
        if _is(node, "FuncCall") and _is(node.name, "ID") and node.name.name not in self._scope:
            return self._call(node.name.name, node.args.exprs if node.args else [])
        if _is(node, "UnaryOp") and node.op == "sizeof":
            return literal(self._machine.size_type, size_of(self._address(node.expr).kind))
        if _is(node, "UnaryOp") and node.op == "&":
            address = self._address(node.expr)
            return address._replace(kind=PointerTo(address.kind))
        if _is(node, "UnaryOp") and node.op in ("-", "~", "!"):
            operand = self._value(node.expr)
            if node.op == "!":
                return combined(INT, lambda _, x: int(not is_true(x)), operand)
            kind = promoted(integer(operand.kind))
            return operation("-", literal(kind, kind.wrapped(-(node.op == "~"))), operand)
        return loaded(self._address(node))

    def _call(self, name: str, nodes: list[Node]) -> Code:
        machine = self._machine
        apply: Callable[..., Any]
        if name in machine.unit.named:
            signature = machine.signature(name)

            def apply(f: Frame, *values: Any) -> Any:
                if stand_in := f.path.stand_in(name, signature):
                    return stand_in([*values])
                return machine.follow(name, f.path, [*values], f.depth + 1)

        elif name in STATEMENTS:
            return STATEMENTS[name]([*map(self._address, nodes)])
        elif name in INTRINSICS:
            signature, apply = INTRINSICS[name]
        else:
            raise unread(f"the name {name}")
        if len(nodes) != len(signature.parameters):
            raise unread(f"this call of {name}")
        arguments = map(cast, map(self._value, nodes), signature.parameters)
        return combined(signature.result, apply, *arguments)._replace(has_calls=True)

    def _effect(self, node: Node) -> Statement:
        """An assignment may be only a whole expression, or an operand of its commas."""
        if _is(node, "ExprList"):
            return self._sequence([self._effect(each) for each in node.exprs])
        if _is(node, "Assignment"):
            name, address, value = (
                node.op[:-1],
                self._address(node.lvalue),
                self._value(node.rvalue),
            )
        elif _is(node, "UnaryOp") and node.op.lstrip("p") in ("++", "--"):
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
        if _is(node.type, "Enum"):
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
        if _is(node, "Compound"):
            items = node.block_items or ()
            return self._block(lambda: self._sequence([self._statement(x) for x in items]))
        if _is(node, "DeclList"):
            return self._sequence([self._statement(each) for each in node.decls])
        if _is(node, "Decl"):
            return self._local(node)
        if _is(node, "For"):
            return self._block(partial(self._loop, node.init, node.cond, node.next, node.stmt))
        if _is(node, "While"):
            return self._block(partial(self._loop, None, node.cond, None, node.stmt))
        if _is(node, "If"):
            test = self._value(node.cond).run
            then, otherwise = self._statement(node.iftrue), self._statement(node.iffalse)
            return lambda f: then(f) if is_true(test(f)) else otherwise(f)
        if _is(node, "Return") and bool(node.expr) == bool(self._result):
            result = (
                cast(self._value(node.expr), self._result) if node.expr else literal(None, None)
            )
            return lambda f: (result.run(f),)
        return self._effect(node)

    def _statement(self, node: Node) -> Statement:
        if node is None or _is(node, "EmptyStatement"):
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
