"""Reads the types and the expressions of C."""

import re
from collections import ChainMap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fieldsmith.proof.c.code import (
    Code,
    Frame,
    Signature,
    cast,
    choice,
    combined,
    integer,
    is_true,
    literal,
    loaded,
    member,
    operation,
    unread,
)
from fieldsmith.proof.c.flat import size_of
from fieldsmith.proof.c.intrinsics import INTRINSICS, STATEMENTS
from fieldsmith.proof.c.objects import (
    ANY_WORD,
    INT,
    NULL,
    PAIR,
    Array,
    Int,
    PointerTo,
    Struct,
    Type,
    allocate,
    blank,
    copied,
)
from fieldsmith.proof.c.operators import promoted, public
from fieldsmith.proof.c.unit import ALIGNED, Declaration, Node

if TYPE_CHECKING:
    from fieldsmith.proof.c.machine import Machine

_WORD = Int(64)


def is_a(node: Node, *kinds: str) -> bool:
    return type(node).__name__ in kinds


def _number(text: str) -> Code:
    found = re.fullmatch(r"(0x[\da-fA-F]+|[1-9]\d*|0)(u?)", text)
    kinds = (INT, Int(32), Int(64, True), _WORD)
    for kind in kinds if found else ():
        assert found
        is_allowed = not found[2] if kind.is_signed else found[2] or "x" in text
        if is_allowed and (value := int(found[1], 0)) <= kind.most:
            return literal(kind, value)
    raise unread(f"the constant {text}")


class Expressions:
    """Of one declaration at file scope."""

    def __init__(self, machine: "Machine", declaration: Declaration) -> None:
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
        if is_a(node, "Typename", "TypeDecl", "Typedef") or (
            is_a(node, "Decl") and node.bitsize is None
        ):
            return self._type(node.type)
        if is_a(node, "IdentifierType"):
            return self._machine.type_named(" ".join(node.names))
        if is_a(node, "PtrDecl") and "restrict" not in node.quals:
            return PointerTo(self._type(node.type))
        if is_a(node, "ArrayDecl") and node.dim and 0 < (length := self._fixed(node.dim)) < 1 << 16:
            return Array(self._type(node.type), length)
        if is_a(node, "Struct") and node.decls is None:
            return self._machine.type_named(f"struct {node.name}")
        if is_a(node, "Struct", "Union") and node.decls and not self._name:
            return self._aggregate(node)
        raise unread("this type")

    def _aggregate(self, node: Node) -> Struct:
        """A union is a row of words, which only a cast reaches. Alignment may add no padding."""
        members = {each.name: self._type(each) for each in node.decls}
        alignment = members.pop(ALIGNED, None)
        kind = Struct((*members,), (*members.values(),))
        if is_a(node, "Union"):
            if {size_of(each) % 8 for each in kind.members} != {0}:
                raise unread("this union")
            kind = Struct(("",), (Array(ANY_WORD, max(map(size_of, kind.members)) // 8),))
        if alignment and size_of(kind) % size_of(alignment):
            raise unread("a type that its alignment pads")
        return kind

    def named_type(self, name: str, nodes: list[Node]) -> Type:
        if not name.startswith("struct "):
            return next(
                (self._type(x) for x in nodes if is_a(x, "Typedef") and x.name == name), None
            )
        node = nodes[0]
        while not is_a(node, "Struct"):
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
        if is_a(nodes[0].type, "Enum"):
            self._enumerate(nodes[0].type)
            return self._scope[name][0], False
        node: Node = next((each for each in nodes if each.name == name), None)
        if not (is_a(node, "Decl") and node.init and node.quals == ["const"]):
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
        if is_a(node.type, "ArrayDecl") and not node.type.dim and is_a(node.init, "InitList"):
            return Array(self._type(node.type.type), len(node.init.exprs))
        return self._type(node)

    def _initial(self, node: Node, kind: Type) -> Code:
        """Braces may not be left out. What a list leaves out is zero."""
        if not is_a(node, "InitList"):
            return cast(self._value(node), kind)
        if not isinstance(kind, Array | Struct):
            raise unread("braces around a number")
        kinds = kind.members if isinstance(kind, Struct) else (kind.item,) * kind.length
        if len(node.exprs) > len(kinds):
            raise unread("too long a list")
        rest = copied(blank(kind, NULL.cells.variable, 0))[len(node.exprs) :]
        items = map(self._initial, node.exprs, kinds)
        return combined(kind, lambda _, *values: [*values, *rest], *items)

    def _lookup(self, name: str) -> tuple[Code, bool]:
        if name in self._scope:
            return self._scope[name][0], self._scope[name][1] is not None
        if name == "NULL" and name not in self._machine.unit.named:
            return literal(PointerTo(None), NULL), False
        return self._machine.constant(name)

    def _address(self, node: Node) -> Code:
        """Its `kind` is that of the object."""
        if is_a(node, "ID") and (found := self._lookup(node.name))[1]:
            return found[0]
        if is_a(node, "ArrayRef"):
            start, offset = self._value(node.name), self._value(node.subscript)
            if start.kind != PAIR:
                return self._target(operation("+", start, offset))
            pair, offset = self._address(node.name), cast(offset, INT)
            return combined(_WORD, lambda _, at, k: member(at, (0, 1).index(k)), pair, offset)
        if is_a(node, "UnaryOp") and node.op == "*":
            return self._target(self._value(node.expr))
        if is_a(node, "StructRef"):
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
        if is_a(node, "Constant"):
            return _number(node.value)
        if is_a(node, "ID") and not (found := self._lookup(node.name))[1]:
            return found[0]
        if is_a(node, "BinaryOp"):
            return operation(node.op, self._value(node.left), self._value(node.right))
        if is_a(node, "TernaryOp"):
            return choice(*map(self._value, (node.cond, node.iftrue, node.iffalse)))
        if is_a(node, "Cast"):
            return cast(self._value(node.expr), self._type(node.to_type), is_written=True)
        if is_a(node, "CompoundLiteral") and isinstance(kind := self._type(node.type), Struct):
            return self._initial(node.init, kind)
        if is_a(node, "FuncCall") and is_a(node.name, "ID") and node.name.name not in self._scope:
            return self._call(node.name.name, node.args.exprs if node.args else [])
        if is_a(node, "UnaryOp") and node.op == "sizeof":
            return literal(self._machine.size_type, size_of(self._address(node.expr).kind))
        if is_a(node, "UnaryOp") and node.op == "&":
            address = self._address(node.expr)
            return address._replace(kind=PointerTo(address.kind))
        if is_a(node, "UnaryOp") and node.op in ("-", "~", "!"):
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
