"""What inversion and the Legendre symbol share: a loop of batches on long signed numbers."""

from collections.abc import Sequence
from typing import Any

from fieldsmith.proof.c.code import Loop
from fieldsmith.proof.c.divsteps import any_state, require_congruent, state_type, steps_needed
from fieldsmith.proof.c.forms import Form, whole
from fieldsmith.proof.c.goals import Function, PathEnd
from fieldsmith.proof.c.loops import rounds, run_round, variable
from fieldsmith.proof.c.objects import Array, Int, Pointer, Struct
from fieldsmith.representations.contracts import Parameter
from fieldsmith.representations.plan import Plan

State = dict[str, Pointer]
"""The variables that the loop changes."""


def digits_needed(plan: Plan) -> int:
    """Signed digits, each two bits short of a limb, that hold any number in (-2p, p)."""
    return max(2, -(-(plan.prime.bits + 2) // (plan.word_bits - 2)))


class GcdLoop(Function):
    """The invariant: f, g and zeta are those of the divsteps from (1/2, p, A), for the limbs A
    reduced. The start, a round and the end each have their own paths."""

    numbers = "fg"
    _before: list[Form] | None = None
    """The f, g and zeta that the next batch must be given."""
    _after: Sequence[Form] = ()
    _rounds: int | None = None

    @property
    def unit(self) -> int:
        return 1 << self.word_bits - 2

    def more_state(self, loop: Loop) -> State:
        return {}

    def start(self, state: State) -> None:
        """Check the rest of the invariant before the first round."""
        raise NotImplementedError

    def step(self, loop: Loop, state: State) -> None:
        raise NotImplementedError

    def end(self, state: State) -> None:
        """Give the state any value that it may have after the last round."""
        raise NotImplementedError

    def read_number(self, pointer: Pointer) -> Form:
        """A top digit that has wrapped is read as before that: the same, if it is then in range."""
        digits: list[Any] = self.memory.load(pointer)[0]
        self.require(None not in digits, "a digit has no value")
        *low, top = map(Form.of, digits)
        is_short = all(self.integers.is_within(x, 0, self.unit - 1) for x in low)
        self.require(is_short, "a digit is long")
        if self._after:
            top = self.integers.unwrapped(top, self.word_bits)
        return whole([*low, top], self.word_bits - 2)

    def any_number(self, pointer: Pointer, least: int, most: int) -> Form:
        low = [self.integers.fresh(0, self.unit - 1) for _ in range(digits_needed(self.plan) - 1)]
        shift = (self.word_bits - 2) * len(low)
        digits = [*low, self.integers.fresh(least >> shift, most >> shift)]
        self.memory.store(pointer, [digits])
        return whole(digits, self.word_bits - 2)

    def store_number(self, pointer: Pointer, number: Form | int) -> None:
        digits = self.integers.digits(Form.of(number), self.word_bits - 2, digits_needed(self.plan))
        self.memory.store(pointer, [digits])

    def take_batch(self, s: Pointer, steps: int, bits: int) -> list[Form]:
        """Stand in for a batch of so many steps, which needs so many bits of f and g."""
        self.require(bool(self._before), "a batch is taken out of turn")
        assert self._before
        taken, needed = (self._rounds or 0) * steps, steps_needed(self.plan.prime.bits)
        self.require(taken >= needed, f"it takes {taken} divsteps, and the bound is {needed}")
        f, g, zeta = self.memory.load(s)
        require_congruent(self, (f, g), self._before[:2], bits, "a batch's operand")
        require_congruent(self, (zeta,), self._before[2:], self.word_bits, "delta")
        self._before, self._after, self._rows = None, any_state(self), list[Form]()
        self.memory.store(s, self._after)
        for _ in range(2):
            # |u| + |v| is the greater of |u + v| and |u - v|.
            x, y = (self.integers.fresh(-self.unit, self.unit) for _ in range(2))
            self._rows += [self.integers.quotient(x + y, 2), self.integers.quotient(x - y, 2)]
        return [*self._rows]

    def run_batch(self, loop: Loop, state: State, f: Form) -> list[Form]:
        """Run a round from this f, check what it does to f, g and zeta, and return its matrix."""
        g = self.any_number(state["g"], -self.plan.p, self.plan.p)
        self.memory.store(state["s"], s := any_state(self))
        self._before = [f, g, s[2]]
        run_round(self, loop, [*state.values()])
        self.require(not self._before, "a round takes no batch")
        zeta = self.memory.load(state["s"])[2:]
        require_congruent(self, zeta, self._after[2:], self.word_bits, "delta")
        for name, (u, v) in zip("fg", (self._rows[:2], self._rows[2:]), strict=True):
            # The sum is a multiple of the unit, so its quotient rounded down is exact.
            rest = u * f + v * g - self.read_number(state[name]) * self.unit
            holds = self.integers.is_within(rest, 0, self.unit - 1)
            self.require(holds, "f or g may miss a batch's steps")
        return self._rows

    def require_start(self, pointer: Pointer, least: int, most: int, residue: Any = None) -> None:
        number = self.read_number(pointer)
        holds = self.integers.is_within(number, least, most)
        holds = holds and (residue is None or self.residue(number) == residue)
        self.require(holds, "the divsteps may start from other numbers")

    def took_loop(self, function: str, loop: Loop) -> bool:
        if function != self.context.symbol or self._rounds is not None:
            return False
        plan, bits = self.plan, self.word_bits
        number = Struct(("digits",), (Array(Int(bits, True), digits_needed(plan)),))
        state = {name: variable(self, loop, name, number) for name in self.numbers}
        state |= {"s": variable(self, loop, "s", state_type(bits))} | self.more_state(loop)
        self._rounds = rounds(self, loop, [*state.values()])
        # Only the state can carry the operand further, so the other paths may start from any.
        others = [loop.variables[x][0] for x in loop.variables.keys() - state.keys()]
        is_closed = all(x.cells[0] is None or isinstance(x.cells[0], Pointer) for x in others)
        self.require(
            is_closed and not self.memory.has_output, "more than its state enters the loop"
        )
        self.operand_pointer.cells.variable.is_alive = False
        if self._is_start:
            self.require_start(state["f"], plan.p, plan.p)
            self.require_start(state["g"], 0, plan.p - 1, self._a * plan.radix)
            require_congruent(self, self.memory.load(state["s"])[2:], [-1], bits, "delta")
            self.start(state)
        elif self.choose():
            self.step(loop, state)
        else:
            self.memory.store(state["s"], any_state(self))
            self.end(state)
            return True
        raise PathEnd

    def _fill(self, pointer: Pointer, each: Parameter) -> None:
        self.operand_pointer, self._is_start = pointer, self.choose()
        if self._is_start:
            super()._fill(pointer, each)
        else:
            self._fill_limbs(pointer, [Form([])] * self.plan.limbs)

    def run_to_end(self) -> tuple[list[Any], bool | None]:
        """Return the arguments, and any mask."""
        arguments = self.arguments()
        (self._a,) = self.result(arguments[-1])
        mask = self.run(arguments)
        self.require(self._rounds is not None, "it has no loop of divsteps")
        return arguments, mask
