"""`pack` and `unpack` on each path, proved from their source."""

import c_mutants
import pytest
from proof.harness import copy, edit, prove

import fieldsmith
from fieldsmith.proof.c import layer
from fieldsmith.proof.c.builds import builds
from fieldsmith.proof.program import CALLS, DEFINED, READABLE
from fieldsmith.proof.subject import read_subject

FULL = "2^128-159"
"""Its elements are below p, so unpacking from IFMA ends in a subtraction."""
PACKS, UNPACKS = "Lane k of r = a[k].", "r[k] = lane k of a."
IFMA, DOUBLES = "ifma_lanes_x8.c", "lanes.c"


def written(folder, prime=FULL, target="x86-64", **options):
    fieldsmith.generate(
        prime, target=target, name="lib", output=folder / "lib", check=False, **options
    )
    return folder / "lib"


@pytest.fixture(scope="module")
def every_path(tmp_path_factory):
    return written(tmp_path_factory.mktemp("packing"), lanes=8, dispatch=True)


def claim_failed(folder, function):
    shared, symbol = layer._shared(read_subject(folder).layer), f"lib_{function}"
    machine = layer._machine(folder, shared.homes[symbol], shared, builds("x86-64")[0])
    return getattr(layer._outcome(shared, [machine], symbol), "claim", None)


def test_each_path_has_a_proof(every_path):
    symbols = read_subject(every_path).layer.symbols_of(["fp2x8_unpack"])
    paths = {each.removeprefix("lib_fp2") for each in symbols}
    assert paths == {"x8_unpack_ifma", "x4_unpack_avx2", "x8_unpack_avx2", "x8_unpack_plain"}
    assert prove(every_path).passed


@pytest.mark.wide
@pytest.mark.parametrize(
    ("prime", "target", "lanes"),
    [("3", "x86-64", 4), ("p434", "x86-64", 4), ("2^521-1", "x86-64", 8), (FULL, "cortex-m4", 4)],
)
def test_packing_is_proved(tmp_path, prime, target, lanes):
    report = prove(written(tmp_path, prime, target, lanes=lanes))
    assert [x for name, x in report.functions.items() if "pack" in name] == ["proved"] * 4


@pytest.mark.parametrize(
    ("file", "after", "old", "new", "function", "claim"),
    [
        (IFMA, "void pack", r"bits & LANE_LIMB_MASK", "bits", "fpx8_pack_ifma", CALLS),
        (IFMA, "void pack", r"BITS > 64", "BITS > 128", "fpx8_pack_ifma", PACKS),
        (IFMA, "void pack", r"\+ step", "+ 0", "fpx8_pack_ifma", PACKS),
        (IFMA, "void pack", r"\+ step", "+ step + 4", "fpx8_pack_ifma", DEFINED),
        (IFMA, "void pack", r"lane < LANES", "lane < 6", "fpx8_pack_ifma", DEFINED),
        (IFMA, "void pack", "rescale_in", "rescale_out", "fp2x8_pack_ifma", PACKS),
        (IFMA, "void unpack", r"subtract_if_above\(y.*", "", "fpx8_unpack_ifma", CALLS),
        (IFMA, "void unpack", r"words\[LIMBS\]\[0\]", "0", "fpx8_unpack_ifma", UNPACKS),
        (IFMA, "void unpack", r"\[1\], P\)", "[1], x)", "fpx8_unpack_ifma", CALLS),
        (
            IFMA,
            "void lib_fp2x8_unpack",
            "CONST_SECOND",
            "CONST_FIRST",
            "fp2x8_unpack_ifma",
            UNPACKS,
        ),
        (DOUBLES, "void pack", r"bits & DIGIT_MASK", "bits", "fpx4_pack_avx2", DEFINED),
        (DOUBLES, "void pack", "INTO_LANES", "OUT_OF_LANES", "fpx4_pack_avx2", PACKS),
        (DOUBLES, "void unpack", r" \+ LANE_MODULUS\[i\]", "", "fpx4_unpack_avx2", CALLS),
        (DOUBLES, "void unpack", r"r\[lane\]", "r[lane ^ 1]", "fpx4_unpack_avx2", UNPACKS),
        (DOUBLES, "void pack", r"= \(double\)", "= 2 * (double)", "fpx4_pack_avx2", READABLE),
        ("paired_lanes.c", "void lib_fp2x8_pack", r"4 \* half", "0", "fp2x8_pack_avx2", PACKS),
        ("plain_lanes_x8.c", "void fp2_put", "a->im", "a->re", "fp2x8_pack_plain", PACKS),
        ("limbs.h", "limb subtract_if_above", r"top = .*", "", "fpx8_unpack_ifma", "It takes"),
    ],
)
def test_a_fault_is_refused(every_path, tmp_path, file, after, old, new, function, claim):
    folder = copy(every_path, tmp_path)
    edit(folder / f"lib_{file}", after, old, new)
    assert (claim_failed(folder, function) or "").startswith(claim)


def test_a_type_that_is_padded_is_refused(every_path, tmp_path):
    folder = copy(every_path, tmp_path)
    edit(folder / "lib.h", "typedef union", r"aligned\(64\)", "aligned(4096)")
    assert claim_failed(folder, "fp2x8_pack_ifma") == READABLE


def test_a_fault_on_one_path_is_reported_under_the_public_name(every_path, tmp_path):
    folder = copy(every_path, tmp_path)
    edit(folder / f"lib_{DOUBLES}", "void lib_fp2x4_pack", "SECOND_PART", "FIRST_PART")
    assert [(x.function, x.file) for x in prove(folder).failures] == [("fp2x8_pack", "lib_lanes.c")]


@pytest.mark.wide
def test_a_sample_of_mutants(every_path):
    verdicts = [*c_mutants.verdicts(every_path, 10, "lanes")]
    assert [where for verdict, where in verdicts if verdict == "MISSED"] == []
    assert sum(verdict == "refused" for verdict, _ in verdicts) >= 8
