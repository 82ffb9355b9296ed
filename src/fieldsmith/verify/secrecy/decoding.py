"""From machine code to rules. Both are kept, since every emulator of a library meets the same."""

import ctypes
import re
from collections.abc import Iterator
from functools import cache

import capstone

from fieldsmith.verify.secrecy.aarch64 import AARCH64
from fieldsmith.verify.secrecy.arm32 import ARM32, CONDITIONS
from fieldsmith.verify.secrecy.rules import Reader, Rule
from fieldsmith.verify.secrecy.x86_64 import X86_64

READERS = {"EM_X86_64": X86_64, "EM_AARCH64": AARCH64, "EM_ARM": ARM32}
_MODES = {
    ("EM_X86_64", False): (capstone.CS_ARCH_X86, capstone.CS_MODE_64),
    ("EM_AARCH64", False): (capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM),
    ("EM_ARM", False): (capstone.CS_ARCH_ARM, capstone.CS_MODE_ARM),
    ("EM_ARM", True): (capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB),
}
_DISPLACEMENT = re.compile(r"(?: [-+] |, #-?)(?:0x[\da-f]+|\d)(?=\])")


@cache
def _decoder(machine: str, is_thumb: bool) -> capstone.Cs:
    return capstone.Cs(*_MODES[machine, is_thumb])


def instructions(machine: str, is_thumb: bool, code: bytes) -> Iterator[tuple[int, str, str, str]]:
    """Yield each one's size, mnemonic and operands, and the condition that an IT block gives it."""
    block: list[str] = []
    for _, size, mnemonic, operands in _decoder(machine, is_thumb).disasm_lite(code, 0):
        yield size, mnemonic, operands, block.pop(0) if block else ""
        if is_thumb and re.fullmatch("it[te]*", mnemonic) and operands in CONDITIONS:
            block = [CONDITIONS[CONDITIONS.index(operands) ^ (x == "e")] for x in mnemonic[1:]]


def rule_of(reader: Reader, mnemonic: str, operands: str, condition: str) -> Rule:
    try:
        return reader.rule(mnemonic, operands, condition)
    except (LookupError, TypeError, ValueError):  # operands of a form that no rule expects
        (rule := Rule()).refuse()
        return rule


@cache
def _packed(reader: Reader, size: int, *text: str) -> tuple[ctypes.Array[ctypes.c_char], Rule]:
    rule = rule_of(reader, *text)
    return ctypes.create_string_buffer(rule.packed(size)), rule


@cache
def rules_of(machine: str, is_thumb: bool, code: bytes) -> list[tuple[int, int]]:
    """Return each rule's offset in the code and its own address, up to the first branch.

    An IT block is never cut short, since its rest could not be read alone.
    """
    found, offset, whole = list[tuple[int, int]](), 0, 0
    for size, mnemonic, operands, condition in instructions(machine, is_thumb, code):
        text = mnemonic, _DISPLACEMENT.sub("", operands), condition
        packed, rule = _packed(READERS[machine], size, *text)
        whole = whole if condition else len(found)
        found.append((offset, ctypes.addressof(packed)))
        offset += size
        if rule.is_branch:
            return found
    return found[:whole] or found
