"""Lanes on AVX-512 IFMA."""

from collections.abc import Mapping
from functools import cache
from statistics import fmean

from fieldsmith.codegen.calls.bodies import Bodies
from fieldsmith.codegen.calls.files import batch_file
from fieldsmith.codegen.emit import Listing, listing
from fieldsmith.codegen.packing.program import LanePrices, Packing, ProductKind
from fieldsmith.codegen.recipe import Recipe
from fieldsmith.codegen.routine import Routine
from fieldsmith.codegen.selection import Selection
from fieldsmith.errors import InputError
from fieldsmith.isa.targets import VECTOR_FEATURES
from fieldsmith.representations.graph import Graph
from fieldsmith.representations.ifma import IfmaPlan
from fieldsmith.representations.plan import split
from fieldsmith.targets.target import ProductCost, Settings, VectorUnit
from fieldsmith.targets.x86_64.callers import VectorCaller
from fieldsmith.targets.x86_64.ifma.bodies import lane_bodies
from fieldsmith.targets.x86_64.ifma.composed import composed_kernels
from fieldsmith.targets.x86_64.ifma.kernels import IfmaKernels
from fieldsmith.targets.x86_64.ifma.products import suits_karatsuba
from fieldsmith.targets.x86_64.ifma.routines import FormulaRoutines
from fieldsmith.targets.x86_64.syntax import IntelSyntax

CHOICES = {"vectors": ("zmm", "ymm"), "lane product": ("lane-schoolbook", "lane-karatsuba")}
_BITS = {"zmm": 512, "ymm": 256}
# Eight sums in flight keep two multipliers of latency four busy. Half-width registers have twice as
# many multipliers on some cores, and get twice the columns.
_COLUMNS = (8, 5, 12)
_OVERLAP = 12  # cycles at the ends of a routine, in which independent work goes on


@cache
def _prefers_karatsuba(plan: IfmaPlan) -> bool:
    """Price both on the largest product that is written out. Every kernel follows the winner."""
    field = "fp" if composed_kernels(plan) else "fp2"
    selection, name = Selection("f", Recipe()), f"{field}x{plan.lanes}_mul"
    sources = [IfmaKernels(plan, selection, 8 * plan.lanes, _COLUMNS[0], x) for x in (False, True)]
    rivals = {each.candidates(name)[0]: each.karatsuba for each in sources}
    return rivals[selection.ranked(name, rivals)[0]]


def _settings(plan: IfmaPlan, recipe: Recipe) -> Settings:
    karatsuba: tuple[int, ...] = (0,)
    if recipe["lane product"] == "lane-karatsuba":
        if not suits_karatsuba(plan):
            raise InputError(
                "the recipe lane-karatsuba needs five limbs of 52 bits or more, and room in the "
                f"top one for sums; this prime has {plan.limbs}, with "
                f"{plan.bits * plan.limbs - plan.prime.bits} bits to spare",
                "use lane-schoolbook, or leave it out",
            )
        karatsuba = (1,)
    elif suits_karatsuba(plan) and not recipe["lane product"]:
        karatsuba = (1, 0) if _prefers_karatsuba(plan) else (0, 1)
    bits = (_BITS[forced],) if (forced := recipe["vectors"]) else tuple(_BITS.values())
    return {"ifma_karatsuba": karatsuba, "ifma_columns": _COLUMNS, "ifma_bits": bits}


def _with_composed(source: IfmaKernels, caller: VectorCaller, only: str) -> list[Routine]:
    selection, composed = source.selection, composed_kernels(source.plan)

    @cache
    def kernel(name: str) -> Routine:
        if name not in composed:
            return selection.kernel(source, name)
        steps, label = composed[name], f"{selection.prefix}_{name}"
        ends = (x.result.coordinate + x.degree for x in steps if x.result.entry is None)
        size = max(ends) * caller.coordinate_bytes
        return Bodies(caller, kernel, label).routine(label, steps, size, caller.kernel)

    return [kernel(name) for name in source.names if only in ("", name)]


def _kernels(
    plan: IfmaPlan,
    name: str,
    settings: Mapping[str, int],
    only: str = "",
    graph: Graph | None = None,
    packing: Packing | None = None,
) -> Listing:
    size = min(settings["ifma_bits"] // 8, 8 * plan.lanes)
    selection, columns = Selection(name, Recipe()), settings["ifma_columns"] * 64 // size
    source = IfmaKernels(plan, selection, size, columns, bool(settings["ifma_karatsuba"]))
    syntax = IntelSyntax(f"{name}_x{plan.lanes}_ifma_constants", vector_bytes=size)
    caller = VectorCaller(plan.im_offset, plan, size)
    kernels = _with_composed(source, caller, only)
    routines, programs = batch_file(plan, name, kernels, caller, graph, lambda x: x.costs[0])
    if graph and packing:
        routines += lane_bodies(plan, selection, graph, packing)
    return listing(routines, syntax, programs)


@cache
def _prices(plan: IfmaPlan) -> LanePrices:
    """A core with two multipliers counts twice as much as one with one."""
    routines = FormulaRoutines(plan, Selection("f", Recipe()))
    products = {x: fmean(routines.routine(x.value).costs, (1, 2)) - _OVERLAP for x in ProductKind}
    return LanePrices(plan.lanes, products, 2 * _OVERLAP, 0.5 * plan.limbs, 3, shuffles_two=True)


def _cost(plan: IfmaPlan) -> ProductCost:
    """Two instructions a product of limbs, at one a cycle, and some carries that do not overlap."""
    n, digits = plan.limbs, sum(map(bool, split(plan.p + 1, plan.bits, plan.limbs)))
    product = 2 * n * n * (0.88 if n >= 7 else 1) + n
    return ProductCost(product / plan.lanes, (2 * n * digits + 18) / plan.lanes)


IFMA = VectorUnit(
    name="ifma",
    title="AVX-512 IFMA",
    features=VECTOR_FEATURES["ifma"],
    lanes=8,
    stem="x{lanes}_ifma",
    table="x{lanes}_ifma_constants",
    constant_words=1,
    plan=IfmaPlan,
    settings=_settings,
    setting_prefix="ifma_",
    kernels=_kernels,
    multiplies=frozenset(("add_low", "add_high")),
    cost=_cost,
    max_bits=4096,
    choices=CHOICES,
    prices=lambda plan, _: _prices(plan),
)
