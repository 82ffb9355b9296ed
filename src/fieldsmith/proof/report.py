"""What the prover found."""

from dataclasses import dataclass, field

WRONG, BREAKS_RULE, UNDECIDED = "wrong", "breaks a rule", "undecided"
PROVED, PARTLY_PROVED = "proved", "partly proved"
ONLY_TESTED, NOT_PROVED = "only tested", "not proved"

_SENTENCES = {
    WRONG: '{} is wrong. It fails "{}"',
    BREAKS_RULE: '{} breaks the rule "{}"',
    UNDECIDED: '{} may be right, but the prover could not decide "{}"',
}


@dataclass(frozen=True)
class ProofFailure:
    function: str
    """Without the prefix; empty if the fault is outside every function."""
    file: str
    line: int
    """0 if no one line is at fault."""
    claim: str
    detail: str
    input: str = ""
    """If the function is wrong: an input on which running its instructions gave a wrong result."""
    verdict: str = UNDECIDED
    """"wrong", "breaks a rule" (on memory, the convention or secrets) or "undecided"."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        sentence = _SENTENCES[self.verdict].format(self.function or "the file", self.claim)
        text = f"{place}: {sentence}: {self.detail}"
        return f"{text}\n  with {self.input}" if self.input else text


@dataclass(frozen=True)
class ProofReport:
    name: str
    target: str
    proved: tuple[str, ...]
    instructions: int
    """Executed symbolically, over all the functions that were proved."""
    failures: tuple[ProofFailure, ...]
    seconds: float
    prime: str = ""
    systems: tuple[str, ...] = ()
    """Those for which the assembly has the code that was proved."""
    assembler: str = ""
    """The compiler whose ELF object was compared with the source."""
    dispatch: bool = False
    """Whether the public names belong to C, which chooses the assembly or a portable kernel."""
    formulas: int = 0
    """How many of `proved` are formulas on one instance."""
    functions: dict[str, str] = field(default_factory=dict, hash=False)
    """Each function of the header: "proved"; "partly proved", if some of what it runs
    is only tested; "only tested", which is by `check`; or "not proved", if its proof failed."""
    in_c: tuple[str, ...] = ()
    """The functions whose C was proved from its source, given its callees' contracts."""

    @property
    def passed(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        if self.passed and self.in_c and not self.proved:
            return (
                f"Proved the source of {len(self.in_c)} functions of {self.name} for all inputs in "
                f"{self.seconds:.1f} s, and the constants. It is all portable C."
            )
        if self.passed and not self.proved:
            return (
                f"Proved no function of {self.name}: it is all portable C, and only tested. "
                "Its constants are right."
            )
        if self.passed:
            systems = " and ".join(filter(None, (", ".join(self.systems[:-1]), *self.systems[-1:])))
            return (
                f"Proved {len(self.proved)} assembly functions of {self.name} for all inputs "
                f"in {self.seconds:.1f} s: results, bounds, memory, registers and constant time"
                f"{f', on {systems}' * bool(systems)}."
                + f" Among them: {self.formulas} formula{'s' * (self.formulas > 1)}."
                * bool(self.formulas)
                + f" Proved the source of {len(self.in_c)} functions in C, and the constants."
                * bool(self.in_c)
                + " Under --dispatch, the test of the processor is not proved." * self.dispatch
            )
        verdicts = [failure.verdict for failure in self.failures]
        counts = ", ".join(
            f"{verdicts.count(each)} {each}" for each in _SENTENCES if each in verdicts
        )
        summary = (
            f"Not proved: {len(self.failures)} failed in {self.name} ({counts}), "
            f"{len(self.proved) + len(self.in_c)} proved."
        )
        return "\n".join([*map(str, self.failures), summary])
