"""What is known of the secret integers on one path through a function.

Sums and products are exact polynomials. All else is a division by a power of two, which gives two
new unknowns: a remainder, and a quotient that is defined by it. A mask divides the path in two.
"""

from collections.abc import Callable
from itertools import count, pairwise
from math import gcd

from fieldsmith.proof.c.forms import Form, whole
from fieldsmith.proof.words.algebra import at_most, upper_bounds
from fieldsmith.proof.words.symbolic import Polynomial, Var

_MOST_LOW_BITS = 5


class _OpenError(Exception):
    """Ends a search for a constant, at the first unknown that does not cancel."""


def _twos(value: int) -> int:
    return (value & -value).bit_length() - 1


def _expansion(variable: Var, k: int) -> Polynomial | None:
    """Return k times the unknown by its definition, if that has integer coefficients."""
    if not variable.definition or k % variable.definition[0]:
        return None
    weight, terms = variable.definition
    return [(j * (k // weight), variables) for j, variables in terms]


def _balanced(form: Form, bits: int) -> Form:
    half = 1 << bits - 1
    return Form(((k + half) % (2 * half) - half, x) for k, x in form.terms)


class Integers:
    def __init__(self, precision: int, choose: Callable[[], bool]) -> None:
        self._precision, self.choose, self._ranks = precision, choose, count()
        self._divisions: dict[Form, dict[int, tuple[Form, Form]]] = {}
        self._sources: dict[Var, tuple[Form, int]] = {}
        """A form of earlier unknowns that shares so many low bits with the unknown."""
        self._dropped: dict[Var, None] = {}
        """The quotients that no later division has taken as a carry."""
        self._xors: dict[Form, frozenset[Form]] = {}
        self._ors: dict[Form, frozenset[Form]] = {}
        """If the form is zero, all of these are."""
        self._never_all_zero: list[frozenset[Form]] = []
        self.zeros: list[Form] = []
        """The definitions of the unknowns that have become constant."""

    def _unknown(self, least: int, most: int, rank: int = 0) -> tuple[Var, Form]:
        """A `Var` is never negative, so the form may be one less an offset."""
        offset = min(least, 0)
        variable = Var(most - offset, rank + next(self._ranks), least=least - offset)
        return variable, Form([(1, (variable,)), (offset, ())])

    def fresh(self, least: int, most: int) -> Form:
        """It ranks before all that are computed, so that it holds up no rewriting of those."""
        return self._unknown(least, most, -(1 << 40))[1]

    def quotient(self, dividend: Form, weight: int) -> Form:
        """Return dividend/weight. The caller knows that to be an integer."""
        least, most = dividend.range
        variable, form = self._unknown(-(-least // weight), most // weight)
        variable.definition = (weight, (dividend - (form - Form.of(variable)) * weight).terms)
        if variable.least == variable.most:
            self._fix(variable, variable.most)
        return form

    def digits(self, number: Form, bits: int, length: int) -> list[Form]:
        """Return the digits of a number. The top one takes its sign, and all that is left."""
        if (value := number.constant) is not None:
            low = [Form.of(value >> bits * i & (1 << bits) - 1) for i in range(length - 1)]
            return [*low, Form.of(value >> bits * len(low))]
        low = [self.fresh(0, (1 << bits) - 1) for _ in range(length - 1)]
        return [*low, self.quotient(number - whole(low, bits), 1 << bits * len(low))]

    def in_pieces(self, number: Form, bits: int, length: int, places: set[int]) -> list[Form]:
        """As `digits`, for a natural number that will be cut at other places too.

        All its parts are then sums of the same unknowns.
        """
        top = max(1, number.range[1].bit_length())
        cuts = sorted({*range(0, top, bits), *(x for x in places if x < top)})
        pieces = {x: self.fresh(0, (1 << y - x) - 1) for x, y in pairwise(cuts)}
        low = Form(term for cut, piece in pieces.items() for term in (piece * (1 << cut)).terms)
        pieces[cuts[-1]] = self.quotient(number - low, 1 << cuts[-1])
        digits = [Form([])] * length
        for cut, piece in pieces.items():
            digits[cut // bits] += piece * (1 << cut % bits)
        return digits

    def assume_parity(self, form: Form, bit: int) -> None:
        assert form.variable
        self._sources[form.variable] = (Form.of(bit), 1)

    def assume_not_all_zero(self, forms: list[Form]) -> None:
        self._never_all_zero.append(frozenset(forms))

    def _bounds(self, form: Form) -> tuple[int, int]:
        below, above = (min(upper_bounds(x.terms, self._precision)) for x in (form * -1, form))
        return -below, above

    def is_at_most(self, form: Form, limit: int) -> bool:
        if form.range[1] <= limit:
            return True
        self.settle()
        return at_most(form.terms, limit, self._precision)

    def is_within(self, form: Form, least: int, most: int) -> bool:
        return self.is_at_most(form, most) and self.is_at_most(form * -1, -least)

    def settle(self) -> None:
        """Find the dropped quotients that are constant."""
        dropped, self._dropped = self._dropped, {}
        for variable in dropped:
            self._tighten(variable)

    def _tighten(self, variable: Var) -> None:
        if variable.least < variable.most:
            least, most = self._bounds(Form.of(variable))
            if least == most:
                self._fix(variable, most)
            elif least < most:
                variable.least, variable.most = least, most

    def _fix(self, variable: Var, value: int) -> None:
        """Record an unknown's value. Its definition then defines an earlier unknown."""
        definition, variable.definition = variable.definition, None
        variable.least = variable.most = value
        source, bits = self._sources.get(variable, (Form([]), 0))
        if source.variable:
            self._sources[source.variable] = (Form.of(value), bits)
        if not definition:
            return
        free: list[Var] = []

        def until_free(latest: Var, k: int) -> Polynomial | None:
            if not free and (found := _expansion(latest, k)) is not None:
                return found
            free.append(latest)
            return None

        self.zeros.append(Form(definition[1]) - definition[0] * value)
        zero = (self.zeros[-1] * (1 << self._precision)).rewritten(until_free)
        own = [(k, variables) for k, variables in zero.terms if variables[:1] == (*free[:1],)]
        if free and len(own) == 1 and len(own[0][1]) == 1 and not free[0].definition:
            divisor = gcd(*(k for k, _ in zero.terms)) * (1 if own[0][0] > 0 else -1)
            if (weight := own[0][0] // divisor).bit_count() == 1:
                rest = (zero - Form(own)).terms
                free[0].definition = (weight, [(-k // divisor, each) for k, each in rest])
                self._tighten(free[0])

    def decided(self, form: Form) -> Form:
        """If the form is a mask, or otherwise one of two values far apart, follow one of them."""
        if (found := form.two_values()) and abs(found[1] - found[2]) > 1:
            self.settle()
            self._tighten(bit := found[0])
            if bit.least < bit.most:
                self._fix(bit, bit.least + self.choose())
        return form if (value := form.constant) is None else Form.of(value)

    def _low_bits(self, form: Form, bits: int) -> int | None:
        """Return the form modulo 2^bits, if that is seen to be constant."""

        def rule(latest: Var, k: int) -> Polynomial:
            if _twos(k) >= bits:
                return []
            source, shared = self._sources.get(latest, (form, 0))
            if shared + _twos(k) >= bits:
                return (source * k).terms
            if (found := _expansion(latest, k)) is None:
                raise _OpenError
            return found

        try:
            return form.rewritten(rule).range[0] % (1 << bits)
        except _OpenError:
            return None

    def are_congruent(self, a: Form | int, b: Form | int, bits: int) -> bool:
        return self._low_bits(Form.of(a) - b, bits) == 0

    def remainder_left(self, form: Form, bits: int) -> Form:
        """Return a form that is congruent to this modulo 2^bits, in the earliest unknowns."""

        def rule(latest: Var, k: int) -> Polynomial | None:
            source, shared = self._sources.get(latest, (form, 0))
            if _twos(k) >= bits:
                return []
            return (source * k).terms if shared + _twos(k) >= bits else _expansion(latest, k)

        return _balanced(form.rewritten(rule), bits)

    def unwrapped(self, form: Form, bits: int) -> Form:
        """Return a form that is congruent to this modulo 2^bits, with no remainder by that."""

        def rule(latest: Var, k: int) -> Polynomial | None:
            source, shared = self._sources.get(latest, (form, 0))
            return (source * k).terms if shared and shared + _twos(k) >= bits else None

        return _balanced(form.rewritten(rule), bits)

    def signed(self, form: Form, bits: int) -> Form:
        """Return the value modulo 2^bits that a signed type holds."""
        half = 1 << bits - 1
        if -half <= form.range[0] and form.range[1] < half:
            return form
        if self.is_within(plain := self.unwrapped(form, bits), -half, half - 1):
            return plain
        return self.divide(form + half, bits)[1] - half

    def divide(self, form: Form, bits: int) -> tuple[Form, Form]:
        """Return the quotient by 2^bits, rounded down, and the remainder."""
        if not bits:
            return form, Form([])
        least, most = form.range
        if least == most or (least >= 0 and not most >> bits):
            return Form.of(most >> bits), form - (most >> bits << bits)
        known = self._divisions.setdefault(form, {})
        if bits not in known:
            known[bits] = self._by_parts(form, bits, known) or self._new_division(form, bits)
        return known[bits]

    def _by_parts(
        self, form: Form, bits: int, known: dict[int, tuple[Form, Form]]
    ) -> tuple[Form, Form] | None:
        """Divide through other divisions, so that a number's pieces are seen to make it up."""
        if found := form.two_values():
            bit, first, second = found
            step = Form.of(bit) - bit.least
            quotient = step * ((second >> bits) - (first >> bits)) + (first >> bits)
            return quotient, step * (second - first) + first - quotient * (1 << bits)
        if (least := form.range[0] >> bits) == form.range[1] >> bits:
            # With a name, the remainder has a range of its own in products.
            remainder = self.quotient(form - (least << bits), 1)
            self._sources[remainder.terms[0][1][0]] = (form, bits)
            return Form.of(least), remainder
        if wider := [each for each in known if each > bits]:
            high, low = known[cut := min(wider)]
            quotient, remainder = self.divide(low, bits)
            return high * (1 << cut - bits) + quotient, remainder
        if known:
            high, low = known[cut := max(known)]
        else:
            for cut in sorted({min(_twos(k), bits) for k, each in form.terms if each} - {0})[::-1]:
                high = Form((k >> cut, x) for k, x in form.terms if not x or _twos(k) >= cut)
                low = form - high * (1 << cut)
                if low.range[0] >= 0 and not low.range[1] >> cut:
                    break
            else:
                return None
        quotient, remainder = self.divide(high, bits - cut)
        return quotient, remainder * (1 << cut) + low

    def _new_division(self, form: Form, bits: int) -> tuple[Form, Form]:
        if (value := self._low_bits(form, bits)) is not None:
            remainder = Form.of(value)
        else:
            variable, remainder = self._unknown(0, (1 << bits) - 1)
            self._sources[variable] = (form, bits)
        for k, variables in form.terms:
            if abs(k) == 1 and variables:
                self._dropped.pop(variables[0], None)
        quotient = self.quotient(form - remainder, 1 << bits)
        self._dropped[quotient.terms[0][1][0]] = None
        return quotient, remainder

    def bitwise(self, operator: str, a: Form, b: Form, bits: int) -> Form:
        """Return a form that is congruent modulo 2^bits to a & b, a | b or a ^ b."""
        ones = (1 << bits) - 1
        for x, y in ((a, b), (b, a)):
            if (mask := y.constant) is None:
                continue
            mask &= ones
            if (value := x.constant) is not None:
                return Form.of({"&": value & mask, "|": value | mask, "^": value ^ mask}[operator])
            if not mask:
                return Form([]) if operator == "&" else x
            if mask == ones:
                return {"&": x, "|": Form.of(ones), "^": Form.of(ones) - x}[operator]
            if operator == "&" and not mask & mask + 1:
                return self.divide(x, mask.bit_length())[1]
        a, b = self.divide(a, bits)[1], self.divide(b, bits)[1]
        if operator == "&":
            return self._ending_as(int.__and__, a, b, 0, min(a.range[1], b.range[1]))
        return self._xor(a, b, ones) if operator == "^" else self._or(a, b, bits)

    def _ending_as(
        self, operator: Callable[[int, int], int], a: Form, b: Form, least: int, most: int
    ) -> Form:
        """Return an unknown result in this range, with the low bits that the operands' decide."""
        known = value = 0
        while known < _MOST_LOW_BITS:
            x, y = (self._low_bits(each, known + 1) for each in (a, b))
            if x is None or y is None:
                break
            known, value = known + 1, operator(x, y)
        return self.fresh(least >> known, most >> known) * (1 << known) + value

    def _xor(self, a: Form, b: Form, ones: int) -> Form:
        parts = self._xors.get(a, frozenset([a])) ^ self._xors.get(b, frozenset([b]))
        if len(parts) < 2:
            return next(iter(parts), Form([]))
        half = ones // 2 + 1
        tops = [{end // half for end in each.range} for each in (a, b)]
        top = {x ^ y for x in tops[0] for y in tops[1]}
        result = self._ending_as(int.__xor__, a, b, min(top) * half, (max(top) + 1) * half - 1)
        self._xors[result], self._ors[result] = parts, frozenset([a - b])
        return result

    def _is_never_zero(self, form: Form) -> bool:
        zeros = {x * sign for x in self._ors.get(form, [form]) for sign in (1, -1)}
        return any(each <= zeros for each in self._never_all_zero)

    def _or(self, a: Form, b: Form, bits: int) -> Form:
        parts = frozenset([*self._ors.get(a, [a]), *self._ors.get(b, [b])])
        result = None
        for x, y in ((a, b), (b, a)):
            width = x.range[1].bit_length()
            if x.range[0] >= 0 and self.are_congruent(y, 0, width):
                result = x + y
            elif self._is_never_zero(x) and self.are_congruent(x + y, 0, bits):
                # Of a word that is not zero and its negative, one has the top bit set.
                return self.fresh(1 << bits - 1, (1 << bits) - 1)
        result = result or self.fresh(0, (1 << bits) - 1)
        self._ors[result] = parts
        return result
