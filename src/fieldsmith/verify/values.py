"""The value checker: every function against its contract's model."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, cycle, islice, product, zip_longest
from typing import Any

from fieldsmith.representations.contracts import Contract, Kind
from fieldsmith.runtime.calls import Call, Library, Outcome, Placement
from fieldsmith.runtime.machine import FaultError
from fieldsmith.verify.directed import Inputs, directed, exhaustive, operation_of
from fieldsmith.verify.effort import Effort
from fieldsmith.verify.numbers import Numbers, constant
from fieldsmith.verify.outcomes import describe, find_failure
from fieldsmith.verify.report import VALUES, Failure
from fieldsmith.verify.task import CHAIN, RETURNS, Findings
from fieldsmith.verify.watchdog import Watchdog

Sharing = Mapping[str, tuple[str, int]]

_KERNELS = ("add", "sub", "mul", "sqr", "mul_wide", "reduce", "mul_c0", "mul_c1", "sq_c0", "sq_c1")
_BUDGET = 0.006
"""Seconds for a function in a small field. Kernels and roots get several times as long."""
_EDGE_CASES = 48
_CHAIN_POOL = 4


def sharings(contract: Contract) -> Iterator[Sharing]:
    """Yield every way in which the contract lets arguments overlap."""
    names = [each.name for each in contract.parameters]
    for pattern in contract.aliasings():
        shared = {names[i]: (names[first], 0) for i, first in enumerate(pattern) if first != i}
        if shared:
            yield shared
        if contract.name == "fp2_mul_fp":
            yield from ({**shared, "b": ("r", coordinate)} for coordinate in (0, 1))
        if contract.gives_coordinate:
            owners = (name for name in names[1:] if name not in shared)
            yield from ({**shared, "r": place} for place in product(owners, (0, 1)))


def overlapping(contract: Contract, inputs: dict[str, Any], shared: Sharing) -> dict[str, Any]:
    """Make inputs that share memory agree, as they must."""
    contents: dict[str, tuple[int, ...]] = {}
    for each in contract.inputs:
        if each.kind in (Kind.ELEMENT, Kind.LIMBS):
            owner, start = shared.get(each.name, (each.name, 0))
            if owner in contents:
                inputs[each.name] = contents[owner][start : start + each.degree]
            contents.setdefault(owner, inputs[each.name])
    return inputs


def _in_turn(*sources: Inputs) -> Inputs:
    return (each for row in zip_longest(*sources) for each in row if each is not None)


class ValueChecker:
    def __init__(self, library: Library, effort: Effort, watchdog: Watchdog) -> None:
        self._library, self._plan, self._effort, self._watchdog = (
            library,
            library.plan,
            effort,
            watchdog,
        )
        self._budget = _BUDGET * effort.scale

    def check(self, subject: str) -> Findings:
        findings = Findings()
        numbers = Numbers(self._plan, subject)
        if subject == CHAIN:
            self._chain(numbers, findings)
            return findings
        placements = cycle((Placement.END, Placement.START, Placement.SKEWED))
        for inputs, shared in self._cases(numbers, self._library.contracts[subject]):
            if not self._try(Call(subject, inputs, shared, next(placements)), findings):
                break
        return findings

    def _try(self, call: Call, findings: Findings) -> Outcome | None:
        """Make a call, and return its outcome if that is right."""
        contract = self._library.contracts[call.function]
        findings.cases += 1
        time_limit = self._effort.patience(call.function, call.public_size)
        try:
            outcome = self._watchdog.run(partial(self._library.call, call), call, time_limit)
        except FaultError as fault:
            failure: Failure | None = Failure(call.function, RETURNS, str(fault), describe(call))
        else:
            failure = find_failure(self._plan, contract, call, outcome)
        if failure:
            findings.failures.append((VALUES, failure))
            return None
        return outcome

    def _cases(
        self, numbers: Numbers, contract: Contract
    ) -> Iterable[tuple[dict[str, Any], Sharing]]:
        counts, operation = self._counts(contract), operation_of(contract)
        budget = self._budget * (5 if operation in _KERNELS or operation == "sqrt" else 1)
        seconds = self._effort.case_seconds(contract.name, counts[0])
        fewest = self._effort.fewest_cases(contract.name)
        # A slow function may overrun its budget several times to get through the edge cases.
        total = max(fewest, min(_EDGE_CASES, int(6 * budget / seconds)), int(budget / seconds))

        # Each size in each placement, but for exponents, which are too slow to repeat.
        repeats = 0 if counts == [0] else 1 if operation == "pow" else len(Placement)
        sized = (numbers.inputs(contract, numbers.mixed, n) for n in counts for _ in range(repeats))
        aimed = directed(numbers, contract)
        corners = self._corners(numbers, contract, counts[0])
        drawn = (numbers.inputs(contract, numbers.mixed, count) for count in cycle(counts[:4]))
        first = islice(aimed, fewest if operation == "sqrt" else 0)
        varied = chain(first, _in_turn(aimed, corners, drawn, drawn))
        for inputs in chain(sized, islice(varied, total), exhaustive(numbers, contract)):
            yield inputs, {}

        overlaps = list(sharings(contract))
        for repeat in range(max(2 - (operation == "sqrt"), total // 4 // max(1, len(overlaps)))):
            for shared in overlaps:
                inputs = numbers.inputs(contract, numbers.mixed if repeat else numbers.uniform, 2)
                if operation == "sqrt" and repeat % 2 == 0:
                    a = contract.inputs[0]
                    inputs["a"] = numbers.form(numbers.square(a.degree), a.bound)
                yield overlapping(contract, inputs, shared), shared

    def _counts(self, contract: Contract) -> list[int]:
        """Return the public sizes to try: small ones first, then those around an element's size."""
        size, operation = self._plan.element_bytes, operation_of(contract)
        if operation == "batch_inv":
            return [2, 0, 1, 3, 4, 7]
        if operation == "decode_reduce":
            return [size + 1, size, 2 * size, size - 1, 2 * size + 1, 3, 0, 1, 5 * size - 3]
        if operation == "log":
            return [3, 0, 1, 2]
        if operation == "pow":
            longer = (self._plan.encoded_bytes + 1, 33, 9)
            budget = 5 * self._budget
            affordable = (n for n in longer if self._effort.seconds(contract.name, n) < budget)
            return [1, 0, 2, 3, 1, 5, *islice(affordable, 1)]
        return [0]

    def _corners(self, numbers: Numbers, contract: Contract, count: int) -> Inputs:
        """Yield each corner in all operands, then every pair of corners in alternate operands."""
        corners = numbers.corners(contract.inputs[0].bound or self._plan.p)
        corners[1] = -1  # the largest that each operand can be
        pairs = list(product(corners, repeat=2)) if contract.inputs[1:] else []
        numbers.random.shuffle(pairs)
        for values in (*((x,) for x in corners), *pairs):
            yield {
                each.name: numbers.argument(each, constant(x), count)
                for each, x in zip(contract.inputs, cycle(values))
            }

    def _chain(self, numbers: Numbers, findings: Findings) -> None:
        """Feed results back in, so that functions meet the forms that the library itself makes."""
        plan, budget = self._plan, 20 * self._budget
        usable = [
            contract
            for contract in self._library.contracts.values()
            if any(each.kind is Kind.ELEMENT for each in contract.parameters)
            and self._effort.seconds(contract.name, 2) < budget / 100
        ]
        results: dict[tuple[int, int], list[Any]] = {}
        while budget > 0:
            contract = numbers.random.choice(usable)
            budget -= self._effort.case_seconds(contract.name, 2)
            inputs = numbers.inputs(contract, numbers.mixed, 2)
            for each in contract.inputs:
                bound = numbers.random.choice((each.bound, plan.bound))
                if each.kind is Kind.ELEMENT and (each.degree, bound) in results:
                    inputs[each.name] = numbers.random.choice(results[each.degree, bound])
            outcome = self._try(Call(contract.name, inputs), findings)
            if outcome is None:
                return
            for each in contract.outputs:
                if each.kind is Kind.ELEMENT:
                    recent = results.setdefault((each.degree, each.bound), [])
                    recent[:] = [outcome.outputs[each.name], *recent[: _CHAIN_POOL - 1]]
