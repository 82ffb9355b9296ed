"""Mutants of the C that is proved. `python tests/c_mutants.py FOLDER [COUNT [FILES]]` tries some.

The library must be named `lib`, and FILES is a pattern. A mutant that still proves is built and
run by `check`, and must be right.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import fieldsmith
from fieldsmith.proof.c import layer
from fieldsmith.proof.c.builds import builds
from fieldsmith.proof.c.dispatch import QUESTIONS
from fieldsmith.proof.subject import read_subject

COMMUTATIVE = r"(?:_mul|_add|_product|_equal|add_carry|mul_wide)\("
CHANGES = [
    *((rf" {re.escape(x)} ", f" {y} ") for x, y in zip("+-&|^<", "-+|&|>", strict=True)),
    (" << ", " >> "),
    (" >> ", " << "),
    (" < ", " <= "),
    (" \\+= ", " = "),
    (" [&|^]= ", " = "),
    (r"\b\d+\b", lambda found: str(int(found[0]) + 1)),
    (r"\b[1-9]\d*\b", lambda found: str(int(found[0]) - 1)),
    (r"(?<=[>.])re\b", "im"),
    (r"(?<=[>.])im\b", "re"),
    (r"\b(lib_fp2?)_add\b", r"\1_sub"),
    (r"\b(lib_fp2?)_(sub|mul)\b", r"\1_add"),
    (rf"^(?!.*{COMMUTATIVE})(.*, )(&?[\w.>-]+), (&?[\w.>-]+)(?=[,)])", r"\1\3, \2"),
    (r"^ +(?!return|limb|lib_fp2? |const)[\w*].*;$", "    ;"),
]


class Subject:
    """A library, in the first of its builds."""

    def __init__(self, folder):
        self.folder, subject = folder, read_subject(folder)
        self.shared, self.build = layer._shared(subject.layer), builds(subject.target)[0]
        self.users = defaultdict(set)
        """For each line of a function that a proof names, the functions that are so proved."""
        for symbol, file in self.shared.homes.items():
            unit = self._machine(file).unit
            tested = [x for x in unit.named if x.endswith(QUESTIONS)]
            behind = unit.text_behind(symbol, {*self.shared.callees, *tested})
            for each in unit.named.values():
                if each.is_function and each.words in behind:
                    for place in each.places[each.words.index("{") + 1 :]:
                        self.users[place].add(symbol)

    def _machine(self, file):
        return layer._machine(self.folder, file, self.shared, self.build)

    def proves(self, symbols):
        machine, homes = cache(self._machine), self.shared.homes
        outcomes = (layer._outcome(self.shared, [machine(homes[x])], x) for x in sorted(symbols))
        return not any(isinstance(each, Exception) for each in outcomes)

    def mutants(self):
        for place in sorted(self.users):
            line = (self.folder / place.file).read_text().split("\n")[place.line - 1]
            code = line.partition("/*")[0].rstrip()
            for pattern, change in CHANGES if code.startswith(" ") else ():
                for found in re.finditer(pattern, code):
                    new = change(found) if callable(change) else found.expand(change)
                    if new != found[0]:
                        yield place, code[: found.start()] + new + code[found.end() :]

    def judge(self, place, line):
        path = self.folder / place.file
        lines = (original := path.read_text()).split("\n")
        path.write_text("\n".join([*lines[: place.line - 1], line, *lines[place.line :]]))
        try:
            if not self.proves(self.users[place]):
                return "refused"
            return "harmless" if is_right(self.folder) else "MISSED"
        finally:
            path.write_text(original)


def is_right(folder):
    """A mutant that does not compile does no harm."""
    try:
        return fieldsmith.check(folder).passed
    except fieldsmith.CheckError:
        return True


def verdicts(folder, count=0, files=""):
    subject = Subject(folder)
    assert subject.proves(subject.shared.homes)
    every = [x for x in subject.mutants() if re.search(files, x[0].file)]
    for place, line in random.Random(0).sample(every, min(count or len(every), len(every))):
        yield subject.judge(place, line), f"{place.file}:{place.line}: {line.strip()}"


def tally(library, count=0, files=""):
    with tempfile.TemporaryDirectory() as scratch:
        folder, counts = shutil.copytree(library, Path(scratch) / "lib"), Counter()
        for verdict, where in verdicts(folder, int(count), files):
            counts[verdict] += 1
            if verdict != "refused":
                print(counts.total(), verdict, where, file=sys.stderr, flush=True)
    return counts


if __name__ == "__main__":
    print(dict(tally(*sys.argv[1:])))
