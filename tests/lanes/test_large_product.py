"""A large field's product with one element across the lanes of IFMA."""

import ctypes
import random
import re

import pytest
from lanes.large import Product, shaped
from proof.harness import edit

import fieldsmith
from fieldsmith.api.libraries import make_library
from fieldsmith.library import Request, render
from fieldsmith.primes import resolve
from fieldsmith.proof.words.lanes import WordLanes
from fieldsmith.proof.words.symbolic import Symbols
from fieldsmith.proof.x86_64 import read_line
from fieldsmith.runtime.host import host_features
from fieldsmith.runtime.toolchain import shared_object

WIDE = pytest.mark.wide
CROSS = """
from fieldsmith.formulas import Fp, formula

@formula
def cross(a: Fp, b: Fp, c: Fp) -> Fp:
    return a * b + c * c
"""


# At 14 words the folds end at a word's end, and 832 bits fill their digits exactly.
# The last takes two tiles and several folds.
@pytest.mark.parametrize(
    ("prime", "canonical"),
    [
        (shaped(506), False),
        pytest.param(shaped(832), False, marks=WIDE),
        pytest.param(shaped(14 * 64 - 2), False, marks=WIDE),
        pytest.param("2^1024-105", True, marks=WIDE),
        pytest.param(shaped(1100, 900), False, marks=WIDE),
        pytest.param("2^2203-1", False, marks=WIDE),
    ],
    ids=lambda each: str(each)[:8],
)
def test_it_is_proved_and_agrees_with_integers(tmp_path, prime, canonical):
    product = Product(prime, tmp_path, canonical)
    for product.kernel in ("fp_mul", "fp_sqr"):
        assert product.proves(product.text)
        assert not product.witness(product.text)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"vpmadd52huq", "vpmadd52luq"),
        (r"(shr\s+\w+), 52", r"\1, 51"),
        (r"vpsllvq", "vpsrlvq"),
        (r"vpsrlvq", "vpsllvq"),
        (r"(valignq.*), 7", r"\1, 6"),
        (r"vpaddq", "vpmadd52luq"),
        (r"(vpbroadcastq.*\[rax \+ )56", r"\g<1>48"),
    ],
)
def test_a_wrong_one_is_refused(tmp_path, pattern, replacement):
    product = Product(shaped(506), tmp_path, kernel="fp_sqr")
    start = product.text.index("f_fp_sqr_ifma:")
    found = re.compile(pattern).search(product.text, start)
    text = product.text[: found.start()] + found.expand(replacement) + product.text[found.end() :]
    assert not product.proves(text)
    assert product.witness(text)


@pytest.mark.skipif(
    "avx512ifma" not in host_features(), reason="needs a processor with AVX-512 IFMA"
)
def test_the_instructions_on_word_lanes_agree_with_the_processor(tmp_path):
    texts = [f"{x} zmm0, zmm0, zmm17" for x in ("vpsllvq", "vpsrlvq")]
    texts += [f"valignq zmm0, zmm0, zmm17, {start}" for start in range(8)]
    lines = [".intel_syntax noprefix"]
    for index, text in enumerate(texts):
        lines += [f".globl probe{index}", f"probe{index}:", "vmovdqu64 zmm0, [rdi]"]
        lines += ["vmovdqu64 zmm17, [rdi + 64]", text, "vmovdqu64 [rdi], zmm0", "vzeroupper; ret"]
    (tmp_path / "probes.S").write_text("\n".join([*lines, ""]))
    probes = ctypes.CDLL(str(shared_object([tmp_path / "probes.S"], tmp_path / "probes.so")))
    rng, counts = random.Random(0), (0, 1, 12, 52, 63, 64, 65, 1 << 32)
    for index, text in enumerate(texts):
        line, a = read_line(text, lambda place: None), tuple(rng.getrandbits(64) for _ in counts)
        words = (ctypes.c_uint64 * 16)(*a, *counts)
        probes[f"probe{index}"](words)
        meant = line.instruction.meaning(WordLanes(Symbols(64)), a, counts, *line.inputs[2:])
        assert meant == (tuple(words[:8]),)


def test_vectors_of_zeros_in_p_plus_1_are_skipped(tmp_path):
    dense, sparse = (Product(x, tmp_path).text.count("vpmadd") for x in (shaped(1279), "2^1279-1"))
    assert sparse < 0.75 * dense


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large") / "f"
    (formulas := folder.with_name("cross.py")).write_text(CROSS)
    options = {"target": "x86-64", "name": "f", "lanes": 8, "formulas": [formulas]}
    return fieldsmith.generate(shaped(1030), output=folder, **options)


@WIDE
def test_eight_lanes_give_a_large_field_that_product_at_run_time(library):
    assert library.dispatch
    assert library.check.passed
    assert {"fp_mul_ifma", "fp_sqr_ifma"} <= set(library.proof.proved)


@WIDE
def test_check_finds_a_wrong_product_and_a_wrong_choice(tmp_path):
    """Without the lanes' types, as `export ctidh` has it, which is much the quicker to check."""
    request = Request.validated(resolve(shaped(1030)), "x86-64", "f", lanes=8).dispatching()
    folder = make_library(render, request.with_vectors(()), (), False, tmp_path / "f", None).folder
    edit(folder / "f_large_ifma.S", "fold columns 0", "vpmadd52huq", "vpmadd52luq")
    edit(folder / "f_dispatch.c", "best_path(void)", r"has_ifma\(\) \?", "(has_ifma(), 1) ?")
    failed = {x.function for each in fieldsmith.check(folder).checkers for x in each.failures}
    assert failed >= {"fp_mul_ifma", "fp_mul"}
