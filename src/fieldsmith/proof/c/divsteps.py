"""Divsteps on the lowest limbs, by the batch.

A divstep takes (delta, f, g), for an odd f, to (1 - delta, g, (g - f)/2) if delta > 0 and g is odd,
and else to (1 + delta, f, (g + (g mod 2) f)/2). The code keeps zeta = -delta - 1/2. It is shown to
take just these steps. What follows from them is assumed:

- The first n steps depend only on delta and the low n bits of f and g.
- They multiply (f, g) by a matrix over 2^n. Its entries lie in (-2^n, 2^n], and the sizes of a
  row's entries add up to at most 2^n. So neither f nor g outgrows the larger, and their gcd stays.
- From delta = 1/2 and 0 <= g <= f <= 2^b, g is 0 after n steps if 4096n >= 9437b + 1.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from fieldsmith.proof.c.code import Loop, Signature
from fieldsmith.proof.c.forms import Form, whole
from fieldsmith.proof.c.goals import Context, Goal, PathEnd
from fieldsmith.proof.c.loops import rounds, run_round, variable
from fieldsmith.proof.c.objects import Int, Pointer, PointerTo, Struct, allocate

_MOST_DELTA = 1 << 29
"""Each step adds at most 1 to its size, and the machine runs fewer steps than this."""
_THIRD = 20


def steps_needed(bits: int) -> int:
    return -(-(9437 * bits + 1) // 4096)


def state_type(bits: int) -> Struct:
    return Struct(("f", "g", "zeta"), (Int(bits),) * 3)


def batch_type(bits: int) -> Signature:
    matrix = Struct(("u", "v", "q", "r"), (Int(bits, True),) * 4)
    return Signature(matrix, (PointerTo(state_type(bits)),))


def any_word(path: Goal, known: int = 0) -> Form:
    """Each value of its `known` lowest bits has a path of its own."""
    low = sum(path.choose() << bit for bit in range(known))
    return path.integers.fresh(0, (1 << path.word_bits - known) - 1) * (1 << known) + low


def any_zeta(path: Goal, is_positive: bool) -> Form:
    return path.integers.fresh(*((-_MOST_DELTA, -1) if is_positive else (0, _MOST_DELTA)))


def any_state(path: Goal) -> list[Form]:
    return [any_word(path), any_word(path), path.integers.fresh(-_MOST_DELTA, _MOST_DELTA)]


def any_matrix(path: Goal, steps: int) -> list[Form]:
    return [path.integers.fresh(1 - (1 << steps), 1 << steps) for _ in range(4)]


def require_congruent(path: Goal, found: Any, wanted: Any, bits: int, what: str) -> None:
    pairs = zip(found, wanted, strict=True)
    holds = all(x is not None and path.integers.are_congruent(x, y, bits) for x, y in pairs)
    path.require(holds, f"{what} may be wrong")


class Step(NamedTuple):
    is_odd: bool
    is_positive: bool

    @property
    def swaps(self) -> bool:
        return self.is_odd and self.is_positive

    def mixed(self, f: Form, g: Form) -> tuple[Form, Form]:
        """Return the next f, and twice the next g."""
        return (g, g - f) if self.swaps else (f, g + f * self.is_odd)

    def followed(self, upper: Form, lower: Form) -> tuple[Form, Form]:
        """Return the next column of the matrix."""
        upper, lower = self.mixed(upper, lower)
        return upper * 2, lower

    def next_zeta(self, zeta: Form) -> Form:
        return zeta * -1 - 2 if self.swaps else zeta - 1


class _HalfBatch(Goal):
    """Each row of the matrix is packed in a word. A round is linear in those words."""

    claim = "Half a batch takes its divsteps on the lowest limbs, and returns their matrix."
    _left: tuple[list[Form], list[Form]] | None = None

    def _step(self, loop: Loop, state: list[Pointer]) -> None:
        integers, memory = self.integers, self.memory
        is_odd, is_positive = step = Step(self.choose(), self.choose())
        f, g, upper, lower = (any_word(self) for _ in range(4))
        integers.assume_parity(f, 1)
        integers.assume_parity(g, is_odd)
        zeta = any_zeta(self, is_positive)
        for pointer, value in zip(state, ([f, g, zeta], upper, lower), strict=True):
            memory.store(pointer, value)
        run_round(self, loop, state)
        wanted = (*step.mixed(f, g), step.next_zeta(zeta), *step.followed(upper, lower))
        (f, g, zeta), upper, lower = map(memory.load, state)
        require_congruent(self, (f, g * 2, zeta, upper, lower), wanted, self.word_bits, "a step")
        raise PathEnd

    def took_loop(self, function: str, loop: Loop) -> bool:
        if function != self.context.symbol:
            return False
        bits, half = self.word_bits, self.word_bits // 2
        state = [self._s, *(variable(self, loop, x, Int(bits)) for x in ("uv", "qr"))]
        s, upper, lower = map(self.memory.load, state)
        require_congruent(self, (*s, upper, lower), (*self._start, 1, 1 << half), bits, "the start")
        self.require(
            not self._left and rounds(self, loop, state) == half - 1, "it takes other steps"
        )
        if self.choose():
            self._step(loop, state)
        end, (u, v, q, r) = self._left = any_state(self), any_matrix(self, half - 1)
        for pointer, value in zip(
            state, (end, whole((u, v), half), whole((q, r), half)), strict=True
        ):
            self.memory.store(pointer, value)
        return True

    def prove(self) -> None:
        self._s, self._start = allocate(state_type(self.word_bits), "s"), any_state(self)
        self.memory.store(self._s, self._start)
        matrix = self.context.follow(self, [self._s])
        self.require(bool(self._left), "it takes no steps")
        assert self._left
        found = (*self.memory.load(self._s), *matrix)
        require_congruent(self, found, (*self._left[0], *self._left[1]), self.word_bits, "the end")


class _ThirdOfBatch(Goal):
    """Its steps are exact, on f - 2^41 and g - 2^62 for the low 20 bits of f and g. Those have the
    same matrix as f and g, and their constant terms show it."""

    claim = "A third of a batch takes 20 divsteps, and returns their matrix."
    _left: tuple[list[Form], Form] | None = None

    def _step(self, loop: Loop, state: list[Pointer]) -> None:
        """Neither number is above 2^62 in size, and `twice_g` has g's parity in bit 1."""
        fresh, step = self.integers.fresh, Step(self.choose(), self.choose())
        half_f = fresh(-(1 << 61), (1 << 61) - 1)
        half_g, zeta = fresh(-(1 << 61), (1 << 61) - step.is_odd), any_zeta(self, step.is_positive)
        f, g = half_f * 2 + 1, half_g * 2 + step.is_odd
        self.memory.store(state[0], [f, g, zeta])
        self.memory.store(state[1], fresh(0, (1 << 62) - 1) * 4 + 2 * step.is_odd)
        run_round(self, loop, state)
        f, twice = step.mixed(f, g)
        g = Form((k // 2, unknowns) for k, unknowns in twice.terms)
        found, kept = map(self.memory.load, state)
        require_congruent(self, found, (f, g, step.next_zeta(zeta)), 64, "a step")
        require_congruent(self, [kept], [twice], 2, "twice_g")
        raise PathEnd

    def took_loop(self, function: str, loop: Loop) -> bool:
        if function != self.context.symbol:
            return False
        state = [
            variable(self, loop, "x", state_type(64)),
            variable(self, loop, "twice_g", Int(64)),
        ]
        (f, g, zeta), (found, twice) = self._lows, map(self.memory.load, state)
        require_congruent(self, found, (f - (1 << 41), g - (1 << 62), zeta), 64, "the start")
        require_congruent(self, [twice], [g * 2], 2, "twice_g")
        self.require(not self._left and rounds(self, loop, state) == _THIRD, "it takes other steps")
        if self.choose():
            self._step(loop, state)
        (u, v, q, r), zeta = self._left = any_matrix(self, _THIRD), any_state(self)[2]
        f, g = (
            self.integers.fresh(1 - (1 << _THIRD), (1 << _THIRD) - 1)
            - whole((x, y), _THIRD + 1) * (2 << _THIRD)
            for x, y in ((u, v), (q, r))
        )
        self.memory.store(state[0], [f, g, zeta])
        self.memory.store(state[1], any_word(self))
        return True

    def prove(self) -> None:
        integers, s, unit = self.integers, allocate(state_type(64), "s"), 1 << _THIRD
        self._lows = [*(integers.fresh(0, unit - 1) for _ in "fg"), any_state(self)[2]]
        f, g = (integers.fresh(0, (1 << 64 - _THIRD) - 1) * unit + x for x in self._lows[:2])
        self.memory.store(s, [f, g, self._lows[2]])
        matrix = self.context.follow(self, [s])
        self.require(bool(self._left), "it takes no steps")
        assert self._left
        (entries, zeta), left = self._left, self.memory.load(s)
        require_congruent(self, (*matrix, left[2]), (*entries, zeta), 64, "the end")
        for found, (u, v) in zip(left, (entries[:2], entries[2:]), strict=False):
            # The sum is a multiple of the unit. So 42 bits are right if 62 were, and 22 if 42.
            rest = integers.remainder_left(u * f + v * g - found * unit, 64)
            self.require(integers.is_within(rest, 0, unit - 1), "f or g may miss the steps")


class Parts(NamedTuple):
    """How a batch is made up."""

    name: str
    goal: type[Goal]
    times: int
    steps: int


def batch_parts(bits: int) -> dict[str, Parts]:
    """By the name of the batch's function."""
    halves = {"batch": Parts("half_batch", _HalfBatch, 2, bits // 2 - 1)}
    thirds = {"short_batch": Parts("third_of_batch", _ThirdOfBatch, 3, _THIRD)}
    return halves | thirds if bits == 64 else halves


class _Batch(Goal):
    """The true product of the parts' matrices fits its type, so congruence to it is enough."""

    claim = "A batch returns the product of its parts' matrices, scaled to the size of a digit."
    _state: list[Form]

    def __init__(self, parts: Parts, context: Context, choose: Callable[[], bool]) -> None:
        super().__init__(context, choose)
        self._parts, self._matrices = parts, list[list[Form]]()

    def _part(self, arguments: list[Pointer]) -> list[Form]:
        state = self.memory.load(arguments[0])
        require_congruent(self, state, self._state, self.word_bits, "the state")
        self._state = any_state(self)
        self.memory.store(arguments[0], self._state)
        self._matrices.append(any_matrix(self, self._parts.steps))
        return [*self._matrices[-1]]

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        if not self.context.is_named(name, self._parts.name):
            return None
        self.context.lemma(name, batch_type(self.word_bits), self._parts.goal)
        return self._part

    def prove(self) -> None:
        bits, parts = self.word_bits, self._parts
        s, self._state = allocate(state_type(bits), "s"), any_state(self)
        self.memory.store(s, self._state)
        matrix = self.context.follow(self, [s])
        self.require(len(self._matrices) == parts.times, "it takes other steps")
        a = d = Form.of(1 << bits - 2 - parts.times * parts.steps)
        b = c = Form([])
        for u, v, q, r in self._matrices:
            a, b, c, d = u * a + v * c, u * b + v * d, q * a + r * c, q * b + r * d
        found = (*matrix, self.memory.load(s)[2])
        require_congruent(self, found, (a, b, c, d, self._state[2]), bits, "the end")


def prove_batch(path: Goal, name: str, parts: Parts) -> None:
    path.context.lemma(name, batch_type(path.word_bits), partial(_Batch, parts))
