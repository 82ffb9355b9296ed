"""AVX-512 IFMA among scalar code: a register is eight words, and each lane's operation a word's."""

from collections.abc import Sequence
from typing import Any

from fieldsmith.isa.x86_64.ifma import FACTOR_BITS, INTEGERS
from fieldsmith.isa.x86_64.word_lanes import WORD_LANES
from fieldsmith.proof.program import UNDERSTOOD, RefusalError
from fieldsmith.proof.words.symbolic import Quantity, Symbols, Var

Lanes = tuple[Quantity, ...]

_LANES = 8
_TO_TOP = 1 << 64 - FACTOR_BITS


def _public(lanes: Lanes) -> list[int]:
    public = [x for x in lanes if isinstance(x, int)]
    if len(public) < len(lanes):
        raise RefusalError(UNDERSTOOD, "these lanes are not known to be constants")
    return public


class WordLanes:
    """The domain of `ifma` and `word_lanes`, on whole zmm registers. Integers give integers."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols

    def from_words(self, words: Sequence[Any]) -> Lanes:
        if len(words) != _LANES or not all(x is None or isinstance(x, Var | int) for x in words):
            raise RefusalError(UNDERSTOOD, "this is not a zmm register of numbers")
        return tuple(self._symbols.fresh() if word is None else word for word in words)

    def to_words(self, value: Lanes, count: int) -> Lanes:
        if count != len(value):
            raise RefusalError(UNDERSTOOD, "this is not a zmm register of numbers")
        return value

    def splat(self, word: Quantity) -> Lanes:
        return (word,) * _LANES

    def add(self, a: Lanes, b: Lanes) -> Lanes:
        return tuple(self._symbols.add(x, y, 0)[0] for x, y in zip(a, b, strict=True))

    def sub(self, a: Lanes, b: Lanes) -> Lanes:
        return tuple(self._symbols.sub(x, y, 0)[0] for x, y in zip(a, b, strict=True))

    def bit_and(self, a: Lanes, b: Lanes) -> Lanes:
        """A mask of low bits is a shift each way."""
        words, masks = (b, a) if all(isinstance(x, int) for x in a) else (a, b)
        if all(isinstance(x, int) for x in words):
            return tuple(x & y for x, y in zip(_public(a), _public(b), strict=True))
        if any(each & each + 1 for each in _public(masks)):
            raise RefusalError(UNDERSTOOD, "a lane may be masked only to its low bits")
        counts = tuple(64 - each.bit_length() for each in _public(masks))
        return self.shift_each_right(self.shift_each_left(words, counts), counts)

    def mul_52(self, a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
        low, high = zip(*map(self._halves, a, b), strict=True)
        return low, high

    def _at_top(self, word: Quantity) -> Quantity:
        return self._symbols.mul(word, _TO_TOP)[0]

    def _at_bottom(self, word: Quantity) -> Quantity:
        return self._symbols.mul(word, 1 << FACTOR_BITS)[1]

    def _halves(self, a: Quantity, b: Quantity) -> tuple[Quantity, Quantity]:
        """With one factor's 52 bits at the top of its word, the halves fall into two words."""
        low, high = self._symbols.mul(self._at_top(a), self._at_bottom(self._at_top(b)))
        if isinstance(low, Var) and not low.residue:
            low.residue = self._symbols.fresh(), _TO_TOP  # it is a multiple of that
        return self._at_bottom(low), high

    def permute(self, indices: Lanes, sources: Sequence[Lanes]) -> Lanes:
        words = sum(sources, ())
        return tuple(words[index % len(words)] for index in _public(indices))

    def window(self, low: Lanes, high: Lanes, start: int) -> Lanes:
        return (low + high)[start : start + _LANES]

    def shift_each_left(self, a: Lanes, counts: Lanes) -> Lanes:
        pairs = zip(a, _public(counts), strict=True)
        return tuple(
            0 if k >= 64 else self._symbols.mul(x, 1 << k)[0] if k else x for x, k in pairs
        )

    def shift_each_right(self, a: Lanes, counts: Lanes) -> Lanes:
        pairs = zip(a, _public(counts), strict=True)
        return tuple(
            0 if k >= 64 else self._symbols.mul(x, 1 << 64 - k)[1] if k else x for x, k in pairs
        )

    def _refused(self, *operands: Any) -> Any:
        raise RefusalError(UNDERSTOOD, "a scalar kernel may not do this to lanes")

    bit_xor = choose = shift_left = shift_right = _refused
    interleave = gather = shuffle_pairs = _refused


def lane_domains(symbols: Symbols) -> dict[str, WordLanes]:
    return dict.fromkeys((INTEGERS, WORD_LANES), WordLanes(symbols))
