"""The Legendre symbol, by following the Jacobi symbol (g | |f|) through divsteps.

The code is shown to count what these two lemmas name. They are assumed.

- By reciprocity, a step flips the symbol once for each of these: it swaps, with f = 1 and g = 3
  modulo 4; the new f is 3 or 5 modulo 8; f turns negative.
- Hamburg's: over any steps, f changes sign as often as the entry v of their matrix, or once more.
  Zero counts as positive.
"""

from collections.abc import Callable
from typing import Any

from fieldsmith.proof.c.code import Loop, Signature
from fieldsmith.proof.c.divsteps import (
    Step,
    any_matrix,
    any_state,
    any_word,
    any_zeta,
    batch_type,
    require_congruent,
    state_type,
)
from fieldsmith.proof.c.forms import Form
from fieldsmith.proof.c.gcd import GcdLoop, State
from fieldsmith.proof.c.goals import Goal, PathEnd
from fieldsmith.proof.c.loops import rounds, run_round, variable
from fieldsmith.proof.c.objects import Int, Pointer, PointerTo, Struct, allocate
from fieldsmith.proof.c.operators import exact


def _tally_type(bits: int) -> Struct:
    return Struct(("flips", "turns"), (Int(bits),) * 2)


def _odd_word(path: Goal, known: int) -> Form:
    low = sum(path.choose() << bit for bit in range(1, known)) + 1
    return path.integers.fresh(0, (1 << path.word_bits - known) - 1) * (1 << known) + low


def _low(word: Form, bits: int) -> int:
    """Of a word whose lowest bits are known."""
    return word.range[0] % (1 << bits)


def _require_flips(path: Goal, found: Form | int, before: Form, flips: int) -> None:
    """They are counted in bit 1, and bit 0 may hold anything."""
    wanted = (_low(before, 2) ^ flips << 1) & 2
    holds = any(path.integers.are_congruent(found, wanted + low, 2) for low in (0, 1))
    path.require(holds, "the symbol may be flipped by another rule")


class _LowInverse(Goal):
    """The first guess x has 1 - a*x = 0 modulo 32. The loop raises that error to a power."""

    claim = "It inverts an odd limb."
    _guess: Form | None = None

    def took_loop(self, function: str, loop: Loop) -> bool:
        if function == self.context.symbol and not self._guess:
            inverse = variable(self, loop, "inverse", Int(self.word_bits))
            if self._is_start:
                require_congruent(self, [self._a * self.memory.load(inverse)], [1], 5, "the guess")
                raise PathEnd
            self._guess = any_word(self)
            self.memory.store(inverse, self._guess)
        return False

    def prove(self) -> None:
        self._is_start = self.choose()
        self._a = _odd_word(self, 5) if self._is_start else any_word(self)
        found = self._a * self.context.follow(self, [self._a]) - 1
        self.require(bool(self._guess), "it has no loop")
        assert self._guess
        error, bits = self._a * self._guess - 1, 5
        while bits < self.word_bits:
            error, bits = error * error * -1, 2 * bits
        require_congruent(self, [found], [error], self.word_bits, "the inverse")


class _FirstEntry(Goal):
    claim = "It solves u*f + v*g = x * 2^STEPS for u, modulo the limb."

    def prove(self) -> None:
        bits = self.word_bits
        x, v, g, inverse = operands = [any_word(self) for _ in range(4)]
        wanted = (x * (1 << bits - 2) - v * g) * inverse
        require_congruent(self, [self.context.follow(self, operands)], [wanted], bits, "u")


class _CountingBatch(Goal):
    """After j steps, f and g are right but for their top j bits; the last f has three left.
    The column (v, r) is exact, and no larger than 2^j."""

    claim = "A batch returns the matrix of its divsteps, and counts flips and the turns of v."
    _left: tuple[list[Form], list[Form], list[Form]] | None = None
    _inverse: Form | None = None

    def _entry(self, sign: int) -> Form:
        most = 1 << self.word_bits - 3
        return self.integers.fresh(*((-most, -1) if sign else (0, most)))

    def _step(self, loop: Loop, state: list[Pointer]) -> None:
        """The flips need three bits of f and g, and the turns need the signs of v and r."""
        bits, memory, is_of_flips = self.word_bits, self.memory, self.choose()
        if is_of_flips:
            f, g, flips = _odd_word(self, 3), any_word(self, 3), any_word(self, 2)
            signs, column = [False, False], [any_word(self), any_word(self)]
        else:
            f, g, flips = _odd_word(self, 1), any_word(self, 1), any_word(self)
            signs = [self.choose(), self.choose()]
            column = [*map(self._entry, signs)]
        step, turns = Step(bool(_low(g, 1)), self.choose()), any_word(self)
        zeta = any_zeta(self, step.is_positive)
        words = [exact(self.integers, each, Int(bits)) for each in column]
        for pointer, value in zip(state, ([f, g, zeta], [flips, turns], *words), strict=True):
            memory.store(pointer, value)
        run_round(self, loop, state)
        (new_f, new_g, new_zeta), tally, v, r = map(memory.load, state)
        wanted = (*step.mixed(f, g), step.next_zeta(zeta), *step.followed(*column))
        require_congruent(self, (new_f, new_g * 2, new_zeta, v, r), wanted, bits, "a step")
        if is_of_flips:
            by_swap = step.swaps and (_low(f, 2), _low(g, 2)) == (1, 3)
            _require_flips(self, tally[0], flips, by_swap ^ (_low(wanted[0], 3) in (3, 5)))
        else:
            turns += step.swaps and signs[0] != signs[1]
            require_congruent(self, tally[1:], [turns], bits, "the count of turns")
        raise PathEnd

    def took_loop(self, function: str, loop: Loop) -> bool:
        if function != self.context.symbol:
            return False
        bits = self.word_bits
        state = [self._s, self._t, *(variable(self, loop, name, Int(bits)) for name in "vr")]
        s, t, v, r = map(self.memory.load, state)
        require_congruent(self, (*s, *t, v, r), (*self._start, 0, 1), bits, "the start")
        is_whole = not self._left and rounds(self, loop, state) == bits - 2
        self.require(is_whole, "it takes other steps")
        if self.choose():
            self._step(loop, state)
        tally = [any_word(self), any_word(self)]
        s, _, matrix = self._left = any_state(self), tally, any_matrix(self, bits - 2)
        for pointer, value in zip(state, (s, tally, *matrix[1::2]), strict=True):
            self.memory.store(pointer, value)
        return True

    def _low_inverse(self, arguments: list[Form]) -> Form:
        require_congruent(self, arguments, self._start[:1], self.word_bits, "what is inverted")
        self._inverse = self._inverse or any_word(self)
        return self._inverse

    def _first_entry(self, arguments: list[Form]) -> Form:
        """It is exact, since an entry fits a signed limb."""
        self.require(bool(self._left and self._inverse), "an entry is sought too soon")
        assert self._left
        (s, _, matrix), bits = self._left, self.word_bits
        row = self.integers.are_congruent(arguments[0], s[1], bits)
        wanted = (s[row], matrix[2 * row + 1], self._start[1], self._inverse)
        require_congruent(self, arguments, wanted, bits, "the equation of an entry")
        return matrix[2 * row]

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        word, entry = Int(self.word_bits), Int(self.word_bits, True)
        if self.context.is_named(name, "low_inverse"):
            self.context.lemma(name, Signature(word, (word,)), _LowInverse)
            return self._low_inverse
        if self.context.is_named(name, "first_entry"):
            self.context.lemma(name, Signature(entry, (word,) * 4), _FirstEntry)
            return self._first_entry
        return None

    def prove(self) -> None:
        bits, memory = self.word_bits, self.memory
        self._s, self._t = allocate(state_type(bits), "s"), allocate(_tally_type(bits), "t")
        self._start = [*any_state(self), any_word(self), any_word(self)]
        memory.store(self._s, self._start[:3])
        memory.store(self._t, self._start[3:])
        matrix = self.context.follow(self, [self._s, self._t])
        self.require(bool(self._left), "it takes no steps")
        assert self._left
        (s, tally, entries), found = self._left, (memory.load(self._s)[2], *memory.load(self._t))
        require_congruent(self, (*found, *matrix), (s[2], *tally, *entries), bits, "the end")


class Legendre(GcdLoop):
    """`flips` is the batches', and `turns` is the number of f's changes of sign, or 1 less.

    At the end f is 1 or -1 and the symbol is 1, or else A is 0.
    """

    _tally: list[Form] | None = None
    """What the next batch must be given, and then what it leaves."""
    _is_zero: bool | None = None

    def more_state(self, loop: Loop) -> State:
        return {"t": variable(self, loop, "t", _tally_type(self.word_bits))}

    def _batch(self, arguments: list[Pointer]) -> list[Form]:
        bits, (s, t) = self.word_bits, arguments
        matrix = self.take_batch(s, bits - 2, bits)
        require_congruent(self, self.memory.load(t), self._tally, bits, "the tally")
        self._tally = [any_word(self), any_word(self)]
        self.memory.store(t, self._tally)
        return matrix

    def _zero_test(self, arguments: list[Pointer]) -> Form:
        """The rounds leave the operand alone, and nothing else may read it after them."""
        self.require(arguments[0].cells is self.operand_pointer.cells, "it tests another element")
        return Form.of(((1 << 32) - 1) * bool(self._is_zero))

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        bits = self.word_bits
        if self.context.is_named(name, "counting_batch"):
            result, (s,) = batch_type(bits)
            wanted = Signature(result, (s, PointerTo(_tally_type(bits))))
            self.context.lemma(name, wanted, _CountingBatch)
            return self._batch
        contract = self.context.contract(name, signature)
        if contract and contract.name == "fp_is_zero" and self._is_zero is not None:
            return self._zero_test
        return super().stand_in(name, signature)

    def start(self, state: State) -> None:
        require_congruent(self, self.memory.load(state["t"]), (0, 0), self.word_bits, "the tally")

    def step(self, loop: Loop, state: State) -> None:
        p, is_negative = self.plan.p, self.choose()
        f = self.any_number(state["f"], *((-p, -1) if is_negative else (0, p)))
        flips, turns = any_word(self), any_word(self, 1)
        self.memory.store(state["t"], [flips, turns])
        self._tally = [flips, turns + (_low(turns, 1) ^ is_negative)]
        self.run_batch(loop, state, f)
        tally = self.memory.load(state["t"])
        require_congruent(self, tally, self._tally, self.word_bits, "the tally")

    def end(self, state: State) -> None:
        f = (1, -1, self.plan.p)[self.one_of(3)]
        self.store_number(state["f"], f)
        self.store_number(state["g"], 0)
        self.memory.store(state["t"], tally := [any_word(self, 2), any_word(self, 2)])
        flips, turns = (_low(each, 2) for each in tally)
        turns += (turns ^ (f < 0)) & 1
        self._is_zero = f == self.plan.p
        self._wanted = self._is_zero or (flips // 2 + (turns + 1) // 2) % 2 == 0

    def prove(self) -> None:
        self.require(self.run_to_end()[1] == self._wanted, "the mask may be wrong")
