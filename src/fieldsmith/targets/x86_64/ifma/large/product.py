"""The product and the square of a large field, from ordinary limbs to ordinary limbs.

Its digits have 52 bits. The multiplier ignores a lane's top 12, so those may hold anything.
"""

from collections.abc import Iterator

from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.ir import Mem, Word
from fieldsmith.isa.x86_64 import ifma, scalar
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.vector_form import LANES
from fieldsmith.targets.x86_64.ifma.large.columns import Columns
from fieldsmith.targets.x86_64.ifma.large.digits import digit_count, vector_count

BITS = ifma.FACTOR_BITS


class Product(Columns):
    def __init__(self, plan: Plan, label: str, operands: int) -> None:
        folded = digit_count((1 << plan.radix_bits - 64) - 1, BITS)
        super().__init__(plan, label, 1 + operands, BITS, folded)
        self.is_square = operands == 1
        self.shift = BITS * folded + 64 - plan.radix_bits
        """The factors are scaled by this many bits, which the folds divide by beyond R / 2^64."""
        self.carry: Word = 0

    def _digits(self, operand: int, shift: int) -> tuple[list[Word], int]:
        self._note(f"cut {' ab'[operand]} into digits of {BITS} bits")
        count = digit_count(self.plan.lazy_bound - 1 << shift, BITS)
        words = self.scalar.operand(operand, self.plan.limbs)
        spans = (range(at, min(at + LANES, count)) for at in range(0, count, LANES))
        return [self.v.cut(words, shift, each) for each in spans], count

    def _multiply(self) -> None:
        spare = -(self.plan.lazy_bound - 1).bit_length() % BITS
        half = self.shift // 2
        of_a = half if self.is_square or half <= spare else spare
        a, count = self._digits(1, of_a)
        b, rows = (a, count) if self.is_square else self._digits(2, self.shift - of_a)
        self._product(a, count, self._stored(b)[:rows], is_square=self.is_square)

    def _plus_carry(self, word: Word) -> Word:
        return self.scalar.emit(scalar.add, self.carry, word)[0] if self.carry != 0 else word

    def _carried(self, lanes: range) -> Iterator[Mem]:
        """Yield the digits of columns that have all of their terms."""
        vectors = range(lanes[0] // LANES, vector_count(lanes.stop))
        columns = self._stored([self._columns(at) for at in vectors])[-len(lanes) :]
        for column, place in zip(columns, self._room(len(vectors)), strict=False):
            digit = self.scalar.load(self._plus_carry(column))
            self.scalar.store([place], [digit])
            self.carry = self.scalar.emit(scalar.shr, digit, BITS)[0]
            yield place

    def write(self) -> Builder:
        self._multiply()
        most = (self.plan.lazy_bound - 1) ** 2 << self.shift
        for lanes in self._folds():
            self._note(f"fold columns {lanes[0] - self.first} to {lanes[-1] - self.first}")
            self._fold(lanes, self._carried(lanes))
            weights = sum(self._weight(places + 1) for places in range(len(lanes)))
            most = (most >> BITS * len(lanes)) + 1 + (weights << BITS)
        even, odd = self._joined(most)
        return self._store_limbs(even, [self._plus_carry(odd[0]), *odd[1:]], most, 1)
