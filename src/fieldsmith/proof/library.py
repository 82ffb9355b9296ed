"""Proves a library folder: its assembly, its C and its constants."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from fieldsmith.errors import CheckError, HostError
from fieldsmith.garbage import without_cycle_collection
from fieldsmith.proof.binary import compare, read_object
from fieldsmith.proof.c.beside import Outcomes, proving
from fieldsmith.proof.c.tokens import SourceError
from fieldsmith.proof.constants.folder import wrong_constants
from fieldsmith.proof.dialect import Dialect
from fieldsmith.proof.files import FileProver
from fieldsmith.proof.formulas.algebra import COMPUTES
from fieldsmith.proof.kernel import Claims, Function, Refused
from fieldsmith.proof.neighbours import rivals, rivals_of_c
from fieldsmith.proof.preprocessor import Preprocessor
from fieldsmith.proof.program import ASSEMBLED, IN_ASSEMBLY, Program, RefusalError
from fieldsmith.proof.report import (
    BREAKS_RULE,
    ONLY_TESTED,
    UNDECIDED,
    WRONG,
    ProofFailure,
    ProofReport,
)
from fieldsmith.proof.statements import Coverage, Declaration, declarations
from fieldsmith.proof.subject import (
    AssemblyFile,
    Subject,
    read_subject,
)
from fieldsmith.proof.systems import Reading, read_file
from fieldsmith.representations.proved_c import is_provable_in_c


class Toolchain(Protocol):
    """An assembler and a linker. What they build is compared with the source, not trusted."""

    @property
    def name(self) -> str: ...

    def build(self, source: Path, *, windows: bool) -> bytes:
        """Return an ELF shared object of this one file, or raise CheckError."""


Diagnose = Callable[[Claims, Function, Refused], tuple[str, str]]
"""Gives a refused function's verdict and any input that shows its fault. It cannot pass one."""


def _failure(file: str, refusal: RefusalError, function: str) -> ProofFailure:
    verdict = BREAKS_RULE if refusal.breaks_rule else UNDECIDED
    return ProofFailure(function, file, refusal.line, refusal.claim, refusal.detail, "", verdict)


def _in_source(refusal: SourceError, function: str = "") -> ProofFailure:
    return _failure(refusal.file, refusal, function or refusal.label)


def _prove_c(
    in_c: Outcomes, declared: list[Declaration]
) -> tuple[dict[str, frozenset[str]], list[ProofFailure]]:
    """Return each proved function's callees, and the failures.

    C that cannot be proved is only tested. That is a failure if the header says more.
    """
    claimed = {each.function for each in declared if each.claim != ONLY_TESTED}
    outcomes = in_c().items()
    return (
        {x: found for x, found in outcomes if not isinstance(found, SourceError)},
        [_in_source(y, x) for x, y in outcomes if isinstance(y, SourceError) and x in claimed],
    )


class _Prover:
    def __init__(self, folder: Path, toolchain: Toolchain, diagnose: Diagnose) -> None:
        self._folder, self._toolchain, self._diagnose = folder, toolchain, diagnose
        self.subject: Subject = read_subject(folder)
        self.proved = Counter[str]()
        self.systems: list[tuple[str, ...]] = []
        name = self.subject.name
        self.declared = declarations(folder / f"{name}.h", name)
        self.in_c: dict[str, frozenset[str]] = {}

    def failures(self, in_c: Outcomes) -> Iterator[ProofFailure]:
        subject = self.subject
        for file in subject.files:
            try:
                yield from self._file_failures(file)
            except RefusalError as refusal:
                yield self._failure(file.name, refusal)
        for name in subject.marked:
            if not any(name in file.claims.contracts for file in subject.files):
                detail = "the header marks it as proved, and the manifest's options leave it out"
                yield self._failure(f"{subject.name}.h", RefusalError(IN_ASSEMBLY, detail, 0, name))
        symbols = [
            subject.symbol(file, name)
            for file in subject.files
            for name in file.claims.contracts
            if name in subject.kernels(file) or name in self.proved
        ]
        symbols += (
            subject.symbol(file, name)
            for file in subject.files
            for name in (file.formulas.bodies if file.formulas else ())
        )
        if subject.is_bare:
            return
        folder, name, plan = self._folder, subject.name, subject.plan
        yield from map(
            _in_source, wrong_constants(folder, name, plan, subject.graph, subject.units)
        )
        if not (subject.files or is_provable_in_c(plan)):
            return
        layer = subject.layer
        self.in_c, refused = _prove_c(in_c, self.declared)
        for path, rival in (
            *(rivals(folder, subject, symbols) if subject.files else ()),
            *rivals_of_c(folder, layer.homes, layer.symbols_of(self.in_c), subject),
        ):
            yield self._failure(path, rival)
        # Last, since a rival definition makes its callers fail too.
        yield from (x for x in refused if layer.dispatched or x.function not in subject.marked)

    def _failure(self, file: str, refusal: RefusalError, name: str = "") -> ProofFailure:
        return _failure(file, refusal, name or self.subject.function(refusal.label))

    def _require_built(self, path: Path, program: Program, dialect: Dialect, windows: bool) -> None:
        try:
            built = self._toolchain.build(path, windows=windows)
        except HostError:
            raise
        except CheckError as error:
            raise RefusalError(ASSEMBLED, str(error)) from None
        compare(program, read_object(built), dialect)

    def _read(self, file: AssemblyFile) -> Reading:
        path, subject = self._folder / file.name, self.subject
        if not path.is_file():
            raise RefusalError(IN_ASSEMBLY, "this file is missing")
        preprocessor = Preprocessor(path.read_bytes(), file.includes)
        reading = read_file(
            preprocessor, file.dialect, subject.function if subject.is_bare else str
        )
        self._require_built(path, reading.program, file.dialect, False)
        return reading

    def _file_failures(self, file: AssemblyFile) -> Iterator[ProofFailure]:
        with without_cycle_collection():
            reading = self._read(file)
        functions, proved = FileProver(self.subject, file, reading), Counter[str]()
        is_whole = True
        for label in functions.labels:
            name = functions.name(label)
            try:
                if isinstance(found := functions.prove(label), Refused):
                    verdict, witness = self._diagnose(file.claims, functions.kernel(label), found)
                    failure = self._failure(file.name, found.refusal, name)
                    yield replace(failure, verdict=verdict, input=witness)
                else:
                    proved[name] += found
                    continue
            except RefusalError as refusal:
                failure = self._failure(file.name, refusal, name)
                witness = functions.witness(label) if refusal.claim == COMPUTES else ""
                yield replace(failure, verdict=WRONG, input=witness) if witness else failure
            is_whole = False
        if reading.windows and is_whole:
            self._require_built(self._folder / file.name, reading.windows, file.dialect, True)
        self.proved.update(proved)
        self.systems.append(reading.systems)


def _with_header(
    report: ProofReport, declared: list[Declaration], coverage: Coverage
) -> ProofReport:
    overclaims = coverage.overclaims(declared) if report.passed else ()
    header = f"{report.name}.h"
    return replace(
        report,
        failures=(*report.failures, *(_failure(header, x, x.label) for x in overclaims)),
        functions={each.function: coverage.status(each.function) for each in declared},
    )


def prove_library(folder: Path, toolchain: Toolchain, diagnose: Diagnose) -> ProofReport:
    """Prove a library as it now stands. Without assembly, the toolchain is not used."""
    started, prover = time.monotonic(), _Prover(folder, toolchain, diagnose)
    subject = prover.subject
    has_both = bool(subject.files) and not subject.is_bare
    with proving(folder, subject.layer, has_other_work=has_both) as outcomes:
        failures = tuple(prover.failures(outcomes))
    failed = {failure.function for failure in failures}
    proved = {name: steps for name, steps in prover.proved.items() if name not in failed}
    systems = [x for x in next(iter(prover.systems), ()) if all(x in y for y in prover.systems)]
    report = ProofReport(
        name=subject.name,
        target=subject.target,
        proved=tuple(proved),
        instructions=sum(proved.values()),
        failures=failures,
        seconds=0,
        prime=subject.plan.prime.expression,
        systems=tuple(systems),
        assembler=toolchain.name if subject.files else "",
        dispatch=bool(subject.suffix),
        formulas=len(proved.keys() & subject.formulas),
    )
    # A file that is refused whole leaves its functions with no outcome of their own.
    expected = {
        subject.function(subject.symbol(x, y)) for x in subject.files for y in subject.kernels(x)
    }
    failed |= (expected | {*subject.formulas}) - proved.keys()
    in_c = {name: used for name, used in prover.in_c.items() if name not in failed}
    choices = {name for name in proved if in_c.pop(name, None) is not None}
    coverage = Coverage(proved, failed, subject.formulas, report.dispatch, in_c, choices)
    report = _with_header(replace(report, in_c=tuple(in_c)), prover.declared, coverage)
    return replace(report, seconds=round(time.monotonic() - started, 2))
