"""The kernels of a large field on IFMA: on its limbs, and in its vector form."""

from fieldsmith.proof.execute import Execution
from fieldsmith.proof.kernel import Aliasing, Function
from fieldsmith.proof.memory import Pointer
from fieldsmith.proof.program import RefusalError
from fieldsmith.proof.words.algebra import at_most, obstacle
from fieldsmith.proof.words.claims import WordClaims
from fieldsmith.proof.words.facts import establish
from fieldsmith.proof.words.lanes import lane_domains
from fieldsmith.proof.words.subroutines import Words, load_words, precision_for, word_region
from fieldsmith.proof.words.symbolic import Polynomial, Symbols, Var, term
from fieldsmith.representations.contracts import Kind, Parameter
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.vector_form import BITS, VectorForm

RANGE = "The result is in its range."


class LargeClaims(WordClaims):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.form = VectorForm(plan)
        self.contracts = {x: self.contracts[x] for x in ("fp_mul", "fp_sqr")} | self.form.contracts

    def _words(self, symbols: Symbols, each: Parameter) -> Words:
        if each.read and each.kind is Kind.VECTOR:
            return [most and symbols.fresh(most) for most in self.form.mosts]
        total = symbols.fresh(each.bound - 1) if each.read else None
        words = [symbols.fresh() for _ in range(self.form.words_of(each))]
        if total:
            symbols.name(words, total)
        return words

    def _element(self, each: Parameter, words: Words, sign: int = 1) -> Polynomial:
        """Return what the words stand for, times the radix of the vector form."""
        if each.kind is Kind.VECTOR:
            return [term(sign << BITS * i, word) for i, word in enumerate(words)]
        return [term(sign << self.form.shift + 64 * i, word) for i, word in enumerate(words)]

    def _excess(self, function: Function, result: Words, inputs: list[Words]) -> Polynomial:
        """Return what is 0 modulo p just if the result is right."""
        (output, first, *_), name = function.contract.parameters, function.contract.name
        a, b = (self._element(first, inputs[at]) for at in (0, -1))
        if name in ("fpv_mul", "fpv_sqr"):
            product = [(j * k, u + v) for j, u in a for k, v in b]
            return product + self._element(output, result, -self.form.radix)
        sign = {"fpv_add": 1, "fpv_sub": -1}.get(name, 0)
        return a + [(k * sign, x) for k, x in b] + self._element(output, result, -1)

    def prove(self, function: Function, aliasing: Aliasing) -> Execution:
        contract, plan, symbols = function.contract, self.plan, Symbols(64)
        if contract.name not in self.form.contracts:
            return super().prove(function, aliasing)
        objects = dict(zip(aliasing, contract.parameters, strict=True))
        words = {at: self._words(symbols, each) for at, each in objects.items()}
        regions = {
            at: word_region(plan, each.name, words[at], writable=at == 0)
            for at, each in objects.items()
        }
        arguments, vectors = [regions[at] for at in aliasing], lane_domains(symbols)
        execution = Execution(function.program, function.convention, symbols, arguments, vectors)
        execution.run(function.label)
        result = load_words(symbols, execution, Pointer(regions[0], 0), len(words[0]))
        establish(symbols, precision := precision_for(plan) + 4 * self.form.shift)
        excess = self._excess(function, result, [words[at] for at in aliasing[1:]])
        if (left := obstacle(excess, plan.p)) is not None:
            line = left.line if isinstance(left, Var) else 0
            raise RefusalError(contract.summary, "it may be another", line or symbols.line)
        output = contract.parameters[0]
        limits = [(symbols.whole(result), output.bound - 1)]
        if output.kind is Kind.VECTOR:
            limits = [([term(1, x)], most) for x, most in zip(result, self.form.mosts, strict=True)]
        if not all(at_most(value, most, precision) for value, most in limits):
            raise RefusalError(RANGE, "the result at this return may be larger", symbols.line)
        return execution
