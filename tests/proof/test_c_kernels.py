"""The portable kernels and the dispatcher, proved from their source."""

import pytest
from proof.harness import copy, edit, prove

import fieldsmith
from fieldsmith.proof.program import CALLS, PUBLIC, READABLE

DENSE, SHIFTED = "2^128-173", "2^110*3^67-1"
MUL = "void lib_fp_mul("


def failed(folder):
    return {each.function: each for each in prove(folder).failures}


@pytest.fixture(scope="module")
def dispatched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dispatched") / "lib"
    fieldsmith.generate(
        DENSE, target="x86-64", name="lib", output=folder, dispatch=True, check=False
    )
    return folder


@pytest.mark.parametrize(
    ("prime", "target"),
    [
        (DENSE, "c64"),
        *(
            pytest.param(*each, marks=pytest.mark.wide)
            for each in [("3", "c32"), (SHIFTED, "c32"), ("p503", "c64"), ("2^1279-1", "c64")]
        ),
    ],
)
def test_every_kernel_is_proved(generated, prime, target):
    report = prove(generated(prime, target))
    kernels = ("fp_add", "fp_sub_lazy", "fp_mul", "fp_sqr", "fp_reduce", "fp2_mul", "fp2_sqr")
    assert report.passed
    assert {report.functions[each] for each in kernels} == {"proved"}


def test_the_kernels_take_the_shifted_modulus(generated):
    """p503 + 1 has five words that are not zero, and four once it is shifted."""
    text = (generated("p503", "c64") / "lib_kernels.c").read_text()
    table = text.partition("CONSTANTS[] = {")[2].partition("}")[0]
    assert f"{(3**159) % 2**64:#x}" in table


@pytest.mark.parametrize(
    ("after", "old", "new", "function"),
    [
        (MUL, r"add_carry\((\w+), 0, &\w+\)", r"\1", "fp_mul"),
        (MUL, r"    accumulate\(.*\n", "", "fp_mul"),
        (MUL, r"(low_product\(\w+, 0x)\w", r"\g<1>7", "fp_mul"),
        ("void lib_fp_sub(", r"negated\((\w+)\)", r"\1", "fp_sub"),
        ("void lib_fp2_add(", r"b->im", "b->re", "fp2_add"),
    ],
)
def test_a_wrong_kernel_is_refused(generated, tmp_path, after, old, new, function):
    folder = copy(generated(DENSE, "c64"), tmp_path)
    edit(folder / "lib_kernels.c", after, old, new)
    assert failed(folder).keys() == {function}


def test_a_result_that_is_stored_too_early_is_refused(generated, tmp_path):
    folder = copy(generated(DENSE, "c64"), tmp_path)
    edit(folder / "lib_kernels.c", MUL, r"/\* column 1 \*/", "r->limbs[0] = 0;")
    assert failed(folder)["fp_mul"].detail.endswith("when an operand and the result overlap")


@pytest.mark.parametrize(
    ("statement", "claim"),
    [
        ("if (a->limbs[0]) x0 = 0;", PUBLIC),
        ("x0 = a->limbs[0] + 1;", READABLE),
        ("x0 = 2; x1 = add_carry(1, 1, &x0);", CALLS),
        ("x0 = masked(a->limbs[0], 1);", CALLS),
    ],
)
def test_a_limb_goes_only_to_the_known_functions(generated, tmp_path, statement, claim):
    folder = copy(generated(DENSE, "c64"), tmp_path)
    edit(folder / "lib_kernels.c", MUL, r"/\* column 0 \*/", statement)
    assert failed(folder)["fp_mul"].claim == claim


def test_a_wrong_helper_fails_the_kernels_that_use_it(generated, tmp_path):
    folder = copy(generated(DENSE, "c64"), tmp_path)
    edit(folder / "lib_words.h", "limb multiply_add(", r" \+ \*high", "")
    assert {"fp_add", "fp_mul", "fp2_sqr"} & failed(folder).keys() == {"fp_mul", "fp2_sqr"}


@pytest.mark.parametrize(
    ("file", "after", "old", "new"),
    [
        ("dispatch.c", MUL, r"_adx\(r, a, b\)", "_adx(r, a, a)"),
        ("dispatch.c", "void lib_fp_mul_otherwise(", "lib_fp_mul_portable", "lib_fp_add_portable"),
        ("dispatch.c", "void lib_fp_mul_otherwise(", r"else\n.*", ""),
        ("dispatch.c", "void lib_fp_mul_otherwise(", r"decide_once\(\)", ""),
        ("dispatch.c", MUL, r"chose_assembly\(\)", "1"),
        ("portable.h", MUL, r"    accumulate\(.*\n", ""),
    ],
)
def test_each_path_of_a_dispatched_kernel_is_proved(dispatched, tmp_path, file, after, old, new):
    folder = copy(dispatched, tmp_path)
    edit(folder / f"lib_{file}", after, old, new)
    assert failed(folder).keys() == {"fp_mul"}
