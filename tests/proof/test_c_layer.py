"""The proof of the C: what it must refuse, and what it must not."""

import c_mutants
import pytest
from proof.harness import copy, edit, prove

import fieldsmith
from fieldsmith.proof.c import layer
from fieldsmith.proof.c.builds import builds
from fieldsmith.proof.program import CALLS, DEFINED, ENDS, PUBLIC, READABLE, TRUTHFUL
from fieldsmith.proof.subject import read_subject

PRIME = "2^119-69"
BY_DIVSTEPS = ("fp_inv", "fp_is_square")


@pytest.fixture
def folder(generated, tmp_path):
    return copy(generated(PRIME, "x86-64"), tmp_path)


def refusals(folder):
    return {(each.function, each.claim) for each in prove(folder).failures}


def claim_failed(folder, function):
    """Prove one function alone, which is much quicker."""
    shared, symbol = layer._shared(read_subject(folder).layer), f"lib_{function}"
    machines = (layer._machine(folder, shared.homes[symbol], shared, x) for x in builds("x86-64"))
    return getattr(layer._outcome(shared, machines, symbol), "claim", None)


def refused(folder):
    return {function for function, _ in refusals(folder)}


def test_all_but_the_loops_over_a_length_are_proved(folder):
    report = prove(folder)
    assert report.passed
    assert {x: status for x, status in report.functions.items() if status != "proved"} == {
        **dict.fromkeys(("supported", "fp_decode_reduce"), "only tested"),
        **dict.fromkeys(("fp_pow", "fp2_pow", "fp_batch_inv", "fp2_batch_inv"), "only tested"),
    }


@pytest.mark.parametrize(
    ("file", "after", "old", "new", "wanted"),
    [
        ("params.h", "", "DIVSTEPS 275", "DIVSTEPS 240", {"DIVSTEPS", *BY_DIVSTEPS}),
        ("params.h", "R_SQUARED", "0x0", "0x1", {"R_SQUARED", "fp_decode", "fp_inv"}),
        ("roots.h", "CHAIN[]", r"\},\s*\{[^{}]*\}", "}", {"CHAIN", "fp_sqrt", "fp2_sqrt"}),
        ("fp2.c", "fp2_is_equal(", " & .*;", ";", {"fp2_is_equal"}),
    ],
)
def test_the_faults_that_tests_can_miss(folder, file, after, old, new, wanted):
    edit(folder / f"lib_{file}", after, old, new)
    assert refused(folder) == wanted


@pytest.mark.wide
def test_callers_of_a_refused_function_are_not_proved(folder):
    line = edit(folder / "lib_fp.c", "void lib_fp_neg", "&ZERO, a", "a, &ZERO")
    report = prove(folder)
    assert [(x.function, x.file, x.line) for x in report.failures] == [
        ("fp_neg", "lib_fp.c", line - 1)
    ]
    assert report.functions["fp2_conj"] == report.functions["fp_sqrt"] == "not proved"
    assert report.functions["fp_half"] == "proved"


NEGATION = r"lib_fp_sub\(r, &ZERO, a\);"
SUBTRACT = "lib_fp_sub(r, &ZERO, a);"


@pytest.mark.parametrize(
    ("body", "claim"),
    [
        (f"if (a->limbs[0] & 1) {SUBTRACT} else {SUBTRACT}", PUBLIC),
        (f"limb x = P[a->limbs[0] & 1]; {SUBTRACT}", PUBLIC),
        (f"limb x = a->limbs[0] / 3; {SUBTRACT}", PUBLIC),
        (f"if (lib_fp_is_zero(a)) *r = ZERO; else {SUBTRACT}", PUBLIC),
        (f"limb x = a->limbs[LIMBS]; {SUBTRACT}", DEFINED),
        (f"limb x, y = x; {SUBTRACT}", DEFINED),
        (f"limb x = r->limbs[0]; {SUBTRACT}", DEFINED),
        (f"((lib_fp *)a)->limbs[0] = 0; {SUBTRACT}", DEFINED),
        (f"signed_limb x = (signed_limb)a->limbs[0] + 1; {SUBTRACT}", DEFINED),
        (f"limb x = a->limbs[0] << 64; {SUBTRACT}", DEFINED),
        ("const lib_fp *z; { lib_fp t = ZERO; z = &t; } lib_fp_sub(r, z, a);", DEFINED),
        (f"limb c = 0, x = add_carry(1, 2, &c) + c; {SUBTRACT}", DEFINED),
        ("lib_fp t; lib_fp_add_lazy(&t, a, a); lib_fp_sub(r, a, &t);", CALLS),
        ("lib_fp t; lib_fp_sub(&t, &ZERO, a); lib_fp_select(r, &t, &t, 1);", CALLS),
        ("*r = ZERO; lib_fp_sub(r, r, a);", "r = -a."),  # wrong only where r is a
        (f"if (r == a) return; {SUBTRACT}", READABLE),
        (f"{{ int a = 0; }} {SUBTRACT}", READABLE),
        (f"\n#ifndef UINT32_MAX\n{SUBTRACT}\n#endif\n", READABLE),
        ("lib_fp2 t = {*a, *a}; lib_fp_sub(r, &ZERO, &t.re + 1);", DEFINED),
        (f"for (int i = 1; i < 4; i = 2) {SUBTRACT}", ENDS),
        (
            "*r = *a; for (int i = 0; i < 60; i++) { lib_fp_add(r, r, &ONE); lib_fp_sqr(r, r); }",
            READABLE,
        ),
        (f"if (0) lib_fp_sub(r, P, a); {SUBTRACT}", READABLE),
        (f"static int calls; {SUBTRACT}", READABLE),
        (f"*(uint8_t *)r = 0; {SUBTRACT}", READABLE),
        (f"for (int i = 0; i < 2; i++) break; {SUBTRACT}", READABLE),
        (f"\n#ifndef __APPLE__\n{SUBTRACT}\n#else\n*r = *a;\n#endif\n", "r = -a."),
        (f"\n#ifdef __PIC__\n{SUBTRACT}\n#else\n*r = *a;\n#endif\n", "r = -a."),
    ],
)
def test_each_rule_of_c(folder, body, claim):
    edit(folder / "lib_fp.c", "void lib_fp_neg", NEGATION, body)
    assert claim_failed(folder, "fp_neg") == claim


@pytest.mark.parametrize(
    "body",
    [
        "lib_fp t; lib_fp_add(&t, a, a); lib_fp_sub(r, a, &t);",
        "lib_fp m; lib_fp_sub(&m, &ZERO, &ONE); lib_fp_mul(r, &m, a);",
        "limb x[LIMBS]; canonical(x, a); sub_limbs(r->limbs, P, x, LIMBS);",
    ],
)
def test_other_right_code_is_proved(folder, body):
    edit(folder / "lib_fp.c", "void lib_fp_neg", NEGATION, body)
    assert claim_failed(folder, "fp_neg") is None


@pytest.mark.parametrize(
    ("file", "after", "old", "new", "function"),
    [
        ("divsteps.c", "void lib_fp_inv", "< DIVSTEPS", "< DIVSTEPS - 60", "fp_inv"),
        (
            "divsteps.c",
            "void lib_fp_inv",
            "s.f = ",
            "if (taken == 120) s.zeta = 0; s.f = ",
            "fp_inv",
        ),
        ("divsteps.c", "void lib_fp_inv", r"\(limb\)-1", "0", "fp_inv"),
        ("divsteps.c", "choice step", r"\) - 1;", ") - 2;", "fp_is_square"),
        ("divsteps.c", "matrix third_of_batch", "1 << 30", "1 << 6", "fp_inv"),
        ("divsteps.c", "matrix third_of_batch", r"low \+ 1 \+", "low - 1 +", "fp_inv"),
        (
            "divsteps.c",
            "matrix third_of_batch",
            r"\) - \(\(limb\)1 << 62",
            ") + ((limb)1 << 62",
            "fp_inv",
        ),
        ("divsteps.c", "matrix short_batch", "4, 0, 0, 4", "2, 0, 0, 2", "fp_inv"),
        ("divsteps.c", "state by_bit", r'"\+&r"\(a.g', '"+r"(a.g', "fp_inv"),
        ("divsteps.c", "#define BY_FLAGS", "cmovz", "cmovnz", "fp_inv"),
        ("divsteps.c", "limb low_inverse", "bits < LIMB_BITS", "bits < 32", "fp_is_square"),
        ("divsteps.c", "matrix counting_batch", "~s->f", "s->f", "fp_is_square"),
        ("divsteps.c", "matrix counting_batch", r"v \^ old_v", "r ^ old_v", "fp_is_square"),
        ("divsteps.c", "uint32_t lib_fp_is_square", "t.turns = true.*", "", "fp_is_square"),
        (
            "divsteps.c",
            "uint32_t lib_fp_is_square",
            r"lowest_limb\(&f\)",
            "(limb)f.digits[0]",
            "fp_is_square",
        ),
        ("divsteps.c", "uint32_t lib_fp_is_square", r" \| lib_fp_is_zero\(a\)", "", "fp_is_square"),
        ("divsteps.c", "signed_limb multiple_of_p", r"is_negative\(e\)", "0", "fp_inv"),
        ("divsteps.c", "void lib_fp_inv", r"adjust\(&d, 0\);", "", "fp_inv"),
        ("divsteps.c", "void lib_fp_inv", "start", "limb x = a->limbs[0]; start", "fp_inv"),
        ("divsteps.c", "void lib_fp_inv", r"adjust\(&d, 0\)", "adjust(&d, a->limbs[0])", "fp_inv"),
        ("sqrt.c", "uint32_t lib_fp2_sqrt", r"lib_fp_select\(&n, &n, &a->re.*", "", "fp2_sqrt"),
        ("sqrt.c", "uint32_t negate", r" \| .*;", ";", "fp2_sqrt"),
        ("fp2.c", "void lib_fp2_mul_fp", r"&a->im, &factor", "&a->im, b", "fp2_mul_fp"),
        ("fp.c", "uint32_t lib_fp_is_zero", "BOUND_TIMES_P > 1", "0", "fp_is_zero"),
        ("fp.c", "void lib_fp_encode", r"canonical\(.*", "", "fp_encode"),
        (".h", "void lib_fp_sub_(", r"\(r, a, b\)", "(r, b, a)", "fp_neg"),
    ],
)
@pytest.mark.wide
def test_rare_faults(folder, file, after, old, new, function):
    edit(folder / f"lib{'_' * (file != '.h')}{file}", after, old, new)
    assert claim_failed(folder, function)


@pytest.mark.wide
@pytest.mark.parametrize(
    ("after", "old", "new"),
    [
        ("void multiply_by_power", "i >= 0", "i > 0"),
        ("void multiply_by_power", r"mask_of_bit\(bits\[i\]", "mask_of_bit(bits[i & 15]"),
        ("void logarithm", "guess = 1", "guess = 2"),
        ("void logarithm", r"generator\(k\)", "generator(LOG_BITS + 1)"),
        ("void inverse_root", r"LOG_BITS \+ 1", "LOG_BITS"),
    ],
)
def test_faults_in_a_roots_logarithm(generated, tmp_path, after, old, new):
    folder = copy(generated("2^64-2^32+1", "x86-64"), tmp_path)
    assert claim_failed(folder, "fp_sqrt") is None
    edit(folder / "lib_sqrt.c", after, old, new)
    assert claim_failed(folder, "fp_sqrt")


@pytest.mark.wide
def test_functions_cannot_vouch_for_each_other(folder):
    body = "lib_fp2 t = {*a, *a}; lib_fp2_neg(&t, &t); *r = t.re;"
    edit(folder / "lib_fp.c", "void lib_fp_neg", NEGATION, body)
    assert {("fp_neg", TRUTHFUL), ("fp2_neg", TRUTHFUL)} <= refusals(folder)


@pytest.mark.wide
def test_a_second_definition_is_refused(folder):
    for file in ("lib_cpu.c", "lib_sqrt.c"):
        text = (folder / file).read_text()
        (folder / file).write_text(
            text + "void lib_fp_neg(lib_fp *r, const lib_fp *a) { *r = *a; }\n"
        )
        assert not prove(folder).passed
        (folder / file).write_text(text)


@pytest.mark.wide
def test_c_that_the_header_does_not_claim_is_only_tested(folder):
    edit(folder / "lib_fp2.c", "void lib_fp2_half", r"\{", "{ goto on; on:")
    assert refusals(folder) == {("fp2_half", READABLE)}
    edit(folder / "lib.h", "void lib_fp2_half", "proved", "only tested")
    report = prove(folder)
    assert (report.passed, report.functions["fp2_half"]) == (True, "only tested")


@pytest.mark.wide
@pytest.mark.parametrize(
    ("prime", "target", "options", "root"),
    [
        ("3", "cortex-m4", {"canonical": True}, "proved"),
        ("17", "c64", {"canonical": True}, "proved"),
        ("2^128-159", "armv7a", {"extras": True}, "proved"),
        ("2^64-2^32+1", "aarch64", {"canonical": True}, "proved"),
        ("279*2^70+1", "x86-64", {}, "partly proved"),
    ],
)
def test_other_shapes(tmp_path, prime, target, options, root):
    fieldsmith.generate(prime, target=target, output=tmp_path / "f", check=False, **options)
    report = prove(tmp_path / "f")
    assert (report.passed, report.functions["fp_sqrt"]) == (True, root)


@pytest.mark.wide
def test_a_sample_of_mutants(folder):
    verdicts = [*c_mutants.verdicts(folder, 16)]
    assert [where for verdict, where in verdicts if verdict == "MISSED"] == []
    assert sum(verdict == "refused" for verdict, _ in verdicts) >= 12
