"""How secrecy passes through the instructions of 32-bit Arm, in either encoding."""

import re

from fieldsmith.verify.secrecy.rules import (
    LOADED,
    STORED,
    VECTORS,
    Bits,
    Leak,
    Reader,
    Rule,
    cell,
    split_operands,
)

CONDITIONS = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"]
_NAMED = {"sb": 9, "sl": 10, "fp": 11, "ip": 12, "sp": 13, "lr": 14, "pc": 15}
_SP, _LINK, _PC = (cell(n, 32) for n in (13, 14, 15))
_FLAGS = SIGN_AND_ZERO, CARRY, OVERFLOW = cell(16, 1), cell(17, 1), cell(18, 1)
_TESTED = [[SIGN_AND_ZERO], [CARRY], [SIGN_AND_ZERO], [OVERFLOW], [SIGN_AND_ZERO, CARRY]]
_TESTED += [[SIGN_AND_ZERO, OVERFLOW]] * 2
"""By each pair of opposite conditions."""
_REGISTER = re.compile(rf"\b(?:([rsdq])(\d+)(?:\[(\d+)\])?|({'|'.join(_NAMED)}))(?!\w)")

_SUMS, _LOGIC = "add|adc|sub|sbc|rsb|rsc", "and|orr|orn|eor|bic|mul|mla"
_SHIFTS, _LONG = "lsl|lsr|asr|ror|rrx", "[su]mull|[su]mlal|umaal"
_UNARY = "mov|mvn|movw|adr|[su]xt[bh]|rev|rev16|revsh|rbit|clz|rrx"
_OTHERS = "addw|subw|mls|[su]xta[bh]|[su]bfx|[su]div|[su]sat|pkh(?:bt|tb)|smm(?:ul|la|ls)r?"
_OTHERS += "|sm(?:ul|la)[btw][bt]|movt|bfi|bfc"
_STEMS = [
    rf"(?:{_SUMS}|{_LOGIC}|{_SHIFTS}|{_LONG}|mov|mvn)s?|{_UNARY}|{_OTHERS}|cmp|cmn|tst|teq",
    r"b|bl|blx|bx|cbn?z|tb[bh]|(?:ldr|str)(?:d|s?[bh])?|(?:ldm|stm)(?:[id][ab])?|push|pop",
    r"nop|pld|dmb|dsb|isb|it[te]*|mrs|msr|v(?:ldr|str|push|pop|mov|dup|(?:ld|st)m(?:ia|db))",
]
_MNEMONIC = re.compile(rf"({'|'.join(_STEMS)})({'|'.join(CONDITIONS)})?")
_UNUSUAL = re.compile(r"\^|\[.*rrx|fp[a-z]|mvfr|\{[^}]*d[23]\d\b[^}]*d\d\b")
"""Registers of another mode or of the system, a carry in an address, or a list that wraps."""
_BY_LANE = re.compile(
    r"v(add|sub|neg|mul|and|bic|orr|orn|eor|mvn|bsl|bi[tf]|sh[lr]|sra|ceq|cg[et])"
)
_REPLACES_VECTOR = re.compile(
    r"v(mvn|mov[ln]|dup|ext|add[lw]?|sub[lw]?|neg|mull?|and|eor|orn|shll?|shrn?|rev\d+|padd|c\w+)"
)


def _registers(text: str, element: int = 32) -> list[Bits]:
    found = []
    for kind, number, lane, name in _REGISTER.findall(text):
        if kind in ("r", ""):
            found.append(cell(int(number or _NAMED[name]), 32))
        else:
            size = {"s": 32, "d": 64, "q": 128}[kind]
            whole = cell(VECTORS).part(size * int(number), size)
            found.append(whole.part(element * int(lane), element) if lane else whole)
    return found


def _transfer(rule: Rule, name: str, operands: list[str], element: int) -> None:
    """A register that moves the base afterwards counts as part of the address."""
    is_data = [x.startswith("{") for x in operands]
    if not any(is_data):
        is_data = [at < 1 + name.endswith("rd") for at in range(len(operands))]
    data, address = (
        _registers(" ".join(x for x, y in zip(operands, is_data, strict=True) if y == z), element)
        for z in (True, False)
    )
    rule.access(*address or [_SP])
    size = {"b": 8, "h": 16}.get(name[-1], 0) if name[2] == "r" else 0
    is_spread = "[]" in operands[0]
    size = size or (element * len(data) if is_spread else sum(each.size for each in data))
    move = rule.mix if is_spread or re.fullmatch(r"ldrs.|v(ld|st)[234]", name) else rule.copy
    if name.lstrip("v").startswith(("st", "push")):
        move([STORED.part(0, size)], data)
    else:
        move(data, [LOADED.part(0, size)])
        if _PC in data:
            rule.require_public(Leak.BRANCH, _PC, is_loaded=True)


def _vector(rule: Rule, name: str, registers: list[Bits], element: int, has_constant: bool) -> None:
    """Unless it is known not to, it reads its first operand too."""
    if name == "vmov":
        is_general = [each.start < 64 * VECTORS for each in registers]
        count = 2 if len(registers) > 2 and is_general[0] == is_general[1] else 1
        is_narrow = len(registers) == 2 and registers[1].size < 32  # it may extend a sign
        (rule.mix if is_narrow else rule.copy)(registers[:count], registers[count:])
    elif name in ("vswp", "vtrn", "vzip", "vuzp"):
        rule.mix(registers, registers)
    else:
        is_logic = name in ("vorr", "vbic") and not has_constant
        replaces = is_logic or bool(_REPLACES_VECTOR.fullmatch(name))
        if _BY_LANE.fullmatch(name) and len({each.size for each in registers}) == 1:
            rule.mix_lanes(registers[0], registers[replaces:], max(32, element))
        else:
            rule.mix(registers[:1], registers[replaces:])


def _compute(rule: Rule, name: str, operands: list[str]) -> None:
    registers = _registers(" ".join(operands))
    sets_flags = name.endswith("s") and name not in ("mls", "smmls")
    stem = name[: len(name) - sets_flags]
    count = 0 if stem in ("cmp", "cmn", "tst", "teq") else 2 if re.fullmatch(_LONG, stem) else 1
    is_short = len(operands) == 2 and not re.fullmatch(_UNARY, stem)
    reads_results = is_short or stem in ("umlal", "smlal", "umaal", "bfi", "bfc")
    results, sources = registers[:count], registers[0 if reads_results else count :]
    if stem in ("adc", "sbc", "rsc", "rrx") or operands[-1] == "rrx":
        sources.append(CARRY)
    if stem.endswith("div"):
        rule.require_public(Leak.DIVISION, *sources)
    if _PC in results:
        rule.require_public(Leak.BRANCH, *sources)
    if (sets_flags or not count) and re.fullmatch(f"{_SUMS}|cmp|cmn", stem):
        results += _FLAGS
    elif sets_flags or not count:
        results.append(SIGN_AND_ZERO)
        # A constant may set the carry. A shift does, unless a register gives it the count 0.
        is_shift = re.search(rf"\b({_SHIFTS})\b", f"{stem} {operands[-1]}")
        is_kept = not (is_shift and re.search(r"#[^0]|#0x", operands[-1]))
        rule.mix([CARRY], sources * bool(is_shift) + [CARRY] * is_kept)
    rule.mix(results, sources)


def _move_flags(rule: Rule, register: Bits, *, is_read: bool) -> None:
    places = (register.part(30, 2), register.part(29, 1), register.part(28, 1))
    rule.clear(*[register] * is_read)
    for flag, place in zip(_FLAGS, places, strict=True):
        rule.mix(*(([place], [flag]) if is_read else ([flag], [place])))


def _rule(mnemonic: str, text: str, in_it_block: str) -> Rule:
    rule, operands, (name, *types) = Rule(), split_operands(text), mnemonic.split(".")
    found = _MNEMONIC.fullmatch(name := name.removesuffix(in_it_block))
    name, condition = (found[1], found[2] or in_it_block) if found else (name, in_it_block)
    if condition:
        rule.only_if(number := CONDITIONS.index(condition), _TESTED[number // 2])
        rule.is_in_it_block = bool(in_it_block)
    element = int(re.sub(r"\D", "", "".join(types[:1])) or 32)
    if _UNUSUAL.search(text) or (not found and re.search(r"\.f\d", mnemonic)):
        rule.refuse()
    elif re.fullmatch(r"v?(ld[rm1-4]|st[rm1-4]|push|pop)\w*", name) and (found or len(name) == 4):
        _transfer(rule, name, operands, element)
    elif name.startswith("v") and (found or types):
        _vector(rule, name, _registers(text, element), element, "#" in text)
    elif name in ("vand", "veor", "vorr", "vorn", "vbic", "vmvn", "vswp", "vbsl", "vbit", "vbif"):
        _vector(rule, name, _registers(text), element, False)
    elif not found:
        rule.refuse()
    elif re.fullmatch(r"b|bl|blx|bx|cbn?z|tb[bh]", name):
        rule.require_public(Leak.BRANCH, *_registers(text))
        rule.uses_memory = name.startswith("tb")
        rule.clear(*[_LINK] * name.startswith("bl"))
    elif name in ("mrs", "msr"):
        _move_flags(rule, *_registers(text), is_read=name == "mrs")
    elif not re.fullmatch(r"nop|pld|dmb|dsb|isb|it[te]*", name):
        _compute(rule, name, operands)
    return rule


ARM32 = Reader(_rule, tuple(cell(n, 32) for n in range(4)), cell(0, 32))
