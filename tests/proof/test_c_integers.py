"""The prover's C against a compiler's, and its secret integers against brute force."""

import random
import subprocess
from functools import partial
from itertools import count, product

import pytest

from fieldsmith.proof.c.code import Path
from fieldsmith.proof.c.forms import Form
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.machine import Machine
from fieldsmith.proof.c.objects import Int
from fieldsmith.proof.c.operators import binary, converted, exact
from fieldsmith.proof.c.tokens import preprocessed
from fieldsmith.proof.c.unit import Unit
from fieldsmith.proof.preprocessor import every_outcome
from fieldsmith.proof.program import RefusalError

WORD, WIDE, SIGNED = Int(3), Int(6), Int(3, True)


def step(integers, name, a, b, k):
    """One of the idioms of the library's C, on words of three bits."""
    do, to = partial(binary, integers), partial(converted, integers)
    if name in "&|^+-*":
        return do(name, a, b, WORD)
    if name in ("<<", ">>"):
        return do(name, a, k % 3, WORD)
    if name[0] == "k":
        return do(name[1], a, k, WORD)
    if name[0] == "h":
        return to(
            do(">>", do(name[1], to(a, WORD, WIDE), to(b, WORD, WIDE), WIDE), 3, WIDE), WIDE, WORD
        )
    if name == "sign":
        mask = to(do(">>", to(a, WORD, SIGNED), 2, SIGNED), SIGNED, WORD)
    else:
        mask = do("-", 0, do("&", a, 1, WORD), WORD)
    mask = exact(integers, mask, WORD)
    return integers.decided(mask) if isinstance(mask, Form) else mask


NAMES = (*"&|^+-*+-", "<<", ">>", "k&", "k^", "k+", "k-", "k*", "h+", "h-", "h*", "sign", "bit")


def run(integers, program, inputs):
    values = [*inputs]
    for name, i, j, k in program:
        values.append(exact(integers, step(integers, name, values[i], values[j], k), WORD))
    return values


def facts(program, ends, ask):
    """Return the bounds and low bits that one path gives each value, sum and difference."""
    questions = map(str, count())
    integers = Integers(40, lambda: ask(next(questions)))
    values = [*map(Form.of, run(integers, program, [integers.fresh(*each) for each in ends]))]
    integers.settle()
    return {
        (i, j, sign): (integers._bounds(form), integers._low_bits(form, 2))
        for i in range(len(values))
        for j, sign in ((0, 0), *product(range(i), (1, -1)))
        for form in [values[i] + values[j] * sign]
    }


def allows(known, values):
    return all(
        least <= (x := values[i] + sign * values[j]) <= most and low in (None, x % 4)
        for (i, j, sign), ((least, most), low) in known.items()
    )


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 600), marks=pytest.mark.wide)])
def test_every_input_meets_the_facts_of_some_path(seeds):
    for rng in map(random.Random, seeds):
        recent = [partial(rng.randrange, max(0, n - 4), n) for n in range(2, 9)]
        program = [(rng.choice(NAMES), pick(), pick(), rng.randrange(8)) for pick in recent]
        ends = [sorted(rng.sample(range(8), 2)) if rng.random() < 0.6 else (0, 7) for _ in "ab"]
        paths = [known for _, known in every_outcome(partial(facts, program, ends), {})]
        for inputs in product(*(range(least, most + 1) for least, most in ends)):
            values = run(Integers(0, bool), program, inputs)
            assert any(allows(known, values) for known in paths), (program, ends, inputs)


TYPES = ("uint8_t", "int16_t", "int", "uint32_t", "int64_t", "uint64_t", "__int128")
NUMBERS = (
    "0",
    "1",
    "5",
    "31",
    "0x7fffffff",
    "0x80000000",
    "2147483648",
    "3u",
    "0xffffffffffffffff",
)
OPERATORS = ("+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">=", "==", "&&", "||")


def expression(rng, depth):
    if not depth:
        return rng.choice(NUMBERS)
    a, b, c = (expression(rng, rng.randrange(depth)) for _ in range(3))
    forms = (f"({rng.choice(TYPES)}){a}", f"{rng.choice('-~!')}{a}", f"{c} ? {a} : {b}")
    return f"({rng.choice((*forms, *[f'{a} {rng.choice(OPERATORS)} {b}'] * 3))})"


@pytest.mark.wide
def test_types_and_operators_are_the_compilers(tool, tmp_path):
    """The shift and the comparison show an expression's width and sign as well as its value."""
    rng = random.Random(0)
    texts = [each.format(expression(rng, 4)) for each in ("{}", "~{} >> 17", "-{} < 0") * 150]
    functions = [f"uint64_t f{i}(void) {{ return (uint64_t)({x}); }}" for i, x in enumerate(texts)]
    (tmp_path / "a_b.c").write_text("\n".join(["#include <stdint.h>", *functions, ""]))
    machine, found = Machine(Unit(preprocessed(tmp_path, "a", "a_b.c", {})), 64), {}
    for index in range(len(texts)):
        try:
            found[index] = machine.follow(f"f{index}", Path(Integers(0, bool), 64), [])
        except RefusalError:
            continue
    assert len(found) > 300
    calls = "".join(f'printf("%llu ", (unsigned long long)f{index}());' for index in found)
    (tmp_path / "main.c").write_text(
        f'#include <stdio.h>\n#include "a_b.c"\nint main(void) {{ {calls} }}\n'
    )
    subprocess.run([tool("gcc"), "-w", "main.c", "-o", "main"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "main"], capture_output=True, check=True).stdout
    assert [*map(int, printed.split())] == [*found.values()]
