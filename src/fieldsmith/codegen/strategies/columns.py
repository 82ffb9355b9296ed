"""Products and Montgomery reduction by columns, each summed in an accumulator of three words."""

from functools import partial

from fieldsmith.codegen.ir import Word
from fieldsmith.codegen.strategies.forms import Form
from fieldsmith.codegen.strategies.montgomery import Terms, reduced_most
from fieldsmith.codegen.strategies.numbers import ZERO, Arithmetic, Number


class _Products:
    """The word products of a*b, by column.

    A square has each product of two different words once, with the upper word from twice a. Only
    the first such word of a row lacks the bit that is shifted in from below.
    """

    def __init__(self, z: Arithmetic, a: Number, b: Number) -> None:
        self._z, self._a, self._b = z, a, b
        self._doubled: dict[int, Number] = {}
        self._raised: dict[int, Number] = {}

    def _twice(self, at: int) -> Number:
        z = self._z
        if at not in self._doubled:
            self._doubled[at] = z.row(ZERO, z.digit(self._a, at), z.constant(2))
        return self._doubled[at]

    def _factor(self, i: int, j: int) -> Number:
        z = self._z
        if self._a is not self._b or i == j:
            return z.digit(self._b, j)
        if j == i + 1:
            return z.low(self._twice(j), 1)
        if j not in self._raised:
            parts = z.low(self._twice(j), 1), z.high(self._twice(j - 1), 1)
            self._raised[j] = z.add(*parts, (1 << z.bits) - 1)
        return self._raised[j]

    def added(self, acc: Number, column: int) -> Number:
        z, a, is_square = self._z, self._a, self._a is self._b
        first = max(0, column - len(self._b.words) + 1 - is_square)
        rows = range(first, min((column // 2 if is_square else column) + 1, len(a.words)))
        for x, y in [(z.digit(a, i), self._factor(i, column - i)) for i in rows]:
            if 0 not in (*x.words, *y.words):
                acc = z.row(acc, x, y)
        return acc


def product(z: Arithmetic, a: Number, b: Number) -> Number:
    words, acc = list[Word](), ZERO
    products = _Products(z, a, b)
    for column in range(len(a.words) + len(b.words) - 1):
        z.note(f"product, column {column}")
        acc = products.added(acc, column)
        words += acc.words[:1] or (0,)
        acc = z.high(acc, 1)
    return z.number([*words, *acc.words], a.most * b.most)


class _Quotient:
    """The quotient's words so far, and what they are multiplied by.

    If `shifted`, that is the odd part of p + 1, and the words are shifted in its place.
    """

    def __init__(self, z: Arithmetic, modulus: int, shifted: bool) -> None:
        self._z, self.words, self.factors = z, list[Word](), list[Word]()
        self._shift = z.plan.prime.twos_above % z.bits * shifted
        self._overhang: Word = 0
        self.modulus = z.constant(modulus + z.plan.is_friendly >> self._shift)

    def multiples(self, acc: Number, column: int) -> Number:
        z = self._z
        factors = z.number(self.factors, (z.plan.radix << self._shift) - 1)
        return _Products(z, factors, self.modulus).added(acc, column)

    def take(self, acc: Number) -> Number:
        """Find the word that clears the column's lowest, and return what is carried."""
        z, low = self._z, (*acc.words, 0)[0]
        if not z.plan.is_friendly:
            low = z.primitives.low_product(low, z.plan.quotient_factor)
            acc = z.row(acc, z.number([low], z.plan.radix), z.digit(self.modulus, 0))
        self.words.append(low)
        if self._shift:
            low, self._overhang = z.primitives.shift(low, self._shift, self._overhang)
        self.factors.append(low)
        return z.high(acc, 1)

    def close(self) -> None:
        self.factors += [self._overhang] * bool(self._shift)


def _reduced(
    z: Arithmetic, terms: Terms, addend: Number, size: int, shifted: bool
) -> tuple[list[Word], list[Word]]:
    """Return q and (addend + the products + q*m) / W^size, for m the low `size` words of p."""
    quotient = _Quotient(z, z.plan.p % (1 << z.bits * size), shifted)
    acc, words, products = ZERO, list[Word](), [_Products(z, a, b) for a, b in terms]
    for column in range(max(2 * size, len(addend.words))):
        z.note(f"column {column}")
        # A column that is summed apart need not wait for the last word of the quotient.
        is_apart = not z.plan.is_friendly and column <= size
        own = ZERO if is_apart else acc
        for each in products:
            own = each.added(own, column)
        word = z.digit(addend, column)
        own = z.row(own, word, z.constant(1)) if len(own.words) > 1 else z.add(own, word)
        acc = quotient.multiples(z.add(own, acc) if is_apart else own, column)
        if column < size:
            acc = quotient.take(acc)
        else:
            words += acc.words[:1] or (0,)
            acc = z.high(acc, 1)
        if column == size - 1:
            quotient.close()
    return quotient.words, [*words, *acc.words]


def montgomery(z: Arithmetic, terms: Terms, addend: Number, *, shifted: bool) -> Number:
    """Return (addend + the sum of products) / R."""
    most = addend.most + sum(a.most * b.most for a, b in terms)
    return z.number(_reduced(z, terms, addend, z.plan.limbs, shifted)[1], reduced_most(z, most))


def reduction(z: Arithmetic, wide: Number, *, shifted: bool) -> Number:
    return montgomery(z, (), wide, shifted=shifted)


def partial_reduction(z: Arithmetic, t: Number) -> tuple[Number, Number]:
    """As `partial_by_rows`."""
    quotient, words = _reduced(z, (), t, size := len(t.words), False)
    return z.number(quotient, z.plan.radix), z.number(words, z.plan.p % (1 << z.bits * size))


def column_form(*, shifted: bool) -> Form:
    name = f"columns,{'shifted' if shifted else 'aligned'}"
    fused = partial(montgomery, shifted=shifted)
    return Form(name, product, partial(reduction, shifted=shifted), fused)
