"""Inversion, by the invariant of its loop."""

from collections.abc import Callable
from typing import Any

from fieldsmith.proof.c.code import Loop, Signature
from fieldsmith.proof.c.divsteps import batch_parts, prove_batch
from fieldsmith.proof.c.gcd import GcdLoop, State


class Inversion(GcdLoop):
    """d and e lie in (-2p, p), and modulo p they take the batches of f and g from (0, R^2).

    Then d*A = f*R^2 modulo p. At the end f is 1 or -1, or else A is 0, f is p and d is 0 modulo p.
    """

    numbers = "fgde"

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        for private, parts in batch_parts(self.word_bits).items():
            if self.context.is_named(name, private):
                prove_batch(self, name, parts)
                steps = parts.times * parts.steps
                break
        else:
            return super().stand_in(name, signature)
        return lambda arguments: self.take_batch(arguments[0], steps, self.word_bits - 2)

    def start(self, state: State) -> None:
        self.require_start(state["d"], 0, 0)
        self.require_start(state["e"], 0, self.plan.p - 1, self.field.of(self.plan.radix**2))

    def step(self, loop: Loop, state: State) -> None:
        p, unit = self.plan.p, self.unit
        d, e = (  # raised into (-p, p)
            self.any_number(state[name], 1 - 2 * p, -1) + p
            if self.choose()
            else self.any_number(state[name], 0, p - 1)
            for name in "de"
        )
        matrix = self.run_batch(loop, state, self.any_number(state["f"], -p, p))
        for name, (u, v) in zip("de", (matrix[:2], matrix[2:]), strict=True):
            # The sum is less than unit*p in size, which leaves the quotient in (-2p, p).
            rest = u * d + v * e - self.read_number(state[name]) * unit
            holds = self.integers.is_within(rest, 0, unit * p) and not self.residue(rest).terms
            self.require(holds, "d or e may miss a batch's steps, or leave its range")

    def end(self, state: State) -> None:
        p = self.plan.p
        f = (1, -1, p)[self.one_of(3)]
        ranges = ((1 - 2 * p, -p - 1), (-p, -p), (1 - p, -1), (0, 0), (1, p - 1))
        d = self.integers.fresh(*ranges[self.one_of(len(ranges))])
        self.store_number(state["f"], f)
        self.store_number(state["g"], 0)
        self.store_number(state["d"], d)
        self.any_number(state["e"], 1 - 2 * p, p - 1)
        self._wanted = d * (-1 if f < 0 else 1)

    def prove(self) -> None:
        (inverse,) = self.result(self.run_to_end()[0][0])
        self.require(inverse * self.plan.radix == self.residue(self._wanted), "r may not be d/f")
