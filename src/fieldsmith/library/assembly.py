"""A library's assembly files, and what the manifest says of their kernels."""

from functools import cache
from typing import Any

import jinja2

from fieldsmith.codegen.emit import Listing
from fieldsmith.codegen.packing.program import Packing
from fieldsmith.garbage import without_cycle_collection
from fieldsmith.library.functions import comment, functions
from fieldsmith.library.large_product import SUFFIX
from fieldsmith.library.request import Request
from fieldsmith.library.templating import templates_of
from fieldsmith.library.vectors import Vectors
from fieldsmith.representations.contracts import contracts
from fieldsmith.representations.vector_form import VectorForm
from fieldsmith.targets.target import Assembly


def kernel_listing(request: Request) -> tuple[Listing | None, dict[str, dict[str, Any]]]:
    """Return the assembly, if the target has any, and the manifest's facts about each kernel."""
    generator = request.target.assembly
    if generator is None:
        return None, {}
    with without_cycle_collection():
        listing = generator.kernels(request.plan, request.name, request.recipe, request.formulas)
    return listing, kernel_facts(listing, request.name, generator.multiplies)


def lane_listing(
    request: Request, vectors: Vectors, packing: Packing | None = None
) -> tuple[Listing, dict[str, dict[str, Any]]]:
    """Return the same for one vector unit. With a `packing`, it has bodies of the formulas."""
    unit, tuned = vectors.unit, request.tuning.lanes if request.tuning else {}
    with without_cycle_collection():
        offered = unit.settings(vectors.plan, request.recipe)
        settings = {name: tuned.get(name, values[0]) for name, values in offered.items()}
        graph = request.formulas if packing else None
        listing = unit.kernels(vectors.plan, request.name, settings, graph=graph, packing=packing)
    return listing, kernel_facts(listing, request.name, unit.multiplies, vectors.suffix)


def large_listing(request: Request) -> tuple[str, dict[str, dict[str, Any]]]:
    """Return the file of a large field's product on IFMA, and the manifest's facts about it."""
    generator = request.target.assembly
    assert generator
    assert generator.large_product
    with without_cycle_collection():
        listing = generator.large_product(request.plan, request.name)
    facts = kernel_facts(listing, request.name, generator.units[0].multiplies, SUFFIX)
    return assembly(request, listing, is_large=True), facts


def kernel_facts(
    listing: Listing,
    name: str,
    multiplies: frozenset[str],
    suffix: str = "",
    *,
    of_bodies: bool = False,
) -> dict[str, dict[str, Any]]:
    return {
        routine.label.removeprefix(f"{name}_") + suffix: {
            "recipe": routine.recipe,
            "instructions": routine.count(),
            "multiplies": routine.count(multiplies),
            "stack": routine.stack,
        }
        for routine, _ in listing.routines
        if routine.exported and routine.is_body == of_bodies
    }


def assembly(
    request: Request, listing: Listing, vectors: Vectors | None = None, *, is_large: bool = False
) -> str:
    """Return the file of a listing, which may hold only some of the request's kernels."""
    generator, name, plan = request.target.assembly, request.name, request.plan
    assert generator
    unit = vectors.unit if vectors else generator.units[0] if is_large else generator
    listed = vectors.contracts(plan) if vectors else contracts(plan)
    if is_large:
        listed |= VectorForm(plan).contracts
    return _template(generator).render(
        name=name,
        target=request.target,
        functions=functions(plan, name, listed),
        kernels=kernel_facts(listing, name, unit.multiplies),
        listing=listing,
        vectors=vectors,
        is_large=is_large,
        suffix=vectors.suffix if vectors else SUFFIX if is_large else request.assembly_suffix,
    )


@cache
def _template(generator: Assembly) -> jinja2.Template:
    environment = templates_of("fieldsmith.library")
    environment.loader = jinja2.PackageLoader("fieldsmith.targets", "")
    environment.filters.update(generator.filters, comment=comment)
    return environment.get_template(generator.template)
