"""Sound libraries pass, and nothing that is wrong with a folder ends the checking process."""

import dataclasses
import json
import shutil
import subprocess
import sys

import pytest
from verify.sabotage import SPARE, TWO_ADIC, add_source, copy, failures, sabotage

from fieldsmith.errors import HostError, InputError
from fieldsmith.library import read_manifest
from fieldsmith.representations.contracts import contracts
from fieldsmith.runtime.host import runs_here
from fieldsmith.verify import check_folder


@pytest.mark.parametrize(
    ("prime", "target"),
    [
        ("p434", "x86-64"),
        pytest.param(TWO_ADIC, "c64", marks=pytest.mark.wide),
        pytest.param("3", "c32", marks=pytest.mark.wide),
    ],
)
def test_a_sound_library_passes(generated, prime, target):
    folder = generated(prime, target)
    before = sorted(folder.rglob("*"))
    report = check_folder(folder)
    assert report.failures == ()
    assert report.passed
    count = len(contracts(read_manifest(folder).plan))
    assert [(each.name, each.mode, each.functions) for each in report.checkers] == [
        ("values", "native" if runs_here(target) else "emulated", count),
        ("abi", "emulated", count + 1),
        ("leaks", "emulated", count),
    ]
    assert all(each.cases >= 5 * count for each in report.checkers)
    assert json.loads(json.dumps(dataclasses.asdict(report)))["target"] == target
    assert len(report.stack) == count
    assert sorted(folder.rglob("*")) == before


@pytest.mark.wide
def test_a_host_without_adx_emulates(generated, monkeypatch):
    monkeypatch.setattr("fieldsmith.runtime.host.host_features", lambda: frozenset({"bmi2"}))
    report = check_folder(generated(TWO_ADIC, "x86-64"))
    assert report.failures == ()
    assert report.checker("values").mode == "emulated"


@pytest.mark.wide
def test_an_unguarded_script_can_check_a_relative_path(generated, tmp_path):
    copy(generated("3", "c32"), tmp_path).rename(tmp_path / "-a b")
    (tmp_path / "script.py").write_text(
        "import pathlib, fieldsmith.verify\n"
        "print(fieldsmith.verify.check_folder(pathlib.Path('-a b')).passed)\n"
    )
    command = [sys.executable, "script.py"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "True\n"


def test_a_folder_without_a_manifest_is_bad_input(tmp_path):
    with pytest.raises(InputError):
        check_folder(tmp_path)


def test_an_unusable_compiler_is_bad_input(generated):
    with pytest.raises(InputError, match="CC is 'false'"):
        check_folder(generated("3", "c32"), compiler="false")


@pytest.mark.wide
def test_a_worker_that_cannot_start_blames_no_function(generated, monkeypatch):
    folder = generated("3", "c32")
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with pytest.raises(HostError, match="exited with status 1"):
        check_folder(folder)


def test_a_build_error_fails_every_checker(generated, tmp_path):
    folder = copy(generated("3", "c32"), tmp_path)
    add_source(folder, "extra.c", "#error unfinished\n")
    report = check_folder(folder)
    assert not any(each.passed for each in report.checkers)
    (failure,) = report.failures
    assert "unfinished" in failure.detail


@pytest.mark.wide
def test_missing_functions_are_named(generated, tmp_path):
    folder = copy(generated("3", "c32"), tmp_path)
    (folder / "lib_sqrt.c").unlink()
    report = check_folder(folder)
    assert set(failures(report, "abi")) == {"fp_sqrt", "fp2_sqrt"}
    assert not any(each.passed for each in report.checkers)


@pytest.mark.wide
def test_a_library_that_does_not_load_fails(generated, tmp_path):
    folder = copy(generated("3", "c32"), tmp_path)
    (folder / "lib_kernels.c").unlink()
    assert "does not load" in check_folder(folder).checker("values").failures[0].detail


@pytest.mark.parametrize(
    ("fault", "function", "detail"),
    [("crash.c", "fp_sub", "ended by signal"), ("hang.c", "fp_add", "still running")],
)
@pytest.mark.wide
def test_code_that_never_returns_is_reported(generated, tmp_path, fault, function, detail):
    folder = sabotage(copy(generated(SPARE, "c64"), tmp_path), fault)
    report = check_folder(folder)
    failure = failures(report, "values")[function]
    assert failure.claim == "It returns."
    assert failures(report, "leaks")[function].claim == "No branch depends on a secret."
    assert detail in failure.detail
    zeros = ("a = 0x0,", f"a = {read_manifest(folder).plan.p:#x},")
    assert failure.input.startswith(zeros)
