"""Chooses calls of a lane function, and judges their results, in any representation."""

from collections.abc import Callable, Iterator
from itertools import count, cycle
from typing import Any

from fieldsmith.proof.kernel import Aliasing
from fieldsmith.representations.contracts import TRUE, Contract, Kind, Parameter
from fieldsmith.runtime.calls import Call, Outcome, Placement
from fieldsmith.runtime.lanes import LaneLayout
from fieldsmith.verify.numbers import Numbers
from fieldsmith.verify.outcomes import describe, show
from fieldsmith.verify.report import Failure

STYLES = ("uniform", "largest", "least", "extreme", "near p", "ties", "sparse", "zero", "full")
_EDGES: dict[str, Callable[[int, int], tuple[int, ...]]] = {
    "largest": lambda least, most: (most,),
    "full": lambda least, most: (most,),
    "least": lambda least, most: (least,),
    "extreme": lambda least, most: (least, most),
    "zero": lambda least, most: (0,),
    "ties": lambda least, most: (half := 1 << most.bit_length() >> 1, -half, half - 1, half // 2),
    "sparse": lambda least, most: (0, 0, 0, 1, -1, most),
}
"""What a limb is chosen from, in each style that treats the limbs apart."""
_SUMS = ("_add_lazy", "_sub_lazy", "_mix")


class LaneCases:
    def __init__(self, layout: LaneLayout, contract: Contract) -> None:
        self._plan, self._vectors, self._lanes = layout.plan, layout.vectors, layout.lanes
        self._contract, self._numbers = contract, Numbers(self._plan, f"lanes {contract.name}")
        self._random = self._numbers.random

    def _limbs(self, ranges: list[tuple[int, int]], style: str) -> list[int]:
        """A limb may be a little out of its range."""
        random = self._random
        if style == "uniform":
            return [random.randint(*each) for each in ranges]
        return [random.choice(_EDGES[style](*each)) for each in ranges]

    def _scalar(self, style: str) -> int:
        numbers, bound = self._numbers, self._plan.bound
        fixed = {"largest": bound - 1, "zero": 0}
        draw = numbers.uniform if style == "uniform" else numbers.mixed
        return self._plan.as_held(fixed[style] if style in fixed else draw(bound))

    def coordinate(self, parameter: Parameter, style: str) -> Any:
        if parameter.kind is Kind.SCALARS:
            return self._scalar(style)
        if not (vectors := self._vectors):
            return (self._scalar(style),)
        weight, random = parameter.bound, self._random
        if style == "near p":
            held = random.randint(1, 2 * weight - 1) * self._plan.p + random.randint(-1, 1)
            return vectors.clamped(vectors.digits(held), weight)
        limbs = self._limbs(vectors.limb_ranges(weight), style)
        # A bound on the whole number leaves the lower limbs free only below the largest top limb.
        limbs[-1] -= style == "full"
        return vectors.clamped(limbs, weight)

    def _argument(self, parameter: Parameter, styles: list[str]) -> Any:
        """Each lane has its style."""
        random, lanes = self._random, self._lanes
        if parameter.kind is Kind.PATTERN:
            return tuple(tuple(random.choices(x, k=lanes)) for x in (range(lanes), (-1, 0, 1)) * 2)
        if parameter.kind is Kind.CHOICE:
            return random.getrandbits(lanes * (lanes.bit_length() - 1))
        if parameter.kind is Kind.MASK:
            return TRUE * (STYLES.index(styles[0]) % 2)
        parts = range(parameter.degree)
        return [tuple(self.coordinate(parameter, style) for _ in parts) for style in styles]

    def call(self, aliasing: Aliasing, turn: int) -> Call:
        """The first operand goes through the styles, and each other one joins it half the time."""
        contract, random = self._contract, self._random
        names = [each.name for each in contract.parameters]
        styles = [STYLES[(turn + lane) % len(STYLES)] for lane in range(self._lanes)]
        inputs: dict[str, Any] = {}
        objects: dict[int, Any] = {}
        for each, first in zip(contract.parameters, aliasing, strict=True):
            if each.read:
                is_drawn = bool(inputs) and each.kind is not Kind.MASK
                own = [
                    random.choice(STYLES) if is_drawn and random.getrandbits(1) else style
                    for style in styles
                ]
                inputs[each.name] = objects.setdefault(first, self._argument(each, own))
        shared = {names[i]: (names[first], 0) for i, first in enumerate(aliasing) if first != i}
        return Call(contract.name, inputs, shared, random.choice(list(Placement)[:2]))

    def values(self) -> Iterator[Call]:
        """Go through every aliasing: none, the result as one input or as all, then the rest."""

        def rank(aliasing: Aliasing) -> int:
            sharing = [first for index, first in enumerate(aliasing) if first != index]
            return 0 if not sharing else 1 if sharing == [0] or not any(aliasing) else 2

        return map(self.call, cycle(sorted(self._contract.aliasings(), key=rank)), count())


def judge_lanes(
    layout: LaneLayout, contract: Contract, call: Call, outcome: Outcome
) -> Failure | None:
    plan, vectors = layout.plan, layout.vectors
    (result,), inputs = contract.outputs, contract.inputs
    (expected,) = contract.expect(*(layout.meaning(x, call.inputs[x.name]) for x in inputs))
    held = outcome.outputs[result.name]

    def failure(claim: str, more: str = "") -> Failure:
        return Failure(contract.name, claim, f"{result.name} = {show(held)}{more}", describe(call))

    if layout.meaning(result, held) != expected:
        return failure(contract.summary, f", not {show(layout.to_stored(result, expected))}")
    coordinates = [each for element in held for each in element]
    if result.kind is Kind.LANES and vectors:
        weights = [each.bound for each in inputs if each.kind is Kind.LANES]
        is_sum = any(each in contract.name for each in _SUMS)
        weight = result.bound or (sum if is_sum else max)(weights)
        if any(vectors.clamped(limbs, weight) != limbs for limbs in coordinates):
            return failure(vectors.describe_range(weight))
    else:
        numbers = coordinates if result.kind is Kind.SCALARS else [x for (x,) in coordinates]
        if not all(plan.is_below(x, plan.bound) for x in numbers):
            return failure(f"{result.name} < {plan.describe_bound(plan.bound)}")
    if outcome.damaged:
        detail = f"memory changed in or beside {' and '.join(outcome.damaged)}"
        return Failure(contract.name, "It writes only its results.", detail, describe(call))
    return None
