"""A large field's vector form, in which powers and formulas stay from one product to the next.

An element x is digits of 51 bits, side by side in vectors, that make a number congruent to
x * `radix`. A digit may be a little over, so one round of carries suffices, in all lanes at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fieldsmith.representations.contracts import Contract, Kind, Parameter
from fieldsmith.representations.model import Field
from fieldsmith.representations.plan import Plan

BITS, LANES = 51, 8
_HEADROOM = 60
"""Bits above an element's limbs. A product leaves up to 2^58 p."""


@dataclass(frozen=True)
class VectorForm:
    plan: Plan

    @property
    def digits(self) -> int:
        return -(-(self.plan.radix_bits + _HEADROOM) // BITS)

    @property
    def shift(self) -> int:
        """`radix` is 2 to this power times the R of the limbs."""
        return BITS * self.digits - self.plan.radix_bits

    @property
    def radix(self) -> int:
        return 1 << BITS * self.digits

    @cached_property
    def mosts(self) -> tuple[int, ...]:
        """The greatest value of each word. Zeros fill the last vector."""
        lower = [(1 << BITS) + (1 << 64 - BITS)] * (self.digits - 1)
        return (*lower, 1 << BITS - 2, *[0] * (-self.digits % LANES))

    @staticmethod
    def number(words: Sequence[int]) -> int:
        return sum(word << BITS * i for i, word in enumerate(words))

    def element(self, words: Sequence[int]) -> int:
        return self.number(words) * pow(self.radix, -1, self.plan.p) % self.plan.p

    def words_of(self, parameter: Parameter) -> int:
        return len(self.mosts) if parameter.kind is Kind.VECTOR else self.plan.limbs

    @cached_property
    def contracts(self) -> dict[str, Contract]:
        f, bound = Field(self.plan.prime, 1), self.plan.bound
        r, a, b = (Parameter(x, Kind.VECTOR, read=x != "r", written=x == "r") for x in "rab")
        limbs_in = Parameter("a", Kind.ELEMENT, bound=self.plan.lazy_bound)
        limbs_out = Parameter("r", Kind.ELEMENT, bound=bound, read=False, written=True)
        listed = (
            Contract("fpv_enter", "r = a, in the vector form.", (r, limbs_in), tuple),
            Contract("fpv_leave", "r = a, in limbs.", (limbs_out, a), tuple),
            Contract("fpv_add", "r = a + b.", (r, a, b), f.add),
            Contract("fpv_sub", "r = a - b.", (r, a, b), f.sub),
            Contract("fpv_mul", "r = a*b.", (r, a, b), f.mul),
            Contract("fpv_sqr", "r = a^2.", (r, a), lambda x: f.mul(x, x)),
        )
        return {each.name: each for each in listed}
