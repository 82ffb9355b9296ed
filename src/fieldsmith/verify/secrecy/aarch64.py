"""How secrecy passes through the instructions of AArch64."""

import re

from fieldsmith.verify.secrecy.rules import (
    LOADED,
    NOTHING,
    STORED,
    VECTORS,
    Bits,
    Leak,
    Reader,
    Rule,
    cell,
    interleaved,
    split_operands,
)

FLAGS, _LINK = cell(32, 1), cell(30)
_SIZES = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128, "w": 32, "x": 64}
_REGISTER = re.compile(r"\b(?:([bhsdqwx])(\d+)|v(\d+)\.(\d*)([bhsdq])|(w?sp)|([wx])zr)\b")
_ZERO = cell(33)
"""The zero register, which is cleared after each result."""
_SETS_FLAGS = re.compile(r"(add|sub|adc|sbc|and|bic|neg|ngc)s")
_COMPARES = re.compile(r"c?cm[pn]|tst|fc?cmpe?")
_READS_FLAGS = re.compile(r"(adc|sbc|ngc)s?|f?c(sel|sinc|sinv|sneg|setm?|inc|inv|neg|cm[pn]e?)")
_KEEPS_BITS = re.compile(r"movk|bf(i|xil|m|c)|(pac|aut|xpac)\w+")
_REPLACES_VECTOR = re.compile(
    r"f?mov|movi|mvni?|dup|ext|(zip|uzp|trn)[12]|add[pv]?|sub|neg|mul|and|eor|orn|shl|[su]shr|xtn"
    r"|[su](shll?|addl|subl|addw|subw|mull|addlp)2?|shrn|cm\w+|rev\d+|tbl|[su]cvtf|fcvtz[su]"
)
_BY_LANE = re.compile(
    r"add|sub|neg|mul|and|bic|orr|orn|eor|mvn|bsl|bi[tf]|[su]?shl|[su]s(hr|ra)|cm\w+"
)
_IDLE = re.compile(r"nop|hint|bti|(pac|aut)i[ab]sp|xpaclri|prfu?m|dmb|dsb|isb")


def _registers(operand: str) -> list[Bits]:
    lane, found = re.search(r"[\w}]\[(\w+)\]", operand), []
    for kind, number, vector, count, element, stack, zero in _REGISTER.findall(operand):
        if stack or zero:
            found.append(cell(31) if stack else _ZERO.part(0, _SIZES[zero]))
        elif kind in ("w", "x"):
            found.append(cell(int(number), _SIZES[kind]))
        else:
            size = _SIZES[kind or element] * int(count or 1)
            whole = cell(VECTORS + 2 * int(number or vector))
            found.append(whole.part(size * int(lane[1], 0) if lane else 0, size))
    return found


def _above(result: Bits) -> Bits:
    """The rest of the register, which a result clears unless it is a lane."""
    whole = 128 if result.start >= 64 * VECTORS else 64
    return result.part(result.size, whole - result.size)


def _transfer(rule: Rule, name: str, operands: list[str]) -> None:
    """A register that moves the base afterwards counts as part of the address."""
    count = 2 if re.fullmatch(r"(ld|st)n?p(sw)?", name) else 1
    data = [each for operand in operands[:count] for each in _registers(operand)]
    rule.access(*(each for operand in operands[count:] for each in _registers(operand)))
    narrow = re.fullmatch(r"(?:ld|st)(?:u?r|ar|lr|p)(s?)([bhw])", name)
    size = {"b": 8, "h": 16, "w": 32}[narrow[2]] * count if narrow else sum(x.size for x in data)
    is_plain = re.fullmatch(r"(ld|st)(u?r|ar|lr|n?p|1)[bh]?", name)
    if not (is_plain or narrow or re.fullmatch(r"(ld|st)[1-4]r?", name)):
        return rule.refuse()
    move = rule.copy if is_plain else rule.mix
    if name.startswith("st"):
        return move([STORED.part(0, size)], data)
    if re.fullmatch(r"ld\dr", name):  # one element fills each register
        size = _SIZES[operands[0].rstrip("} ")[-1]] * len(data)
    move(data, [LOADED.part(0, size)])
    rule.clear(_ZERO, *(map(_above, data) if "}[" not in operands[0] else ()))
    return None


def _vector(
    rule: Rule, name: str, result: Bits, sources: list[Bits], width: int, operands: list[str]
) -> None:
    lanes = [each.lanes(width) for each in sources]
    joined, half = [x for each in lanes for x in each], result.size // width // 2
    if name == "ext":
        rule.shuffle(result, joined[int(operands[-1][1:], 0) :])
    elif re.fullmatch(r"(zip|uzp|trn)[12]", name):
        second = name[3] == "2"
        parts = {
            "zip": interleaved(*(each[half * second :][:half] for each in lanes)),
            "uzp": joined[second::2],
            "trn": interleaved(*(each[second::2] for each in lanes)),
        }
        rule.shuffle(result, parts[name[:3]])
    elif _BY_LANE.fullmatch(name) and all(each.size == result.size for each in sources):
        rule.mix_lanes(result, sources, max(32, width))
    else:
        rule.mix([result], sources)


def _compute(rule: Rule, name: str, operands: list[str]) -> None:
    (result,), *others = map(_registers, operands)
    sources, is_lane = [x for each in others for x in each], operands[0].endswith("]")
    sources += [FLAGS] * bool(_READS_FLAGS.fullmatch(name))
    if _COMPARES.fullmatch(name):
        return rule.mix([FLAGS], [result, *sources])
    if name.endswith("div"):
        rule.require_public(Leak.DIVISION, *sources)
    if result.start < 64 * VECTORS:
        reads_result = bool(_KEEPS_BITS.fullmatch(name))
    else:
        is_logic = name in ("orr", "bic") and bool(sources)
        reads_result = not (is_lane or is_logic or _REPLACES_VECTOR.fullmatch(name))
    if name in ("mov", "fmov", "ins", "umov"):
        rule.shuffle(result, sources)
    elif lanes := re.fullmatch(r"v\d+\.\d+([bhsd])", operands[0]):
        _vector(rule, name, result, sources + [result] * reads_result, _SIZES[lanes[1]], operands)
    else:
        flags = [FLAGS] * bool(_SETS_FLAGS.fullmatch(name))
        rule.mix([result, *flags], sources + [result] * reads_result)
    return rule.clear(_ZERO, NOTHING if is_lane else _above(result))


def _rule(name: str, text: str, _: str) -> Rule:
    rule, operands = Rule(), split_operands(text)
    if re.fullmatch(r"b|bl|br|blr|[ct]bn?z|ret(a[ab])?|b\.\w+", name):
        implied = (
            FLAGS if "." in name else _LINK if name.startswith("ret") and not text else NOTHING
        )
        rule.require_public(Leak.BRANCH, implied, *_registers(text))
        rule.clear(_LINK if name.startswith("bl") else NOTHING)
    elif name.startswith(("ld", "st")):
        _transfer(rule, name, operands)
    elif name == "mrs":
        rule.mix(_registers(text), [FLAGS] * ("nzcv" in text))
    elif name == "msr" and "nzcv" in text:
        rule.mix([FLAGS], _registers(text))
    elif _IDLE.fullmatch(name):
        pass
    elif ", [" not in text and len(_registers(text.partition(",")[0])) == 1:
        _compute(rule, name, operands)
    else:
        rule.refuse()
    return rule


AARCH64 = Reader(_rule, tuple(map(cell, range(8))), cell(0))
