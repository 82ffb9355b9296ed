"""Runs a library in unicorn, with canaries in everything that a callee must preserve."""

import ctypes
import mmap
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import unicorn
from unicorn.unicorn_py3.unicorn import uclib

from fieldsmith.errors import CheckError
from fieldsmith.runtime.image import Image
from fieldsmith.runtime.machine import (
    GUARD,
    IMAGE_ADDRESS,
    SLOT_SIZE,
    SLOTS,
    SLOTS_END,
    FaultError,
    Return,
)
from fieldsmith.targets.emulation import Architecture

Handler = Callable[[Sequence[int]], int | None]
"""Replaces a function: from its arguments to its result, if it has one."""

_PAGE = 1 << 12
_BASE = 1 << 28
# Offsets in the emulator's memory, after the slots.
_STACK, _STACK_SIZE = SLOTS_END, 8 << 20
_THREAD = _STACK + _STACK_SIZE + GUARD
_EXIT = _THREAD + GUARD  # functions return here; a stub for each import follows
_IMAGE = IMAGE_ADDRESS - _BASE
_IMPORT_SPACING = 16
_AT_HWCAP = 16

_STACK_END = _STACK + _STACK_SIZE
_CALLERS_FRAME = bytes(range(1, 256)) + b"\xff"
_PAINT, _PAINTED_BYTES = b"\xa5\x3c\x96\x5a", 1 << 20
_CODE_HOOK = ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_uint32, ctypes.c_void_p
)


class _Registers:
    """Moves a fixed set of registers in one call, many times faster than unicorn's wrapper."""

    def __init__(self, engine: Any, numbers: Sequence[int]) -> None:
        count = len(numbers)
        self._values = (ctypes.c_uint64 * count)()
        first = ctypes.addressof(self._values)
        places = (ctypes.c_void_p * count)(*range(first, first + 8 * count, 8))
        self._arguments = (engine._uch, (ctypes.c_int * count)(*numbers), places, count)

    def read(self) -> list[int]:
        uclib.uc_reg_read_batch(*self._arguments)
        return self._values[:]

    def write(self, values: Sequence[int]) -> None:
        self._values[: len(values)] = list(values)
        uclib.uc_reg_write_batch(*self._arguments)


class Emulator:
    base = _BASE
    stack = range(_BASE + _STACK, _BASE + _STACK_END)

    def __init__(self, image: Image, architecture: Architecture) -> None:
        self.image, self.architecture = image, architecture
        self._word_mask = (1 << 8 * architecture.word_bytes) - 1
        # The stack is aligned no better than the convention promises.
        self._frame = _CALLERS_FRAME[: -architecture.call_alignment or None]
        self._callers_stack = _STACK_END - len(self._frame)
        self._lacking: Collection[str] = ()
        self._engine = architecture.create(_BASE + _THREAD)
        self._arguments = _Registers(self._engine, architecture.arguments)
        self._kept = _Registers(
            self._engine, [each.register for each in architecture.preserved.values()]
        )
        self._callbacks: list[object] = []
        self._raised: BaseException | None = None
        self._imports: list[str] = []
        self.stub_depths: dict[str, int] = {}
        """For each replaced function that was called, the most stack in use at such a call."""
        self.stub_frames: dict[str, int] = {}
        """Where a handler knows it, the stack that the function which it replaces would take."""
        self.replaced = set[int]()
        """The addresses of the functions that are not emulated."""
        self.on_import: Callable[[str, int, int, int], None] = lambda *_: None
        """Told the name and the arguments after each call of memcpy, memmove or memset."""
        self.on_write: Callable[[int, int], None] = lambda *_: None
        """Told the address and the size of what a replaced function writes."""
        self.on_return: Callable[[], Sequence[str]] = tuple
        """Asked after each call for further rules of the convention that were broken."""
        self.memory = mmap.mmap(-1, _IMAGE + image.size + _PAGE, access=mmap.ACCESS_COPY)
        self._host_address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        self._regions: list[tuple[int, int, bool]] = []
        for slot in SLOTS:
            self._map(slot, SLOT_SIZE, writable=True)
        self._map(_STACK, _STACK_SIZE, writable=True)
        self._map(_THREAD, _PAGE)
        self._map(_EXIT, _PAGE, executable=True)
        self._load()
        data = ((_IMAGE + each.start, each.size) for each in image.segments if each.writable)
        self._first_data = [(start, self.memory[start : start + size]) for start, size in data]

    def call(self, symbol: str, arguments: Sequence[int]) -> Return:
        engine, architecture = self._engine, self.architecture
        entry = self.address_of(symbol)
        self._kept.write([each.canary for each in architecture.preserved.values()])
        count, size = len(architecture.arguments), architecture.word_bytes
        self._arguments.write(arguments[:count])
        passed = b"".join((x & self._word_mask).to_bytes(size, "little") for x in arguments[count:])
        self.memory[self._callers_stack : _STACK_END] = passed + self._frame[len(passed) :]
        architecture.enter(engine, _BASE + self._callers_stack, _BASE + _EXIT)
        self._raised, cause = None, "The processor halted"
        try:
            engine.emu_start(entry, _BASE + _EXIT)
        except unicorn.UcError as error:
            cause = str(error)
        if self._raised:
            raise self._raised
        stopped_at = engine.reg_read(architecture.program_counter)
        if stopped_at != _BASE + _EXIT:
            raise FaultError(f"{cause} near {self.describe(stopped_at)}")
        return Return(engine.reg_read(architecture.result) & 0xFFFFFFFF, self._breaches(passed))

    def stack_used(self, action: Callable[[], object]) -> int:
        """Return how many bytes below the caller's frame the calls in `action` write to."""
        start = self._callers_stack - _PAINTED_BYTES
        self.memory[start : self._callers_stack] = _PAINT * (_PAINTED_BYTES // len(_PAINT))
        action()
        clean = re.match(b"(?:%b)*+" % re.escape(_PAINT), self.memory[start : self._callers_stack])
        return _PAINTED_BYTES - (clean.end() if clean else 0)

    def address_of(self, symbol: str) -> int:
        if symbol not in self.image.exports:
            raise CheckError(f"the library does not export {symbol}")
        return _BASE + _IMAGE + self.image.exports[symbol]

    def describe(self, address: int) -> str:
        """Say where an address is, in words that do not depend on this emulator's layout."""
        offset = address - _BASE
        if 0 <= offset - _IMAGE < self.image.size:
            return self.image.describe(offset - _IMAGE)
        if _STACK <= offset < _STACK + _STACK_SIZE:
            return f"stack{offset - self._callers_stack:+#x}"
        for index, slot in enumerate(SLOTS):
            if 0 <= offset - slot < SLOT_SIZE:
                return f"argument {index + 1}{offset - slot:+#x}"
        index = (offset - _EXIT) // _IMPORT_SPACING - 1
        return self._imports[index] if 0 <= index < len(self._imports) else f"{address:#x}"

    def pretend_to_lack(self, features: Collection[str]) -> None:
        self._lacking = features
        if self.architecture.pretend:
            self.architecture.pretend(self._engine, features)

    def reset_data(self) -> None:
        """Give the library's variables their first values again."""
        for start, content in self._first_data:
            self._poke(start, content)

    def code_at(self, address: int) -> int:
        """Return where the first instruction is of the function with this address."""
        return address & ~1 if self.architecture.thumb_return else address

    def cut_short(self, address: int) -> int:
        """Make the function with this address return at once, and say where it does."""
        architecture, start = self.architecture, self.code_at(address)
        stop = architecture.return_instruction if start == address else architecture.thumb_return
        self._poke(start - _BASE, stop)
        self.replaced.add(start)
        return start

    def clobber(self, vectors: Collection[str]) -> None:
        """Change the argument registers and these vector registers, as a replaced function may."""
        architecture = self.architecture
        self._arguments.write([self._word_mask] * len(architecture.arguments))
        for name in architecture.vectors.keys() & vectors:
            self._engine.reg_write(architecture.vectors[name], self._word_mask)

    def replace(self, symbol: str, handler: Handler, start: int | None = None) -> None:
        """Run `handler` in place of a function. Do this before the first call.

        `start` is the place in the image of a function that is not exported.
        """
        stack_pointer = _Registers(self._engine, [self.architecture.stack_pointer])

        def measured(arguments: Sequence[int]) -> int | None:
            depth = self.depth_of(stack_pointer.read()[0]) - self.architecture.pushed_by_call
            self.stub_depths[symbol] = max(depth, self.stub_depths.get(symbol, 0))
            return handler(arguments)

        address = self.address_of(symbol) if start is None else _BASE + _IMAGE + start
        self._intercept(address, measured)

    def register(self, number: int) -> int:
        return int(self._engine.reg_read(number))

    @property
    def stack_arguments(self) -> int:
        """Where `call` puts the arguments that no register holds."""
        return _BASE + self._callers_stack

    def depth_of(self, address: int) -> int:
        """Return how far below the caller's frame an address on the stack is."""
        return max(0, _BASE + self._callers_stack - address)

    def hook(self, kind: int, function: Any, context: Any, begin: int = 1, end: int = 0) -> None:
        """Give unicorn a C function pointer to call, with none of its Python wrapper's cost."""
        self._callbacks += [function, context]
        span = (ctypes.c_uint64(begin), ctypes.c_uint64(end))
        handle = ctypes.byref(ctypes.c_size_t())
        if status := uclib.uc_hook_add(self._engine._uch, handle, kind, function, context, *span):
            raise unicorn.UcError(status)

    def read(self, address: int, size: int) -> bytes:
        return self.memory[self._span(address, size, writing=False)]

    def write(self, address: int, content: bytes) -> None:
        self.memory[self._span(address, len(content), writing=True)] = content
        self.on_write(address, len(content))

    def _span(self, address: int, size: int, *, writing: bool) -> slice:
        start = address - _BASE
        for first, last, writable in reversed(self._regions):
            if size == 0 or (first <= start <= last - size and writable >= writing):
                return slice(start, start + size)
        verb = "write" if writing else "read"
        raise FaultError(f"Invalid {verb} of {size} bytes at {self.describe(address)}")

    def _map(self, start: int, size: int, writable: bool = False, executable: bool = False) -> None:
        first, last = start - start % _PAGE, start + size + -(start + size) % _PAGE
        rights = unicorn.UC_PROT_READ
        rights |= unicorn.UC_PROT_WRITE * writable | unicorn.UC_PROT_EXEC * executable
        self._engine.mem_map_ptr(_BASE + first, last - first, rights, self._host_address + first)
        self._regions.append((first, last, writable))

    def _poke(self, offset: int, content: bytes) -> None:
        self.memory[offset : offset + len(content)] = content

    def _load(self) -> None:
        for segment in self.image.segments:
            self._poke(_IMAGE + segment.start, segment.content)
            self._map(_IMAGE + segment.start, segment.size, segment.writable, segment.executable)
        self._imports = sorted({each.imported for each in self.image.relocations} - {""})
        origins = {"": _BASE + _IMAGE}
        for index, name in enumerate(self._imports, 1):
            origins[name] = _BASE + _EXIT + index * _IMPORT_SPACING
            self._intercept(origins[name], partial(self._import, name))
        for offset, target, imported in self.image.relocations:
            address = origins[imported] + target
            self._poke(_IMAGE + offset, address.to_bytes(self.architecture.word_bytes, "little"))

    def _import(self, name: str, arguments: Sequence[int]) -> int:
        destination, source, size = arguments[:3]
        if name in ("memcpy", "memmove"):
            content = self.read(source, size)
        elif name == "memset":
            self._span(destination, size, writing=True)  # before a huge size takes all memory
            content = bytes([source & 0xFF]) * size
        elif name == "getauxval" and self.architecture.hwcap:
            return self.architecture.hwcap(self._lacking) if arguments[0] == _AT_HWCAP else 0
        else:
            raise FaultError(f"A call of {name}, which is outside the library")
        self.memory[self._span(destination, size, writing=True)] = content
        self.on_import(name, destination, source, size)
        return destination

    def _intercept(self, address: int, handler: Handler) -> None:
        engine, architecture = self._engine, self.architecture
        address = self.cut_short(address)
        result = _Registers(engine, [architecture.result])

        def callback(*_: object) -> None:
            # An exception cannot pass through unicorn's C code; `call` raises it afterwards.
            try:
                value = handler(self._received())
                if value is not None:
                    result.write([value])
            except BaseException as error:
                self._raised = error
                engine.emu_stop()

        self.hook(unicorn.UC_HOOK_CODE, _CODE_HOOK(callback), None, address, address)

    def _received(self) -> list[int]:
        """Return as many arguments as any function has, on entry to one."""
        values, size = self._arguments.read()[: len(SLOTS)], self.architecture.word_bytes
        if missing := len(SLOTS) - len(values):
            stack = self._engine.reg_read(self.architecture.stack_pointer)
            words = (self.read(stack + size * i, size) for i in range(missing))
            values = [x & self._word_mask for x in values]
            values += [int.from_bytes(word, "little") for word in words]
        return values

    def _breaches(self, passed: bytes) -> tuple[str, ...]:
        """A callee may write over the arguments that it was `passed` on the stack."""
        engine, architecture = self._engine, self.architecture
        pairs = zip(architecture.preserved.items(), self._kept.read(), strict=True)
        changed = [name for (name, kept), value in pairs if (value ^ kept.canary) & kept.bits]
        if engine.reg_read(architecture.stack_pointer) != _BASE + self._callers_stack:
            changed.append("the stack pointer")
        if (
            self.memory[self._callers_stack + len(passed) : _STACK_END]
            != self._frame[len(passed) :]
        ):
            changed.append("the caller's stack")
        return (*changed, *self.on_return())
