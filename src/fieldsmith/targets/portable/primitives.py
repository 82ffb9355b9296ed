"""Chains, rows and masks as calls of the small functions in N_words.h."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from fieldsmith.codegen.builder import Builder, RecipeError
from fieldsmith.codegen.ir import Mem, Value, Word
from fieldsmith.codegen.strategies.primitives import Words
from fieldsmith.isa import portable as isa


def _at(words: Words, index: int) -> Word:
    return words[index] if index < len(words) else 0


class PortablePrimitives:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._subtrahends: dict[Value, Words] = {}

    def add(self, a: Words, b: Words, size: int) -> list[Word]:
        words: list[Word] = []
        carry: Word = 0
        for x, y in ((_at(a, i), _at(b, i)) for i in range(size)):
            if len(addends := [each for each in (x, y, carry) if each != 0]) < 2:
                total, carry = (*addends, 0)[0], 0
            else:
                carry, total = self.builder.emit(isa.add_carry, carry, x, y)
            words.append(total)
        return words

    def sub(self, a: Words, b: Words, size: int) -> tuple[list[Word], Value]:
        words: list[Word] = []
        borrow: Word = 0
        for i in range(size):
            borrow, difference = self.builder.emit(isa.sub_borrow, borrow, _at(a, i), _at(b, i))
            words.append(difference)
        borrow = self.builder.load(borrow)
        self._subtrahends[borrow] = b
        return words, borrow

    def select(self, borrow: Value, if_set: Words, if_clear: Words) -> list[Word]:
        """Choose between the minuend and the difference, by adding the subtrahend back."""
        correction = self.masked(self.borrow_mask(borrow), self._subtrahends[borrow])
        return self.add(if_clear, correction, len(if_clear))

    def borrow_mask(self, borrow: Value) -> Value:
        return self.bit_mask(borrow)

    def bit_mask(self, bit: Word) -> Value:
        return self.builder.emit(isa.negated, bit)[0]

    def masked(self, mask: Value, a: Iterable[Word]) -> list[Word]:
        return [word and self.builder.emit(isa.masked, mask, word)[0] for word in a]

    def row(self, acc: Words, a: Words, b: Word, size: int, carry: Word = 0) -> list[Word]:
        if len(a) == 1 < len(acc) and size <= 3 and carry == 0:
            column = (_at(acc, i) for i in range(3))
            return [*self.builder.emit(isa.accumulate, *column, a[0], b)[:size]]
        words: list[Word] = []
        for i, word in enumerate(a[:size]):
            carry, low = self.builder.emit(isa.multiply_add, carry, word, b, _at(acc, i))
            words.append(low)
        return words + self.add(acc[len(words) :], [carry], size - len(words))

    def low_product(self, a: Word, constant: int) -> Word:
        return self.builder.emit(isa.low_product, a, constant)[0]

    def shift(self, a: Word, bits: int, incoming: Word) -> tuple[Word, Word]:
        high, low = self.builder.emit(isa.multiply_add, incoming, a, 1 << bits, 0)
        return low, high

    def finish_square(self, triangle: Words, a: Words, size: int) -> list[Word]:
        raise RecipeError("portable C doubles each column, not the triangle")

    def slide(self, start: Mem, rounds: int) -> AbstractContextManager[Mem]:
        raise RecipeError("portable C has no looped recipe")
