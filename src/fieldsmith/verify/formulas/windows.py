"""Checks each body's Windows entry: the table arrives, and the canaries survive."""

import struct
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from fieldsmith.library import Manifest
from fieldsmith.library.formulas.shares import Share, shares
from fieldsmith.proof.systems import WINDOWS_KERNEL_SUFFIX
from fieldsmith.representations.graph_bodies import BATCH, LANES, MASK_BYTES, SCALAR, body_name
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.machine import SLOT_SIZE, SLOTS, Machine, Return
from fieldsmith.runtime.native import NativeMachine
from fieldsmith.runtime.windows import WindowsMachine
from fieldsmith.verify.formulas.calls import Records
from fieldsmith.verify.formulas.cases import Cases
from fieldsmith.verify.formulas.operations import Form, Operation
from fieldsmith.verify.formulas.stand_ins import StandIns
from fieldsmith.verify.lanes.checker import Found, first_failure
from fieldsmith.verify.outcomes import describe, describe_breaches
from fieldsmith.verify.report import ABI, Failure
from fieldsmith.verify.task import Findings, Task
from fieldsmith.verify.watchdog import Watchdog
from fieldsmith.verify.windows import WINDOWS_CONVENTION

_PATIENCE = 120.0
_ROOM = 4096
"""For a table and its masks, at the end of the last slot."""


class _Wrapper:
    """Does what a formula's C function does, and calls its body as Windows would."""

    def __init__(
        self, machine: Machine, operation: Operation, symbol: str, share: Share | None, batch: int
    ) -> None:
        self._machine, self._operation, self._symbol = machine, operation, symbol
        self.memory, self.base, self._batch = machine.memory, machine.base, batch
        self._groups = [(0, 0)]
        """The offsets of each call's lanes in a mask, and in a record."""
        if share and operation.parameters[0].form is Form.BATCH:
            held = share.vectors.plan
            self._groups = [(8 * k, 8 * k * held.limbs) for k in range(0, batch, held.lanes)]

    def call(self, symbol: str, arguments: Sequence[int]) -> Return:
        table, breaches = SLOTS[-1] + SLOT_SIZE - _ROOM, list[str]()
        for in_mask, in_record in self._groups:
            entries = []
            for index, each in enumerate(self._operation.parameters):
                given, at = arguments[index], table + _ROOM // 2 + MASK_BYTES * index
                if each.record:
                    entries.append(given + in_record)
                    continue
                masks = [given] * 8
                if each.form is Form.MASKS:
                    masks = [
                        *struct.unpack_from(f"<{self._batch}I", self.memory, given - self.base)
                    ]
                struct.pack_into(f"<{len(masks)}q", self.memory, at, *(-(x & 1) for x in masks))
                entries.append(self.base + at + in_mask)
            struct.pack_into(f"<{len(entries)}Q", self.memory, table, *entries)
            breaches += self._machine.call(self._symbol, [self.base + table]).breaches
        return Return(0, tuple(breaches))


def check_windows_bodies(
    task: Task, binaries: Binaries, manifest: Manifest, hooks: Path, watchdog: Watchdog
) -> Findings:
    """Where the host lacks a vector unit, only the shortest formula's entries stand for all."""
    request, findings = manifest.request, Findings()
    assert request.formulas
    formulas = sorted(request.formulas.formulas.values(), key=lambda each: len(each.nodes))
    runs_here = {each.plan.unit for each in binaries.vectors if each.runs_here}

    @cache
    def machine(is_native: bool) -> Machine:
        if is_native and binaries.native:
            return WindowsMachine(binaries, NativeMachine(binaries.native))
        emulator = binaries.emulator()
        StandIns(binaries, manifest, hooks, WINDOWS_KERNEL_SUFFIX).install(emulator)
        return WindowsMachine(binaries, emulator)

    def bodies(share: Share | None) -> Iterator[tuple[str, str]]:
        """Yield a function and its body."""
        if not share:
            yield from (
                (x.name, body_name(x.name, SCALAR) + request.assembly_suffix) for x in formulas
            )
            return
        most = None if binaries.native and share.unit in runs_here else 1
        for name in [x.name for x in formulas if x.name in share.formulas][:most]:
            yield name, body_name(name, LANES) + share.vectors.suffix
        for name in [x.name for x in formulas if share.has_batches][:most]:
            yield f"{name}_batch", body_name(name, BATCH) + share.vectors.suffix

    def found() -> Found:
        for share in (None, *shares(request, manifest.layouts, manifest.bodies)):
            records = Records(manifest, share)
            for function, body in bodies(share):
                operation, own = (
                    records.operations[function],
                    machine(not share or share.unit in runs_here),
                )
                wrapper = _Wrapper(own, operation, f"{manifest.name}_{body}", share, records.batch)
                call = next(Cases(records, "windows").values(operation))
                outcome = watchdog.run(partial(records.call, wrapper, call), call, _PATIENCE)
                findings.cases += 1
                wrong = records.judge(call, outcome)
                if outcome.breaches or wrong:
                    detail = wrong.detail if wrong else describe_breaches(outcome.breaches)
                    yield ABI, Failure(function, WINDOWS_CONVENTION, detail, describe(call))

    findings.failures += first_failure(task, found(), binaries)
    return findings
