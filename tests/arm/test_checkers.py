"""`check` passes sound Arm code from every compiler, and names what is wrong in broken code."""

import shlex
from pathlib import Path

import pytest
from arm.systems import SMALL, compiler_for, wide
from verify.sabotage import TWO_ADIC, copy, failures, sabotage

import fieldsmith
from fieldsmith.sike.check import WIPED
from fieldsmith.verify import check_folder
from fieldsmith.verify.secrecy.follower import NO_ADDRESS, NO_BRANCH

FAULTS = Path(__file__).with_name("faults")
FILES = {
    "cortex-m4": ["arm32.S"],
    "armv7a-neon": ["arm32.S", "supported.c"],
    "aarch64": ["aarch64.S"],
}
CLOBBERED = {
    "cortex-m4": ("r7", "r9", "s31"),
    "armv7a-neon": ("r7", "r9", "d15"),
    "aarch64": ("x18", "x29", "d15"),
}
ON_THE_STACK = {
    "fp2_sub": "the caller's stack",
    "fp_add_lazy": "the stack pointer",
    "fp2_add_lazy": "its data, which lies below the stack pointer",
    "fp_sub_lazy": "the stack's alignment",
}


@pytest.fixture(
    scope="module", params=["cortex-m4", *(pytest.param(x, marks=wide) for x in [*FILES][1:])]
)
def broken(request, generated, tmp_path_factory):
    folder = copy(generated(SMALL, request.param), tmp_path_factory.mktemp("arm"))
    return check_folder(sabotage(folder, *(FAULTS / file for file in FILES[request.param])))


def test_each_breach_of_the_convention_is_named(broken):
    wanted = dict(zip(("fp_add", "fp_sub", "fp2_add"), CLOBBERED[broken.target], strict=True))
    found = {
        name: failure.detail.removeprefix("it does not preserve ")
        for name, failure in failures(broken, "abi").items()
        if name.startswith("fp")
    }
    assert found == wanted | ON_THE_STACK


def test_each_leak_is_named(broken):
    """No other function is blamed, though the C layer has IT blocks and indirect returns."""
    found = {name: failure.claim for name, failure in failures(broken, "leaks").items()}
    if broken.target != "aarch64":
        assert found.pop("fp2_sqr") in (NO_ADDRESS, NO_BRANCH)
    assert found == {"fp_mul": NO_BRANCH, "fp_sqr": NO_ADDRESS}


def test_the_wrong_result_is_named(broken):
    assert "fp2_mul" in failures(broken, "values")
    assert not {"fp_mul", "fp2_sqr", "fp_inv", "fp2_sqrt"} & failures(broken, "values").keys()


def test_supported_must_ask_for_what_is_needed(broken):
    failure = failures(broken, "abi").get("supported")
    wanted = "a processor without neon" if broken.target == "armv7a-neon" else None
    assert (failure and failure.input) == wanted


@wide
@pytest.mark.parametrize(
    ("target", "compiler", "level"),
    [
        *(("cortex-m4", "gcc", level) for level in ("-O0", "-O1", "-O2", "-Os")),
        *(("cortex-m4", "clang", level) for level in ("-O1", "-O3", "-Os")),
        ("armv7a", "gcc", "-O3"),
        ("armv7a", "clang", "-O2"),
        ("armv7a-neon", "gcc", "-Os"),
        ("aarch64", "gcc", "-O2"),
        ("aarch64", "clang", "-Os"),
    ],
)
def test_no_compiler_makes_a_leak(generated, tool, target, compiler, level):
    command = shlex.join(compiler_for(tool, compiler, target))
    checked = check_folder(generated(TWO_ADIC, target), compiler=command, flags=[level])
    assert checked.failures == ()
    assert checked.checker("leaks").compiler == command


def test_a_compiler_for_another_arm_is_refused(generated, tool):
    command = shlex.join(compiler_for(tool, "gcc", "armv7a"))
    with pytest.raises(fieldsmith.InputError, match="another kind of Arm"):
        check_folder(generated(SMALL, "cortex-m4"), compiler=command)


@wide
@pytest.mark.parametrize("target", ["armv7a-neon", "aarch64"])
def test_a_sike_folder_passes(scheme, target):
    assert fieldsmith.check(scheme(SMALL, target)).failures == ()


@wide
@pytest.mark.parametrize("recipe", ["", "small,no-fpu"])
def test_the_close_wipe_of_a_cortex_m4_is_enough_for_gcc(scheme, tool, monkeypatch, recipe):
    monkeypatch.setenv("CC", shlex.join(compiler_for(tool, "gcc", "cortex-m4")))
    assert fieldsmith.check(scheme(SMALL, "cortex-m4", recipe)).failures == ()


@wide
def test_a_wipe_that_stops_short_of_the_kernels_is_found(scheme, tmp_path):
    folder = copy(scheme(SMALL, "cortex-m4"), tmp_path)
    source = folder / "lib_sidh.c"
    source.write_text(source.read_text().replace("MOST_POINTS + 21", "MOST_POINTS + 2"))
    assert {each.claim for each in fieldsmith.check(folder).failures} == {WIPED}
