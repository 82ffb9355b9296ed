"""Elements of Fp as polynomials in unknown elements, and what one path knows of them."""

from collections.abc import Callable, Iterable
from itertools import count

import gmpy2

from fieldsmith.proof.program import READABLE, RefusalError

_MOST_TERMS = 20_000

Powers = tuple[tuple[int, int], ...]
"""Each unknown's number and its exponent, the latest unknown first."""


def _product(a: Powers, b: Powers, sign: int = 1) -> Powers:
    powers = dict(a)
    for unknown, exponent in b:
        powers[unknown] = powers.get(unknown, 0) + sign * exponent
    return tuple(sorted((each for each in powers.items() if each[1]), reverse=True))


class Value:
    __slots__ = ("p", "terms")

    def __init__(self, p: int, terms: Iterable[tuple[Powers, int]]) -> None:
        total: dict[Powers, int] = {}
        for powers, k in terms:
            total[powers] = (total.get(powers, 0) + k) % p
        self.p, self.terms = p, {powers: k for powers, k in total.items() if k}

    def _of(self, other: "Value | int") -> "Value":
        return other if isinstance(other, Value) else Value(self.p, [((), other)])

    def __add__(self, other: "Value | int") -> "Value":
        return Value(self.p, [*self.terms.items(), *self._of(other).terms.items()])

    def __sub__(self, other: "Value | int") -> "Value":
        return self + other * -1

    def __mul__(self, other: "Value | int") -> "Value":
        theirs = self._of(other).terms.items()
        if len(self.terms) * len(theirs) > _MOST_TERMS:
            raise RefusalError(READABLE, "this polynomial is too long, as a high power of a sum is")
        return Value(
            self.p, ((_product(u, v), j * k) for u, j in self.terms.items() for v, k in theirs)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    @property
    def monic(self) -> "Value":
        return self * int(gmpy2.invert(self.terms[max(self.terms)], self.p))

    def remainder(self, divisor: "Value") -> "Value":
        """Take away multiples of a monic divisor, until its leading term divides no term."""
        value, leading = self, max(divisor.terms)
        while True:
            for powers, k in value.terms.items():
                ratio = _product(powers, leading, -1)
                if all(exponent > 0 for _, exponent in ratio):
                    value -= divisor * Value(self.p, [(ratio, k)])
                    break
            else:
                return value


class Field:
    """Whatever it cannot tell of a value, it follows both ways, and then remembers."""

    def __init__(self, p: int, choose: Callable[[], bool]) -> None:
        self.p, self._choose, self._numbers = p, choose, count()
        self._zeros: list[Value] = []
        self._units = set[int]()
        self._is_zero: dict[Value, bool] = {}
        self._is_odd: dict[Value, bool] = {}
        self._is_square: dict[Value, bool] = {}
        self._inverses: dict[Value, Value] = {}

    def of(self, number: int) -> Value:
        return Value(self.p, [((), number)])

    def fresh(self, *, is_unit: bool = False) -> Value:
        number = next(self._numbers)
        if is_unit:
            self._units.add(number)
        return Value(self.p, [(((number, 1),), 1)])

    def power(self, unknown: Value, exponent: int) -> Value:
        ((((number, _),), _),) = unknown.terms.items()
        return Value(self.p, [(((number, exponent),) if exponent else (), 1)])

    def assume_zero(self, value: Value) -> None:
        self._zeros.append(value.monic)

    def assume_unit(self, value: Value) -> None:
        self._is_zero[value.monic] = False

    def assume_square(self, value: Value, is_square: bool) -> None:
        self._is_square[value] = is_square

    def reduced(self, value: Value) -> Value:
        for zero in reversed(self._zeros):
            value = value.remainder(zero)
        return value

    def is_zero(self, value: Value) -> bool:
        if not (value := self.reduced(value)).terms:
            return True
        if len(value.terms) == 1 and all(x in self._units for x, _ in max(value.terms)):
            return False
        return self._decided(self._is_zero, value.monic)

    def _decided(self, answers: dict[Value, bool], value: Value) -> bool:
        if value not in answers:
            answers[value] = self._choose()
        return answers[value]

    def is_odd(self, value: Value) -> bool:
        """Of the integer below p. Of two opposite units, just one is odd."""
        if self.is_zero(value):
            return False
        if [*(value := self.reduced(value)).terms] == [()]:
            return value.terms[()] % 2 == 1
        if value * -1 in self._is_odd:
            return not self._is_odd[value * -1]
        return self._decided(self._is_odd, value)

    def is_square(self, value: Value) -> bool:
        return self.is_zero(value) or self._decided(self._is_square, self.reduced(value))

    def inverse(self, value: Value) -> Value:
        """That of 0 is 0."""
        if self.is_zero(value):
            return self.of(0)
        if (value := self.reduced(value)) not in self._inverses:
            self._inverses[value] = self.fresh(is_unit=True)
            self.assume_zero(self._inverses[value] * value - 1)
        return self._inverses[value]
