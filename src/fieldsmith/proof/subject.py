"""What a folder claims to be, and so what must be proved of it.

The manifest gives the prime, the name, the target and the layout. The list of kernels follows
from those and from the header, and that of bodies from the stored graph: never from the manifest's
own lists.
"""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fieldsmith.errors import InputError
from fieldsmith.isa.targets import INSTRUCTION_SETS, VECTOR_FEATURES
from fieldsmith.primes import Prime
from fieldsmith.proof import aarch64, arm32, x86_64
from fieldsmith.proof.c.homes import Layer
from fieldsmith.proof.dialect import Dialect
from fieldsmith.proof.formulas.bodies import FileFormulas
from fieldsmith.proof.formulas.calls.coordinates import Storage
from fieldsmith.proof.ifma.claims import IfmaClaims
from fieldsmith.proof.kernel import Claims
from fieldsmith.proof.lanes.claims import LaneClaims
from fieldsmith.proof.words.claims import WordClaims
from fieldsmith.proof.words.vector_form import LargeClaims
from fieldsmith.representations.bare import BarePlan
from fieldsmith.representations.dividing import plan_for
from fieldsmith.representations.doubles import DoublePlan
from fieldsmith.representations.graph import Graph
from fieldsmith.representations.graph_file import parse
from fieldsmith.representations.ifma import IfmaPlan
from fieldsmith.representations.lane_contracts import LANE_COUNTS, VectorPlan
from fieldsmith.representations.plan import CanonicalPlan, Plan

_READERS = {"x86_64": x86_64, "aarch64": aarch64, "armv7a": arm32, "armv7m": arm32}
_BARE_FILE, _BARE_INCLUDES = "fp_asm.S", ("<sqisign_namespace.h>",)
_IN_C = ("fp2_sum_of_products", "fp2_difference_of_products")
"""The prover knows their contracts, but the API has them in C."""
_DISPATCHED_SUFFIX = "_adx"


@dataclass(frozen=True)
class AssemblyFile:
    name: str
    dialect: Dialect
    claims: Claims
    suffix: str = ""
    """Ends its symbols, if the public names belong to a dispatcher in C."""
    includes: tuple[str, ...] = ()
    formulas: FileFormulas | None = None


@dataclass(frozen=True)
class Subject:
    name: str
    target: str
    plan: Plan
    suffix: str
    """That of the scalar kernels. A report leaves it out, and keeps a vector unit's."""
    files: tuple[AssemblyFile, ...]
    marked: tuple[str, ...]
    """The functions that the header marks as proved."""
    units: tuple[VectorPlan, ...] = ()
    lanes: int = 1
    graph: Graph | None = None

    @property
    def is_bare(self) -> bool:
        """Whether the kernels go under SQIsign's C, which has its own names for them."""
        return isinstance(self.plan, BarePlan)

    @property
    def formulas(self) -> Collection[str]:
        """Those that are in assembly."""
        return self.graph.formulas if self.graph and self.files else ()

    @property
    def layer(self) -> Layer:
        kernels = (self.symbol(file, name) for file in self.files for name in self.kernels(file))
        dispatched = frozenset(kernels if self.suffix else ())
        return Layer(self.name, self.plan, self.target, dispatched, self.lanes, self.units)

    def kernels(self, file: AssemblyFile) -> list[str]:
        """Return the functions that the file must export."""
        return [name for name in file.claims.contracts if name not in _IN_C or name in self.marked]

    def symbol(self, file: AssemblyFile, function: str) -> str:
        return f"{self.name}_{function}{file.suffix}"

    def function(self, symbol: str) -> str:
        return symbol.removeprefix(f"{self.name}_").removesuffix(self.suffix)


def dialect_of(target: str, *, unit: str = "", fpu: bool = True) -> Dialect:
    allowed = INSTRUCTION_SETS[target]
    features = allowed.features + (VECTOR_FEATURES[unit] if unit else ())
    reader = _READERS[allowed.architecture]
    dialect: Dialect = reader.dialect(allowed, tuple(x for x in features if fpu or x != "fpu"))
    return dialect


def _stride(layout: dict[str, Any]) -> int:
    return int(layout.get("stride", 0))


def _lane_plan(prime: Prime, layout: dict[str, Any]) -> DoublePlan:
    bits, limbs, quotients = (layout[key] for key in ("limb_bits", "limbs", "quotients"))
    plan = DoublePlan(prime, int(layout["modulus"], 16), bits, limbs, quotients, _stride(layout))
    if plan.modulus % prime.value or (plan.modulus + 1) % (1 << bits):
        raise InputError("the manifest's lane layout is not one of its prime", "restore it")
    return plan


def _on_unit(
    scalar: FileFormulas, plan: VectorPlan, stored: dict[str, Any], suffix: str
) -> FileFormulas:
    layouts = {
        record: tuple(tuple(None if x == "-" else int(x) for x in row.split()) for row in rows)
        for record, rows in stored["layouts"].get(plan.unit, {}).items()
    }
    listed = frozenset(name.removesuffix(suffix) for name in stored["bodies"])
    return FileFormulas(scalar.graph, replace(scalar.storage, vectors=plan), layouts, listed)


def stored_manifest(folder: Path) -> dict[str, Any]:
    """It must be well-formed."""
    manifest: dict[str, Any] = json.loads((folder / "fieldsmith.json").read_bytes())
    return manifest


def _prime_of(manifest: dict[str, Any]) -> Prime:
    prime = Prime(int(manifest["prime"]["hex"], 16))
    return prime.with_i_squared(manifest["options"].get("i_squared"))


def plan_of(manifest: dict[str, Any]) -> Plan:
    options, prime, word_bits = (
        manifest["options"],
        _prime_of(manifest),
        manifest["layout"]["limb_bits"],
    )
    if options["target"] in INSTRUCTION_SETS:
        word_bits = INSTRUCTION_SETS[options["target"]].word_bits
    if "bare" in manifest:
        return BarePlan(prime, word_bits, manifest["bare"]["by_coordinate"])
    plan = plan_for(prime, word_bits, options["method"])
    plan = CanonicalPlan(prime, word_bits) if options.get("canonical") else plan
    return replace(plan, has_extras=bool(options.get("extras")))


def stored_graph(folder: Path, name: str) -> Graph:
    return parse((folder / f"{name}_formulas.json").read_bytes().decode(errors="replace"))


def read_subject(folder: Path) -> Subject:
    manifest = stored_manifest(folder)
    options, plan = manifest["options"], plan_of(manifest)
    name, target, prime = options["name"], options["target"], plan.prime
    count = options.get("lanes", 1)
    graph = stored_graph(folder, name) if "formulas" in manifest else None
    if target not in INSTRUCTION_SETS or not plan.is_montgomery:
        return Subject(name, target, plan, "", (), (), lanes=count, graph=graph)
    dialect = dialect_of(target, fpu="no-fpu" not in options["recipe"])
    suffix = _DISPATCHED_SUFFIX if options.get("dispatch") else ""
    scalar, units = None, list[VectorPlan]()
    if "bare" in manifest:
        files = [AssemblyFile(_BARE_FILE, dialect, WordClaims(plan), includes=_BARE_INCLUDES)]
    else:
        if graph:
            scalar = FileFormulas(graph, Storage(plan), {})
        files = [AssemblyFile(f"{name}_kernels.S", dialect, WordClaims(plan), suffix, (), scalar)]

    def add_lanes(stem: str, claims: IfmaClaims | LaneClaims) -> None:
        units.append(vectors := claims.plan)
        ending, its_dialect = (
            f"_{vectors.unit}" * bool(suffix),
            dialect_of(target, unit=vectors.unit),
        )
        file = AssemblyFile(f"{name}_{stem}.S", its_dialect, claims, ending)
        if scalar and (vectors.unit, vectors.lanes) != ("ifma", 4):
            file = replace(file, formulas=_on_unit(scalar, vectors, manifest["formulas"], ending))
        files.append(file)

    for lanes in (x for x in LANE_COUNTS if f"ifma_x{x}_layout" in manifest):
        limbs = IfmaPlan(prime, lanes, _stride(manifest[f"ifma_x{lanes}_layout"]))
        add_lanes(f"x{lanes}_ifma", IfmaClaims(plan, limbs))
    if "lane_layout" in manifest:
        add_lanes("lane_kernels", LaneClaims(plan, _lane_plan(prime, manifest["lane_layout"])))
    large = f"{name}_large_ifma.S"
    if "fp_mul_ifma" in manifest["kernels"] or (folder / large).exists():
        files.append(
            AssemblyFile(large, dialect_of(target, unit="ifma"), LargeClaims(plan), "_ifma")
        )
    header = folder / f"{name}.h"
    text = header.read_text(encoding="latin-1") if header.is_file() else ""
    marked = re.findall(rf"^\s*{name}_KERNEL\s+\w+\s+(?:{name}_)?(\w+)", text, re.MULTILINE)
    return Subject(name, target, plan, suffix, (*files,), (*marked,), (*units,), count, graph)
