"""How secrecy passes through the instructions of x86-64, as far as the emulator runs them.

Compilers leave old bits above a byte that they compute, so words are followed bit by bit.
"""

import re
from collections.abc import Callable

from fieldsmith.verify.secrecy.rules import (
    LOADED,
    NOTHING,
    ONES,
    SCRATCH,
    STORED,
    VECTORS,
    Bits,
    Leak,
    Reader,
    Rule,
    cell,
    split_operands,
)
from fieldsmith.verify.secrecy.sse import follow_sse

_LEGACY = ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")
_NAMES = [(f"r{x}", f"e{x}", x, f"{x.removesuffix('x')}l") for x in _LEGACY]
_NAMES += [(f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)]
REGISTERS = {x: cell(n, 64 >> k) for n, names in enumerate(_NAMES) for k, x in enumerate(names)}
REGISTERS |= {f"{x}h": cell(n).part(8, 8) for n, x in enumerate("acdb")}
REGISTERS |= {f"xmm{n}": cell(VECTORS + 2 * n, 128) for n in range(16)}
_RAX, _RCX, _RDX, _RSP, _RBP = (REGISTERS[x] for x in ("rax", "rcx", "rdx", "rsp", "rbp"))
_FLAGS = CARRY, OVERFLOW, OTHER_FLAGS = cell(16, 1), cell(17, 1), cell(18, 1)
_CONDITIONS = {
    **dict.fromkeys(("b", "ae"), (CARRY,)),
    **dict.fromkeys(("o", "no"), (OVERFLOW,)),
    **dict.fromkeys(("e", "ne", "s", "ns", "p", "np"), (OTHER_FLAGS,)),
    **dict.fromkeys(("a", "be"), (CARRY, OTHER_FLAGS)),
    **dict.fromkeys(("l", "ge", "g", "le"), (OVERFLOW, OTHER_FLAGS)),
}
_SIZES = {"byte": 8, "word": 16, "dword": 32, "qword": 64, "xmmword": 128}
_EXTENSIONS = {"cbw": ("ax", "al"), "cwde": ("eax", "ax"), "cdqe": ("rax", "eax")}
_EXTENSIONS |= {"cwd": ("dx", "ax"), "cdq": ("edx", "eax"), "cqo": ("rdx", "rax")}


class _Instruction:
    """`read` and `written` have each operand's bits as a source and as a result."""

    def __init__(self, name: str, operands: list[str]) -> None:
        self.rule, self.name, self.operands = Rule(), name, operands
        self.read, self.written, self.address = list[Bits](), list[Bits](), list[Bits]()
        self.is_same = len(operands) == 2 and operands[0] == operands[1]
        for each in operands:
            if "[" in each:
                size = _SIZES.get(each.split()[0], 64)
                self.address += (REGISTERS[x] for x in re.findall(r"\w+", each) if x in REGISTERS)
                self.read.append(LOADED.part(0, size))
                self.written.append(STORED.part(0, size))
            else:
                self.read.append(REGISTERS.get(each, NOTHING))
                self.written.append(self.read[-1])
        self.constant = int(operands[-1], 0) if self.read and self.read[-1] == NOTHING else None
        if any("[" in each for each in operands) and name not in ("lea", "nop"):
            self.rule.access(*self.address)

    def extend(self, *results: Bits) -> None:
        """A result of 32 bits clears the rest of its register."""
        for each in results:
            if each.size == 32 and each.start < CARRY.start:
                self.rule.clear(each.part(32, 32))

    def mix(self, results: list[Bits], *sources: Bits) -> None:
        self.rule.mix(results, sources)
        self.extend(*results)

    def copy(self) -> None:
        self.rule.copy(self.written[:1], self.read[1:2])
        self.extend(self.written[0])

    def from_sources(self) -> None:
        self.mix(self.written[:1], *self.read[1:])

    def with_flags(self) -> None:
        self.mix([self.written[0], *_FLAGS], *self.read[1:])

    def compare(self) -> None:
        self.rule.mix(_FLAGS, self.read)

    def test_bit(self) -> None:
        if self.address and self.constant is None:  # the bit's number chooses the word
            self.rule.require_public(Leak.ADDRESS, self.read[1])
        self.mix([CARRY, *self.written[: self.name != "bt"]], *self.read)

    def logic(self) -> None:
        result = SCRATCH.part(0, self.read[0].size) if self.name == "test" else self.written[0]
        mask = ONES
        if self.constant is not None and self.name != "xor":
            mask &= ~self.constant if self.name == "or" else self.constant
        self.rule.overlay(result, () if self.is_same and self.name == "xor" else self.read, mask)
        self.rule.mix([OTHER_FLAGS], [result])
        self.rule.clear(CARRY, OVERFLOW)
        self.extend(result)

    def arithmetic(self) -> None:
        name, result = self.name, self.written[0]
        sources = [] if self.is_same and name in ("sub", "sbb") else [*self.read]
        sources += {"adc": [CARRY], "sbb": [CARRY], "adcx": [CARRY], "adox": [OVERFLOW]}.get(
            name, []
        )
        self.rule.carry(result, sources)
        flags = {"adcx": _FLAGS[:1], "adox": _FLAGS[1:2], "inc": _FLAGS[1:], "dec": _FLAGS[1:]}
        self.rule.mix(flags.get(name, _FLAGS), [result])
        self.extend(result)

    def invert(self) -> None:
        self.rule.overlay(self.written[0], self.read)
        self.extend(self.written[0])

    def locate(self) -> None:
        self.rule.carry(self.written[0], self.address)
        self.extend(self.written[0])

    def multiply(self) -> None:
        size = self.read[0].size
        halves = [_RAX.part(0, 16)] if size == 8 else [_RAX.part(0, size), _RDX.part(0, size)]
        if self.name == "mulx":
            self.mix(self.written[:2], self.read[2], _RDX.part(0, size))
        elif self.name.endswith("div"):
            self.rule.require_public(Leak.DIVISION, *halves, *self.read, is_loaded=True)
            self.mix(halves)
        elif len(self.read) == 1:
            self.mix([*halves, *_FLAGS], _RAX.part(0, size), *self.read)
        else:
            self.rule.carry(self.written[0], self.read[-2:])
            self.rule.mix(_FLAGS, self.written[:1])
            self.extend(self.written[0])

    def shift(self) -> None:
        """A count of zero leaves the flags, and a rotation leaves most of them."""
        source, result = self.read[0], self.written[0]
        count = (self.constant or 0) % max(32, source.size)
        kept = () if count and not self.name.startswith("r") else _FLAGS
        self.rule.mix(_FLAGS, (*self.read, *kept))
        if self.name == "shl" and 0 < count < source.size:
            self.rule.copy([SCRATCH], [source])
            self.rule.clear(result)
            self.rule.copy([result.part(count, source.size - count)], [SCRATCH])
        elif self.name == "shr" and 0 < count < source.size:
            self.rule.copy([result], [source.part(count, source.size - count)])
        else:
            self.rule.mix([result], self.read + [CARRY] * self.name.startswith("rc"))
        self.extend(result)

    def exchange(self) -> None:
        self.rule.copy([SCRATCH], self.read[:1])
        self.copy()
        self.rule.copy(self.written[1:], [SCRATCH])
        self.extend(self.written[1])

    def stack(self) -> None:
        self.rule.access(_RBP if self.name == "leave" else _RSP)
        if self.name == "push":
            self.rule.copy([STORED], self.read)
        elif self.name == "pop":
            self.rule.copy(self.written, [LOADED])
        else:
            self.rule.copy([_RSP, _RBP], [_RBP, LOADED])

    def jump(self) -> None:
        target = LOADED if self.name == "ret" else self.read[0]
        self.rule.require_public(Leak.BRANCH, target, is_loaded=True)
        if self.name != "jmp":
            self.rule.access(_RSP)
            self.rule.clear(STORED)

    def query(self) -> None:
        names = ("eax", "edx", "ebx", "ecx")[: 4 if self.name == "cpuid" else 2]
        self.mix([REGISTERS[x] for x in names], _RAX.part(0, 32 * (self.name == "cpuid")), _RCX)

    def vector(self) -> None:
        if 128 in (each.size for each in self.read) or self.name.startswith("cvt"):
            follow_sse(self.rule, self.name, self.written[0], self.read, self.constant)
            self.extend(self.written[0])
        else:
            self.rule.refuse()


_KINDS: dict[str, Callable[[_Instruction], None]] = {
    "mov movabs movzx movaps movups movapd movupd movdqa movdqu movd lddqu": _Instruction.copy,
    "stosb stosw stosd stosq movsb movsw movsq": _Instruction.copy,
    "movsx movsxd movbe rorx shlx shrx sarx": _Instruction.from_sources,
    "andn bextr bzhi blsi blsr blsmsk lzcnt tzcnt popcnt": _Instruction.with_flags,
    "cmp ptest comisd comiss ucomisd ucomiss": _Instruction.compare,
    "bt bts btr btc": _Instruction.test_bit,
    "and or xor test": _Instruction.logic,
    "add sub adc sbb adcx adox neg inc dec": _Instruction.arithmetic,
    "not": _Instruction.invert,
    "lea": _Instruction.locate,
    "mul imul mulx div idiv": _Instruction.multiply,
    "shl sal shr sar shld shrd rol ror rcl rcr": _Instruction.shift,
    "xchg": _Instruction.exchange,
    "push pop leave": _Instruction.stack,
    "call jmp ret": _Instruction.jump,
    "cpuid xgetbv": _Instruction.query,
    "movsd": lambda x: x.vector() if "xmm" in "".join(x.operands) else x.copy(),
    "movq": lambda x: x.rule.copy(x.written[:1], [x.read[1].part(0, 64)]),
    "bswap": lambda x: x.mix(x.written, *x.read),
    "bsf bsr": lambda x: x.mix([x.written[0], *_FLAGS], *x.read),
    "clc stc": lambda x: x.rule.clear(CARRY),
    "nop endbr64 cmc cld std pause lfence mfence sfence vzeroupper": lambda _: None,
}
_BY_NAME = {name: kind for names, kind in _KINDS.items() for name in names.split()}


def _rule(mnemonic: str, operands: str, _: str) -> Rule:
    *prefixes, name = mnemonic.split()
    x = _Instruction(name, split_operands(operands))
    if "rep" in "".join(prefixes) and name != "ret":
        x.rule.require_public(Leak.ADDRESS, _RCX)
    found = re.fullmatch(r"(j|set|cmov)(\w+)", name)
    if found and (flags := _CONDITIONS.get(found[2])):
        if found[1] == "j":
            x.rule.require_public(Leak.BRANCH, *flags)
        else:
            x.mix(x.written[:1], *flags, *x.read * (found[1] == "cmov"))
    elif name in _EXTENSIONS:
        result, source = (REGISTERS[each] for each in _EXTENSIONS[name])
        x.mix([result], source)
    else:
        _BY_NAME.get(name, _Instruction.vector)(x)
    return x.rule


X86_64 = Reader(_rule, tuple(REGISTERS[x] for x in ("rdi", "rsi", "rdx", "rcx", "r8", "r9")), _RAX)
