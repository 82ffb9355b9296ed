"""`pack` and `unpack` on each path: every lane is its element, in range, and all else is kept."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from fieldsmith.proof.c.code import Frame, Signature, load, member
from fieldsmith.proof.c.elements import Element, element_type
from fieldsmith.proof.c.field import Value
from fieldsmith.proof.c.flat import Flat, size_of
from fieldsmith.proof.c.forms import Form, whole
from fieldsmith.proof.c.goals import Context, Goal
from fieldsmith.proof.c.objects import DOUBLE, Array, Int, Pointer, PointerTo, Real, allocate
from fieldsmith.proof.c.operators import exact
from fieldsmith.proof.program import CALLS, READABLE, RefusalError
from fieldsmith.representations.contracts import Contract, Kind, Parameter
from fieldsmith.representations.doubles import DoublePlan
from fieldsmith.representations.ifma import IfmaPlan
from fieldsmith.representations.lane_contracts import (
    LANE_COUNTS,
    VectorPlan,
    kernel_contracts,
    lane_contracts,
    operation_of,
)
from fieldsmith.representations.plan import Plan

_MOVES = ("pack", "unpack")


class Holding(NamedTuple):
    """A function on one path, and how that path holds its lanes."""

    contract: Contract
    lanes: int
    unit: VectorPlan | None
    """None for plain elements. Eight lanes on a unit of four are two such vectors."""
    suffix: str

    @property
    def is_paired(self) -> bool:
        return self.unit is not None and self.unit.lanes < self.lanes

    @property
    def stem(self) -> str:
        if self.unit is None:
            return "plain_lanes" + f"_x{self.lanes}" * (self.lanes != 4)
        if isinstance(self.unit, IfmaPlan):
            return f"ifma_lanes_x{self.lanes}"
        return "paired_lanes" if self.is_paired else "lanes"


def holdings(
    plan: Plan, lanes: int, units: Sequence[VectorPlan], is_dispatched: bool
) -> Iterator[Holding]:
    if lanes not in LANE_COUNTS:
        return
    paths: list[tuple[int, VectorPlan | None, str]] = [
        (count, each, f"_{each.unit}" * is_dispatched)
        for each in units
        for count in sorted({each.lanes, lanes})
    ]
    if is_dispatched or not units:
        paths.append((lanes, None, "_plain" * bool(units)))
    for count, unit, suffix in paths:
        listed = lane_contracts(plan, count).values()
        yield from (Holding(x, count, unit, suffix) for x in listed if operation_of(x) in _MOVES)


class _Subtraction(Goal):
    claim = "It takes a number below 2p, with a limb on top, to its residue."

    def prove(self) -> None:
        plan, bits = self.plan, self.word_bits
        number = self.number(value := self.field.fresh(), 2 * plan.p)
        *limbs, top = self.integers.digits(number, bits, plan.limbs + 1)
        x, m = (allocate(Array(Int(bits), plan.limbs), name) for name in "xm")
        self.memory.store(x, limbs)
        self.memory.store(m, [*plan.words(plan.p)])
        m.cells.variable.is_writable = False
        self.context.follow(self, [member(x, 0), member(x, 0), top, member(m, 0)])
        found = whole(self.words(member(x, 0), plan.limbs, bits), bits)
        self.require(self.integers.is_at_most(found, plan.p - 1), "it may be p or more")
        self.require(self.agree((self.residue(found),), (value,)), "it may be another")


class Packing(Goal):
    reads_casts = True

    def __init__(self, holding: Holding, context: Context, choose: Callable[[], bool]) -> None:
        super().__init__(context, choose)
        self._holding, self.claim = holding, holding.contract.summary
        self._frame, self._word = Frame(self, {}, 0), Int(self.word_bits)

    def _unit(self, each: Parameter) -> VectorPlan | None:
        return self._holding.unit if each.kind is Kind.LANES else None

    def _places(self, start: Flat, each: Parameter) -> list[list[Pointer]]:
        """Return the words of each coordinate of each lane."""
        unit, found = self._unit(each), []
        limbs, step = (unit.limbs, unit.lanes) if unit else (self.plan.limbs, 1)
        for lane in range(each.lanes):
            for part in range(each.degree):
                if unit:
                    first = part * unit.im_offset // 8 + lane // step * step * limbs + lane % step
                elif each.kind is Kind.LANES:
                    first = part * size_of(start.kind) * 4 // self.word_bits + lane * limbs
                else:
                    first = (lane * each.degree + part) * limbs
                kind = DOUBLE if isinstance(unit, DoublePlan) else self._word
                found.append([start.word(first + i * step, kind) for i in range(limbs)])
        return found

    def _bound(self, each: Parameter) -> int:
        unit = self._unit(each)
        return unit.bound_at(each.bound) if isinstance(unit, IfmaPlan) else self.plan.bound

    def _put(self, words: list[Pointer], each: Parameter, value: Value) -> None:
        unit, held = self._unit(each), self._holding.unit
        residue = value * (unit or self.plan).radix
        limbs: Sequence[Form | Real]
        if isinstance(unit, DoublePlan):
            limbs = [
                *map(Real, self.signed_digits(residue, unit.bits, unit.limb_ranges(each.bound)))
            ]
        else:
            bits, word = unit.bits if unit else self.word_bits, self.word_bits
            if unit or not held:
                places = {*range(0, bits * len(words), word)}
            else:  # a limb is read as a whole word, and then masked
                places = {i * held.bits + end for i in range(held.limbs) for end in (0, word)}
            number = self.number(residue, self._bound(each))
            limbs = self.integers.in_pieces(number, bits, len(words), places)
        for pointer, limb in zip(words, limbs, strict=True):
            self.memory.store(pointer, limb)

    def _get(self, words: list[Pointer], each: Parameter, what: str) -> Value:
        unit, integers = self._unit(each), self.integers
        values = [load(self._frame, pointer) for pointer in words]
        if isinstance(unit, DoublePlan):
            limbs = [Form.of(value.integer) for value in values]
        else:
            limbs = [Form.of(exact(integers, value, self._word)) for value in values]
        number = whole(limbs, unit.bits if unit else self.word_bits)
        ranges = unit.limb_ranges(each.bound) if unit else ()
        if not (
            all(integers.is_within(x, *ends) for x, ends in zip(limbs, ranges, strict=False))
            and (isinstance(unit, DoublePlan) or integers.is_at_most(number, self._bound(each) - 1))
        ):
            raise RefusalError(CALLS, f"{what} is not shown to be in range")
        return self.residue(number) * pow((unit or self.plan).radix, -1, self.plan.p)

    def _read(self, places: list[list[Pointer]], each: Parameter, function: str) -> Element:
        return tuple(self._get(words, each, f"{each.name} of {function}") for words in places)

    def _write(self, places: list[list[Pointer]], each: Parameter, values: Element) -> None:
        for words, value in zip(places, values, strict=True):
            self._put(words, each, value)

    def _call(self, contract: Contract, signature: Signature, arguments: list[Any]) -> None:
        kinds = (getattr(kind, "target", None) for kind in signature.parameters)
        starts, (output, *inputs) = map(Flat.of, arguments, kinds), contract.parameters
        result, *operands = (self._places(*x) for x in zip(starts, (output, *inputs), strict=True))
        written, *read = ([(id(x), at) for y in z for x, at in y] for z in (result, *operands))
        for each, words in zip(inputs, read, strict=True):
            if {*words} & {*written} and (words != written or each.kind is not output.kind):
                raise RefusalError(CALLS, f"the result of {contract.name} overlaps {each.name}")
        values, *others = map(partial(self._read, function=contract.name), operands, inputs)
        for factors in others:
            values = tuple(x * y for x, y in zip(values, factors, strict=True))
        if not others:
            ones = ((1,) * output.degree,) * output.lanes
            values = tuple(x * contract.model(ones)[0][0] for x in values)  # all are linear
        self._write(result, output, values)

    def _subtract(self, arguments: list[Any]) -> None:
        (r, a, top, m), plan, bits = arguments, self.plan, self.word_bits
        places = [
            [Flat.of(x, self._word).word(i, self._word) for i in range(plan.limbs)] for x in (r, a)
        ]
        is_in_place = all(x.cells is y.cells and x.at == y.at for x, y in zip(*places, strict=True))
        number = whole(
            [*self.words(a, plan.limbs, bits), exact(self.integers, top, self._word)], bits
        )
        if not (
            is_in_place
            and self.words(m, plan.limbs, bits) == [*map(Form.of, plan.words(plan.p))]
            and not Flat.of(m, self._word).words[0][0].cells.variable.is_writable
            and self.integers.is_at_most(number, 2 * plan.p - 1)
        ):
            raise RefusalError(CALLS, "this is not shown to take p, in place, from less than 2p")
        limbs = self.integers.digits(self.number(self.residue(number), plan.p), bits, plan.limbs)
        for pointer, limb in zip(places[0], limbs, strict=True):
            self.memory.store(pointer, limb)

    def _callees(self) -> Iterator[Contract]:
        holding = self._holding
        if holding.is_paired:
            yield from (x for x in lane_contracts(self.plan).values() if operation_of(x) in _MOVES)
        elif holding.unit:
            for name, each in kernel_contracts(self.plan, holding.unit).items():
                if name == "fpx4_mul" or "_rescale_" in name:
                    yield each

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        context, holding, limbs = self.context, self._holding, PointerTo(self._word)
        if context.is_named(name, "subtract_if_above"):
            kinds = (limbs, limbs, self._word, limbs)
            context.lemma(name, Signature(self._word, kinds), _Subtraction)
            return self._subtract
        for each in self._callees():
            # The functions on four lanes are proved as one more path of those on eight.
            if context.is_outside(name, each.name + holding.suffix, not holding.is_paired):
                return partial(self._call, each, signature)
        return super().stand_in(name, signature)

    def _object(self, each: Parameter, declared: Any) -> Pointer:
        if each.kind is Kind.LANES:
            return allocate(declared.target, each.name)
        if declared != PointerTo(element_type(self.plan, each.degree)):
            raise RefusalError(READABLE, "it has another type than its contract")
        return member(allocate(Array(declared.target, each.lanes), each.name), 0)

    def prove(self) -> None:
        contract, kinds = self._holding.contract, self.context.signature().parameters
        r, a = (self._object(*x) for x in zip(contract.parameters, kinds, strict=True))
        starts = [
            Flat.of(x, getattr(y, "target", None)) for x, y in zip((r, a), kinds, strict=True)
        ]
        result, operand = map(self._places, starts, contract.parameters)
        wanted = tuple(self.field.fresh() for _ in operand)
        self._write(operand, contract.parameters[1], wanted)
        a.cells.variable.is_writable = False
        self.context.follow(self, [r, a])
        found = self._read(result, contract.parameters[0], contract.name)
        self.require(self.agree(found, wanted), "a lane may hold another element")
        written = sum(cells[at] is not None for (cells, at), _ in starts[0].words)
        self.require(written == sum(map(len, result)), "it writes beside its lanes")
