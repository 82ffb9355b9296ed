"""The leak checker: it follows secrecy through each function of the scalar API.

The emulator sets canaries around every call, so these runs check the calling convention too.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from fieldsmith.representations.contracts import Contract, Kind
from fieldsmith.representations.extras import twos_in_group
from fieldsmith.representations.model import Field
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.calls import Call, Library, Placement
from fieldsmith.runtime.machine import FaultError
from fieldsmith.verify.directed import operation_of
from fieldsmith.verify.effort import TRACED, Effort
from fieldsmith.verify.numbers import Numbers
from fieldsmith.verify.outcomes import describe, describe_breaches, find_failure
from fieldsmith.verify.report import ABI, LEAKS, VALUES, Failure
from fieldsmith.verify.secrecy.follower import Follower
from fieldsmith.verify.stack_rules import check_stack_use
from fieldsmith.verify.stubs import callees_to_stub, install_stubs
from fieldsmith.verify.task import RETURNS, Findings
from fieldsmith.verify.values import overlapping, sharings
from fieldsmith.verify.watchdog import Watchdog

CONVENTION = "It keeps to the calling convention."

_BUDGET = 0.02
"""Seconds for a function in a small field."""


def mark_secrets(follower: Follower, contract: Contract) -> None:
    """All that a function is given is secret, but for pointers, sizes, patterns and choices."""
    kinds = [*enumerate(each.kind for each in contract.parameters)]
    follower.restart(
        [index for index, kind in kinds if kind in (Kind.MASK, Kind.SMALL)],
        [index for index, kind in kinds if kind is Kind.PATTERN],
    )


def _calls(numbers: Numbers, contract: Contract, count: int) -> Iterator[Call]:
    """A compiler may add a path for operands that overlap, or that are not aligned."""
    drawn = partial(numbers.inputs, contract, numbers.uniform, count)
    yield Call(contract.name, drawn())
    yield Call(contract.name, drawn(), placement=Placement.SKEWED)
    for shared in sharings(contract):
        yield Call(contract.name, overlapping(contract, drawn(), shared), shared)


class LeakChecker:
    """Checks one function, in an emulator of its own."""

    def __init__(self, binaries: Binaries, hooks: Path, function: str, watchdog: Watchdog) -> None:
        self._plan, self._watchdog = binaries.plan, watchdog
        self._effort = Effort(self._plan, TRACED)
        emulator = binaries.emulator()
        self._library = Library(emulator, self._plan, binaries.name)
        self._contract = self._library.contracts[function]
        self._follower = Follower(emulator, hooks)
        check_stack_use(emulator, hooks)
        self._findings = Findings()
        callees = callees_to_stub(self._effort, function)
        install_stubs(self._library, emulator, self._follower, function, callees)

    def check(self) -> Findings:
        contract, plan = self._contract, self._plan
        numbers = Numbers(plan, f"leaks {contract.name}")
        counts = {
            "pow": (2,),
            "batch_inv": (3,),
            # 11 bits take every branch that the public size decides.
            "log": (0, min(11, twos_in_group(Field(plan.prime, contract.inputs[0].degree)))),
            "decode_reduce": (3, 2 * plan.element_bytes + 1),
        }.get(operation_of(contract), (0,))
        budget = _BUDGET * self._effort.scale
        for count in counts:
            affordable = max(1, int(budget / self._effort.case_seconds(contract.name, count)))
            if not all(map(self._follow, islice(_calls(numbers, contract, count), affordable))):
                break
        self._findings.stack = self._follower.stack_use()
        return self._findings

    def _follow(self, call: Call) -> bool:
        """Return whether it found no leak. That says little unless the result is right."""
        self._findings.cases += 1
        mark_secrets(self._follower, self._contract)
        time_limit = self._effort.patience(call.function, call.public_size)
        try:
            outcome = self._watchdog.run(partial(self._library.call, call), call, time_limit)
        except FaultError as fault:
            self._fail(LEAKS, RETURNS, str(fault), describe(call))
            return False
        if outcome.breaches:
            self._fail(ABI, CONVENTION, describe_breaches(outcome.breaches), describe(call))
        if wrong := find_failure(self._plan, self._contract, call, outcome):
            self._fail(VALUES, wrong.claim, f"in the emulator, {wrong.detail}", wrong.input)
        if leak := self._follower.found():
            self._fail(LEAKS, *leak, describe(call))
        return not leak

    def _fail(self, checker: str, claim: str, detail: str, inputs: str) -> None:
        failure = Failure(self._contract.name, claim, detail, inputs)
        self._findings.failures.append((checker, failure))
