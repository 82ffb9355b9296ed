"""Holds emulated code to the convention's rules on the stack pointer."""

import ctypes
from pathlib import Path

import unicorn
from unicorn.unicorn_py3.unicorn import uclib

from fieldsmith.runtime.emulator import Emulator
from fieldsmith.runtime.loader import load_library


class _StackRules(ctypes.Structure):
    _fields_ = (
        ("read_register", ctypes.c_void_p),
        ("stack_pointer", ctypes.c_int),
        *((name, ctypes.c_uint32) for name in ("call_alignment", "access_alignment")),
        *((name, ctypes.c_int) for name in ("misaligned", "read_below")),
    )


def check_stack_use(emulator: Emulator, hooks: Path) -> None:
    """Count a misaligned stack, or data kept below its pointer, as a breach of the convention."""
    architecture, library = emulator.architecture, load_library(hooks)
    if not architecture.call_alignment:
        return
    use = _StackRules(
        ctypes.cast(uclib.uc_reg_read, ctypes.c_void_p),
        architecture.stack_pointer,
        architecture.call_alignment,
        architecture.access_alignment,
    )
    context, stack = ctypes.byref(use), emulator.stack
    emulator.hook(unicorn.UC_HOOK_MEM_READ, library.on_stack_read, context, stack[0], stack[-1])
    for start in {emulator.code_at(emulator.address_of(name)) for name in emulator.image.exports}:
        emulator.hook(unicorn.UC_HOOK_CODE, library.on_public_call, context, start, start)

    def breaches() -> list[str]:
        seen = {
            "the stack's alignment": use.misaligned,
            "its data, which lies below the stack pointer": use.read_below,
        }
        use.misaligned = use.read_below = 0
        return [rule for rule, is_broken in seen.items() if is_broken]

    emulator.on_return = breaches
