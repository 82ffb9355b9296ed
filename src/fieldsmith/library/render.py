"""The text of every file of a library."""

from collections.abc import Callable, Sequence

import jinja2

from fieldsmith.codegen.calls.program import CallProgram
from fieldsmith.codegen.emit import Listing
from fieldsmith.library.assembly import (
    assembly,
    kernel_facts,
    kernel_listing,
    lane_listing,
    large_listing,
)
from fieldsmith.library.c_constants import c_constants, self_test_vectors
from fieldsmith.library.extras import extra_files
from fieldsmith.library.formulas.compiling import in_scalar, on_lanes, packing_on, portable_programs
from fieldsmith.library.formulas.declarations import all_prototypes, require_free_names
from fieldsmith.library.formulas.shares import formula_vectors, shares
from fieldsmith.library.formulas.sources import formula_sources, template_values
from fieldsmith.library.formulas.stored import graph_file
from fieldsmith.library.functions import WIDTH, comment, filled, functions
from fieldsmith.library.lanes import lane_conditions, lane_paths, lane_sources, path_prototypes
from fieldsmith.library.large_product import LARGE_KERNELS, large_file
from fieldsmith.library.layer import Layer
from fieldsmith.library.manifest import Manifest
from fieldsmith.library.private import enclosed, exporting, private_names
from fieldsmith.library.prototypes import prototypes
from fieldsmith.library.request import Request
from fieldsmith.library.sources import named, package_source
from fieldsmith.library.statements import proves_portable, with_statements
from fieldsmith.library.templating import templates_of
from fieldsmith.representations.dividing import DigitPlan
from fieldsmith.representations.graph_bodies import SCALAR
from fieldsmith.representations.graph_file import dump
from fieldsmith.representations.plan import Plan
from fieldsmith.representations.roots import root_plan
from fieldsmith.representations.vector_form import VectorForm
from fieldsmith.targets.portable import portable_kernels

_C_LAYER = ("multiplier.h", "limbs.h", "window.h", "powers.h", "chain.h", "fp.c", "fp2.c", "sqrt.c")
_C_DIVIDING = ("products.h", "division.h", "encoding.c")
_CMAKE_RESERVED = """
    all clean help install package package_source test edit_cache rebuild_cache preinstall
    ALL_BUILD INSTALL PACKAGE RUN_TESTS ZERO_CHECK
    ALIAS EXCLUDE_FROM_ALL GLOBAL IMPORTED INTERFACE MODULE OBJECT PROPERTIES SHARED STATIC UNKNOWN
    ARCHIVE BUNDLE COMPONENT CONFIGURATIONS CXX_MODULES_BMI DESTINATION EXPORT FILE_SET FRAMEWORK
    INCLUDES LIBRARY NAMELINK_COMPONENT NAMELINK_ONLY NAMELINK_SKIP OBJECTS OPTIONAL PERMISSIONS
    PRIVATE_HEADER PUBLIC_HEADER RENAME RESOURCE RUNTIME RUNTIME_DEPENDENCIES
    RUNTIME_DEPENDENCY_SET TARGETS TYPE
"""


def c_source(file: str, name: str, package: str = "fieldsmith.library") -> str:
    """Return one of a package's C files, for the library of that name."""
    return named(package_source(file, package), name)


def _c_files(request: Request) -> list[str]:
    """Return the package's files that a library takes, but for cpu.c, kernels.c and the lanes'."""
    if isinstance(request.plan, DigitPlan):
        method = [*_C_DIVIDING, "digit_product.h", "digits.c"]
    elif request.plan.is_montgomery:
        method = ["words.h", "divsteps.c"]
    else:
        method = [*_C_DIVIDING, "plain_product.h", "divsteps.c"]
    return [*_C_LAYER, *method, *["vector_form.h"] * request.has_large_product]


def _conditions(request: Request) -> dict[str, str]:
    """Return when each C file is built, by its stem, unless that is always."""
    return {"portable": f"!{request.name}_ASSEMBLY"} | lane_conditions(request)


def _privately(
    request: Request, own: dict[str, str], environment: jinja2.Environment
) -> dict[str, str]:
    """Return the C files with their private names kept apart, and the two headers that do it."""
    name, conditions, out = request.name, _conditions(request), {}
    texts = {path: text for path, text in code_files(own).items() if not path.endswith(".S")}
    macros, identifiers = private_names(list(texts.values()))
    for header in ("enter.h", "leave.h"):
        template = environment.get_template(f"{header}.j2")
        out[f"{name}_{header}"] = template.render(macros=macros, identifiers=identifiers)
    for path, text in texts.items():
        if path.endswith(".c"):
            stem = path.removeprefix(f"{name}_").removesuffix(".c")
            out[path] = enclosed(text, name, stem, conditions.get(stem, ""))
    return out


def _environment(plan: Plan) -> jinja2.Environment:
    def array(words: Sequence[int], bits: int = plan.word_bits) -> str:
        # Negative numbers are decimal: in C, -0xffffffff is unsigned, and equal to 1.
        text = ", ".join(str(word) if word < 0 else f"0x{word:0{bits // 4}x}" for word in words)
        return f"{{{text}}}" if len(words) < 3 else f"{{\n{filled(text, '    ', WIDTH - 8)}}}"

    environment = templates_of("fieldsmith.library")
    environment.globals["digits"] = isinstance(plan, DigitPlan)
    environment.filters.update(
        array=array,
        element=lambda value: f"{{{array(plan.words(plan.to_internal(value)))}}}",
        comment=comment,
    )
    return environment


def _lane_values(request: Request) -> dict[str, object]:
    """Return what the templates know of the lanes, and of the processor that they need."""
    paths = [(path, path_prototypes(request, path, request.name)) for path in lane_paths(request)]
    narrow = (each for each in request.vectors if each.unit.lanes == 4)
    return {
        "lanes": request.lanes,
        "lane_counts": request.lane_counts,
        "lane_bytes": request.lane_bytes,
        "vectors": request.vectors,
        "paths": paths,
        "dispatches_lanes": request.dispatches_lanes,
        "on_large_product": [
            f"{request.name}_{x}" for x in LARGE_KERNELS if request.has_large_product
        ],
        "vector_words": len(VectorForm(request.plan).mosts) * request.has_large_product,
        "avx2_gains": any(each.gains(request.target, request.plan) for each in narrow),
        "features": request.target.features if request.dispatch else request.features,
        "usable_features": request.features,
    }


def code_files(library: dict[str, str]) -> dict[str, str]:
    """Return a library's sources and headers, without its tests, build files and manifest."""
    return {
        path: text
        for path, text in library.items()
        if "/" not in path and path.endswith((".c", ".h", ".S"))
    }


def checked_files(library: dict[str, str], name: str) -> dict[str, str]:
    """Return what `check` and `prove` need beside a manifest: the code, and any graph."""
    graph = graph_file(name)
    return code_files(library) | ({graph: library[graph]} if graph in library else {})


def _compiled(
    request: Request, portable: dict[str, CallProgram]
) -> tuple[Manifest, Listing | None, dict[str, str]]:
    """Return the manifest of the field and its formulas, the scalar code, and the vector files."""
    name, generator = request.name, request.target.assembly
    listing, kernels = kernel_listing(request)
    compiled, layouts, files = {SCALAR: in_scalar(request, listing, portable)}, {}, {}
    if not (listing and generator):
        return Manifest(request, kernels, compiled=compiled), None, {}
    bodies = kernel_facts(listing, name, generator.multiplies, of_bodies=True)
    for each in request.vectors:
        packing = packing_on(request, each, listing) if each in formula_vectors(request) else None
        its_listing, its_kernels = lane_listing(request, each, packing)
        files[each.file(name)] = assembly(request, its_listing, each)
        kernels |= its_kernels
        bodies |= kernel_facts(its_listing, name, each.unit.multiplies, each.suffix, of_bodies=True)
        if packing:
            layouts[each.unit.name] = packing.layouts
            compiled[each.unit.name] = on_lanes(request, its_listing, packing)
    if request.has_large_product:
        files[large_file(name)], facts = large_listing(request)
        kernels |= facts
    return Manifest(request, kernels, {}, layouts, bodies, compiled), listing, files


def render(
    request: Request, extend: Callable[[Manifest], Layer] | None = None
) -> tuple[Manifest, dict[str, str]]:
    """Return the manifest, and every file's text by its path in the folder.

    `extend` is given the field's manifest, and returns what to put on top of the field.
    """
    plan, name = request.plan, request.name
    portable = portable_programs(request)
    manifest, listing, lane_files = _compiled(request, portable)
    kernels, described = manifest.kernels, functions(plan, name, request.contracts)
    layers = [extend(manifest)] if extend else []
    manifest.layers.update((layer.name, layer.facts) for layer in layers)
    environment = _environment(plan)
    environment.globals.update(
        plan=plan, name=name, target=request.target, functions=described, kernels=kernels
    )
    environment.globals.update(_lane_values(request), proves_portable=proves_portable(manifest))
    environment.globals.update(dispatch=request.dispatch, suffix=request.assembly_suffix)
    units = shares(request, manifest.layouts, manifest.bodies)
    environment.globals.update(
        template_values(request, units), bodies=manifest.bodies, portable_programs=portable
    )

    def fill(template: str, **values: object) -> str:
        return environment.get_template(template).render(values)

    declarations = [
        f"int {name}_supported(void);",
        *(f"{function.prototype};" for function in described.values()),
        *(layer.declarations for layer in layers),
    ]
    of_formulas = (
        [f"{x};" for x in all_prototypes(name, request.formulas)] if request.formulas else []
    )
    symbols = {f"{name}_{kernel}" for kernel in kernels}
    environment.globals["prototypes"] = prototypes("\n".join(declarations + of_formulas), symbols)

    out = {f"{name}_{file}": c_source(file, name) for file in _c_files(request)}
    if plan.is_montgomery:
        in_c = fill("portable.c.j2", portable=portable_kernels(plan))
    else:
        in_c = c_source("kernels.c", name)
    if request.dispatch:
        # The dispatcher includes these, so that their functions are its own.
        out[f"{name}_cpu.h"] = exporting(c_source("cpu.c", name))
        out[f"{name}_portable.h"] = exporting(in_c)
        out[f"{name}_dispatch.c"] = fill("dispatch.c.j2")
    else:
        out[f"{name}_cpu.c"] = c_source("cpu.c", name)
        # Beside N_kernels.S it needs another stem, or `cc -c` would write one object for both.
        out[f"{name}_{'portable' if listing else 'kernels'}.c"] = in_c
    if listing:
        out[f"{name}_kernels.S"] = assembly(request, listing)
    out |= lane_files
    out |= {f"{name}_{file}": text for file, text in lane_sources(request, environment).items()}
    out[f"{name}_params.h"] = fill("params.h.j2", c=c_constants(plan))
    out[f"{name}_roots.h"] = fill("roots.h.j2", roots=root_plan(plan.prime))
    out |= extra_files(plan, name, environment)
    if graph := request.formulas:
        bare = fill(
            "header.h.j2", command="", layers=layers, listing=listing, graph=None, prototypes=[]
        )
        require_free_names(
            name, graph, [bare, *(x for path, x in out.items() if not path.endswith(".S"))]
        )
        out |= {
            f"{name}_{file}": x for file, x in formula_sources(request, units, environment).items()
        }
        out[graph_file(name)] = dump(graph)
    for layer in layers:
        out |= layer.files
    out |= _privately(request, out, environment)
    if request.vectors:
        # As the public header's, its names are the same in every file.
        out[f"{name}_lane_paths.h"] = fill("lane_paths.h.j2")
    sources = sorted(path for path in out if path.endswith((".c", ".S")))
    out["CMakeLists.txt"] = fill(
        "CMakeLists.txt.j2",
        sources=[path for path in sources if "/" not in path],
        apart=[path for path in sources for each in layers if path in code_files(each.files)],
        tests=["selftest", *(path[len("test/") : -len(".c")] for path in sources if "/" in path)],
        cmake_target=f"{name}_field" if name in _CMAKE_RESERVED.split() else name,
    )
    header = fill("header.h.j2", command=manifest.command, layers=layers, listing=listing)
    out[f"{name}.h"] = with_statements(header, manifest)
    out["test/selftest.c"] = c_source("selftest.c", name)
    out["test/vectors.h"] = fill("vectors.h.j2", vectors=self_test_vectors(plan))
    return manifest, manifest.beside(out)
