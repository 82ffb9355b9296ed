"""Each function's status: in the report, on the terminal and in the header."""

import json
import re
import subprocess
import sys

import pytest
from proof.harness import copy, edit, prove, verdicts

import fieldsmith
from fieldsmith.proof.program import TRUTHFUL

SMALL = "2^61-1"


def stated(folder):
    text = (folder / "lib.h").read_text()
    found = re.findall(r"^\w+ lib_(\w+)\([^;{]*\);(?: /\* (.*) \*/)?$", text, re.MULTILINE)
    return dict(found)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"target": "aarch64"}, {"fp_mul": "proved", "fp_inv": "proved", "fp_pow": "only tested"}),
        ({"target": "c64", "method": "barrett"}, {"fp_mul": "only tested"}),
        pytest.param(
            {"target": "c32", "formulas": ["montgomery"]},
            {"fp_mul": "proved", "double": "only tested"},
            marks=pytest.mark.wide,
        ),
        ({"dispatch": True}, {"fp2_sqr": "proved", "supported": "only tested"}),
        pytest.param(
            {"lanes": 4, "formulas": ["montgomery"]},
            {"fpx4_mul": "proved", "fpx4_pack": "proved", "point_pack": "only tested"}
            | {"double": "partly proved", "double_batch": "partly proved"},
            marks=pytest.mark.wide,
        ),
        pytest.param(
            {"lanes": 8, "dispatch": True},
            {"fpx8_mul": "partly proved", "fpx8_pack": "partly proved"},
            marks=pytest.mark.wide,
        ),
    ],
)
def test_the_header_and_the_report_agree(tmp_path, options, wanted):
    options = {"target": "x86-64"} | options
    fieldsmith.generate(SMALL, name="lib", output=tmp_path / "lib", check=False, **options)
    report = prove(tmp_path / "lib")
    assert report.passed
    assert report.functions == stated(tmp_path / "lib")
    assert report.functions.items() >= wanted.items()


@pytest.mark.parametrize(
    ("target", "function", "claim"),
    [
        ("x86-64", "fp_pow", "/* proved */"),
        ("x86-64", "fp2_pow", "// Partly proved"),
        pytest.param("c64", "fp_pow", "/* proved */", marks=pytest.mark.wide),
    ],
)
def test_a_false_claim_is_refused(generated, tmp_path, target, function, claim):
    folder = copy(generated(SMALL, target), tmp_path)
    line = edit(folder / "lib.h", f" lib_{function}(", r"/\* only tested \*/", claim)
    (failure,) = prove(folder).failures
    assert (failure.function, failure.file, failure.line) == (function, "lib.h", line)
    assert (failure.verdict, failure.claim) == ("breaks a rule", TRUTHFUL)


def test_a_header_without_statements_gets_the_same_list(generated, tmp_path):
    folder = copy(generated(SMALL, "x86-64"), tmp_path)
    wanted, header = stated(folder), folder / "lib.h"
    header.write_text(re.sub(r"\); /\*.*", ");", header.read_text()))
    assert verdicts(folder) == []
    assert prove(folder).functions == wanted


def test_a_function_whose_proof_fails_is_not_proved(generated, tmp_path):
    folder = copy(generated(SMALL, "x86-64"), tmp_path)
    edit(folder / "lib_kernels.S", "fp2_sub", r"\bsubq?\b", "add")
    report = prove(folder)
    refused = {name for name, status in report.functions.items() if status == "not proved"}
    assert [each.function for each in report.failures] == ["fp2_sub"]
    assert refused == {"fp2_sub", "fp2_difference_of_products"}
    (folder / "lib_kernels.S").write_text(".bad\n")
    statuses = prove(folder).functions
    assert [statuses[x] for x in ("fp_mul", "fp_neg", "fp_half")] == [*["not proved"] * 2, "proved"]


@pytest.mark.wide
def test_the_command_prints_and_lists_them(generated):
    folder = generated(SMALL, "c64")
    command = [sys.executable, "-m", "fieldsmith", "prove", folder]
    text, document = (
        subprocess.run(command + flags, capture_output=True, text=True, check=True).stdout
        for flags in ([], ["--json"])
    )
    assert json.loads(document)["functions"] == stated(folder)
    tested = [name for name, status in stated(folder).items() if status == "only tested"]
    assert "Proved the source of 46 functions" in text
    assert text.partition("Only tested")[2].partition(":")[2].split() == tested
