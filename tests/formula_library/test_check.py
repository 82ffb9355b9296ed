"""`check` passes what is right, whatever the layouts, and names each function that is broken."""

import re
from random import Random

import pytest
from formula_library.building import edit, write
from random_formulas import random_graph

from fieldsmith.codegen.packing.program import Packing
from fieldsmith.library import read_manifest
from fieldsmith.primes import resolve
from fieldsmith.verify import check, check_folder
from fieldsmith.verify.leaks import CONVENTION
from fieldsmith.verify.secrecy.follower import NO_ADDRESS, NO_BRANCH
from fieldsmith.verify.task import FORMULA_CHAIN, WINDOWS_BODIES
from fieldsmith.verify.windows import WINDOWS_CONVENTION

wide = pytest.mark.wide
GRAPH = "It computes its graph."


@pytest.fixture(autouse=True)
def _formulas_alone(monkeypatch):
    """The field's checks have their own tests. One worker takes the least processor time."""
    run_tasks = check.run_tasks

    def only_formulas(job, tasks, workdir, _):
        subjects = {*job.formula_functions, FORMULA_CHAIN, WINDOWS_BODIES}
        return run_tasks(job, [each for each in tasks if each.subject in subjects], workdir, 1)

    monkeypatch.setattr(check, "run_tasks", only_formulas)


def claims(folder):
    found = {}
    for failure in check_folder(folder, flags=["-O1"]).failures:
        found.setdefault(failure.function, set()).add(failure.claim)
    return found


def random_prime(seed):
    random = Random(seed)
    start = random.getrandbits(random.randint(40, 140)) | 1
    for candidate in range(start, start + 10_000, 2):
        if pow(2, candidate - 1, candidate) == 1:
            return resolve(candidate).value
    raise AssertionError(seed)


@pytest.mark.parametrize(
    ("seed", "target", "options"),
    [
        (1, "c32", {}),
        pytest.param(2, "x86-64", {"lanes": 8, "dispatch": True}, marks=wide),
        pytest.param(3, "cortex-m4", {"canonical": True}, marks=wide),
        pytest.param(4, "c64", {"method": "barrett"}, marks=wide),
    ],
)
def test_random_formulas_on_random_primes(tmp_path, seed, target, options):
    graph = random_graph(seed)
    report = check_folder(write(tmp_path / "lib", random_prime(seed), target, graph, **options))
    assert report.passed, report
    assert report.checker("values").functions == 12 * len(graph.records) + 4
    assert report.stack["step0"] > 0


@wide
def test_scalar_formulas_on_records_that_are_scattered_over_avx2_lanes(tmp_path, monkeypatch):
    layouts = {"tagged": ((4, None, 1, None), (None, 3, 0, 2)), "fp2": ((None, 1, None, 0),)}
    monkeypatch.setattr(
        "fieldsmith.library.formulas.compiling.pack", lambda *_: Packing(layouts, {})
    )
    # This prime's lanes reduce by a multiple of it, so zero has many forms.
    folder = write(tmp_path / "lib", "2^89-21", lanes=4)
    assert read_manifest(folder).layouts == {"avx2": layouts}
    assert claims(folder) == {}
    edit(folder / "lib_formulas.c", "AVX2_HAS_COFACTOR 1", "AVX2_HAS_COFACTOR 0")
    assert claims(folder).keys() == {"tagged_packed_zeros", "fp2_packed_zeros"}


@wide
def test_faults_in_scalar_code(tmp_path):
    folder = write(tmp_path / "lib", "2^61-1")
    c, assembly = folder / "lib_formulas.c", folder / "lib_kernels.S"
    edit(c, "plain_copy(r, a, 5)", "plain_copy(r, a, 4)", "void lib_tagged_unpack(")
    edit(
        c,
        "plain_select(r, a, b",
        "if (mask) plain_select(r, b, b, mask, 4); else plain_select(r, a, a",
        "void lib_point_packed_select(",
    )
    edit(
        c, "(a, b, mask, 2)", "(mask ? a : b, mask ? b : a, mask, 2)", "void lib_fp2_packed_cswap("
    )
    edit(c, "{0, 0, 1, 1}", "{0, 1, 1, 1}", "uint32_t lib_point_packed_zeros(")
    edit(
        c,
        "plain_copy(r, a, 4);",
        "plain_copy(r, a, 4); ((char *)r)[32] = 0;",
        "void lib_point_batch_pack(",
    )
    # Right, unless the result is the argument.
    edit(
        c,
        "const uint32_t units",
        "x0->plain_.x.re.limbs[0] = 0;\nconst uint32_t units",
        "void lib_double(",
    )
    edit(
        assembly,
        "    ret",
        "    xor     r15, r15\n    ret",
        "BEGIN(SYMBOL(lib_formula_mix_scalar))",
    )
    found = claims(folder)
    assert found["tagged_unpack"] == {"r = a."}
    assert found["point_packed_select"] == {NO_BRANCH}
    assert found["fp2_packed_cswap"] <= {NO_ADDRESS, NO_BRANCH}
    assert found["point_packed_zeros"] == {"Bit k is set if element k is zero."}
    assert "It writes only its results." in found["point_batch_pack"]
    assert found["double"] == {GRAPH}
    assert CONVENTION in found["mix"]
    assert "double_batch" not in found


@wide
def test_faults_on_ifma(tmp_path):
    folder = write(tmp_path / "lib", "2^127-1", lanes=8)
    assembly, helpers = folder / "lib_x8_ifma.S", folder / "lib_records_ifma.h"
    edit(assembly, "vpaddq ", "vpsubq ", "BEGIN(SYMBOL(lib_formula_double_lanes))")
    edit(assembly, "fp2x8_mul)", "fp2x8_add)", "BEGIN(SYMBOL(lib_formula_mix_batch))")
    edit(helpers, " | mask_if_zero(not_p[k])", "")
    edit(helpers, "r[i] = 0;", "r[i] = ~(uint64_t)0;")
    found = claims(folder)
    assert found["double"] == found["mix_batch"] == {GRAPH}
    assert "point_packed_zeros" in found
    assert any(re.match("Its limbs are below", claim) for claim in found["tagged_batch_get"])
    assert not found.keys() & {"mix", "double_batch", "point_pack"}


@wide
def test_faults_on_one_path_or_one_system(tmp_path):
    folder = write(tmp_path / "lib", "2^61-1", dispatch=True)
    entry = "BEGIN(lib_formula_mix_scalar_adx)"
    edit(folder / "lib_kernels.S", "    ret", "    xor     rsi, rsi\n    ret", entry)
    assert claims(folder) == {"mix": {WINDOWS_CONVENTION}}
    c = folder / "lib_formulas.c"
    edit(c, "lib_fp2_sqr(", "lib_fp2_neg(", "lib_formula_double_portable(")
    edit(c, "units & ON_SCALAR", "1", "void scalar_body_mix(")
    details = {each.function: each.detail for each in check_folder(folder).failures}
    assert details["double"].startswith("on the portable path, coordinate")
    assert (
        details["mix"] == "on the portable path, It runs scalar assembly that the processor lacks"
    )
