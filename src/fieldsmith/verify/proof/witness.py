"""Runs a refused function on concrete inputs, to tell a wrong one from one that is undecided."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice, starmap
from operator import le
from random import Random

from fieldsmith.proof.execute import Execution
from fieldsmith.proof.ifma.claims import IfmaClaims
from fieldsmith.proof.kernel import Aliasing, Claims, Function, Refused
from fieldsmith.proof.lanes.claims import LaneClaims
from fieldsmith.proof.memory import Pointer
from fieldsmith.proof.program import RESTORED, RefusalError
from fieldsmith.proof.report import BREAKS_RULE, UNDECIDED, WRONG
from fieldsmith.proof.vector_kernels import register_lanes
from fieldsmith.proof.words.claims import WordClaims, word_count
from fieldsmith.proof.words.lanes import lane_domains
from fieldsmith.proof.words.subroutines import word_region
from fieldsmith.proof.words.symbolic import Symbols
from fieldsmith.proof.words.vector_form import LargeClaims
from fieldsmith.representations.contracts import Kind, Parameter
from fieldsmith.representations.lane_contracts import VectorPlan
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.vector_form import VectorForm
from fieldsmith.runtime.calls import Outcome, Placement
from fieldsmith.runtime.lanes import LaneLayout
from fieldsmith.verify.lanes.cases import LaneCases, judge_lanes
from fieldsmith.verify.lanes.domains import REGISTERS
from fieldsmith.verify.lanes.interpreter import run_kernel

_STEPS = 60_000
_MOST_TRIES = 500


def _draw(rng: Random, plan: Plan, bound: int) -> int:
    """Return a number below the bound, often one whose words make carries run far."""
    style, ones = rng.randrange(5), (1 << plan.word_bits) - 1
    if style == 0:
        return rng.randrange(bound)
    if style == 1:
        return (rng.randrange(3) * plan.p + rng.choice((-2, -1, 0, 1))) % bound
    value = 0
    for _ in range(plan.words_for(bound)):
        word = rng.choice((0, 0, 1, ones, ones, ones - 1, rng.getrandbits(plan.word_bits)))
        value = value << plan.word_bits | word
    value %= 1 << bound.bit_length()
    return (value if style < 4 else -value) % bound


def _sharing(function: Function, aliasing: Aliasing) -> dict[int, Parameter]:
    """Return for each object the last parameter that it is, which is an input if any is."""
    return dict(zip(aliasing, function.contract.parameters, strict=True))


def _run_on_words(
    plan: Plan, function: Function, aliasing: Aliasing, given: dict[int, list[int]], rng: Random
) -> tuple[int, list[int] | None]:
    """Return the steps of one run, and the result's words if all are known."""
    regions = {
        first: word_region(plan, each.name, given[first], writable=first == 0)
        for first, each in _sharing(function, aliasing).items()
    }
    # A register that the function never set stays unknown, so no witness depends on one.
    execution = Execution(
        function.program,
        function.convention,
        symbols := Symbols(plan.word_bits),
        [regions[first] for first in aliasing],
        lane_domains(symbols),
        initial=partial(rng.getrandbits, plan.word_bits),
    )
    execution.run(function.label)
    places = range(0, regions[0].size, plan.word_bits // 8)
    words = [execution.load(Pointer(regions[0], at)) for at in places]
    return execution.steps, words if all(isinstance(word, int) for word in words) else None


def _number(plan: Plan, words: Sequence[int]) -> int:
    return sum(word << plan.word_bits * i for i, word in enumerate(words))


def _try_words(
    claims: WordClaims, function: Function, aliasing: Aliasing, rng: Random
) -> tuple[int, str]:
    """Return the steps of one run, and its inputs if the result was wrong."""
    plan, contract = claims.plan, function.contract
    values, given = {}, {}
    for first, each in _sharing(function, aliasing).items():
        values[first] = [_draw(rng, plan, each.bound) for _ in range(each.degree)]
        given[first] = [w for x in values[first] for w in plan.words(x, word_count(plan, each))]
    steps, words = _run_on_words(plan, function, aliasing, given, rng)
    if words is None:
        return steps, ""

    def meaning(parameter: Parameter, held: Sequence[int]) -> object:
        return tuple(map(plan.from_internal, held)) if parameter.kind is Kind.ELEMENT else held[0]

    output, size = contract.parameters[0], word_count(plan, contract.parameters[0])
    result = [_number(plan, words[at : at + size]) for at in range(0, len(words), size)]
    inputs = [(x, values[first]) for x, first in zip(contract.inputs, aliasing[1:], strict=True)]
    expected = contract.expect(*(meaning(*each) for each in inputs))
    if max(result) < output.bound and expected == (meaning(output, result),):
        return steps, ""
    return steps, ", ".join(f"{x.name} = {' + i*'.join(map(hex, y))}" for x, y in inputs)


def _try_vector_form(
    form: VectorForm, function: Function, aliasing: Aliasing, rng: Random
) -> tuple[int, str]:
    """The same, with digits that are all at their greatest, or at either end, or anywhere."""
    plan, contract, style = form.plan, function.contract, rng.randrange(3)

    def drawn(each: Parameter) -> list[int]:
        if each.kind is not Kind.VECTOR:
            return [*plan.words(_draw(rng, plan, each.bound))]
        return [(x, rng.choice((0, x)), rng.randint(0, x))[style] for x in form.mosts]

    def element(each: Parameter, words: list[int]) -> tuple[int] | None:
        if each.kind is Kind.VECTOR:
            return (form.element(words),) if all(map(le, words, form.mosts)) else None
        return (plan.from_internal(x),) if (x := _number(plan, words)) < each.bound else None

    given = {first: drawn(each) for first, each in _sharing(function, aliasing).items()}
    steps, words = _run_on_words(plan, function, aliasing, given, rng)
    inputs = [(x, given[first]) for x, first in zip(contract.inputs, aliasing[1:], strict=True)]
    expected = contract.expect(*starmap(element, inputs))
    if words is None or expected == (element(contract.parameters[0], words),):
        return steps, ""
    return steps, ", ".join(f"{x.name} = {{{', '.join(map(hex, y))}}}" for x, y in inputs)


def _lane_tries(
    plan: VectorPlan, function: Function, aliasing: Aliasing, rng: Random
) -> Iterator[tuple[int, str]]:
    """Yield the same for a lane kernel. An operand is shown lane by lane, each as its limbs."""
    contract = function.contract
    layout = LaneLayout(Plan(plan.prime, 64), plan.lanes, plan, plan.stride)
    cases, output = LaneCases(layout, contract), contract.parameters[0]
    domain = REGISTERS[plan.unit](register_lanes(function, plan))
    size, initial = 8 * domain.width, partial(rng.getrandbits, 64)

    def attempt(turn: int) -> tuple[int, str]:
        call = cases.call(aliasing, turn)._replace(placement=Placement.START)
        packed = [b"", *(layout.pack(each, call.inputs[each.name]) for each in contract.inputs)]
        execution, vectors = run_kernel(
            function, plan, domain, aliasing, lambda i, at: packed[i][at : at + size], initial
        )
        content = bytearray(layout.size_of(output))
        for at, vector in vectors.items():
            content[at : at + size] = vector
        outcome = Outcome({output.name: layout.unpack(output, bytes(content))}, 0, [], ())
        failure = judge_lanes(layout, contract, call, outcome)
        return execution.steps, failure.input if failure else ""

    return map(attempt, count())


def find_witness(
    claims: Claims, function: Function, aliasing: Aliasing, most_steps: int | None = None
) -> str:
    """Return inputs that give a wrong result, or nothing. Raises RefusalError if a run does."""
    rng, steps = Random(0), 0
    tries: Iterator[tuple[int, str]]
    if isinstance(claims, LargeClaims) and function.contract.name in claims.form.contracts:
        tries = (_try_vector_form(claims.form, function, aliasing, rng) for _ in count())
    elif isinstance(claims, WordClaims):
        tries = (_try_words(claims, function, aliasing, rng) for _ in count())
    else:
        assert isinstance(claims, LaneClaims | IfmaClaims)
        tries = _lane_tries(claims.plan, function, aliasing, rng)
    for taken, witness in islice(tries, _MOST_TRIES):
        if witness or (steps := steps + taken) > (most_steps or _STEPS):
            return witness
    return ""


def diagnose(claims: Claims, function: Function, refused: Refused) -> tuple[str, str]:
    """Return the verdict, and the input that shows a wrong function to be so."""
    refusal = refused.refusal
    # A register that is restored in a way that the algebra does not see comes back in a real run.
    if refusal.breaks_rule and refusal.claim != RESTORED:
        return BREAKS_RULE, ""
    try:
        witness = find_witness(claims, function, refused.aliasing)
    except RefusalError as concrete:
        return BREAKS_RULE if refusal.breaks_rule and concrete.breaks_rule else UNDECIDED, ""
    return (WRONG if witness else UNDECIDED), witness
