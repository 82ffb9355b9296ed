"""The domain of symbolic values. Each operation on a secret becomes one equation.

An integer is public. A variable is secret, so it can be no address and no condition.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import count

from fieldsmith.isa.domain import Integers


@dataclass(eq=False, slots=True)
class Var:
    """An integer from `least` to `most`, never negative."""

    most: int
    rank: float
    """Later variables are rewritten first. A poor order can fail a true claim, and no worse."""
    line: int = 0
    least: int = 0
    used: bool = False
    definition: "tuple[int, Polynomial] | None" = None
    """A weight and a polynomial in earlier variables, with weight * self = polynomial."""
    bounded: bool = False
    """To bound a sum that it is in, use its range, and do not substitute its definition."""
    residue: "tuple[Var, int] | None" = None
    """Another variable and a factor: this one is their product, modulo W."""
    scaled: "tuple[Var, int] | None" = None
    """A bit and a factor: this variable is exactly their product."""


Polynomial = list[tuple[int, tuple[Var, ...]]]
"""A sum of terms: a coefficient, and the variables that it multiplies."""

Quantity = Var | int
"""A word or a bit: secret, or public."""


class Relation(Enum):
    """How an equation's outputs follow from its inputs. W is 2 to the bits of a word."""

    ADD = "add"  # low + W*high = a + b + c
    SUB = "sub"  # low - W*high = a - b - c
    MUL = "mul"  # low + W*high = a*b, plus any further inputs
    SCALE = "scale"  # low = bit*b
    SELECT = "select"  # low = a if bit else b
    FLIP = "flip"  # low = ones - a if bit else a
    RETURN = "return"  # outputs = inputs, consecutive words that a routine gave its caller


@dataclass(eq=False, slots=True)
class Equation:
    relation: Relation
    inputs: tuple[Quantity, ...]
    outputs: tuple[Quantity, ...]


def term(coefficient: int, *factors: Quantity) -> tuple[int, tuple[Var, ...]]:
    for factor in factors:
        if isinstance(factor, int):
            coefficient *= factor
    return coefficient, tuple([factor for factor in factors if isinstance(factor, Var)])


def _is_bit(value: Quantity) -> bool:
    return (value.most if isinstance(value, Var) else value) <= 1


@dataclass
class Symbols:
    word_bits: int
    line: int = 0
    equations: list[Equation] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.word = 1 << self.word_bits
        self._integers = Integers(self.word_bits)
        self._ranks = count()
        self._products: dict[tuple[Quantity, Quantity], tuple[Quantity, Quantity]] = {}

    def fresh(self, most: int | None = None) -> Var:
        """Return a variable of which nothing is known but its size: by default, a word."""
        return Var(self.word - 1 if most is None else most, next(self._ranks), self.line)

    def whole(self, words: Sequence[Quantity], sign: int = 1) -> Polynomial:
        return [term(sign << (self.word_bits * i), word) for i, word in enumerate(words)]

    def name(self, words: Sequence[Var], total: Var) -> None:
        """Record that the words, lowest first, are those of `total`."""
        shift = self.word_bits * (len(words) - 1)
        words[-1].definition = (1 << shift, [term(1, total), *self.whole(words[:-1], -1)])
        for i, word in enumerate(words):
            word.most = min(self.word - 1, total.most >> (self.word_bits * i))

    def _record(self, relation: Relation, inputs: tuple[Quantity, ...], *outputs: Quantity) -> None:
        for each in inputs:
            if isinstance(each, Var):
                each.used = True
        self.equations.append(Equation(relation, inputs, outputs))

    def _low_word(self, *terms: tuple[int, Quantity]) -> Quantity:
        """Return the low word of a sum. It is 0 if multiples of one variable cancel in it."""
        bases, multiple = set(), 0
        for coefficient, value in terms:
            if isinstance(value, Var):
                base, factor = value.residue or (value, 1)
                bases.add(base)
                multiple += coefficient * factor
            elif value:
                return self.fresh()
        if len(bases) > 1:
            return self.fresh()
        if multiple % self.word == 0:
            return 0
        low = self.fresh()
        low.residue = (bases.pop(), multiple % self.word)
        return low

    def const(self, value: int) -> Quantity:
        return value % self.word

    def known(self, value: Quantity) -> int:
        if not isinstance(value, int):
            raise TypeError("an immediate operand is always an integer")
        return value

    def add(self, x: Quantity, y: Quantity, c: Quantity, /) -> tuple[Quantity, Quantity]:
        if isinstance(x, int) and isinstance(y, int) and isinstance(c, int):
            return self._integers.add(x, y, c)
        if len(addends := [each for each in (x, y, c) if each != 0]) == 1:
            return addends[0], 0
        if x is y and c == 0 and (bit := self.mask_bit(x)):
            return self._scale(bit, self.word - 2), bit
        low, high = self._low_word((1, x), (1, y), (1, c)), self.fresh(1)
        self._record(Relation.ADD, (x, y, c), low, high)
        return low, high

    def sub(self, x: Quantity, y: Quantity, c: Quantity, /) -> tuple[Quantity, Quantity]:
        if x == y:
            x = y = 0
        if y == c == 0:
            return x, 0
        if isinstance(x, int) and isinstance(y, int) and isinstance(c, int):
            return self._integers.sub(x, y, c)
        bit = c if y == 0 else y
        if x == 0 and 0 in (y, c) and isinstance(bit, Var) and bit.most == 1:
            return self._scale(bit, self.word - 1), bit
        low, high = self._low_word((1, x), (-1, y), (-1, c)), self.fresh(1)
        self._record(Relation.SUB, (x, y, c), low, high)
        return low, high

    def mul(self, x: Quantity, y: Quantity, /) -> tuple[Quantity, Quantity]:
        if isinstance(x, int):
            if isinstance(y, int):
                return self._integers.mul(x, y)
            x, y = y, x
        if y == 0:
            return 0, 0
        # Two instructions may give the halves of one product: MUL and UMULH, or a shift each way.
        if known := self._products.get((x, y)) or self._products.get((y, x)):
            return known
        low = self._low_word((y, x)) if isinstance(y, int) else self.fresh()
        high = self.fresh()
        self._record(Relation.MUL, (x, y), low, high)
        self._products[x, y] = low, high
        return low, high

    def mul_add(
        self, x: Quantity, y: Quantity, u: Quantity, v: Quantity, /
    ) -> tuple[Quantity, Quantity]:
        if isinstance(x, int) and isinstance(y, int) and isinstance(u, int) and isinstance(v, int):
            return self._integers.mul_add(x, y, u, v)
        if isinstance(x, int) or (_is_bit(x) and isinstance(y, Var)):
            x, y = y, x
        if _is_bit(u) and (u == 0 or not _is_bit(v)):
            u, v = v, u
        if u == v == 0:
            return self.mul(x, y)
        # With a factor and an addend that are bits, it is a link of a carry chain.
        if _is_bit(v) and isinstance(y, int) and y <= 1:
            return self.add(u, x if y else 0, v)
        if _is_bit(v) and isinstance(x, Var) and _is_bit(x) and isinstance(y, int):
            return self.add(u, self._scale(x, y), v)
        low = self._low_word((y, x), (1, u), (1, v)) if isinstance(y, int) else self.fresh()
        high = self.fresh()
        self._record(Relation.MUL, (x, y, u, v), low, high)
        return low, high

    def bit_and(self, x: Quantity, y: Quantity, /) -> Quantity:
        if isinstance(x, int) and isinstance(y, int):
            return x & y
        if x is y:
            return x
        for mask, other in ((x, y), (y, x)):
            if mask in (0, self.word - 1):
                return other if mask else 0
            if bit := self.mask_bit(mask):
                return 0 if other == 0 else self._scale(bit, other)
        return self.fresh()

    def bit_xor(self, x: Quantity, y: Quantity, /) -> Quantity:
        if isinstance(x, int) and isinstance(y, int):
            return x ^ y
        if x is y or 0 in (x, y):
            return 0 if x is y else x or y
        first, second = self.mask_bit(x), self.mask_bit(y)
        if first and second:
            either = self.fresh(1)
            self._record(Relation.FLIP, (first, second, 1), either)
            return self._scale(either, self.word - 1)
        result = self.fresh()
        if bit := first or second:
            self._record(Relation.FLIP, (bit, y if first else x, self.word - 1), result)
        return result

    def mask_bit(self, value: Quantity) -> Var | None:
        """Return the bit that the value repeats in every place, if it is known to."""
        scaled = value.scaled if isinstance(value, Var) else None
        return scaled[0] if scaled and scaled[1] == self.word - 1 else None

    def select(self, bit: Quantity, if_set: Quantity, if_clear: Quantity) -> Quantity:
        if isinstance(bit, int):
            return if_set if bit else if_clear
        if self.mask_bit(if_clear) is bit:
            if_clear = 0
        if if_set == if_clear:
            return if_set
        if isinstance(bit, Var) and isinstance(if_set, int) and if_set and if_clear == 0:
            return self._scale(bit, if_set)
        chosen = self.fresh()
        self._record(Relation.SELECT, (bit, if_set, if_clear), chosen)
        return chosen

    def returned(self, words: Sequence[Quantity]) -> list[Quantity]:
        copies = [word if isinstance(word, int) else self.fresh(word.most) for word in words]
        self._record(Relation.RETURN, tuple(words), *copies)
        return copies

    def keep_only(self, needed: set[Quantity]) -> None:
        """Drop the equations that these values do not rest on. Their inputs count as unused."""
        kept = []
        for equation in reversed(self.equations):
            for each in equation.outputs:
                if isinstance(each, Var):
                    each.used = each in needed
            if not needed.isdisjoint(each for each in equation.outputs if isinstance(each, Var)):
                needed.update(equation.inputs)
                kept.append(equation)
        self.equations = kept[::-1]

    def _scale(self, bit: Var, factor: Quantity) -> Var:
        if factor == 1:
            return bit
        result = self.fresh()
        result.scaled = (bit, factor) if isinstance(factor, int) else None
        self._record(Relation.SCALE, (bit, factor), result)
        return result
