"""A large field's vector form, and the powers and formulas that stay in it."""

import random
import re
import struct
from functools import partial

import pytest
from lanes.large import Product, shaped
from library.harness import STRICT, run
from proof.harness import copy, edit, prove

import fieldsmith
from fieldsmith.formulas.reading import read_graph
from fieldsmith.library import Request, read_manifest, render
from fieldsmith.library.large_product import IN_VECTOR_FORM
from fieldsmith.primes import resolve
from fieldsmith.representations.model import Field
from fieldsmith.runtime.build import build_binaries
from fieldsmith.runtime.machine import SLOTS
from fieldsmith.runtime.toolchain import host_compiler
from fieldsmith.verify.lanes.interpreter import Disassembly
from fieldsmith.verify.proof.witness import _run_on_words

WIDE = pytest.mark.wide
KERNELS = [each.removesuffix("_ifma") for each in IN_VECTOR_FORM]
PRIME = "2^1024-179"
"""It fills its words, and i^2 is not -1."""
FORMULAS = """
from fieldsmith.formulas import Fp, Fp2, Mask, formula, select

@formula
def long(a: Fp2, b: Fp, unused: Fp, m: Mask) -> Fp2:
    t = select(a, a.conjugate(), m) ** 3 - 7 * b + 12345678901234567890123
    return t * Fp2(b, a.re)

@formula
def short(a: Fp, b: Fp) -> Fp:
    return a * b
"""


# The second has 63 spare bits, so that `leave` folds two digits. The digits of the third fill
# their vectors.
@pytest.mark.parametrize(
    ("prime", "canonical"),
    [
        (shaped(506), False),
        (shaped(513), False),
        pytest.param(shaped(1152), False, marks=WIDE),
        pytest.param("2^1024-105", True, marks=WIDE),
        pytest.param("2^2203-1", False, marks=WIDE),
    ],
    ids=lambda each: str(each)[:8],
)
def test_each_kernel_is_proved_and_agrees_with_integers(tmp_path, prime, canonical):
    product = Product(prime, tmp_path, canonical)
    for product.kernel in KERNELS:
        assert product.proves(product.text)
        assert not product.witness(product.text)


@pytest.mark.parametrize(
    ("kernel", "pattern", "replacement"),
    [
        ("fpv_mul", r"vpmadd52huq", "vpmadd52luq"),
        ("fpv_mul", r"(valignq.*), 7", r"\1, 6"),
        ("fpv_sqr", r"vpandq", "vpaddq"),
        ("fpv_add", r"vpaddq", "vpsubq"),
        ("fpv_sub", r"vpsubq", "vpaddq"),
        ("fpv_enter", r"vpsllvq", "vpsrlvq"),
        ("fpv_leave", r"vpsllvq", "vpsrlvq"),
    ],
)
def test_a_wrong_kernel_is_refused(tmp_path, kernel, pattern, replacement):
    product = Product(shaped(506), tmp_path, kernel=kernel)
    found = re.compile(pattern).search(product.text, product.text.index(f"f_{kernel}_ifma:"))
    text = product.text[: found.start()] + found.expand(replacement) + product.text[found.end() :]
    assert not product.proves(text)
    assert product.witness(text)


def test_a_right_sum_with_digits_that_are_too_large_is_refused(tmp_path):
    product = Product(shaped(506), tmp_path, kernel="fpv_add")
    lines = [
        line
        for at in (0, 64)
        for line in (
            f"vmovdqu64 zmm16, zmmword ptr [rsi + {at}]",
            f"vpaddq zmm16, zmm16, zmmword ptr [rdx + {at}]",
            f"vmovdqu64 zmmword ptr [rdi + {at}], zmm16",
        )
    ]
    text = product.text.replace("f_fpv_add_ifma:", "\n".join(["f_fpv_add_ifma:", *lines, "ret\n"]))
    assert product.refusal(text).claim == "The result is in its range."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Without the lanes' types, so that no formula is packed on them."""
    folder = tmp_path_factory.mktemp("vector") / "f"
    (formulas := folder.with_name("formulas.py")).write_text(FORMULAS)
    request = Request.validated(resolve(PRIME), "x86-64", "f", lanes=8).dispatching()
    request = request.with_vectors(()).with_formulas(read_graph([formulas]))
    for path, text in render(request)[1].items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


class Interpreted:
    """The library in the emulator, with the real instructions of the vector form interpreted."""

    def __init__(self, folder, workdir):
        binaries = build_binaries(
            folder, read_manifest(folder), workdir, host_compiler(), emulate=True
        )
        self.plan, self.emulator, self.entered = binaries.plan, binaries.emulator(), []
        self.emulator.pretend_to_lack(())
        form, code = Product(PRIME, workdir).claims.form, Disassembly(binaries.image, "ifma")
        for name, contract in form.contracts.items():
            function = code.function(binaries.image.exports[f"f_{name}_ifma"], contract)
            self.emulator.replace(f"f_{name}_ifma", partial(self._run, form, function))

    def _run(self, form, function, registers):
        sizes = [*map(form.words_of, function.contract.parameters)]
        given = {
            at: [*struct.unpack(f"<{size}Q", self.emulator.read(registers[at], 8 * size))]
            for at, size in enumerate(sizes)
        }
        _, words = _run_on_words(self.plan, function, (*given,), given, random.Random(0))
        self.emulator.write(registers[0], struct.pack(f"<{sizes[0]}Q", *words))
        self.entered.append(function.contract.name)

    def call(self, function, degree, *operands):
        plan, size, self.entered = self.plan, self.plan.element_bytes, []
        arguments = [self.emulator.base + each for each in SLOTS[: 1 + len(operands)]]
        for at, each in enumerate(operands, 1):
            if isinstance(each, int):
                arguments[at] = each
                continue
            if isinstance(each, tuple):
                each = b"".join(plan.to_internal(x).to_bytes(size, "little") for x in each)
            self.emulator.write(arguments[at], each)
        self.emulator.call(f"f_{function}", arguments)
        held = (self.emulator.read(arguments[0] + size * i, size) for i in range(degree))
        return tuple(plan.from_internal(int.from_bytes(x, "little")) for x in held)


@pytest.fixture(scope="module")
def library(folder, tmp_path_factory):
    return Interpreted(folder, tmp_path_factory.mktemp("built"))


@WIDE
@pytest.mark.parametrize(("field", "degree"), [("fp", 1), ("fp2", 2)])
def test_a_power_converts_only_at_its_ends(library, field, degree):
    model, rng = Field(library.plan.prime, degree), random.Random(degree)
    a = wanted = tuple(rng.randrange(library.plan.p) for _ in range(degree))
    for _ in range(0xA7 - 1):
        wanted = model.mul(wanted, a)
    assert library.call(f"{field}_pow", degree, a, b"\xa7", 1) == wanted
    assert [library.entered.count(f"fpv_{x}") for x in ("enter", "leave")] == [2 * degree, degree]


@WIDE
@pytest.mark.parametrize("mask", [0, 0xFFFFFFFF])
def test_a_formula_converts_only_its_inputs_and_results(library, mask):
    f, p, rng = Field(library.plan.prime, 2), library.plan.p, random.Random(mask)
    a, b = (rng.randrange(p), p - 1), rng.randrange(p)
    chosen = (a[0], 1) if mask else a
    t = f.add(f.mul(chosen, f.mul(chosen, chosen)), ((12345678901234567890123 - 7 * b) % p, 0))
    assert library.call("long", 2, a, (b,), (0,), mask) == f.mul(t, (b, a[0]))
    assert library.entered.count("fpv_leave") == 2


@WIDE
def test_a_formula_that_would_not_repay_the_conversions_stays_on_limbs(folder):
    assert re.findall(r"static void vector_body_(\w+)", (folder / "f_formulas.c").read_text()) == [
        "long"
    ]


@WIDE
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_its_files_share_one_translation_unit_without_a_warning(folder, tmp_path, tool, compiler):
    unit = tmp_path / "all.c"
    unit.write_text("".join(f'#include "{each}"\n' for each in sorted(folder.glob("*.c"))))
    assert run(tool(compiler), *STRICT, "-O1", "-c", "-o", tmp_path / "all.o", unit) == ""


@WIDE
def test_the_roots_are_proved_through_the_vector_form(folder, tmp_path):
    assert prove(folder).functions["fp_sqrt"] == "proved"
    edited = copy(folder, tmp_path)
    edit(edited / "f_vector_form.h", "void fpv_mul", "f_fpv_mul_ifma", "f_fpv_add_ifma")
    assert {each.function for each in prove(edited).failures} == {"fp_sqrt", "fp2_sqrt"}


@WIDE
def test_check_finds_a_fault_in_a_kernel_in_its_callers_and_in_the_choice(folder, tmp_path):
    edited = copy(folder, tmp_path)
    edit(edited / "f_large_ifma.S", "EXPORT(f_fpv_sub", "vpsubq", "vpaddq")
    edit(edited / "f_vector_form.h", "void fp2v_mul", "&a->im, &b->im", "&a->im, &b->re")
    edit(edited / "f_dispatch.c", "uses_vector_form_(void) {", "== WITH_IFMA", "!= ASSEMBLY")
    edit(edited / "f_powers.h", "return;", r"\*r = power", "*r = *a")
    failures = [x for each in fieldsmith.check(edited).checkers for x in each.failures]
    assert {x.function for x in failures} >= {"fpv_sub_ifma", "fp2_pow", "long"}
    details = [x.detail for x in failures if x.function == "fp_pow"]
    assert [x.startswith("on the ADX path") for x in details] == [True, False]
    assert "vector form" in details[1]
