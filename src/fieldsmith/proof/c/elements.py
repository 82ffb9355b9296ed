"""A path on which the limbs in memory are read as elements of the field."""

from collections.abc import Callable
from functools import cached_property

from fieldsmith.proof.c.code import Frame, Path, load, member, moved
from fieldsmith.proof.c.field import Field, Value
from fieldsmith.proof.c.flat import Flat
from fieldsmith.proof.c.forms import Form, whole
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.objects import Array, Int, Pointer, Struct
from fieldsmith.proof.c.operators import exact
from fieldsmith.proof.program import CALLS, RefusalError
from fieldsmith.proof.words.symbolic import Polynomial, Var
from fieldsmith.representations.plan import Plan

Element = tuple[Value, ...]
"""Its coordinates."""


def limbs_type(plan: Plan, count: int) -> Struct:
    return Struct(("limbs",), (Array(Int(plan.word_bits), count),))


def element_type(plan: Plan, degree: int) -> Struct:
    fp = limbs_type(plan, plan.limbs)
    return fp if degree == 1 else Struct(("re", "im"), (fp, fp))


def coordinates(pointer: Pointer, degree: int) -> list[Pointer]:
    return [pointer] if degree == 1 else [member(pointer, 0), member(pointer, 1)]


class _Held:
    """Fills every limb of some integer below the bound that stands for the value."""

    def __init__(self, path: "ElementPath", value: Value, bound: int) -> None:
        self._path, self.value, self.bound = path, value, bound

    @cached_property
    def _limbs(self) -> list[Form]:
        path, plan = self._path, self._path.plan
        number = path.number(self.value * plan.radix, self.bound)
        return path.integers.digits(number, plan.word_bits, plan.limbs)

    def __call__(self, index: int) -> Form:
        return self._limbs[index]


class ElementPath(Path):
    def __init__(self, plan: Plan, choose: Callable[[], bool]) -> None:
        super().__init__(Integers(3 * plan.radix_bits + 256, choose), plan.word_bits)
        self.plan, self.choose, self.field = plan, choose, Field(plan.p, choose)
        self._residues: dict[Var, Value] = {}

    def one_of(self, count: int) -> int:
        """Follow each number below the count."""
        return next((index for index in range(count - 1) if self.choose()), count - 1)

    def number(self, residue: Value, bound: int) -> Form:
        """Return an unknown natural number below the bound, with this residue modulo p."""
        number = self.integers.fresh(0, bound - 1)
        assert number.variable
        self._residues[number.variable] = residue
        return number

    def signed_digits(self, residue: Value, bits: int, ranges: list[tuple[int, int]]) -> list[Form]:
        """Return unknown digits in these ranges, of a number with this residue modulo p."""
        rest = [self.integers.fresh(*each) for each in ranges[1:]]
        least, most = ranges[0]
        lowest = self.number(residue - self.residue(whole([least, *rest], bits)), most - least + 1)
        return [lowest + least, *rest]

    def residue(self, form: Form) -> Value:
        p = self.plan.p

        def expansion(latest: Var, k: int) -> Polynomial | None:
            if k % p == 0:
                return []
            if latest in self._residues or not latest.definition:
                return None
            weight, terms = latest.definition  # a power of two
            k %= p
            k = (k + p * (-k * pow(p, -1, weight) % weight)) // weight
            return [(j * k, variables) for j, variables in terms]

        self.integers.settle()
        total = self.field.of(0)
        for k, variables in form.rewritten(expansion).terms:
            term = self.field.of(k)
            for each in variables:
                term *= self._residues.setdefault(each, self.field.fresh())
            total += term
        return total

    def are_equal(self, a: Element, b: Element) -> bool:
        return not any(self.field.reduced(x - y).terms for x, y in zip(a, b, strict=True))

    def use_constants(self) -> None:
        """Tell the field what this path fixes. For a tiny p that can be a whole operand."""
        fixed = [value - x.most for x, value in self._residues.items() if x.least == x.most]
        for each in (*fixed, *map(self.residue, self.integers.zeros)):
            if any((zero := self.field.reduced(each)).terms):
                self.field.assume_zero(zero)

    def agree(self, a: Element, b: Element) -> bool:
        if not self.are_equal(a, b):
            self.use_constants()
        return self.are_equal(a, b)

    def words(self, first: Pointer | Flat, count: int, bits: int) -> list[Form]:
        """Read so many items of an unsigned array."""
        frame, kind = Frame(self, {}, 0), Int(bits)
        items = (load(frame, moved(first, i)) for i in range(count))
        return [Form.of(exact(self.integers, each, kind)) for each in items]

    def integer(self, pointer: Pointer, bound: int, what: str) -> Form:
        """Read a struct of limbs, which must be below the bound."""
        first = member(member(pointer, 0), 0)
        number = whole(self.words(first, len(first.cells), self.word_bits), self.word_bits)
        if not self.integers.is_at_most(number, bound - 1):
            limit = self.plan.describe_bound(bound)
            raise RefusalError(CALLS, f"{what} is not shown to be below {limit}")
        return number

    def read(self, pointer: Pointer, degree: int, bound: int, what: str) -> Element:
        def coordinate(at: Pointer) -> Value:
            limbs = self.memory.load(at)[0]
            held = limbs[0]
            if isinstance(held, _Held) and held.bound <= bound and limbs.count(held) == len(limbs):
                return held.value
            return self.residue(self.integer(at, bound, what)) * self.plan.from_internal(1)

        return tuple(map(coordinate, coordinates(pointer, degree)))

    def write(self, pointer: Pointer, element: Element, bound: int) -> None:
        for at, value in zip(coordinates(pointer, len(element)), element, strict=True):
            self.memory.store(at, [[_Held(self, value, bound)] * self.plan.limbs])
