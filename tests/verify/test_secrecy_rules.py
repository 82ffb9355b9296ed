"""Each rule of secrecy against the emulator, on random machine code.

An instruction runs from two states that differ in a few bits. Whatever differs afterwards must be
marked by the rule, and the addresses must agree unless the rule finds a leak.
"""

from random import Random

import pytest
import unicorn
from unicorn import arm64_const as a64
from unicorn import arm_const as a32
from unicorn import x86_const as x86

from fieldsmith.targets.aarch64.emulation import AARCH64
from fieldsmith.targets.arm32.emulation import ARMV7A
from fieldsmith.targets.x86_64.emulation import X86_64
from fieldsmith.verify.secrecy import rules
from fieldsmith.verify.secrecy.decoding import READERS, instructions, rule_of
from fieldsmith.verify.secrecy.rules import LOADED, STORED, VECTORS, Action

CODE, DATA, DATA_BYTES = 0x1000, 0x10000, 0x200000
GENERAL = [
    *["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"],
    *(f"r{n}" for n in range(8, 16)),
]
# Each register with its first cell and its bits; then the flags' register, and each bit's cell.
STATES = {
    "EM_X86_64": (
        [(getattr(x86, f"UC_X86_REG_{x.upper()}"), n, 64) for n, x in enumerate(GENERAL)]
        + [(getattr(x86, f"UC_X86_REG_XMM{n}"), VECTORS + 2 * n, 128) for n in range(16)],
        x86.UC_X86_REG_EFLAGS,
        {0: 16, 11: 17, 2: 18, 6: 18, 7: 18},
    ),
    "EM_AARCH64": (
        [(getattr(a64, f"UC_ARM64_REG_X{n}"), n, 64) for n in range(31)]
        + [(a64.UC_ARM64_REG_SP, 31, 64)]
        + [(getattr(a64, f"UC_ARM64_REG_Q{n}"), VECTORS + 2 * n, 128) for n in range(32)],
        a64.UC_ARM64_REG_NZCV,
        dict.fromkeys(range(28, 32), 32),
    ),
    "EM_ARM": (
        [(getattr(a32, f"UC_ARM_REG_R{n}"), n, 32) for n in range(15)]
        + [(getattr(a32, f"UC_ARM_REG_D{n}"), VECTORS + n, 64) for n in range(32)],
        a32.UC_ARM_REG_APSR_NZCV,
        {31: 16, 30: 16, 29: 17, 28: 18},
    ),
}


def x86_code(random):
    prefix = random.choice([b"", b"", b"\x66", b"\x66", b"\xf3", b"\xf2"])
    rex = random.choice([b"", bytes([0x40 + random.randrange(16)])])
    escape = random.choice([b"", b"", b"\x0f", b"\x0f", b"\x0f\x38", b"\x0f\x3a"])
    if not random.randrange(12):  # BMI
        vex = [0xC4, random.choice([0xE2, 0xE3]), random.randrange(256) & ~4]
        return bytes([*vex, 0xF0 + random.randrange(8)]) + random.randbytes(1) + bytes(8)
    return prefix + rex + escape + random.randbytes(random.randrange(2, 4)) + bytes(10)


def thumb_code(random):
    first = random.randrange(0xE800 if random.randrange(4) else 0, 0x10000)
    return first.to_bytes(2, "little") + random.randbytes(2)


KINDS = {
    "x86-64": (X86_64, False, x86_code),
    "aarch64": (AARCH64, False, lambda random: random.randbytes(4)),
    "arm": (ARMV7A, False, lambda random: random.randbytes(4)),
    "thumb": (ARMV7A, True, thumb_code),
}


def evaluate(steps, shadow, forced=0):
    """As follow.c does. The shadow is one integer. Return it, the word, and whether it leaks."""
    word, leaks = 0, False
    for action, cell, right, left, mask in steps:
        if action is Action.TAKE:
            word |= (shadow >> 64 * cell + right & mask) << left
        elif action is Action.PUT:
            shadow &= ~(mask << 64 * cell + left)
            shadow |= ((word >> right | forced) & mask) << 64 * cell + left
        elif action is Action.REQUIRE:
            leaks |= bool(word | mask)
        else:
            word = {Action.RESET: 0, Action.UPWARD: word | -word}.get(action, -bool(word))
            word &= rules.ONES
    return shadow, word, leaks


class Processor:
    def __init__(self, architecture, is_thumb):
        self.engine, self.is_thumb, self.accesses = architecture.create(0), is_thumb, []
        self.registers, self.flags, self.flag_cells = STATES[architecture.elf_machine]
        self.counter, self.next_code = architecture.program_counter, CODE
        self.engine.mem_map(0, DATA + DATA_BYTES)
        self.engine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self.note)

    def note(self, engine, kind, address, size, value, context):
        self.accesses.append((kind == unicorn.UC_MEM_WRITE, address, size))

    def span(self, is_write):
        found = [(at, at + size) for kind, at, size in self.accesses if kind == is_write]
        return (min(found)[0], max(found)[1]) if found else (0, 0)

    def run(self, code, values, flags, loaded=(0, b"")):
        """Return the registers, the flags and what was stored; and where it went and looked."""
        engine = self.engine
        engine.mem_write(CODE, code)
        engine.ctl_remove_cache(CODE, CODE + 32)
        engine.mem_write(*loaded)
        for (register, _, _), value in zip(self.registers, values, strict=True):
            engine.reg_write(register, value)
        engine.reg_write(self.flags, flags)
        self.accesses.clear()
        engine.emu_start(CODE + self.is_thumb, CODE + len(code), count=1)
        start, end = self.span(True)
        stored = int.from_bytes(engine.mem_read(start, end - start), "little") if end else 0
        after = [engine.reg_read(register) for register, _, _ in self.registers]
        path = engine.reg_read(self.counter), [*self.accesses]
        return after, engine.reg_read(self.flags), stored, path

    def shadow(self, values, others, flags):
        cells = zip(self.registers, values, others, strict=True)
        found = sum((x ^ y) << 64 * cell for (_, cell, _), x, y in cells)
        return found | sum({1 << 64 * y for x, y in self.flag_cells.items() if flags >> x & 1})


def unmarked(processor, rule, code, random):
    """Return what the rule misses, or None if this draw says nothing."""
    pointers = rule.uses_memory or rule.is_branch
    values = [
        random.randrange(DATA, 2 * DATA, 16)
        if pointers and cell < VECTORS
        else random.choice([random.getrandbits(bits)] * 4 + [0, (1 << bits) - 1])
        for _, cell, bits in processor.registers
    ]
    others = [
        x ^ (random.getrandbits(bits) >> random.randrange(bits) << random.randrange(bits)) % 2**bits
        if not random.randrange(4)
        else x
        for x, (_, _, bits) in zip(values, processor.registers, strict=True)
    ]
    flags = sum(random.randrange(2) << bit for bit in processor.flag_cells)
    changed = sum((not random.randrange(4)) << bit for bit in processor.flag_cells)
    shadow = processor.shadow(values, others, changed)
    is_secret = evaluate(rule.conditions, shadow)[1]
    if evaluate(rule.checks, shadow)[2] or (is_secret and pointers):
        return None
    processor.run(code, values, flags)
    start, end = processor.span(False)
    if start and start < DATA:
        return None
    data = int.from_bytes(random.randbytes(end - start), "little") if not rule.is_branch else DATA
    flipped = random.getrandbits(8 * (end - start)) * random.randrange(2) & random.getrandbits(512)
    marked, _, leaks = evaluate(rule.effects, shadow | flipped << LOADED.start, -bool(is_secret))
    marked |= shadow if rule.conditions else 0  # it may be skipped
    if leaks:
        return None
    one, other = (
        processor.run(
            code, x, y, (start, (z % 256 ** (end - start)).to_bytes(end - start, "little"))
        )
        for x, y, z in ((values, flags, data), (others, flags ^ changed, data ^ flipped))
    )
    if one[3] != other[3] or (one[3][1] and not rule.uses_memory):
        return "the path"
    differing = processor.shadow(one[0], other[0], one[1] ^ other[1])
    missed = (differing | (one[2] ^ other[2]) << STORED.start) & ~marked
    return f"cell {(missed.bit_length() - 1) // 64}" if missed else ""


def faults(kind, count, seed=0):
    """Return the instructions whose rules miss something, and the mnemonics that were tried."""
    (architecture, is_thumb, draw), random = KINDS[kind], Random(seed)
    machine, found, tried = architecture.elf_machine, {}, {}
    processor = Processor(architecture, is_thumb)
    for _ in range(count):
        size, *text = next(instructions(machine, is_thumb, code := draw(random)), (0, "", "", ""))
        rule, name = rule_of(READERS[machine], *text), text[0].partition(".")[0]
        if not size or name.startswith("it") or tried.get(name, 0) > count // 400:
            continue
        if evaluate(rule.checks, 0)[2]:
            continue
        try:
            outcomes = [unmarked(processor, rule, code[:size], random) for _ in range(3)]
        except unicorn.UcError:
            processor = Processor(architecture, is_thumb)
            continue
        tried[name] = tried.get(name, 0) + any(each is not None for each in outcomes)
        found |= {f"{text[0]} {text[1]}": each for each in outcomes if each}
    return found, {name for name, times in tried.items() if times}


@pytest.mark.parametrize("kind", KINDS)
def test_no_rule_loses_a_secret(kind):
    found, tried = faults(kind, 2500)
    assert found == {}
    assert len(tried) > 60


def test_a_rule_that_forgets_the_carry_is_found(monkeypatch):
    monkeypatch.setattr(rules.Rule, "carry", rules.Rule.overlay)
    assert any(each.startswith("add ") for each in faults("x86-64", 800)[0])
