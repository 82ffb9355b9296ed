"""Square roots, for p - 1 = 2^e * q with q odd, by following exponents."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.code import Signature
from fieldsmith.proof.c.elements import Element, element_type
from fieldsmith.proof.c.field import Value
from fieldsmith.proof.c.goals import Function, Goal
from fieldsmith.proof.c.logarithms import WithLogarithms
from fieldsmith.proof.c.objects import Pointer, PointerTo
from fieldsmith.proof.c.vector_form import InVectorForm
from fieldsmith.representations.contracts import Parameter
from fieldsmith.representations.plan import Plan


def _odd_part(plan: Plan) -> int:
    return plan.p - 1 >> plan.prime.twos_below


def _by_lemma(
    path: Goal, name: str, goal: Callable[..., Goal], meaning: Callable[[Value], Value]
) -> Callable[[list[Pointer]], None]:
    """Stand in for a private function from one element of Fp to another."""
    plan = path.plan
    path.context.lemma(name, Signature(None, (PointerTo(element_type(plan, 1)),) * 2), goal)

    def apply(arguments: list[Pointer]) -> None:
        r, a = arguments
        path.require(r.cells is not a.cells, "a power is written over its base")
        path.write(r, (meaning(*path.read(a, 1, plan.bound, "the base")),), plan.bound)

    return apply


class _ChainPower(InVectorForm):
    claim = "The addition chain raises to (q - 1)/2, for the odd part q of p - 1."

    def prove(self) -> None:
        a, r = self.field.fresh(), self.operand("r", None)
        self.context.follow(self, [r, self.operand("a", (a,))])
        wanted = self.field.power(a, _odd_part(self.plan) // 2)
        self.require(self.result(r) == (wanted,), "it gives another power")


class _InverseRoot(WithLogarithms):
    claim = "r^2 * a is 1 for a square a that is not 0, and -1 for a non-square if p = 3 mod 4."

    def _power(self, base: Value) -> Value:
        self.require(base == self._a, "the chain has another base")
        return self._powered

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        if self.context.is_named(name, "chain_power"):
            return _by_lemma(self, name, _ChainPower, self._power)
        return super().stand_in(name, signature)

    def prove(self) -> None:
        field, odd, twos = self.field, _odd_part(self.plan), self.size
        self._a = field.fresh()
        self._powered, error = field.power(self._a, odd // 2), field.power(self._a, odd)
        # a is a square for 1, and a non-square for -1. For 0 it is anything: only r's range counts.
        sign = (0, 1, -1)[self.one_of(3 if twos == 1 else 2)]
        if sign and twos == 1:
            field.assume_zero(error - sign)
        elif sign:
            # A square's qth power is g_(e-1)^-x for some x, and so cancels the square of g_e^x.
            x, power = self.any_bits(twos - 1), field.fresh()
            self.logarithms, self.powers = (
                {(error, twos - 1): x},
                {(self.generator(twos), x): power},
            )
            field.assume_zero(power * power * error - 1)
        self.context.follow(self, [r := self.operand("r", None), self.operand("a", (self._a,))])
        (root,) = self.result(r)
        holds = not sign or self.are_equal((root * root * self._a,), (field.of(sign),))
        self.require(holds, "it may be another")


class SquareRoot(Function):
    """Two things are shown. For any a, a set mask comes with the even root, and a clear one with
    0, whatever the inverse roots are. For a = x^2, with each coordinate of x zero or not, the mask
    is set."""

    _roots: list[Value] | None = None
    """In the second case, units whose squares the code may meet."""

    def value(self, parameter: Parameter) -> Element:
        field, i_squared = self.field, self.plan.prime.non_residue
        if not self.choose():
            return super().value(parameter)
        parts = range(parameter.degree)
        x = tuple(field.of(0) if self.choose() else field.fresh(is_unit=True) for _ in parts)
        # i^2 is no square, so only 0 has the norm 0.
        units = (*x, *(each * i_squared for each in x[1:]), meanings.norm(self, x))
        self._roots = [each for each in units if each.terms]
        for each in self._roots:
            field.assume_unit(each)
            field.assume_square(each * each, True)
            field.assume_square(each * each * i_squared, False)
        return meanings.product(self, x, x)

    def _inverse_root(self, a: Value) -> Value:
        signs = (1, -1) if self.plan.p % 4 == 3 else (1,)
        for root in self._roots or ():
            if any(self.are_equal((a,), (root * root * sign,)) for sign in signs):
                return self.field.inverse(root) * (-1 if self.choose() else 1)
        return self.field.fresh()

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        if self.context.is_named(name, "inverse_root"):
            goal = partial(_InverseRoot, self.plan.prime.twos_below)
            return _by_lemma(self, name, goal, self._inverse_root)
        return super().stand_in(name, signature)

    def prove(self) -> None:
        arguments, degree = self.arguments(), self.contract.parameters[0].degree
        a, is_set = self.result(arguments[1], degree), self.run(arguments)
        root = self.result(arguments[0], degree)
        is_zero = partial(meanings.is_zero, self)
        if self._roots is not None:
            self.require(bool(is_set), "a square may get no root")
        elif is_set:
            square = meanings.product(self, root, root)
            difference = tuple(x - y for x, y in zip(square, a, strict=True))
            self.require(is_zero(difference), "the mask may be set for what is no root")
            self.require(not meanings.is_odd(self, root), "the root may be the odd one")
        else:
            self.require(is_zero(root), "r may not be 0 where the mask is")
