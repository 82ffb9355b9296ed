"""Shows that no branch, address or division of an emulated call depends on a secret.

If none does, every other secret takes the same path. So one call covers them all.
"""

import ctypes
import mmap
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import unicorn
from unicorn.unicorn_py3.unicorn import uclib

from fieldsmith.runtime.emulator import Emulator
from fieldsmith.runtime.loader import load_library
from fieldsmith.runtime.machine import IMAGE_ADDRESS, SLOT_SIZE, SLOTS
from fieldsmith.verify.secrecy.decoding import READERS, instructions, rules_of
from fieldsmith.verify.secrecy.rules import CELLS, ONES, Bits, Leak
from fieldsmith.verify.task import StackUse

NO_BRANCH = "No branch depends on a secret."
NO_ADDRESS = "No address depends on a secret."
NO_DIVISION = "No secret is divided."
FOLLOWED = "Secrecy can be followed through each instruction."
_CLAIMS = dict(zip(Leak, (NO_BRANCH, NO_ADDRESS, NO_DIVISION, FOLLOWED), strict=True))

_CHUNK_BYTES, _MOST_OPERANDS, _THUMB_BIT = 256, 32, 1 << 5
_DECODE = ctypes.CFUNCTYPE(None, ctypes.c_uint64)
_Span = ctypes.c_uint64 * 2


class _State(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("read_register", "write_register")),
        ("decode", _DECODE),
        *((name, ctypes.c_void_p) for name in ("rules", "shadow")),
        *((name, _Span) for name in ("code", "memory", "stack")),
        *((name, ctypes.c_uint64) for name in ("lowest", "leak", "leak_at")),
        *((name, ctypes.c_int) for name in ("stack_pointer", "status")),
        ("cells", ctypes.c_uint64 * CELLS),
        *((name, ctypes.c_uint64) for name in ("at", "next")),
        ("pending", ctypes.c_void_p),
        *((name, _Span) for name in ("loaded", "written")),
    )


class _Relay(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("follower", "function", "context")),
        ("offset", ctypes.c_uint64),
        ("count", ctypes.c_int),
        *((name, ctypes.c_int * 4) for name in ("registers", "cells")),
        ("takes_table", ctypes.c_int),
        ("stack_bytes", ctypes.c_uint32),
        ("operands", ctypes.c_uint32 * 3 * _MOST_OPERANDS),
    )


class Operand(NamedTuple):
    size: int
    is_read: bool
    is_written: bool


class Found(NamedTuple):
    claim: str
    detail: str


def _address(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


class Follower:
    def __init__(self, emulator: Emulator, hooks: Path, *, only_relays: bool = False) -> None:
        """Attach the hooks of follow.c, built as the shared object `hooks`."""
        self._emulator, self._reader = emulator, READERS[emulator.architecture.elf_machine]
        self._library, size = load_library(hooks), len(emulator.memory)
        self._shadow, self._rules = (
            mmap.mmap(-1, each, access=mmap.ACCESS_COPY) for each in (size, 8 * emulator.image.size)
        )
        self._state = _State(
            read_register=ctypes.cast(uclib.uc_reg_read, ctypes.c_void_p),
            write_register=ctypes.cast(uclib.uc_reg_write, ctypes.c_void_p),
            decode=_DECODE(self._decode),
            rules=_address(self._rules),
            shadow=_address(self._shadow),
            code=(IMAGE_ADDRESS, IMAGE_ADDRESS + emulator.image.size),
            memory=(emulator.base, emulator.base + size),
            stack=(emulator.stack.start, emulator.stack.stop),
            lowest=emulator.stack.stop,
            stack_pointer=emulator.architecture.stack_pointer,
            status=emulator.architecture.thumb_status,
        )
        # The cycle collector cannot see through `byref`, and would never free the emulator.
        self._context, self._thumb = ctypes.c_void_p(ctypes.addressof(self._state)), set[int]()
        self._deepest = emulator.stack.stop
        if not only_relays:
            accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
            emulator.hook(unicorn.UC_HOOK_CODE, self._library.on_instruction, self._context)
            emulator.hook(accesses, self._library.on_access, self._context)
            emulator.on_import, emulator.on_write = self._import, self._make_secret

    def _code(self, address: int) -> tuple[str, bool, bytes]:
        emulator, start = self._emulator, address - self._emulator.base
        code = emulator.memory[start : start + _CHUNK_BYTES]
        return emulator.architecture.elf_machine, address in self._thumb, code

    def _decode(self, address: int) -> None:
        status = self._emulator.architecture.thumb_status
        is_thumb = self._emulator.architecture.is_bare or (
            status and self._emulator.register(status) & _THUMB_BIT
        )
        self._thumb.update([address] * bool(is_thumb))
        found, table = rules_of(*self._code(address)), memoryview(self._rules).cast("Q")
        for offset, rule in found:
            if (at := address - IMAGE_ADDRESS + offset) < len(table):
                table[at] = rule
                self._thumb.update([address + offset] * bool(is_thumb))
        if not found:
            self._note(Leak.UNKNOWN)

    def _note(self, leak: Leak) -> None:
        if not self._state.leak:
            self._state.leak, self._state.leak_at = leak, self._state.at

    def _span(self, address: int, size: int) -> slice:
        return slice(address - self._emulator.base, address - self._emulator.base + size)

    def _make_secret(self, address: int, size: int, shadow: bytes = b"\xff") -> None:
        self._shadow[self._span(address, size)] = shadow * size

    def _set(self, register: Bits, *, is_secret: bool) -> None:
        self._state.cells[register.start // 64] = ONES * is_secret

    def _on_stack(self, index: int, start: int) -> tuple[int, int]:
        """Return the place and size of an argument that no register holds."""
        size = self._emulator.architecture.word_bytes
        return start + size * (index - len(self._reader.arguments)), size

    def restart(self, secret_values: Iterable[int], public_slots: Collection[int] = ()) -> None:
        """Before a call. Only these arguments are secret, and what lies in the other slots."""
        state, emulator = self._state, self._emulator
        self._deepest = min(self._deepest, state.lowest)
        self._make_secret(self._deepest, emulator.stack.stop - self._deepest, b"\0")
        for index, slot in enumerate(SLOTS):
            shadow = b"\0" if index in public_slots else b"\xff"
            self._make_secret(emulator.base + slot, SLOT_SIZE, shadow)
        state.cells[:], state.leak, state.pending, state.next = [0] * CELLS, 0, None, 0
        for index in secret_values:
            if index < len(self._reader.arguments):
                self._set(self._reader.arguments[index], is_secret=True)
            else:
                self._make_secret(*self._on_stack(index, emulator.stack_arguments))

    def _is_secret(self, index: int) -> bool:
        """Of an argument, on entry to a function."""
        self._library.settle(self._context)
        if index < len(registers := self._reader.arguments):
            return bool(self._state.cells[registers[index].start // 64] % (1 << registers[0].size))
        top = self._emulator.register(self._emulator.architecture.stack_pointer)
        return any(self._shadow[self._span(*self._on_stack(index, top))])

    def require_public(self, arguments: Iterable[int], table: tuple[int, int] = (0, 0)) -> None:
        """On entry to a function that is not emulated: its pointers, sizes and any table."""
        has_table = table[1] and any(self._shadow[self._span(*table)])
        if any(map(self._is_secret, arguments)) or has_table:
            self._note(Leak.ADDRESS)

    def return_secret(self) -> None:
        self._set(self._reader.result, is_secret=True)

    def _import(self, name: str, destination: int, source: int, size: int) -> None:
        """After a function of the C library has done its work."""
        self._library.settle(self._context)
        self._state.at = self._emulator.register(self._emulator.architecture.program_counter)
        self.require_public((0, 2) if name == "memset" else (0, 1, 2))
        if name == "memset":
            self._make_secret(destination, size, b"\xff" if self._is_secret(1) else b"\0")
        elif size:
            self._shadow[self._span(destination, size)] = self._shadow[self._span(source, size)]
        self._set(self._reader.result, is_secret=False)

    def found(self) -> Found | None:
        """Return the first leak since the restart."""
        if not self._state.leak:
            return None
        leak, at = Leak(self._state.leak), self._state.leak_at
        place, text = self._emulator.describe(at), ""
        for _, mnemonic, operands, _ in instructions(*self._code(at)):
            text = mnemonic if leak is Leak.BRANCH else f"{mnemonic} {operands}".strip()
            break
        if at in self._emulator.replaced:
            return Found(_CLAIMS[leak], f"a pointer or size that is passed to {place} does")
        ending = "has no rule" if leak is Leak.UNKNOWN else "depends on one"
        return Found(_CLAIMS[leak], f"`{text}` at {place} {ending}")

    def relay(
        self,
        address: int,
        native: int,
        operands: Sequence[Operand],
        stack_bytes: int,
        context: int = 0,
        *,
        takes_table: bool = False,
    ) -> None:
        """Run native code for the function at an address. Its results are as secret as its inputs.

        It has at most four pointers, or one table of 64-bit pointers, and no result. `context` is
        passed after them. Do this before the first call.
        """
        emulator = self._emulator
        address = emulator.cut_short(address)
        relay = _Relay(
            follower=ctypes.addressof(self._state),
            function=native,
            context=context,
            offset=_address(emulator.memory) - emulator.base,
            count=len(operands),
            registers=emulator.architecture.arguments[:4],
            cells=tuple(each.start // 64 for each in self._reader.arguments[:4]),
            takes_table=takes_table,
            stack_bytes=stack_bytes,
            operands=tuple(map(tuple, operands)),
        )
        relay.owner = self  # which keeps the state alive as long as the emulator
        hook = self._library.on_relay
        emulator.hook(unicorn.UC_HOOK_CODE, hook, ctypes.pointer(relay), address, address)

    def forget_stack_use(self) -> None:
        self._deepest = min(self._deepest, self._state.lowest)
        self._state.lowest = self._emulator.stack.stop
        self._emulator.stub_depths.clear()
        self._emulator.stub_frames.clear()

    def stack_use(self) -> StackUse:
        """Return the most that any followed call has used."""
        emulator = self._emulator
        depth = max(emulator.depth_of(self._state.lowest), emulator.architecture.pushed_by_call)
        stubbed = dict(emulator.stub_depths)
        for symbol, frame in emulator.stub_frames.items():
            depth = max(depth, stubbed.pop(symbol, 0) + frame)
        return StackUse(depth, stubbed)
