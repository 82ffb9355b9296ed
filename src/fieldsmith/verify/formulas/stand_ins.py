"""Replays the vector kernels and bodies of a library, for which the emulator has no instructions.

Recording one refuses a branch or an address that comes from a vector, an access outside its
operands, and a breach of the calling convention.
"""

import ctypes
import struct
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from fieldsmith.errors import CheckError
from fieldsmith.library import Manifest
from fieldsmith.library.formulas.declarations import operands
from fieldsmith.library.formulas.shares import Share, shares
from fieldsmith.proof.memory import Region
from fieldsmith.proof.vector_kernels import register_lanes
from fieldsmith.representations.contracts import Contract
from fieldsmith.representations.graph import MASK, Formula
from fieldsmith.representations.graph_bodies import BATCH, LANES, MASK_BYTES, body_name
from fieldsmith.representations.lane_contracts import VectorPlan
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.emulator import Emulator
from fieldsmith.runtime.lanes import lane_kernels
from fieldsmith.runtime.loader import load_library
from fieldsmith.verify.lanes.interpreter import Disassembly
from fieldsmith.verify.lanes.replay import Replay
from fieldsmith.verify.secrecy.follower import Follower


class StandIns:
    """Each function is recorded when it is first called, in any emulator of the same code."""

    def __init__(
        self, binaries: Binaries, manifest: Manifest | None, hooks: Path, ending: str = ""
    ):
        """Without a manifest it has only the kernels. `ending` follows a symbol in its label."""
        self._image, self._replay_on = binaries.image, load_library(hooks).replay_on
        self._code: dict[VectorPlan, Disassembly] = {}
        self._replays: dict[str, Replay] = {}
        self._functions: dict[str, tuple[VectorPlan, Contract, list[Region]]] = {
            f"{binaries.name}_{name}{ending}": (kernel.code.plan, kernel.contract, [])
            for name, kernel in lane_kernels(binaries).items()
            if kernel.code
        }
        for name, plan, table in _bodies(manifest) if manifest else ():
            contract = Contract(name, "", (), tuple)
            self._functions[f"{binaries.name}_{name}{ending}"] = plan, contract, table
        self._starts = {label: start for start, label in binaries.image.labels}
        self._symbols = {self._starts[x]: x for x in self._functions if x in self._starts}

    def replay(self, symbol: str) -> Replay:
        if symbol not in self._replays:
            plan, contract, table = self._functions[symbol]
            if plan not in self._code:
                self._code[plan] = Disassembly(self._image, plan.unit)
            function = self._code[plan].function(self._starts[symbol], contract)
            width = register_lanes(function, plan)
            self._replays[symbol] = Replay(function, plan, width, table, self._kernel_at)
        return self._replays[symbol]

    def _kernel_at(self, label: str) -> Replay | None:
        symbol = self._symbols.get(int(label, 0))
        return self.replay(symbol) if symbol and not self._functions[symbol][2] else None

    def install(self, emulator: Emulator, follower: Follower | None = None) -> None:
        """Replace all vector code. To a follower, its pointers must be public."""
        shift = ctypes.addressof(ctypes.c_char.from_buffer(emulator.memory)) - emulator.base

        def run(symbol: str, registers: Sequence[int]) -> None:
            replay, count = self.replay(symbol), len(self._functions[symbol][2])
            pointers = registers[: replay.pointers]
            if count:
                pointers = struct.unpack(f"<{count}Q", emulator.read(registers[0], 8 * count))
            if follower:
                follower.require_public(
                    range(1 if count else len(pointers)), (registers[0], 8 * count)
                )
            for pointer, operand in zip(pointers, replay.operands, strict=True):
                content = emulator.read(pointer, operand.size)
                if operand.writable:
                    emulator.write(pointer, content)  # which faults where the code would
            addresses = (ctypes.c_size_t * len(pointers))(*(each + shift for each in pointers))
            self._replay_on(addresses, ctypes.c_void_p(replay.address))
            emulator.clobber(replay.vectors_written)
            emulator.stub_frames[symbol] = replay.stack_bytes + emulator.architecture.pushed_by_call

        for symbol in self._functions:
            if symbol not in self._starts:
                raise CheckError(f"the library does not define {symbol}")
            emulator.replace(symbol, partial(run, symbol), self._starts[symbol])


def _bodies(manifest: Manifest) -> Iterator[tuple[str, VectorPlan, list[Region]]]:
    graph = manifest.request.formulas
    for share in shares(manifest.request, manifest.layouts, manifest.bodies):
        for formula in graph.formulas.values() if graph else ():
            for kind in [LANES] * (formula.name in share.formulas) + [BATCH] * share.has_batches:
                name = body_name(formula.name, kind) + share.vectors.suffix
                yield name, share.vectors.plan, _table(manifest, share, formula, kind)


def _table(manifest: Manifest, share: Share, formula: Formula, kind: str) -> list[Region]:
    plan, graph, regions = share.vectors.plan, manifest.request.formulas, []
    assert graph
    for each in operands(formula):
        if each.type == MASK:
            size = MASK_BYTES if kind == LANES else 8 * plan.lanes
        else:
            packed = len(share.layouts.get(each.type, ()))
            vectors = packed if kind == LANES else graph.records[each.type].coordinates
            size = max(0, (vectors - 1) * plan.im_offset + 8 * plan.lanes * plan.limbs)
        regions.append(Region(each.name, size, each.is_result, alignment=8))
    return regions
