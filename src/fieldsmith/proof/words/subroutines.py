"""The subroutines that a large field's kernels share, each proved once.

A label only suggests a contract. A subroutine that is not proved to meet it gets none, and its
callers' proofs follow its instructions instead.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from fieldsmith.isa.convention import Convention
from fieldsmith.proof.execute import Callee, Execution
from fieldsmith.proof.memory import Pointer, Region, span
from fieldsmith.proof.program import CALLS, Program, RefusalError
from fieldsmith.proof.words.algebra import at_most, obstacle
from fieldsmith.proof.words.facts import establish
from fieldsmith.proof.words.symbolic import Polynomial, Quantity, Symbols, Var, term
from fieldsmith.representations.plan import Plan

_LABEL = re.compile(r"(?:\w+_)?(?:(product|square|quotient)_([1-9]\d{0,2})|reduction)")

Words = Sequence[Quantity]


def word_region(plan: Plan, name: str, words: Words, *, writable: bool) -> Region:
    size = plan.word_bits // 8
    cells = {i * size: word for i, word in enumerate(words)}
    return Region(name, len(words) * size, writable, cells, alignment=size)


def load_words(symbols: Symbols, execution: Execution, start: Pointer, count: int) -> Words:
    words = [execution.load(start.moved(i * symbols.word_bits // 8)) for i in range(count)]
    words = [symbols.fresh() if isinstance(word, Pointer) else word for word in words]
    for word in words:
        if isinstance(word, Var):
            word.used = True
    return words


def precision_for(plan: Plan) -> int:
    return 2 * plan.radix_bits + 4 * plan.word_bits


class RoutineContract(NamedTuple):
    """For any operands of `size` words, with W^size = S, and a result that overlaps none:

    product, square   r = a*b
    quotient          r = q + u*S for some q below S, with u*S = a + q*(p mod S)
    reduction         r*S = a modulo p, and r <= p
    """

    kind: str
    size: int

    @classmethod
    def suggested(cls, plan: Plan, label: str) -> "RoutineContract | None":
        if (match := _LABEL.fullmatch(label)) and int(match[2] or 1) <= plan.limbs:
            return cls(match[1] or "reduction", int(match[2] or plan.limbs))
        return None

    @property
    def operands(self) -> int:
        return 2 if self.kind == "product" else 1

    @property
    def result_words(self) -> int:
        return self.size * (1 if self.kind == "reduction" else 2)

    @property
    def free_words(self) -> int:
        """Those at the bottom of the result that may be anything."""
        return self.size * (self.kind == "quotient")

    def equation(
        self, plan: Plan, symbols: Symbols, operands: Sequence[Words], free: Words
    ) -> tuple[int, Polynomial]:
        """Return a factor, and the value of the result's other words times that factor."""
        a, b = symbols.whole(operands[0]), symbols.whole(operands[-1])
        if self.kind in ("product", "square"):
            return 1, [(j * k, u + v) for j, u in a for k, v in b]
        power = symbols.word**self.size
        return power, a + symbols.whole(free, plan.p % power)

    def is_met(self, plan: Plan, symbols: Symbols, operands: Sequence[Words], words: Words) -> bool:
        """By the words of a result, once the equations are established."""
        free, rest = words[: self.free_words], words[self.free_words :]
        factor, value = self.equation(plan, symbols, operands, free)
        # Except in a reduction, both sides are below this modulus, so congruence is equality.
        is_exact = self.kind != "reduction"
        modulus = symbols.word ** (2 * self.size) + 1 if is_exact else plan.p
        if obstacle(value + symbols.whole(rest, -factor), modulus) is not None:
            return False
        return is_exact or at_most(symbols.whole(rest), plan.p, precision_for(plan))

    def result(self, plan: Plan, symbols: Symbols, operands: Sequence[Words]) -> Words:
        """Return words of which just what the contract promises is known."""
        free = [symbols.fresh() for _ in range(self.free_words)]
        factor, value = self.equation(plan, symbols, operands, free)
        count = self.result_words - self.free_words
        if self.kind == "reduction":
            # The multiple of p may be any integer, since `total` is bounded by its own range.
            value.append(term(plan.p, symbols.fresh()))
            total = symbols.fresh(plan.p)
            total.bounded = True
        else:
            total = symbols.fresh(symbols.word**count - 1)
        total.definition = factor, value
        rest = [symbols.fresh() for _ in range(count)]
        symbols.name(rest, total)
        return [*free, *symbols.returned(rest)]


class _Proved(NamedTuple):
    contract: RoutineContract
    convention: Convention
    """Its callee-saved registers are those that the subroutine was shown to keep."""
    vectors_written: frozenset[str]


@dataclass
class Subroutines:
    plan: Plan
    program: Program
    convention: Convention
    steps: int = 0
    """The instructions that their proofs have executed."""
    _proved: dict[str, _Proved | None] = field(default_factory=dict)

    def callee(self, symbols: Symbols, label: str) -> Callee | None:
        """Return what stands for a subroutine in a proof over these symbols, if anything does."""
        if label not in self._proved:
            self._proved[label] = None
            if contract := RoutineContract.suggested(self.plan, label):
                self._proved[label] = self._prove(label, contract)
        if (proved := self._proved[label]) is None:
            return None
        apply, count = partial(self._call, symbols, proved.contract), proved.contract.operands + 1
        return Callee(proved.convention, count, apply, proved.vectors_written)

    def _prove(self, label: str, contract: RoutineContract) -> _Proved | None:
        plan, symbols, usual = self.plan, Symbols(self.plan.word_bits), self.convention

        def fresh(count: int) -> Words:
            return [symbols.fresh() for _ in range(count)]

        def callee(inner: str) -> Callee | None:
            if inner in self.program.exported:
                raise RefusalError(CALLS, "the stack may not be aligned for an exported function")
            return self.callee(symbols, inner)

        operands = [fresh(contract.size) for _ in range(contract.operands)]
        result = word_region(plan, "r", fresh(contract.result_words), writable=True)
        regions = [result, *(word_region(plan, "a", each, writable=False) for each in operands)]
        convention = replace(usual, call_alignment=usual.stack_alignment or usual.word_bytes)
        execution = Execution(self.program, convention, symbols, regions, callees=callee)
        try:
            changed = execution.run_subroutine(label)
        except RefusalError:
            return None
        words = load_words(symbols, execution, Pointer(result, 0), contract.result_words)
        establish(symbols, precision_for(plan))
        if not contract.is_met(plan, symbols, operands, words):
            return None
        self.steps += execution.steps
        kept = tuple(name for name in usual.callee_saved if name not in changed)
        written = frozenset(execution.vectors_written)
        return _Proved(contract, replace(convention, callee_saved=kept), written)

    def _call(
        self,
        symbols: Symbols,
        contract: RoutineContract,
        execution: Execution,
        arguments: list[Pointer],
    ) -> None:
        (result, *starts), size = arguments, self.convention.word_bytes
        for start in starts:
            low, high = span(start, contract.size * size, result.region)
            if max(low, result.offset) < min(high, result.offset + contract.result_words * size):
                raise RefusalError(CALLS, "the result of a subroutine overlaps its operand")
        operands = [load_words(symbols, execution, start, contract.size) for start in starts]
        for i, word in enumerate(contract.result(self.plan, symbols, operands)):
            execution.store(result.moved(i * size), word)
