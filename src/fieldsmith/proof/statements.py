"""How much of each public function was proved, and whether the header claims more."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from fieldsmith.isa.targets import VECTOR_FEATURES
from fieldsmith.proof.program import TRUTHFUL, RefusalError
from fieldsmith.proof.report import NOT_PROVED, ONLY_TESTED, PARTLY_PROVED, PROVED

_STRENGTHS = (NOT_PROVED, ONLY_TESTED, PARTLY_PROVED, PROVED)


class Declaration(NamedTuple):
    function: str
    line: int
    claim: str


def declarations(header: Path, library: str) -> list[Declaration]:
    """Return the public functions. Without a comment after it, a prototype claims nothing."""
    text = header.read_text(encoding="latin-1") if header.is_file() else ""
    pattern = rf"^[ \t]*(?!return\b)(?:\w+[ *]+)+{library}_(\w+)\([^;{{]*\);(.*)"
    found, line, counted = [], 1, 0
    for each in re.finditer(pattern, text, re.MULTILINE):
        line, counted = line + text.count("\n", counted, each.start()), each.start()
        comment = each[2].lower()
        claims = (x for x in (PARTLY_PROVED, PROVED) if x in comment)
        found.append(Declaration(each[1], line, next(claims, ONLY_TESTED)))
    return found


class Coverage(NamedTuple):
    """The outcome of the proofs, by the names that a report gives its functions."""

    proved: Collection[str] = ()
    failed: Collection[str] = ()
    formulas: Collection[str] = ()
    is_dispatched: bool = False
    in_c: Mapping[str, Collection[str]] = MappingProxyType({})
    """Each function whose C was proved, with those whose contracts that proof used."""
    choices: Collection[str] = ()
    """Under --dispatch, the kernels whose choice and portable C were proved too."""

    def status(self, function: str, callers: tuple[str, ...] = ()) -> str:
        """A function that relies on its own contract, however far round, is not proved."""
        if function not in self.in_c:
            return self._of_assembly(function)
        if function in callers:
            return NOT_PROVED
        callees = {self.status(each, (*callers, function)) for each in self.in_c[function]}
        if NOT_PROVED in callees:
            return NOT_PROVED
        return PROVED if callees <= {PROVED} else PARTLY_PROVED

    def _of_assembly(self, function: str) -> str:
        """A formula's batch runs its scalar body where it has none of its own."""
        stem = function.removesuffix("_batch")
        is_formula = function in self.formulas or stem in self.formulas
        paths = {function, stem} if is_formula else {function}
        if self.is_dispatched and not is_formula:
            paths |= {f"{function}_{unit}" for unit in VECTOR_FEATURES}
            paths -= {*self.formulas}
        if any(each in self.failed for each in paths):
            return NOT_PROVED
        if not any(each in self.proved for each in paths):
            return ONLY_TESTED
        is_one_path = function.endswith(tuple(f"_{unit}" for unit in VECTOR_FEATURES))
        has_others = self.is_dispatched and not is_one_path and function not in self.choices
        return PARTLY_PROVED if is_formula or has_others else PROVED

    def overclaims(self, declared: Collection[Declaration]) -> Iterator[RefusalError]:
        """Only for a folder that has no other failure, which would explain any."""
        for function, line, claim in declared:
            status = self.status(function)
            if claim != ONLY_TESTED and _STRENGTHS.index(claim) > _STRENGTHS.index(status):
                detail = f'it says "{claim}", and the function is {status}'
                yield RefusalError(TRUTHFUL, detail, line, function)
