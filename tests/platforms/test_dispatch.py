"""A library from --dispatch runs on every x86-64 processor, and takes the assembly where it can."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from library.harness import STRICT, compile_each, contents, require_runnable, run, sources
from platforms.editing import edited

import fieldsmith
from fieldsmith.errors import InputError
from fieldsmith.runtime.host import architecture
from fieldsmith.verify import check_folder
from fieldsmith.verify.dispatch import CHOOSES
from fieldsmith.verify.objects import NO_DATA
from fieldsmith.verify.secrecy.follower import NO_BRANCH

wide = pytest.mark.wide
on_x86 = pytest.mark.skipif(architecture() != "x86_64", reason="needs a processor with x86-64")
PRIME = "2^89-1"
THREADS = (Path(__file__).with_name("threads.c"), "-pthread", "-Wl,--wrap=lib_fp_mul_wide_adx")


@wide
def test_it_is_checked_and_proved(tmp_path):
    library = fieldsmith.generate(PRIME, dispatch=True, output=tmp_path / "p")
    assert (library.dispatch, library.target, library.check.passed) == (True, "x86-64", True)
    assert set(library.proof.proved) == set(library.kernels)


@wide
def test_lanes_that_gain_nothing_are_checked_on_every_path(tmp_path):
    library = fieldsmith.generate("25519", lanes=4, dispatch=True, output=tmp_path / "p")
    assert "only a processor without ADX takes them" in library.notices[0]
    assert library.check.passed


@wide
def test_its_command_makes_it_again(made, tmp_path):
    folder = made(PRIME, dispatch=True)
    command = json.loads((folder / "fieldsmith.json").read_text())["command"]
    run(sys.executable, "-m", *shlex.split(command), "--no-check", cwd=tmp_path)
    assert contents(tmp_path / "lib") == contents(folder)


@pytest.fixture(scope="module")
def programs(tool, made, tmp_path_factory):
    folder, place = made(PRIME, dispatch=True), tmp_path_factory.mktemp("programs")
    objects = compile_each(tool("gcc"), folder, place, "-O1", "-std=c99", *STRICT)
    run("gcc", "-I", folder, folder / "test/selftest.c", *objects, "-o", place / "selftest")
    run("gcc", "-I", folder, *THREADS, *objects, "-o", place / "threads")
    return place


@on_x86
@pytest.mark.parametrize(
    ("processor", "has_both"),
    [
        ("Broadwell", True),
        ("EPYC", True),
        ("Broadwell,-adx", False),
        ("Broadwell,-bmi2", False),
        ("Haswell", False),
        ("Nehalem", False),
        ("Opteron_G1", False),
        ("Broadwell,level=6", False),
    ],
)
def test_under_qemu(tool, programs, processor, has_both):
    emulator = (tool("qemu-x86_64"), "-cpu", processor)
    assert run(*emulator, programs / "selftest").startswith("passed\n")
    assert run(*emulator, programs / "threads").startswith(f"{8 * has_both} 0\n")


@on_x86
@pytest.mark.parametrize("processor", ["Haswell", "Nehalem"])
def test_qemu_does_stop_the_assembly(tool, made, tmp_path, processor):
    source = tmp_path / "main.c"
    source.write_text('#include "lib.h"\nlib_fp2 x;\nint main(void) { lib_fp2_mul(&x, &x, &x); }\n')
    run(tool("gcc"), "-I", made(PRIME), source, made(PRIME) / "lib_kernels.S", cwd=tmp_path)
    command = [tool("qemu-x86_64"), "-cpu", processor, "a.out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == -signal.SIGILL


@wide
def test_the_thread_sanitizer_sees_no_race(tool, made, tmp_path):
    require_runnable("x86-64")
    folder = made(PRIME, dispatch=True)
    run(tool("gcc"), "-fsanitize=thread", "-I", folder, *THREADS, *sources(folder), cwd=tmp_path)
    # The sanitizer cannot start under the widest randomisation of addresses.
    assert run(tool("setarch"), "-R", tmp_path / "a.out") == "8 0\n"


@wide
def test_check_finds_a_fault_on_either_path_and_in_the_choice(made, tmp_path):
    folder = made(PRIME, dispatch=True)
    leak = "    if (a->re.limbs[0] & 1)\n        (void)*(volatile limb *)a->im.limbs;"
    for step, edit in enumerate(
        [
            ("lib_portable.h", "void lib_fp2_sub(", "a->im.limbs[0]", "a->re.limbs[0]"),
            ("lib_portable.h", "void lib_fp2_add(", "    /* add */", leak),
            ("lib_dispatch.c", "void lib_fp_sqr(", "chose_assembly()", "1"),
            ("lib_dispatch.c", "void lib_fp_reduce_otherwise(", "chose_assembly()", "0"),
        ]
    ):
        folder = edited(folder, tmp_path / str(step), *edit)
    found = {(each.function, each.claim): each for each in check_folder(folder).failures}
    assert found["fp2_sub", "r = a - b."].detail.startswith("on the portable path")
    assert found["fp2_add", NO_BRANCH].detail.startswith("on the portable path")
    assert found["fp_sqr", CHOOSES].input == "a processor without bmi2"
    assert found["fp_reduce", CHOOSES].detail == "as the first call, it runs no assembly"


@wide
def test_check_finds_a_feature_that_is_not_tested_and_a_second_variable(made, tmp_path):
    folder = edited(made(PRIME, dispatch=True), tmp_path, "lib_cpu.h", "", "& adx", "& (adx | 1)")
    with (folder / "lib_dispatch.c").open("a") as file:
        file.write("static int second __attribute__((used));\n")
    found = {each.claim: each for each in check_folder(folder, emulate=True).failures}
    assert found.keys() == {CHOOSES, NO_DATA}
    assert found[CHOOSES].input == "a processor without adx"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"target": "aarch64"}, "the target is aarch64"),
        ({"target": "c64"}, "the target is c64"),
        ({"method": "barrett"}, "nothing to choose"),
    ],
)
def test_what_cannot_dispatch_is_refused(tmp_path, options, reason):
    with pytest.raises(InputError, match=reason):
        fieldsmith.generate(PRIME, dispatch=True, output=tmp_path / "p", **options)
    assert not list(tmp_path.iterdir())


@wide
def test_a_prime_too_large_for_assembly_gets_a_notice(tmp_path):
    library = fieldsmith.generate("2^4253-1", dispatch=True, check=False, output=tmp_path / "p")
    assert (library.target, library.dispatch) == ("c64", False)
    assert "--dispatch has nothing to choose" in library.notices[-1]


def test_a_manifest_with_a_bad_option_is_refused(made, tmp_path):
    edit = ("fieldsmith.json", "", '"dispatch": true', '"dispatch": "no"')
    with pytest.raises(InputError, match=r"options\.dispatch"):
        fieldsmith.prove(edited(made(PRIME, dispatch=True), tmp_path, *edit))
