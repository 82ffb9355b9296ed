"""Sums of products of digits, by columns that lie side by side in vectors.

No digit of a Montgomery quotient is ever computed, since each would wait for the last. The low
digits are folded away instead: one that stands k places below the cut is replaced by its product
with a weight, the k-th power of 1/2^bits modulo p. That leaves up to 2^58 p.
"""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cache, partial

from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.ir import Mem, Word
from fieldsmith.codegen.strategies.modular import shrink
from fieldsmith.codegen.strategies.montgomery import reduction_step
from fieldsmith.codegen.strategies.numbers import Arithmetic
from fieldsmith.isa.x86_64 import ifma, word_lanes
from fieldsmith.representations.plan import Plan, split
from fieldsmith.representations.vector_form import LANES
from fieldsmith.targets.x86_64.backend import SCALAR
from fieldsmith.targets.x86_64.ifma.backends import kernel_backends
from fieldsmith.targets.x86_64.ifma.large.digits import Vectors, digit_count, vector_count
from fieldsmith.targets.x86_64.primitives import X86Primitives
from fieldsmith.targets.x86_64.syntax import zmm_constant

_TILE = 10
"""Vectors of columns that are summed at once. Each takes two registers; fewer would stall."""
_MOST_WEIGHTS = 320
"""Vectors, which leaves a third of a 32 KiB cache to the rest."""
_WAIT = 80
"""Products that could start while a fold waits for its first digit."""


class Columns:
    """Column c lies in lane c + `first` of the vectors end to end, so the cut ends a vector."""

    def __init__(self, plan: Plan, label: str, pointers: int, bits: int, folded: int) -> None:
        """Digits have so many bits, and so many of them lie below the cut."""
        vectors = kernel_backends(8 * LANES)[0]
        free = tuple(name for name in SCALAR.general.registers if name != vectors.frame_base)
        general = replace(SCALAR.general, registers=free)
        known = vectors.limbs.instructions | frozenset(word_lanes.INSTRUCTIONS)
        limbs = replace(vectors.limbs, instructions=known)
        backend = replace(vectors, general=general, limbs=limbs, before_allocation=())
        self.plan, self.bits = plan, bits
        self.vector = Builder(backend, label, pointers)
        # A second view of the same blocks, in which limbs are words.
        self.scalar = copy(self.vector)
        self.scalar.backend = replace(backend, limbs=general)
        self.v = Vectors(self.vector, bits)
        self.first, self.cut = -folded % LANES, vector_count(folded)
        self.lows: dict[int, Word] = defaultdict(int)
        self.highs: dict[int, Word] = defaultdict(int)
        """By the vector, the sums of halves of products. High ones belong a lane further up."""

    def _note(self, text: str) -> None:
        self.vector.note = self.scalar.note = text

    def _room(self, vectors: int) -> list[Mem]:
        return self.scalar.run(self.vector.buffer(vectors)[0], LANES * vectors)

    def _stored(self, vectors: list[Word]) -> list[Mem]:
        places = self._room(len(vectors))
        self.vector.store(places[::LANES], vectors)
        return places

    def _add(self, at: int, a: Word, b: Word) -> None:
        self.lows[at] = self.v.emit(ifma.add_low, self.lows[at], a, b)
        self.highs[at] = self.v.emit(ifma.add_high, self.highs[at], a, b)

    def _window(self, a: list[Word], start: int) -> Word:
        at, lane = divmod(start, LANES)
        low, high = (a[i] if 0 <= i < len(a) else 0 for i in (at, at + 1))
        return self.v.window(low, high, lane)

    def _rows(self, tile: range, a: list[Word], count: int, b: list[Mem], is_square: bool) -> None:
        """Add each digit of b times the digits of a. In a square, only those above it.

        Rows that are eight apart see the same windows on a.
        """
        self._note(f"product, vectors {tile[0]} to {tile[-1]}")
        for lane in range(LANES):
            window = cache(partial(self._window, a))
            for row in range(lane, len(b), LANES):
                digit = self.v.emit(ifma.broadcast, b[row])
                lowest = row + 1 if is_square else 0
                for at in tile:
                    start = LANES * at - self.first - row
                    if max(start, lowest) < min(start + LANES, count):
                        wanted = [not 0 <= start + i < lowest for i in range(LANES)]
                        self._add(at, digit, self.v.only(window(start), wanted))

    def _complete_square(self, tile: range, a: list[Word], count: int) -> None:
        """Double the rows, and add the square of each digit."""
        for at in tile:
            for sums in (self.lows, self.highs):
                sums[at] = self.v.sum(sums[at], sums[at])
            columns = enumerate(range(LANES * at - self.first, LANES * (at + 1) - self.first))
            picks = {i: (c // 2, 0) for i, c in columns if c in range(0, 2 * count, 2)}
            if picks:
                digits = self.v.picked(a, picks, word_lanes.shift_each_right)
                self._add(at, digits, digits)

    def _product(self, a: list[Word], count: int, b: list[Mem], *, is_square: bool) -> None:
        vectors = range(vector_count(self.first + count + len(b) - 1))
        size = -(-len(vectors) // -(-len(vectors) // _TILE))
        for tile in (vectors[at : at + size] for at in vectors[::size]):
            self._rows(tile, a, count, b, is_square)
            if is_square:
                self._complete_square(tile, a, count)

    def _columns(self, at: int) -> Word:
        """A high half counts twice if a digit is a bit shorter than the multiplier's."""
        highs = self.v.window(self.highs[at - 1], self.highs[at], 7)
        for _ in range(ifma.FACTOR_BITS - self.bits):
            highs = self.v.sum(highs, highs)
        return self.v.sum(self.lows[at], highs)

    def _weight(self, places: int) -> int:
        return pow(2, -self.bits * places, self.plan.p)

    def _in_vectors(self, number: int) -> dict[int, int]:
        """Return by their index the vectors of a constant's digits, without those that are zero."""
        parts = split(number, self.bits * LANES, vector_count(digit_count(number, self.bits)))
        return {at: zmm_constant(split(x, self.bits, LANES)) for at, x in enumerate(parts) if x}

    def _add_multiple(self, start: int, digit: Word, number: int) -> None:
        for at, constant in self._in_vectors(number).items():
            self._add(start + at, digit, self.vector.load(constant))

    def _folds(self) -> list[range]:
        """Return the lanes that each fold takes, of those below the cut.

        Longer folds wait less often. Shorter ones have fewer weights, with more zeros of p + 1.
        """
        first, stop = self.first, LANES * self.cut
        sizes = [len(self._in_vectors(self._weight(places + 1))) for places in range(stop)]
        ways = (
            [range(max(first, end - length), end) for end in range(stop, first, -length)][::-1]
            for length in range(LANES, stop + 1, LANES)
            if length == LANES or sum(sizes[:length]) <= _MOST_WEIGHTS
        )
        return min(ways, key=lambda way: sum(_WAIT + 2 * sum(sizes[: len(x)]) for x in way))

    def _fold(self, lanes: range, digits: Iterable[Mem]) -> None:
        """Add each digit times its weight to the columns above."""
        for lane, place in zip(lanes, digits, strict=True):
            digit = self.v.emit(ifma.broadcast, place)
            self._add_multiple(lanes.stop // LANES, digit, self._weight(lanes.stop - lane))

    def _joined(self, most: int, shift: int = 0) -> list[list[Word]]:
        """Return the words of two numbers that add up to the upper columns times 2^shift."""
        self._note("join the columns: the even ones, and the odd ones")
        count, size = digit_count(most, self.bits), self.plan.words_for(most << shift)
        columns = [self._columns(self.cut + at) for at in range(vector_count(count))]
        spans = [range(at, min(at + LANES, size)) for at in range(0, size, LANES)]
        even, odd = list[Word](), list[Word]()
        for span in spans:
            for parity, words in enumerate((even, odd)):
                vector = self.v.laid_out(columns, range(parity, count, 2), span, shift)
                words += self._stored([vector])[: len(span)]
        return [even, odd]

    def _store_limbs(self, even: list[Word], odd: list[Word], most: int, rows: int) -> Builder:
        """Store the sum, after so many steps of a scalar Montgomery reduction."""
        z = Arithmetic(self.plan, X86Primitives(self.scalar))
        total = z.add(z.number(even, most), z.number(odd, most), most)
        for _ in range(rows):
            z.note("reduction, one row")
            total = reduction_step(z, total)
        result = shrink(z, total, self.plan.bound)
        z.note("store the result")
        self.scalar.store(self.scalar.operand(0, self.plan.limbs), result.words)
        return self.vector
