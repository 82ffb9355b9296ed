"""Tests the results of a record's or a formula's function, and follows secrecy through it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from fieldsmith.library import read_manifest
from fieldsmith.library.formulas.shares import shares
from fieldsmith.representations.graph import Op
from fieldsmith.representations.graph_bodies import SCALAR
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.calls import Call, Outcome
from fieldsmith.runtime.emulator import Emulator
from fieldsmith.runtime.machine import FaultError, Machine
from fieldsmith.runtime.native import NativeMachine
from fieldsmith.verify.effort import EMULATED, NATIVE, TRACED, Effort, Speed
from fieldsmith.verify.formulas.calls import Records
from fieldsmith.verify.formulas.cases import Cases
from fieldsmith.verify.formulas.operations import Form, Operation
from fieldsmith.verify.formulas.stand_ins import StandIns
from fieldsmith.verify.formulas.windows import check_windows_bodies
from fieldsmith.verify.lanes.checker import Found, first_failure
from fieldsmith.verify.leaks import CONVENTION
from fieldsmith.verify.outcomes import describe, describe_breaches
from fieldsmith.verify.report import ABI, LEAKS, VALUES, Failure
from fieldsmith.verify.secrecy.follower import Follower
from fieldsmith.verify.stack_rules import check_stack_use
from fieldsmith.verify.task import FORMULA_CHAIN, Findings, Task
from fieldsmith.verify.watchdog import Watchdog

_RECORD_CASES, _FORMULA_CASES, _FOLLOWED_CASES, _CHAIN_CALLS = 9, 36, 3, 400
_SECONDS, _CHAIN_SECONDS = 0.06, 0.4
"""For the cases of one function, and for the chain. Every aliasing is tried whatever it takes."""
_NODE_SECONDS, _CELL_SECONDS = 3e-6, 30e-6
_RECORDING_SECONDS = 20e-6
"""Of one product of limbs, in a vector body that is called for the first time."""

_read_once = cache(read_manifest)


class FormulaChecker:
    """Checks one path of a library."""

    def __init__(self, binaries: Binaries, folder: Path, hooks: Path, watchdog: Watchdog) -> None:
        manifest = _read_once(folder)
        self._binaries, self._manifest = binaries, manifest
        self._hooks, self._watchdog = hooks, watchdog
        listed = shares(manifest.request, manifest.layouts, manifest.bodies)
        self._records = Records(
            manifest, next((x for x in listed if x.unit == binaries.unit), None)
        )

    @cached_property
    def _stand_ins(self) -> StandIns:
        return StandIns(self._binaries, self._manifest, self._hooks)

    @cached_property
    def _plain(self) -> tuple[Machine, Speed]:
        binaries = self._binaries
        if binaries.native and all(each.runs_here for each in binaries.vectors_in_use):
            return NativeMachine(binaries.native), NATIVE
        self._stand_ins.install(emulator := binaries.emulator())
        return emulator, EMULATED

    @cached_property
    def _followed(self) -> tuple[Emulator, Follower]:
        binaries, emulator = self._binaries, self._binaries.emulator()
        self._stand_ins.install(emulator, follower := Follower(emulator, self._hooks))
        check_stack_use(emulator, self._hooks)

        def refuse(_: Sequence[int]) -> None:
            raise FaultError("It runs scalar assembly that the processor lacks")

        for body in self._manifest.bodies if binaries.avoids_assembly else ():
            if body.endswith(SCALAR):
                emulator.replace(f"{binaries.name}_{body}{binaries.dispatch_suffix}", refuse)
        return emulator, follower

    def _products(self, operation: Operation) -> int:
        """Estimate those of one instance, as in Fp."""
        nodes = operation.formula.nodes if operation.formula else ()
        return 2 + len(nodes) // 8 + sum(2 * x.degree - 1 for x in nodes if x.op is Op.MUL)

    def _seconds(self, operation: Operation, speed: Speed) -> float:
        """Estimate one case."""
        records, nodes = self._records, operation.formula.nodes if operation.formula else ()
        objects = [each for each in operation.parameters if each.record]
        cells = sum(len(records.storage(each).places) for each in objects)
        instances = records.batch if any(each.form is Form.BATCH for each in objects) else 1
        product = Effort(records.plan, speed).seconds("fp_mul")
        own = self._products(operation) * product + _NODE_SECONDS * len(nodes)
        return _CELL_SECONDS * cells + instances * own

    def _run(self, machine: Machine, findings: Findings, call: Call) -> Outcome:
        operation, limbs = self._records.operations[call.function], self._records.plan.limbs
        recording = _RECORDING_SECONDS * self._products(operation) * 20 * (limbs + 2) ** 2
        patience = 20 + 30 * self._seconds(operation, TRACED) + recording
        findings.cases += 1
        return self._watchdog.run(partial(self._records.call, machine, call), call, patience)

    def _judged(self, call: Call, outcome: Outcome) -> Found:
        yield VALUES, self._records.judge(call, outcome)
        if outcome.breaches:
            detail = describe_breaches(outcome.breaches)
            yield ABI, Failure(call.function, CONVENTION, detail, describe(call))

    def _values(self, operation: Operation, findings: Findings) -> Found:
        (machine, speed), cases = self._plain, Cases(self._records, f"values {operation.name}")
        most = _FORMULA_CASES if operation.formula else _RECORD_CASES
        affordable = min(most, max(4, int(_SECONDS / self._seconds(operation, speed))))
        for call in islice(cases.values(operation), len(cases.aliasings(operation)) + affordable):
            yield from self._judged(call, self._run(machine, findings, call))

    def _chain(self, findings: Findings) -> Found:
        """Each call takes what others have left, limb for limb."""
        (machine, speed), cases = self._plain, Cases(self._records, "chain")
        listed = list(self._records.operations.values())
        formulas, seconds = [each for each in listed if each.formula] or listed, 0.0
        pool: dict[object, list[Any]] = defaultdict(list)
        while findings.cases < _CHAIN_CALLS and (seconds < _CHAIN_SECONDS or findings.cases < 20):
            operation = cases.random.choice(formulas if findings.cases % 4 else listed)
            outcome = self._run(machine, findings, call := cases.link(operation, pool))
            yield from self._judged(call, outcome)
            seconds += self._seconds(operation, speed)
            for each in operation.parameters:
                if each.written:
                    pool[each.form, each.record].append(outcome.outputs[each.name])

    def _leaks(self, operation: Operation, findings: Findings) -> Found:
        emulator, follower = self._followed
        follower.forget_stack_use()
        cases = Cases(self._records, f"leaks {operation.name}")
        affordable = int(_SECONDS / self._seconds(operation, TRACED))
        masks = [i for i, each in enumerate(operation.parameters) if each.form is Form.MASK]
        for call in islice(cases.values(operation), min(_FOLLOWED_CASES, max(1, affordable))):
            follower.restart(masks)
            yield from self._judged(call, self._run(emulator, findings, call))
            if leak := follower.found():
                yield LEAKS, Failure(operation.name, *leak, describe(call))
        findings.stack = follower.stack_use()

    def check_windows(self, task: Task) -> Findings:
        arguments = self._binaries, self._manifest, self._hooks, self._watchdog
        return check_windows_bodies(task, *arguments)

    def check(self, task: Task) -> Findings:
        findings = Findings()
        if task.subject == FORMULA_CHAIN:
            found = self._chain(findings)
        else:
            checker = self._values if task.checker == VALUES else self._leaks
            found = checker(self._records.operations[task.subject], findings)
        findings.failures += first_failure(task, found, self._binaries)
        return findings
