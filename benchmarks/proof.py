"""The prover: its size, how long it takes, and what it makes of every mutant of a library."""

import runpy
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import grimp
from tables import markdown, timed

import fieldsmith

MUTATED = (
    ("x86-64", "5*2^248-1"),
    ("aarch64", "2^192-237"),
    ("cortex-m4", "2^127-1"),
    ("armv7a-neon", "2^127-1"),
)
MUTATED_IFMA = ((8, "2^127-1"), (4, "2^89-1"))
MUTATED_BODIES = (("avx2", "2^127-1"), ("ifma", "2^120-119"))
MUTATED_C = (
    ("x86-64", "2^120+135*2^13+1", {"extras": True}, "", 0),
    ("cortex-m4", "2^96-17", {}, "", 0),
    ("x86-64", "2^128-159", {"lanes": 8, "dispatch": True}, "lanes|dispatch", 0),
    ("c64", "2^128-173", {}, "kernels|words", 200),
    ("c32", "2^61-1", {}, "kernels|words", 200),
)
"""Each with its options, a pattern for the files, and the size of a sample or 0 for all."""
TIMED = ("aarch64", "armv7a", "armv7a-neon", "cortex-m4")


def counts() -> dict[str, int]:
    """Return the lines of the modules that the prover imports, by package."""
    way_in, root = "fieldsmith.proof.library", Path(fieldsmith.__file__).parent
    graph = grimp.build_graph("fieldsmith", cache_dir=None)
    lines: Counter[str] = Counter()
    for module in sorted({way_in, *graph.find_upstream_modules(way_in)}):
        path = root.joinpath(*module.split(".")[1:])
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        lines[module.split(".")[1]] += len(file.read_text(encoding="utf-8").splitlines())
    return dict(lines.most_common())


def trusted_lines() -> str:
    lines = counts()
    rows = [(f"`{package}`", count) for package, count in lines.items()]
    return markdown(("Package", "Lines"), [*rows, ("All", sum(lines.values()))])


def seconds() -> str:
    rows = []
    for target in TIMED:
        with tempfile.TemporaryDirectory() as workdir:
            made = fieldsmith.generate("p751", target=target, output=f"{workdir}/f", check=False)
            report = fieldsmith.prove(made.folder)
        if not report.passed:
            raise SystemExit(str(report))
        rows.append((target, report.instructions, f"{report.seconds:.1f}"))
    return timed(("Target", "Instructions proved", "Seconds"), rows)


def _from_tests(file: str, name: str) -> Any:
    tests = Path(__file__).parent.parent / "tests"
    sys.path.append(str(tests))
    return runpy.run_path(str(tests / file))[name]


_HEADER = ("Target", "Prime", "Mutants", "Refused", "Proved, and right", "Proved, and wrong")


def _row(target: str, prime: str, verdicts: Counter[str]) -> tuple[object, ...]:
    counts = (verdicts[each] for each in ("refused", "harmless", "MISSED"))
    return (target, f"`{prime}`", verdicts.total(), *counts)


def _verdicts(listed: dict[tuple[str, str], Any]) -> str:
    rows = [_row(*key, Counter(map(x.judge, x.mutants()))) for key, x in listed.items()]
    return markdown(_HEADER, rows)


def mutants() -> str:
    subjects, listed = _from_tests("mutants.py", "Subject"), {}
    for target, prime in MUTATED:
        with tempfile.TemporaryDirectory() as workdir:
            listed[target, prime] = subjects.generate(prime, "", Path(workdir), target)
    for lanes, prime in MUTATED_IFMA:
        listed[f"x86-64, {lanes} lanes on IFMA", prime] = subjects.of_ifma(prime, lanes)
    return _verdicts(listed)


def c_mutants() -> str:
    tally, rows = _from_tests("c_mutants.py", "tally"), []
    for target, prime, options, files, count in MUTATED_C:
        with tempfile.TemporaryDirectory() as workdir:
            folder = Path(workdir) / "lib"
            fieldsmith.generate(prime, target=target, name="lib", output=folder, **options)
            label = ": ".join(filter(None, (target, files.replace("|", " and "))))
            rows.append(_row(label, prime, tally(folder, count, files)))
    return markdown(_HEADER, rows)


def lane_mutants() -> str:
    subjects = _from_tests("lane_mutants.py", "LaneSubject")
    return _verdicts(
        {(unit.upper(), prime): subjects.of_unit(unit, prime) for unit, prime in MUTATED_BODIES}
    )
