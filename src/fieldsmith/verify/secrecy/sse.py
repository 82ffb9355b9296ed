"""How secrecy passes through the instructions of SSE, other than whole moves."""

import re

from fieldsmith.verify.secrecy.rules import Bits, Rule, interleaved

_WIDTHS = {"b": 8, "w": 16, "d": 32, "q": 64, "ps": 32, "pd": 64, "ss": 32, "sd": 64}
_WIDTHS |= {"bw": 8, "wd": 16, "dq": 32, "qdq": 64}
_OF_ITSELF = re.compile(r"(p?xor|p?andn|pcmp(eq|gt)|psub)\w*")
"""With one register twice, these give a constant."""
_IN_32_BITS = re.compile(
    r"p(and|andn|x?or|(add|sub|cmpeq|cmpgt|min[su]|max[su]|mull)[bwd])|(and|andn|x?or)p[sd]"
)
_IN_64_BITS = re.compile(r"p(add|sub|cmpeq|cmpgt)q|pmulu?dq|(add|sub|mul)p[sd]")
_REPLACING = re.compile(r"(pshuf[lh]w|p?mov[sz]x|pabs|movs[lh]dup|cvtt?(dq|p[sd])2)\w*")


def _picked(lanes: list[Bits], choice: int, count: int) -> list[Bits]:
    bits = len(lanes) // 2
    return [lanes[choice >> bits * at & len(lanes) - 1] for at in range(count)]


def _moved(name: str, a: Bits, b: Bits, constant: int) -> list[Bits] | None:
    """Return the parts of the result, if the instruction only moves bits."""
    low, high = b.part(0, 64), b.part(64, 64)
    if found := re.fullmatch(r"p?unpck([lh])(\w+)", name):
        half = 64 * (found[1] == "h")
        return interleaved(*(x.part(half, 64).lanes(_WIDTHS[found[2]]) for x in (a, b)))
    if name in ("shufps", "shufpd"):
        width = _WIDTHS[name[-2:]]
        picks = (_picked(x.lanes(width), constant, 128 // width) for x in (a, b))
        return next(picks)[: 64 // width] + next(picks)[64 // width :]
    if found := re.fullmatch(r"p(ins|ext)r([bwdq])", name):
        width = _WIDTHS[found[2]]
        lanes, at = (a if found[1] == "ins" else b).lanes(width), constant % (128 // width)
        return (
            [*lanes[:at], b.part(0, width), *lanes[at + 1 :]] if found[1] == "ins" else [lanes[at]]
        )
    if found := re.fullmatch(r"p?blend(w|ps|pd)", name):
        pairs = zip(*(x.lanes(_WIDTHS[found[1]]) for x in (a, b)), strict=True)
        return [pair[constant >> at & 1] for at, pair in enumerate(pairs)]
    if name in ("movss", "movsd"):  # a load clears the rest
        width = _WIDTHS[name[-2:]]
        return [b.part(0, width), *a.lanes(width)[1:] * (b.size == 128)]
    if name[:5] in ("movlp", "movhp") and a.size < 128:
        return [high if name[3] == "h" else low]
    return {
        "pshufd": _picked(b.part(0, 128).lanes(32), constant, 4),
        "psrldq": a.lanes(8)[constant:],
        "palignr": [*b.lanes(8), *a.lanes(8)][constant:],
        "movddup": [low, low],
        "movhlps": [high, a.part(64, 64)],
        "movlps": [low, a.part(64, 64)],
        "movhps": [a.part(0, 64), low],
        "movlhps": [a.part(0, 64), low],
    }.get(name.replace("pd", "ps"))


def follow_sse(rule: Rule, name: str, result: Bits, read: list[Bits], constant: int | None) -> None:
    """Unless it is known not to, an instruction reads its first operand too."""
    if re.search("str[im]|maskmov", name):
        rule.refuse()
    elif (parts := _moved(name, read[0], read[1], (constant or 0) % 256)) is not None:
        rule.shuffle(result, parts)
    elif read[0] == read[1] and _OF_ITSELF.fullmatch(name):
        rule.clear(result)
    elif _IN_32_BITS.fullmatch(name) or _IN_64_BITS.fullmatch(name):
        rule.mix_lanes(result, read, 32 if _IN_32_BITS.fullmatch(name) else 64)
    elif constant is not None and re.fullmatch(r"ps(ll|rl|ra)[wdq]", name):
        rule.mix_lanes(result, read[:1], max(32, _WIDTHS[name[-1]]))
    else:
        is_scalar = result.size < 128 and re.match("extr|p?movmsk|cvt", name)
        rule.mix([result], read[bool(is_scalar or _REPLACING.fullmatch(name)) :])
