"""The candidates for each scalar kernel: its formulas, in each form of Montgomery product."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from operator import attrgetter

from fieldsmith.codegen.backend import Vocabulary
from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.recipe import Schedule
from fieldsmith.codegen.selection import Candidate, Selection
from fieldsmith.codegen.strategies.bare import BARE_LINEAR, BARE_PRODUCTS
from fieldsmith.codegen.strategies.forms import Form
from fieldsmith.codegen.strategies.modular import shrink
from fieldsmith.codegen.strategies.numbers import Arithmetic
from fieldsmith.codegen.strategies.operations import (
    PRODUCT_FORMULAS,
    Formula,
    Linear,
    linear_formulas,
    product,
)
from fieldsmith.codegen.strategies.primitives import Primitives
from fieldsmith.codegen.strategies.products import Product
from fieldsmith.codegen.strategies.subroutines import Subroutines, by_rows
from fieldsmith.representations.bare import BarePlan
from fieldsmith.representations.contracts import Contract, Kind, Parameter, contracts
from fieldsmith.representations.graph_bodies import PRIVATE
from fieldsmith.representations.plan import Plan

_LINEAR = ("add", "sub", "add_lazy", "sub_lazy")
LINEAR_KERNELS = tuple(f"{each}_{operation}" for each in ("fp", "fp2") for operation in _LINEAR)
KERNELS = (*LINEAR_KERNELS, *PRODUCT_FORMULAS)
# These kernels use one part of a form, so forms that share that part give the same code.
_ONLY_PART = {"fp_mul_wide": attrgetter("product"), "fp_reduce": attrgetter("reduce")}
STRAIGHT_WORDS = 12  # an Fp2 product written out for so many takes about 14 KB
FORCED_STRAIGHT_WORDS = 24
_LEAST_BLOCKED_WORDS = 9  # in a smaller field, calls are not worth timing


@dataclass(eq=False)
class ScalarKernels:
    plan: Plan
    selection: Selection
    backend: Vocabulary
    primitives: type[Primitives]
    linear: Mapping[str, Mapping[str, Linear]]
    """The rivals for add and for sub, and any more for their lazy forms."""
    forms: Sequence[Form] = ()
    """The straight-line forms to price. If there are none, the kernels call routines."""
    pinnable: Sequence[Form] = ()
    """The straight-line forms that a tuning may choose."""
    more_products: Mapping[str, Product] = field(default_factory=dict)
    stores_early: bool = False
    """Whether a result that can be none of the inputs is stored without waiting for them."""
    square_formula: str = ""
    """Of fp2_sqr. Its rivals differ only in how calls overlap, which the cost model cannot see."""

    def __post_init__(self) -> None:
        self.contracts = contracts(self.plan)
        self.subroutines = Subroutines(
            self.plan, self.selection, by_rows(self.plan, self.more_products)
        )
        self.formulas = cache(self._formulas)
        self.candidate = cache(self._candidate)

    @property
    def names(self) -> list[str]:
        return [name for name in self.contracts if name in KERNELS or name in BARE_PRODUCTS]

    def candidates(self, name: str) -> Iterator[Candidate]:
        if name.removeprefix(PRIVATE) in LINEAR_KERNELS:
            yield from self.linear_candidates(name)
            return
        labels, forms = self.priced_formulas(name), self.forms_for(self.contracts[name].name)
        yield from (self.candidate(name, x, form) for form in forms for x in labels)
        for form in self._every_form:
            for label in self.formulas(name):
                yield replace(self.candidate(name, label, form), is_priced=False)

    def linear_candidates(self, name: str) -> list[Candidate]:
        return [self.candidate(name, label) for label in self.formulas(name)]

    def priced_formulas(self, name: str) -> list[str]:
        if name == "fp2_sqr":
            return [self.square_formula]
        forced = self.selection.recipe["fp2"]
        return [label for label in self.formulas(name) if not label or forced in (None, label)]

    def forms_for(self, name: str) -> Sequence[Form]:
        """The long kernels try only the two forms that did best in fp_mul, to save time."""
        forms = self._forms
        if part := _ONLY_PART.get(name):
            return [form for i, form in enumerate(forms) if part(form) not in map(part, forms[:i])]
        is_exhaustive = isinstance(self.plan, BarePlan) or self.selection.recipe.pinned
        if name in ("fp_mul", "fp_sqr") or is_exhaustive:
            return forms
        return self.ranked_forms("fp_mul", forms)[:2]

    def ranked_forms(self, name: str, forms: Sequence[Form]) -> list[Form]:
        """Return the forms by what they cost in a kernel that has one formula."""
        by_candidate = {self.candidate(name, "", form): form for form in forms}
        return [by_candidate[each] for each in self.selection.ranked(name, by_candidate)]

    @cached_property
    def _forms(self) -> Sequence[Form]:
        always_loop = self.selection.recipe["form"] == "looped"
        return self.forms or [self.subroutines.blocked_form(always_loop=always_loop)]

    @cached_property
    def _every_form(self) -> list[Form]:
        if not self.pinnable:
            return []
        limbs, blocked = self.plan.limbs, self.subroutines.blocked_form(always_loop=False)
        straight = self.pinnable if limbs <= FORCED_STRAIGHT_WORDS else ()
        return [*straight, *[blocked] * (limbs >= _LEAST_BLOCKED_WORDS), *self._forms]

    def _formulas(self, name: str) -> Mapping[str, Formula]:
        if isinstance(self.plan, BarePlan):
            return (BARE_LINEAR | BARE_PRODUCTS)[name]
        operation = name.removeprefix(PRIVATE).partition("_")[2]
        if operation in _LINEAR:
            return linear_formulas(operation, self.plan.has_lazy_room, self.linear)
        return PRODUCT_FORMULAS.get(name) or {"": product(operation)}

    def _candidate(self, name: str, label: str, *form: Form) -> Candidate:
        contract = self.contracts[name]
        recipe = ",".join(filter(None, (*(each.name for each in form), label)))
        # An early store waits only for the inputs' words at its own offset.
        late = Schedule(self.backend.lookahead, "late") if contract.gives_coordinate else None
        write = partial(self._write, contract, self.formulas(name)[label], form)
        return Candidate(recipe, write, late)

    def _write(
        self, contract: Contract, formula: Formula, form: Sequence[Form], symbol: str
    ) -> Builder:
        """Write a kernel: its formula, each result brought into range, and the stores."""
        builder = Builder(self.backend, symbol, len(contract.parameters))
        z = Arithmetic(self.plan, self.primitives(builder))

        def coordinates(parameter: Parameter) -> Iterator[slice]:
            size = self.plan.limbs * (2 if parameter.kind is Kind.WIDE else 1)
            return (slice(size * i, size * (i + 1)) for i in range(parameter.degree))

        operands = [
            [
                z.number(builder.operand(index, part.stop)[part], parameter.bound - 1)
                for part in coordinates(parameter)
            ]
            for index, parameter in enumerate(contract.parameters)
            if parameter.read
        ]
        (output,) = contract.outputs
        results = [shrink(z, each, output.bound) for each in formula(z, *form, *operands)]
        z.note("store the result")
        apart = self.stores_early and not any(0 in each[1:] for each in contract.aliasings())
        for part, result in zip(coordinates(output), results, strict=True):
            places = builder.private_result(part.stop) if apart else builder.operand(0, part.stop)
            builder.store(places[part], result.words)
        return builder
