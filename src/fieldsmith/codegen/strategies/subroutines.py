"""Products and reductions as internal routines, which the kernels of a large field share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fieldsmith.codegen.builder import Builder
from fieldsmith.codegen.selection import Candidate, Selection
from fieldsmith.codegen.strategies import montgomery
from fieldsmith.codegen.strategies.forms import Form
from fieldsmith.codegen.strategies.numbers import Arithmetic, Number
from fieldsmith.codegen.strategies.products import KARATSUBA_WORDS, Product, karatsuba, schoolbook
from fieldsmith.representations.plan import Plan

# At about 20 bytes a product, a routine of this many stays near 5 KB, and a handful of them
# share a 32 KB instruction cache with their callers.
STRAIGHT_PRODUCTS = 256

Body = Callable[..., Number]


class Leaves(NamedTuple):
    """The rivals for the routines that call no others, by their recipes."""

    products: Callable[[int], Mapping[str, Product]]
    """Of so many words."""
    partial: tuple[str, montgomery.Partial]
    reductions: Mapping[str, Body]
    can_loop: bool = True


def by_rows(plan: Plan, more_products: Mapping[str, Product]) -> Leaves:
    def products(size: int) -> Mapping[str, Product]:
        halved = {"karatsuba": karatsuba(schoolbook)} if size >= KARATSUBA_WORDS else {}
        return {"schoolbook": schoolbook, **halved, **more_products}

    reductions = {"aligned": partial(montgomery.separated, shifted=False)}
    if plan.shifted_reducer:
        reductions["shifted"] = partial(montgomery.separated, shifted=True)
    return Leaves(products, ("rows", montgomery.partial_by_rows), reductions)


@dataclass(frozen=True)
class Subroutines:
    plan: Plan
    selection: Selection
    leaves: Leaves

    def small_form(self, names: tuple[str, str], form: Form) -> Form:
        """Return the form in which all kernels call this one's product and its reduction."""
        limbs = self.plan.limbs

        def product(z: Arithmetic, a: Number, b: Number) -> Number:
            bodies: dict[str, Body] = {names[0]: form.product}
            label = f"product_{limbs}"
            return self._call(z, label, bodies, [a, b], limbs, 2 * limbs, a.most * b.most)

        return Form("small", product, partial(self._reduce, {names[1]: form.reduce}))

    def blocked_form(self, *, always_loop: bool) -> Form:
        """Return the form that calls shared routines, so that code size grows with n, not n^2."""
        reducers: dict[str, Body] = {"looped": montgomery.looped} if self.leaves.can_loop else {}
        if self.plan.reduction_products <= STRAIGHT_PRODUCTS + self.plan.limbs and not always_loop:
            reducers |= self.leaves.reductions
        elif not always_loop:
            by_halves = montgomery.partial_by_halves(self._partial, self._product)
            reducers["halves"] = lambda z, t: by_halves(z, t)[1]
        name = "looped" if always_loop else "blocked"
        return Form(name, self._product, partial(self._reduce, reducers))

    def _product(self, z: Arithmetic, a: Number, b: Number) -> Number:
        size = max(len(a.words), len(b.words))
        rivals: dict[str, Product] = {}
        if size * size <= STRAIGHT_PRODUCTS:
            rivals |= self.leaves.products(size)
        else:
            rivals["karatsuba"] = karatsuba(self._product)
        bodies: dict[str, Body] = dict(rivals)
        if a is b:
            bodies = {name: partial(_squared, rival) for name, rival in rivals.items()}
        label = f"{'square' if a is b else 'product'}_{size}"
        operands = [a] if a is b else [a, b]
        return self._call(z, label, bodies, operands, size, 2 * size, a.most * b.most)

    def _partial(self, z: Arithmetic, t: Number) -> tuple[Number, Number]:
        size = len(t.words)
        recipe, method = self.leaves.partial
        if size * size > STRAIGHT_PRODUCTS:
            recipe, method = "halves", montgomery.partial_by_halves(self._partial, self._product)

        def body(inner: Arithmetic, t: Number) -> Number:
            q, u = method(inner, t)
            return inner.add(q, inner.raised(u, size))

        modulus = self.plan.p % (1 << (z.bits * size))
        most = ((modulus + 1) << (z.bits * size)) - 1
        joined = self._call(z, f"quotient_{size}", {recipe: body}, [t], size, 2 * size, most)
        return z.low(joined, size), z.high(joined, size)

    def _reduce(self, bodies: dict[str, Body], z: Arithmetic, wide: Number) -> Number:
        # Only the lower half goes through the routine, so one routine serves every bound.
        limbs = self.plan.limbs
        lower = self._call(z, "reduction", bodies, [z.low(wide, limbs)], limbs, limbs, z.plan.p)
        z.note("reduction: add the upper half")
        return z.add(lower, z.high(wide, limbs), montgomery.reduced_most(z, wide.most))

    def _call(
        self,
        z: Arithmetic,
        label: str,
        bodies: dict[str, Body],
        operands: list[Number],
        size: int,
        result_size: int,
        most: int,
    ) -> Number:
        """Call the cheapest of the bodies, as a routine on operands of `size` words."""

        def write(body: Body, symbol: str) -> Builder:
            builder = Builder(z.builder.backend, symbol, 1 + len(operands))
            inner = Arithmetic(self.plan, type(z.primitives)(builder))
            words = (builder.operand(1 + i, size) for i in range(len(operands)))
            result = body(inner, *(inner.number(each, 1 << (z.bits * size)) for each in words))
            builder.store(builder.private_result(result_size), result.words)
            return builder

        candidates = (Candidate(recipe, partial(write, body)) for recipe, body in bodies.items())
        routine = self.selection.internal(label, candidates)
        places = [z.in_memory(operand, size) for operand in operands]
        buffer = z.builder.buffer(result_size)
        z.note(label.replace("_", " of ") + (" words" if "_" in label else " of the lower half"))
        z.builder.call(routine, buffer[0], *places)
        return z.number(buffer, most)


def _squared(product: Product, z: Arithmetic, a: Number) -> Number:
    return product(z, a, a)
