"""A long field's larger lane products, which call the kernels of Fp and are proved by contract."""

import pytest
from proof.harness import copy, edit, prove

import fieldsmith
from fieldsmith.proof.program import CALLS
from fieldsmith.proof.vector_kernels import EQUATION

MINUS_ONE, OTHER = "2^89-1", "2^120+135*2^13+1"


@pytest.fixture(scope="module", autouse=True)
def every_field_is_long():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fieldsmith.targets.x86_64.ifma.composed._MOST_LIMBS", 0)
        yield


def written(folder, prime, **options):
    return fieldsmith.generate(prime, target="x86-64", name="f", output=folder, lanes=8, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return written(tmp_path_factory.mktemp("composed") / "f", MINUS_ONE, check=False).folder


@pytest.mark.wide
@pytest.mark.parametrize(
    ("prime", "options"),
    [(MINUS_ONE, {"formulas": ["cubical"]}), (OTHER, {"recipe": "ymm", "dispatch": True})],
)
def test_they_are_right_and_proved(tmp_path, prime, options):
    library = written(tmp_path / "f", prime, **options)
    assert library.check.passed
    assert library.proof.passed
    assert "Recipe    calls" in (library.folder / "f_x8_ifma.S").read_text()


@pytest.mark.parametrize(
    ("kernel", "old", "new", "claim"),
    [
        ("fpx8_sum_of_products", "f_fpx8_add", "f_fpx8_sub", EQUATION),
        ("fp2x8_difference_of_products", r"rdx, r8", "rdx, r14", EQUATION),
        ("fp2x8_sqr", "f_fpx8_sub_lazy", "f_fpx8_add_lazy", EQUATION),
        ("fp2x8_sum_of_products", r"f_fp2x8_add\b", "f_fp2x8_add_lazy", "Every limb"),
        ("fp2x8_sqr", "f_fpx8_mul", "f_fpx8_add", CALLS),
        ("fp2x8_sqr", "f_fp2x8_carry", "f_fp2x8_sqr", CALLS),
        ("fpx8_sum_of_products", r"mov(\s+)rdx, rsp", r"lea\1rdx, [rbx + 8]", CALLS),
    ],
)
def test_a_wrong_call_is_refused(folder, tmp_path, kernel, old, new, claim):
    edited = copy(folder, tmp_path)
    edit(edited / "f_x8_ifma.S", f"EXPORT(f_{kernel})", old, new)
    (failure,) = prove(edited).failures
    assert (failure.function, failure.claim[: len(claim)]) == (kernel, claim)
