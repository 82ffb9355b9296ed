"""Between a number's 64-bit words and its digits, eight at a time."""

from collections.abc import Mapping, Sequence

from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.ir import Mem, Word
from fieldsmith.isa.instruction import Instruction
from fieldsmith.isa.x86_64 import ifma, word_lanes
from fieldsmith.representations.vector_form import LANES
from fieldsmith.targets.x86_64.syntax import zmm_constant

_GONE = 64
"""The count of a shift that clears a lane."""

Picks = Mapping[int, tuple[int, int]]
"""By the lane that wants it: an index among the sources' lanes, and the count of a shift."""


def digit_count(most: int, bits: int) -> int:
    return -(-most.bit_length() // bits)


def vector_count(lanes: int) -> int:
    return -(-lanes // LANES)


class Vectors:
    """Operations on vectors, which leave out what a vector of zeros makes needless."""

    def __init__(self, builder: Builder, digit_bits: int) -> None:
        self._builder, self._bits = builder, digit_bits

    def emit(self, instruction: Instruction, *operands: Word) -> Word:
        return self._builder.emit(instruction, *operands)[0]

    def sum(self, a: Word, b: Word) -> Word:
        return self.emit(ifma.add, a, b) if a != 0 and b != 0 else a or b

    def window(self, low: Word, high: Word, start: int) -> Word:
        if not start or low == high == 0:
            return low
        return self.emit(word_lanes.window, high, self._builder.load(low), start)

    def _shifted(self, towards: Instruction, a: Word, counts: Sequence[int]) -> Word:
        return self.emit(towards, a, zmm_constant(counts)) if any(counts) and a != 0 else a

    def only(self, a: Word, lanes: Sequence[bool]) -> Word:
        """Return a with its other lanes cleared."""
        return self._shifted(word_lanes.shift_each_right, a, [0 if x else _GONE for x in lanes])

    def picked(self, sources: Sequence[Word], picks: Picks, towards: Instruction) -> Word:
        """Return lanes of the sources, each shifted by its count. Other lanes are zero."""
        used = sorted({index // LANES for index, _ in picks.values()})
        total: Word = 0
        for pair in (used[at : at + 2] for at in range(0, len(used), 2)):
            route, counts = [0] * LANES, [_GONE] * LANES
            for lane, (index, count) in picks.items():
                if index // LANES in pair:
                    route[lane] = pair.index(index // LANES) * LANES + index % LANES
                    counts[lane] = count
            *first, last = (sources[each] for each in pair)
            permute = ifma.permute_two if first else ifma.permute
            moved = self.emit(permute, *first, zmm_constant(route), last)
            total = self.sum(total, self._shifted(towards, moved, counts))
        return total

    def cut(self, words: Sequence[Mem], shift: int, digits: range) -> Word:
        """Return up to eight digits of the words times 2^shift, which lie in eight of the words.

        A lane may hold anything above its digit.

        The prover follows a word only if each bit leaves it by one way. So a digit's upper part
        sheds the rest of its word, and bits above a digit are shifted down in two steps.
        """
        left, right = word_lanes.shift_each_left, word_lanes.shift_each_right
        bits, above = self._bits, 64 - self._bits
        start = max(0, min((bits * digits[0] - shift) // 64, len(words) - LANES))
        lower, upper, again = {}, {}, [0] * LANES
        for lane, digit in enumerate(digits):
            word, bit = divmod(bits * digit - shift, 64)
            if 0 <= word < len(words):
                again[lane] = bits * (bit >= bits)
                lower[lane] = word - start, bit - again[lane]
            if bit > above and 0 <= word + 1 < len(words):
                upper[lane] = word + 1 - start, 64 + above - bit
        source = [self._builder.load(words[start])]
        return self.sum(
            self._shifted(right, self.picked(source, lower, right), again),
            self._shifted(right, self.picked(source, upper, left), [above] * LANES),
        )

    def laid_out(self, columns: Sequence[Word], which: range, words: range, shift: int) -> Word:
        """Return up to eight words of a sum of columns times 2^shift. No two of those may meet."""
        bottoms, tops = {}, {}
        for column in which:
            word, bit = divmod(self._bits * column + shift, 64)
            if word in words:
                bottoms[word - words[0]] = column, bit
            if bit and word + 1 in words:
                tops[word + 1 - words[0]] = column, 64 - bit
        return self.sum(
            self.picked(columns, bottoms, word_lanes.shift_each_left),
            self.picked(columns, tops, word_lanes.shift_each_right),
        )
