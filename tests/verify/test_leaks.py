"""The leak checker catches branches and addresses that depend on a secret."""

import pytest
from verify.sabotage import TWO_ADIC, add_source, copy, failures, sabotage

from fieldsmith.verify import check_folder
from fieldsmith.verify.secrecy.follower import NO_ADDRESS, NO_BRANCH, NO_DIVISION

LEAKS = {
    "fp_mul": (NO_BRANCH, "at lib_fp_mul+0x"),
    "fp_sqr": (NO_ADDRESS, "at lib_fp_sqr+0x"),
    "fp_cswap": (NO_BRANCH, "at lib_fp_cswap+0x"),
    "fp_inv": (NO_BRANCH, "at lib_fp_inv+0x"),
    "fp_decode": (NO_BRANCH, "at lib_fp_decode+0x"),
    "fp_is_equal": (NO_BRANCH, "at lib_fp_is_equal+0x"),
    "fp_half": (NO_BRANCH, "at lib_fp_half+0x"),
    "fp_neg": (NO_DIVISION, "`div"),
    "fp_mul_small": (NO_ADDRESS, "at lib_fp_mul_small+0x"),
    "fp_select": (NO_ADDRESS, "at lib_fp_select+0x"),
    "fp2_select": (NO_ADDRESS, "passed to memmove"),
    "fp2_neg": (NO_BRANCH, "at lib_fp2_neg+0x"),
    "fp2_pow": (NO_ADDRESS, "passed to lib_fp2_sqr"),
}
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")


@pytest.fixture(scope="module")
def report(generated, tmp_path_factory):
    folder = copy(generated("p434", "x86-64"), tmp_path_factory.mktemp("leaks"))
    return check_folder(sabotage(folder, "leaks.c", "leaks.S"))


@pytest.mark.parametrize("function", LEAKS)
def test_the_leak_is_caught_and_placed(report, function):
    claim, event = LEAKS[function]
    failure = failures(report, "leaks")[function]
    assert failure.claim == claim
    assert event in failure.detail


def test_nothing_else_is_blamed(report):
    assert set(failures(report, "leaks")) == set(LEAKS)
    assert report.checker("values").passed


@pytest.mark.parametrize("prime", ["p434", "2^4096-2549"])
@pytest.mark.wide
def test_a_leak_is_caught_above_stubs(generated, tmp_path, prime):
    checked = check_folder(sabotage(copy(generated(prime, "x86-64"), tmp_path), "root_leaks.c"))
    found = failures(checked, "leaks")
    assert set(found) == {"fp_sqrt", "fp2_sqrt"}
    for function, failure in found.items():
        assert failure.claim == NO_BRANCH
        assert f"at lib_{function}+" in failure.detail
    assert checked.checker("values").passed


@pytest.mark.wide
def test_the_binary_of_cc_is_what_is_checked(generated, tmp_path, tool, monkeypatch):
    folder = sabotage(copy(generated("3", "c32"), tmp_path), "leaks.c")
    add_source(folder, "only_with_cc.c", "#ifndef FROM_CC\n#error\n#endif\nextern int unused;\n")
    monkeypatch.setenv("CC", f"{tool('gcc')} -DFROM_CC -fstack-protector-all")
    checked = check_folder(folder)
    assert checked.checker("leaks").compiler.endswith("-DFROM_CC -fstack-protector-all")
    assert failures(checked, "leaks")["fp_cswap"].claim == NO_BRANCH
    assert checked.checker("values").passed


@pytest.mark.wide
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("prime", "target"),
    [(TWO_ADIC, "x86-64"), (TWO_ADIC, "c64"), (TWO_ADIC, "c32"), ("5*2^248-1", "c64")],
)
def test_no_compiler_makes_a_leak(generated, tool, prime, target, compiler, level):
    checked = check_folder(generated(prime, target), compiler=tool(compiler), flags=[level])
    assert checked.failures == ()
