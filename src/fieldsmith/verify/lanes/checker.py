"""Tests a lane function's results, and follows secrecy through its C.

A lane kernel is not emulated but interpreted, which takes only code without a branch or an address
that comes from a vector, and holds it to its memory and to the calling convention.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from fieldsmith.errors import CheckError
from fieldsmith.proof.program import AVAILABLE, IN_BOUNDS, PROBED, RESTORED, RefusalError
from fieldsmith.proof.systems import WINDOWS_KERNEL_SUFFIX
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.calls import Call, Outcome
from fieldsmith.runtime.emulator import Emulator
from fieldsmith.runtime.lanes import LaneFunction, LaneLibrary, lane_functions
from fieldsmith.runtime.machine import FaultError, Machine
from fieldsmith.runtime.native import NativeMachine
from fieldsmith.verify.effort import NATIVE, TRACED, Effort
from fieldsmith.verify.formulas.stand_ins import StandIns
from fieldsmith.verify.lanes.cases import LaneCases, judge_lanes
from fieldsmith.verify.lanes.interpreter import Interpreter
from fieldsmith.verify.leaks import CONVENTION, mark_secrets
from fieldsmith.verify.outcomes import describe, describe_breaches
from fieldsmith.verify.report import ABI, LEAKS, VALUES, Failure
from fieldsmith.verify.secrecy.follower import Follower
from fieldsmith.verify.stubs import callees_to_stub, install_stubs
from fieldsmith.verify.task import RETURNS, Findings, Task
from fieldsmith.verify.watchdog import Watchdog

_NATIVE_ELEMENTS = 144
_EMULATED_CASES = 6
"""Enough for every aliasing of three operands, and for the result as each of four others."""
_FOLLOWED_CASES = 3
"""Each has its own aliasing, and its own pattern or choice."""
_MOST_INTERPRETED = 18
"""Limbs. A longer field's kernels are interpreted once, and then replayed."""

Found = Iterator[tuple[str, Failure | None]]
"""What a check finds as it goes, each with the checker that it concerns."""


def _describe(refusal: RefusalError, binaries: Binaries) -> str:
    place = f"at {binaries.image.describe(refusal.line)}, " if refusal.line else ""
    return place + refusal.detail


def first_failure(task: Task, found: Found, binaries: Binaries) -> list[tuple[str, Failure]]:
    """Run a check up to its first failure, if any. A fault or a refusal of the code is one."""
    try:
        return list(islice(((checker, each) for checker, each in found if each), 1))
    except FaultError as fault:
        return [(task.checker, Failure(task.subject, RETURNS, str(fault)))]
    except RefusalError as refusal:
        checker = ABI if refusal.claim in (AVAILABLE, IN_BOUNDS, PROBED, RESTORED) else LEAKS
        return [(checker, Failure(task.subject, refusal.claim, _describe(refusal, binaries)))]


class LaneChecker:
    def __init__(self, binaries: Binaries, hooks: Path, watchdog: Watchdog) -> None:
        self._binaries, self._hooks, self._watchdog = binaries, hooks, watchdog
        self._interpreter = Interpreter(binaries.image)
        self._replays: dict[str, StandIns] = {}
        self.functions = lane_functions(binaries)

    def native(self, function: LaneFunction) -> Machine | None:
        """Return the host's build, if the host can run this function of it."""
        native, code = self._binaries.native, function.code
        return NativeMachine(native) if native and (not code or code.runs_here) else None

    def _interpret(self, emulator: Emulator, follower: Follower | None, ending: str = "") -> None:
        """Replace each kernel, whose label is its symbol and then `ending`."""
        if any(each.plan.limbs > _MOST_INTERPRETED for each in self._binaries.vectors):
            if ending not in self._replays:
                self._replays[ending] = StandIns(self._binaries, None, self._hooks, ending)
            self._replays[ending].install(emulator, follower)
            return
        starts = {label: start for start, label in self._binaries.image.labels}

        def interpret(kernel: LaneFunction, label: str, registers: Sequence[int]) -> None:
            if follower:
                follower.require_public(range(len(kernel.contract.parameters)))
            frame = self._interpreter.run(kernel, starts[label], emulator, registers)
            emulator.stub_frames[label] = frame + emulator.architecture.pushed_by_call

        for name, kernel in self.functions.items():
            if kernel.is_kernel:
                if (label := f"{self._binaries.name}_{name}{ending}") not in starts:
                    raise CheckError(f"the library does not define {label}")
                emulator.replace(label, partial(interpret, kernel, label), starts[label])

    def behind_windows_entries(self) -> Emulator:
        """Return an emulator of a build for Windows, in which only the entries are emulated."""
        self._interpret(emulator := self._binaries.emulator(), None, WINDOWS_KERNEL_SUFFIX)
        return emulator

    def _emulated(self, function: LaneFunction) -> tuple[LaneLibrary, Follower]:
        emulator = self._binaries.emulator()
        library = LaneLibrary(emulator, function, self._binaries.name)
        self._interpret(emulator, follower := Follower(emulator, self._hooks))
        if not function.code:
            callees = callees_to_stub(Effort(library.plan, TRACED), "fp2_inv")
            install_stubs(library, emulator, follower, function.contract.name, callees)
        return library, follower

    def describe(self, refusal: RefusalError) -> str:
        return _describe(refusal, self._binaries)

    def check(self, task: Task) -> Findings:
        binaries, findings = self._binaries, Findings()
        contract, layout, *_ = function = self.functions[task.subject]
        follower, speed = None, NATIVE
        if task.checker == VALUES and (machine := self.native(function)):
            library = LaneLibrary(machine, function, binaries.name)
        else:
            (library, follower), speed = self._emulated(function), TRACED
        cases, effort = LaneCases(layout, contract), Effort(binaries.plan, speed)
        if task.checker == VALUES:
            many = max(_NATIVE_ELEMENTS // layout.lanes, len([*contract.aliasings()]))
            count = _EMULATED_CASES if follower or effort.scale > 4 else many
            calls = list(islice(cases.values(), count))
        else:
            calls = list(islice(cases.values(), 1 if function.is_kernel else _FOLLOWED_CASES))
        patience = 10 + 4 * layout.lanes * effort.patience("fp2_mul", 0)

        def run(call: Call) -> Outcome:
            findings.cases += 1
            return self._watchdog.run(partial(library.call, call), call, patience)

        def failures() -> Found:
            for call in calls:
                if follower:
                    mark_secrets(follower, contract)
                outcome = run(call)
                yield VALUES, judge_lanes(layout, contract, call, outcome)
                if outcome.breaches:
                    detail = describe_breaches(outcome.breaches)
                    yield ABI, Failure(task.subject, CONVENTION, detail, describe(call))
                if follower and task.checker == LEAKS and (leak := follower.found()):
                    yield LEAKS, Failure(task.subject, *leak, describe(call))

        findings.failures += first_failure(task, failures(), binaries)
        if follower and task.checker == LEAKS:
            findings.stack = follower.stack_use()
        return findings
