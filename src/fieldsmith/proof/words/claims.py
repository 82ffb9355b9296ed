"""What each function must compute, from its name and p, and the proof that it does."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from fieldsmith.proof.execute import Callee, Execution
from fieldsmith.proof.kernel import Aliasing, Function
from fieldsmith.proof.memory import Pointer, span
from fieldsmith.proof.program import CALLS, RefusalError
from fieldsmith.proof.words.algebra import at_most, obstacle
from fieldsmith.proof.words.facts import establish
from fieldsmith.proof.words.lanes import lane_domains
from fieldsmith.proof.words.subroutines import Subroutines, load_words, precision_for, word_region
from fieldsmith.proof.words.symbolic import Polynomial, Symbols, Var, term
from fieldsmith.representations.contracts import Contract, Kind, Parameter, contracts
from fieldsmith.representations.plan import Plan

Coordinates = Sequence[Polynomial]


def _scaled(a: Polynomial, factor: int) -> Polynomial:
    return [(k * factor, variables) for k, variables in a]


def _sum(a: Coordinates, b: Coordinates, sign: int = 1) -> Coordinates:
    return [x + _scaled(y, sign) for x, y in zip(a, b, strict=True)]


def _product(a: Coordinates, b: Coordinates, i_squared: int) -> Coordinates:
    def times(x: Polynomial, y: Polynomial) -> Polynomial:
        return [(j * k, u + v) for j, u in x for k, v in y]

    if len(a) == 1:
        return [times(a[0], b[0])]
    re = times(a[0], b[0]) + _scaled(times(a[1], b[1]), i_squared)
    return [re, times(a[0], b[1]) + times(a[1], b[0])]


# By operation: whether the result is divided by R, and the formula, given i^2 and the operands.
_FORMULAS: dict[str, tuple[bool, Callable[..., Coordinates]]] = {
    "add": (False, lambda _, a, b: _sum(a, b)),
    "sub": (False, lambda _, a, b: _sum(a, b, -1)),
    "mul": (True, lambda i, a, b: _product(a, b, i)),
    "sqr": (True, lambda i, a: _product(a, a, i)),
    "mul_c0": (True, lambda i, a, b: _product(a, b, i)[:1]),
    "mul_c1": (True, lambda i, a, b: _product(a, b, i)[1:]),
    "sq_c0": (True, lambda i, a: _product(a, a, i)[:1]),
    "sq_c1": (True, lambda i, a: _product(a, a, i)[1:]),
    "sum_of_products": (True, lambda i, a, b, c, d: _sum(_product(a, b, i), _product(c, d, i))),
    "difference_of_products": (
        True,
        lambda i, a, b, c, d: _sum(_product(a, b, i), _product(c, d, i), -1),
    ),
    "mul_wide": (False, lambda i, a, b: _product(a, b, i)),
    "reduce": (True, lambda _, w: w),
}


def _operation(contract: Contract) -> str:
    return contract.name.partition("_")[2].removesuffix("_lazy")


def word_count(plan: Plan, parameter: Parameter) -> int:
    """Return the words in one coordinate."""
    return plan.limbs * (2 if parameter.kind is Kind.WIDE else 1)


def _require_ranges_fit(kernels: Sequence[Contract]) -> None:
    """Require that what any kernel returns is allowed wherever the header says that it may go."""
    for source in kernels:
        (result,) = source.outputs
        for sink in kernels:
            if source.name.endswith("_lazy") and _operation(sink) not in ("mul", "sqr"):
                continue
            for operand in sink.inputs:
                same_type = (operand.kind is Kind.WIDE) == (result.kind is Kind.WIDE)
                if same_type and result.bound > operand.bound:
                    detail = f"{source.name} may return more than {sink.name} takes"
                    raise AssertionError(detail)


def formula_of(
    plan: Plan, contract: Contract, inputs: list[Coordinates]
) -> tuple[int, Coordinates]:
    """Return a factor, and the value that the result times that factor is congruent to."""
    divides, formula = _FORMULAS[_operation(contract)]
    return plan.radix if divides else 1, formula(plan.prime.non_residue, *inputs)


def require_result(
    plan: Plan, contract: Contract, inputs: list[Coordinates], results: Coordinates, line: int
) -> None:
    """Once the equations are established. `line` is that of the return."""
    (factor, wanted), output = formula_of(plan, contract, inputs), contract.parameters[0]
    # A wide product and its result are both below R^2, so congruence to R^2 + 1 is equality.
    modulus = plan.radix**2 + 1 if output.kind is Kind.WIDE else plan.p
    for result, value in zip(results, wanted, strict=True):
        left = obstacle(_scaled(result, factor) + _scaled(value, -1), modulus)
        if isinstance(left, Var) and left.line:
            detail = "the carry or word made here does not cancel in the equation"
            raise RefusalError(contract.summary, detail, left.line)
        if left is not None:
            detail = "the result at this return does not reduce to the formula"
            raise RefusalError(contract.summary, detail, line)
        if not at_most(result, output.bound - 1, precision_for(plan)):
            claim = f"The result is below {plan.describe_bound(output.bound)}."
            raise RefusalError(claim, "the result at this return may be larger", line)


class _Precondition(NamedTuple):
    """A bound that a callee requires of one coordinate. It is decided after the run."""

    value: Polynomial
    bound: int
    operand: str
    line: int


class _Proof:
    """Of one function, under one aliasing."""

    def __init__(self, plan: Plan, function: Function, subroutines: Subroutines | None) -> None:
        """Without `subroutines`, it follows the instructions of each."""
        self._subroutines, self.took_subroutine = subroutines, False
        self._plan, self._function, self._symbols = plan, function, Symbols(plan.word_bits)
        self._preconditions: list[_Precondition] = []

    def _words_of(self, parameter: Parameter, total: Var | None) -> list[Var]:
        """Return the words of one coordinate, whose value is `total` if that is given."""
        words = [self._symbols.fresh() for _ in range(word_count(self._plan, parameter))]
        if total:
            self._symbols.name(words, total)
        return words

    def _size(self, parameter: Parameter) -> int:
        return parameter.degree * word_count(self._plan, parameter) * self._plan.word_bits // 8

    def _load(self, execution: Execution, parameter: Parameter, start: Pointer) -> Coordinates:
        symbols, count = self._symbols, word_count(self._plan, parameter)
        words = load_words(symbols, execution, start, parameter.degree * count)
        return [symbols.whole(words[at : at + count]) for at in range(0, len(words), count)]

    def _callee(self, label: str) -> Callee | None:
        if (proved := self._function.callee(label)) is None:
            callee = self._subroutines.callee(self._symbols, label) if self._subroutines else None
            self.took_subroutine |= callee is not None
            return callee
        apply, count = partial(self._call, proved.contract), len(proved.contract.parameters)
        return Callee(self._function.convention, count, apply, proved.vectors_written)

    def _call(self, contract: Contract, execution: Execution, arguments: list[Pointer]) -> None:
        """Stand in for a proved callee: note its preconditions, and store what it promises."""
        symbols, output, result = self._symbols, contract.parameters[0], arguments[0]
        inputs = []
        for index, (each, start) in enumerate(zip(contract.inputs, arguments[1:], strict=True), 1):
            low, high = span(start, self._size(each), result.region)
            overlaps = max(low, result.offset) < min(high, result.offset + self._size(output))
            may_share = any(aliasing[index] == 0 for aliasing in contract.aliasings())
            if overlaps and not (may_share and start == result):
                raise RefusalError(CALLS, f"the result of {contract.name} overlaps its {each.name}")
            inputs.append(self._load(execution, each, start))
            operand = f"{each.name} of {contract.name}"
            self._preconditions += (
                _Precondition(value, each.bound, operand, symbols.line) for value in inputs[-1]
            )
        factor, values = formula_of(self._plan, contract, inputs)
        words: list[Var] = []
        for value in values:
            if output.kind is not Kind.WIDE:
                # The multiple of p may be any integer. Its range is never used, since `total` is
                # bounded by its own.
                value = [*value, term(self._plan.p, symbols.fresh())]
            total = symbols.fresh(output.bound - 1)
            total.definition, total.bounded = (factor, value), True
            words += self._words_of(output, total)
        for i, word in enumerate(words):
            execution.store(result.moved(i * self._plan.word_bits // 8), word)

    def run(self, aliasing: Aliasing) -> Execution:
        plan, symbols, function = self._plan, self._symbols, self._function
        contract, output = function.contract, function.contract.parameters[0]
        regions, values = {}, dict[int, Coordinates]()
        for first in dict.fromkeys(aliasing):
            sharing = [
                x for x, at in zip(contract.parameters, aliasing, strict=True) if at == first
            ]
            bounds = [each.bound for each in sharing if each.read]
            coordinates = [
                self._words_of(sharing[0], symbols.fresh(min(bounds) - 1) if bounds else None)
                for _ in range(sharing[0].degree)
            ]
            words = [word for coordinate in coordinates for word in coordinate]
            regions[first] = word_region(plan, sharing[0].name, words, writable=first == 0)
            values[first] = [symbols.whole(coordinate) for coordinate in coordinates]
        arguments = [regions[first] for first in aliasing]
        vectors = lane_domains(symbols)
        execution = Execution(
            function.program, function.convention, symbols, arguments, vectors, self._callee
        )
        execution.run(function.label)
        if contract.gives_coordinate and execution.late_read:
            detail = "this reads an input after a store to the result, which may be part of it"
            raise RefusalError(contract.summary, detail, execution.late_read)

        results = self._load(execution, output, Pointer(regions[0], 0))
        precision = precision_for(plan)
        establish(symbols, precision)
        for each in self._preconditions:
            if not at_most(each.value, each.bound - 1, precision):
                detail = (
                    f"{each.operand} is not shown to be below {plan.describe_bound(each.bound)}"
                )
                raise RefusalError(CALLS, detail, each.line)
        inputs = [values[first] for first in aliasing[1:]]
        require_result(plan, contract, inputs, results, symbols.line)
        return execution


class WordClaims:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.contracts = {k: v for k, v in contracts(plan).items() if _operation(v) in _FORMULAS}
        _require_ranges_fit(list(self.contracts.values()))
        self._subroutines: Subroutines | None = None

    def prove(self, function: Function, aliasing: Aliasing) -> Execution:
        if not self._subroutines or self._subroutines.program is not function.program:
            self._subroutines = Subroutines(self.plan, function.program, function.convention)
        proof = _Proof(self.plan, function, self._subroutines)
        try:
            execution = proof.run(aliasing)
        except RefusalError:
            # A subroutine's instructions may say more than its contract.
            if not proof.took_subroutine:
                raise
            execution = _Proof(self.plan, function, None).run(aliasing)
        execution.steps, self._subroutines.steps = execution.steps + self._subroutines.steps, 0
        return execution
