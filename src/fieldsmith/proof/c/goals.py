"""The proof of one function: its operands in every case, the run, and the check of its results."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, Protocol

from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.code import Signature, member
from fieldsmith.proof.c.elements import Element, ElementPath, coordinates, element_type
from fieldsmith.proof.c.forms import Form
from fieldsmith.proof.c.objects import Array, Int, Pointer, PointerTo, allocate
from fieldsmith.proof.program import CALLS, RefusalError
from fieldsmith.representations.contracts import TRUE, Contract, Kind, Parameter
from fieldsmith.representations.plan import Plan

Layout = tuple[tuple[int, int | None], ...]
"""For each parameter, the one whose object it lies in; and which coordinate, if it is only that."""


class PathEnd(Exception):
    """All that this path was to show has been shown."""


class Context(Protocol):
    """The function under proof, in its translation unit."""

    plan: Plan
    symbol: str

    def follow(self, path: ElementPath, arguments: list[Any]) -> Any: ...

    def contract(self, name: str, signature: Signature) -> Contract | None:
        """Return a callee's contract, if it has one. The proof then rests on that callee."""

    def private(self, name: str) -> str:
        """Return a name without the prefix that the file gives to its own."""

    def is_named(self, name: str, private: str) -> bool:
        """Whether this is the file's own function of that name."""

    def is_assembly(self, name: str) -> bool:
        """Whether this is one of the kernels that a dispatcher has for this function."""

    def is_outside(self, name: str, function: str, rests_on_it: bool) -> bool:
        """Whether this is that function of the library, and another file defines it."""

    def signature(self) -> Signature: ...

    def kernel(self, name: str, contract: Contract) -> None:
        """Prove a private function as a portable kernel."""

    def lemma(
        self, name: str, signature: Signature, goal: Callable[..., "Goal"] | None, size: int = 0
    ) -> None:
        """Prove a private function, which must have this type. With no goal, rest on its tests.

        One that takes a public size has a proof for each.
        """


class Goal(ElementPath):
    """One path of a proof. It uses the contracts of the API's functions that it calls."""

    claim = ""

    def __init__(self, context: Context, choose: Callable[[], bool]) -> None:
        super().__init__(context.plan, choose)
        self.context = context

    def prove(self) -> None:
        raise NotImplementedError

    def require(self, holds: bool, detail: str) -> None:
        if not holds:
            raise RefusalError(self.claim, detail)

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        contract = self.context.contract(name, signature)
        return partial(meanings.call, self, contract) if contract else None

    def operand(self, name: str, value: Element | None, bound: int = 0) -> Pointer:
        """Return an element in memory. Without a value, it is one of Fp that is to be written."""
        pointer = allocate(element_type(self.plan, len(value or (0,))), name)
        if value:
            self.write(pointer, value, bound or self.plan.bound)
            pointer.cells.variable.is_writable = False
        return pointer

    def result(self, pointer: Pointer, degree: int = 1, bound: int = 0) -> Element:
        return self.read(pointer, degree, bound or self.plan.bound, "the result")


def layouts(contract: Contract) -> Iterator[Layout]:
    """Yield the ways in which operands may overlap a result, starting with none."""
    parameters = contract.parameters
    for aliasing in contract.aliasings():
        if any(first not in (0, at) for at, first in enumerate(aliasing)):
            continue  # operands that are only read
        if any(aliasing[at] != at for at in range(len(aliasing))) and not contract.outputs:
            continue
        options: list[list[tuple[int, int | None]]] = [[(first, None)] for first in aliasing]
        for (at, each), (other, whole) in product(enumerate(parameters), repeat=2):
            are_elements = each.kind is whole.kind is Kind.ELEMENT
            if are_elements and each.degree < whole.degree and 0 in (at, other):
                options[at] += [(aliasing[other], 0), (aliasing[other], 1)]
        yield from product(*options)


class Function(Goal):
    """A function of the API, under one layout."""

    def __init__(
        self, contract: Contract, layout: Layout, context: Context, choose: Callable[[], bool]
    ) -> None:
        super().__init__(context, choose)
        self.contract, self.claim, self._layout = contract, contract.summary, layout

    def value(self, parameter: Parameter) -> Element:
        return tuple(self.field.fresh() for _ in range(parameter.degree))

    def _fill_limbs(self, pointer: Pointer, limbs: list[Any]) -> None:
        self.memory.store(pointer, [limbs])

    def _fill(self, pointer: Pointer, each: Parameter) -> None:
        plan, integers = self.plan, self.integers
        if each.kind is Kind.ENCODING:
            size, data = plan.encoded_bytes, []
            for _ in range(each.degree):
                ends = (plan.p, 256**size - 1) if self.choose() else (0, plan.p - 1)
                digits = integers.digits(integers.fresh(*ends), 8, size)
                data += digits[:: meanings.byte_order(self.contract)]
            self.memory.store(pointer, data)
        elif each.kind in (Kind.WIDE, Kind.LIMBS):
            length = plan.limbs * (2 if each.kind is Kind.WIDE else 1)
            number = integers.fresh(0, each.bound - 1)
            self._fill_limbs(pointer, integers.digits(number, plan.word_bits, length))
        elif meanings.operation(self.contract) in meanings.CHOICES:
            for at in coordinates(pointer, each.degree):
                limbs = [integers.fresh(0, (1 << plan.word_bits) - 1) for _ in range(plan.limbs)]
                self._fill_limbs(at, limbs)
        else:
            self.write(pointer, self.value(each), each.bound)

    def _object(self, index: int, each: Parameter) -> Pointer:
        sharing = [
            x
            for x, (first, _) in zip(self.contract.parameters, self._layout, strict=True)
            if first == index
        ]
        is_bytes = each.kind is Kind.ENCODING
        data = Array(Int(8), each.degree * self.plan.encoded_bytes)
        kind = meanings.parameter_type(self.plan, each)
        assert isinstance(kind, PointerTo)
        pointer = allocate(data if is_bytes else kind.target, each.name)
        variable = pointer.cells.variable
        for reader in sorted((x for x in sharing if x.read), key=lambda x: -x.degree)[:1]:
            part = self._layout[self.contract.parameters.index(reader)][1]
            self._fill(pointer if part is None else member(pointer, part), reader)
            self.memory.inputs.add(variable)
        variable.is_writable = any(x.written for x in sharing)
        if variable.is_writable:
            self.memory.outputs.add(variable)
        return member(pointer, 0) if is_bytes else pointer

    def arguments(self) -> list[Any]:
        objects: dict[int, Any] = {}
        for index, each in enumerate(self.contract.parameters):
            if each.kind is Kind.SMALL:
                objects[index] = self.integers.fresh(0, meanings.MASK.most)
            elif each.kind is Kind.MASK:
                objects[index] = Form.of(TRUE * self.choose())
            elif self._layout[index] == (index, None):
                objects[index] = self._object(index, each)
        return [
            objects[x] if part is None else member(objects[x], part) for x, part in self._layout
        ]

    def run(self, arguments: list[Any]) -> bool | None:
        """Return the function's mask, if it has one."""
        self.memory.has_output = False
        returned = self.context.follow(self, arguments)
        self.memory.outputs, self.memory.has_output = set(), False
        try:
            return meanings.mask_value(self, returned) if self.contract.returns_mask else None
        except RefusalError as refusal:
            raise RefusalError(self.claim, refusal.detail) from None

    def _limbs(self, pointers: list[Pointer]) -> list[list[Form]]:
        plan, degree = self.plan, self.contract.parameters[0].degree
        parts = (at for each in pointers for at in coordinates(each, degree))
        return [self.words(member(member(at, 0), 0), plan.limbs, plan.word_bits) for at in parts]

    def _prove_choice(self, arguments: list[Any]) -> None:
        count = len(self.contract.outputs)
        pair = arguments[-3:-1][:: -1 if meanings.mask_value(self, arguments[-1]) else 1]
        wanted = self._limbs(pair[:count])
        self.run(arguments)
        self.require(self._limbs(arguments[:count]) == wanted, "other limbs may be left")

    def prove(self) -> None:
        contract, arguments = self.contract, self.arguments()
        if meanings.operation(contract) in meanings.CHOICES:
            return self._prove_choice(arguments)
        wanted, wanted_mask = meanings.outcome(self, contract, arguments)
        self.require(self.run(arguments) == wanted_mask, "the mask may be wrong")
        for each in contract.outputs:
            if each.kind is Kind.WIDE:
                excess = self.integer(arguments[0], each.bound, "the result") - wanted
                return self.require(self.integers.is_within(excess, 0, 0), "it may be another")
            if each.kind is Kind.ENCODING:
                numbers = meanings.encoded(self, contract, arguments[0], each.degree)
                if not all(self.integers.is_at_most(x, self.plan.p - 1) for x in numbers):
                    raise RefusalError(CALLS, "the bytes are not shown to be below p")
                result = tuple(map(self.residue, numbers))
            else:
                result = self.result(arguments[0], each.degree, each.bound)
            self.require(self.agree(result, wanted), "the result may be another")
        return None


class ZeroTest(Function):
    """In Fp, the limbs are those of one of the multiples of p in their range, or of none."""

    def _fill(self, pointer: Pointer, each: Parameter) -> None:
        multiples = [self.plan.words(x) for x in range(0, each.bound, self.plan.p)]
        if (case := self.one_of(len(multiples) + 1)) < len(multiples):
            return self._fill_limbs(pointer, [*map(Form.of, multiples[case])])
        self.write(pointer, (self.field.fresh(is_unit=True),), each.bound)
        (limbs,) = self._limbs([pointer])
        for words in multiples:
            self.integers.assume_not_all_zero([x - y for x, y in zip(limbs, words, strict=True)])
        return None
