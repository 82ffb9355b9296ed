"""Each number that p decides is refused once it is changed."""

import re

import pytest

import fieldsmith
from fieldsmith.proof.constants.folder import wrong_constants
from fieldsmith.proof.program import CONSTANTS
from fieldsmith.proof.subject import plan_of, read_subject, stored_manifest

DEFINITION = re.compile(r"^#define (\w+) (.*)|\b([A-Z]\w+)(?:\[.*\].*)? =([^;]*);", re.MULTILINE)
NUMBER = re.compile(r"\b(0x[\da-f]+|\d+)(?=u?\b)")
FREE = re.compile(
    r"NEEDS_\w+|MAY_USE_IFMA|VECTOR_FORM|STRAIGHT_LINE|CHAIN_SLOTS|LANES|LANE_TYPE|MIDDLE|TOP"
)
FILES = ("lib_*params.h", "lib_roots.h", "test/vectors.h")


def changed(text):
    """Yield each definition's name, and the text with one of its numbers made another."""
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    for found in DEFINITION.finditer(text):
        name, group = (found[1], 2) if found[1] else (found[3], 4)
        numbers = [] if FREE.fullmatch(name) else [*NUMBER.finditer(text, *found.span(group))]
        for each in {*numbers[:1], *numbers[len(numbers) // 2 :][:1]}:
            value = int(each[0], 0)
            new = value - 1 if value else 1
            yield name, f"{text[: each.start()]}{new}{text[each.end() :]}"


@pytest.mark.parametrize(
    ("prime", "options", "least"),
    [
        ("279*2^70+1", {"target": "c32", "extras": True}, 30),
        pytest.param(
            "2^40*3^20*15-1", {"target": "c64", "method": "barrett"}, 25, marks=pytest.mark.wide
        ),
        pytest.param(
            "2*(2^21*3^13)^2-1", {"target": "c32", "method": "effm"}, 25, marks=pytest.mark.wide
        ),
        pytest.param("2^127-1", {"target": "x86-64", "lanes": 4}, 24, marks=pytest.mark.wide),
    ],
)
def test_every_definition_is_checked(tmp_path, prime, options, least):
    folder = tmp_path / "lib"
    fieldsmith.generate(prime, name="lib", output=folder, check=False, **options)
    units = read_subject(folder).units if "lanes" in options else ()
    plan, names = plan_of(stored_manifest(folder)), set()
    assert wrong_constants(folder, "lib", plan, None, units) == []
    for path in (path for pattern in FILES for path in folder.glob(pattern)):
        original = path.read_text()
        for name, text in changed(original):
            path.write_text(text)
            assert wrong_constants(folder, "lib", plan, None, units), name
            names.add(name)
        path.write_text(original)
    assert len(names) >= least


@pytest.mark.parametrize(
    "new",
    [
        "#define DIVSTEPS 274",
        "#define DIVSTEPS 0275",
        "#define DIVSTEPS 275 - 1",
        "",
        "#ifdef X\n#define DIVSTEPS 274\n#else\n#define DIVSTEPS 275\n#endif",
    ],
)
def test_a_library_in_c_fails_too(tmp_path, new):
    options = {"target": "c64", "method": "barrett", "check": False}
    fieldsmith.generate("2^119-69", name="lib", output=tmp_path / "f", **options)
    path = tmp_path / "f/lib_params.h"
    path.write_text(path.read_text().replace("#define DIVSTEPS 275", new))
    (failure,) = fieldsmith.prove(tmp_path / "f").failures
    assert (failure.function, failure.claim, failure.verdict) == (
        "DIVSTEPS",
        CONSTANTS,
        "breaks a rule",
    )


@pytest.mark.wide
def test_a_formulas_constant_is_checked(tmp_path):
    folder = tmp_path / "lib"
    source = tmp_path / "scaling.py"
    source.write_text(
        "from fieldsmith.formulas import Fp, formula\n\n\n@formula\n"
        "def scale(a: Fp) -> Fp:\n    return a * 0x123456789ABCDEF\n"
    )
    fieldsmith.generate(
        "2^127-1", target="c64", name="lib", output=folder, check=False, formulas=[source]
    )
    assert fieldsmith.prove(folder).passed
    path = folder / "lib_formulas.c"
    path.write_text(re.sub(r"(constant = \{\{\s*0x).", r"\g<1>7", path.read_text()))
    assert [each.function for each in fieldsmith.prove(folder).failures] == ["constant"]
