"""Reads the macros and tables of a C file as numbers, under whatever condition they stand."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from fieldsmith.proof.c.tokens import Place, SourceError
from fieldsmith.proof.preprocessor import without_comments
from fieldsmith.proof.program import CONSTANTS, RefusalError

Rows = list[list[int]]
"""The numbers within each innermost pair of braces. A macro is one row of one number."""

# In C a leading 0 means octal, and a negative hexadecimal number may be unsigned.
_NUMBER = r"(?:0x[\da-fA-F]+|-?[1-9]\d*|0)"
_MACRO = re.compile(rf"({_NUMBER})|\(({_NUMBER})\)|\(\(limb\)({_NUMBER})u\)")
_ROW = re.compile(rf"\{{((?:{_NUMBER},)*{_NUMBER}),?\}}")


def _rows(text: str, is_macro: bool) -> Rows | None:
    if re.search(r"\w\s+\w", text):
        return None
    text = "".join(text.split())
    if is_macro:
        found = _MACRO.fullmatch(text)
        return found and [[int(next(filter(None, found.groups())), 0)]]
    if _ROW.sub("", text).strip("{},"):
        return None
    return [[int(each, 0) for each in row.split(",")] for row in _ROW.findall(text)]


class Definitions:
    """Each check adds to `faults`."""

    def __init__(self, folder: Path, file: str, faults: list[SourceError]) -> None:
        self._file, self._faults, self._text = file, faults, ""
        try:
            self._text = without_comments((folder / file).read_bytes().decode("latin-1"))
        except FileNotFoundError:
            self._fault("this file is missing", 0)
        except RefusalError as refusal:
            self._fault(refusal.detail, refusal.line)

    def _fault(self, detail: str, line: int, name: str = "") -> None:
        self._faults.append(SourceError(CONSTANTS, detail, Place(self._file, line)))
        self._faults[-1].label = name

    def _found(self, name: str) -> Iterator[tuple[int, Rows | None]]:
        table = rf"\b{name}(?:\[[^]]*\])*(?: __attribute__\(\([^=;]*\)\))?\s*=(?!=)([^;]*);"
        for found in re.finditer(rf"#\s*define\s+{name}\b(.*)|{table}", self._text):
            is_macro = found[1] is not None
            line = self._text.count("\n", 0, found.start()) + 1
            yield line, _rows(found[1] if is_macro else found[2], is_macro)

    def has(self, name: str) -> bool:
        return any(self._found(name))

    def check(
        self, name: str, wanted: str, holds: Callable[[Rows], object], *, is_needed: bool = True
    ) -> Rows | None:
        """Test every definition of a name. Return its value, if that is right."""
        found = [*self._found(name)]
        if is_needed and self._text and not found:
            self._fault(f"{name} is not defined", 0, name)
        wrong = [line for line, rows in found if not (rows and holds(rows))]
        if is_needed:
            wrong += [line for line, rows in found if rows != found[0][1]]
        for line in wrong[:1]:
            self._fault(f"{name} is not {wanted}", line, name)
        return found[0][1] if found and not wrong else None

    def number(self, name: str, wanted: str, holds: Callable[[int], object]) -> int | None:
        rows = self.check(name, wanted, lambda x: [*map(len, x)] == [1] and holds(x[0][0]))
        return rows[0][0] if rows else None

    def numbers(self, **values: int) -> None:
        for name, value in values.items():
            self.number(name, str(int(value)), value.__eq__)

    def table(self, name: str, wanted: str, *rows: Iterable[int]) -> None:
        self.check(name, wanted, [[*row] for row in rows].__eq__)
