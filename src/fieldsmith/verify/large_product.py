"""Checks a large field's kernels on IFMA by interpreting them, which any host can do."""

from fieldsmith.library.large_product import LARGE_KERNELS, SUFFIX
from fieldsmith.proof.execute import Execution
from fieldsmith.proof.program import PUBLIC, RefusalError
from fieldsmith.proof.words.lanes import lane_domains
from fieldsmith.proof.words.subroutines import word_region
from fieldsmith.proof.words.symbolic import Symbols
from fieldsmith.proof.words.vector_form import LargeClaims
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.verify.lanes.interpreter import Disassembly
from fieldsmith.verify.proof.witness import find_witness
from fieldsmith.verify.report import ABI, LEAKS, VALUES, Failure
from fieldsmith.verify.task import Findings

_VECTOR_FORM_STEPS = 12_000
"""For each aliasing: some twenty products at 1,024 bits, and two or three at 4,096."""


def check_large_kernel(binaries: Binaries, kernel: str) -> Findings:
    """One run on unknown operands follows its only path, and others compare results."""
    plan, symbols, findings = binaries.plan, Symbols(64), Findings(cases=1)
    claims, start = LargeClaims(plan), binaries.image.exports[f"{binaries.name}_{kernel}"]
    contract = claims.contracts[kernel.removesuffix(SUFFIX)]
    regions = [
        word_region(plan, x.name, words, writable=x.written)
        for x in contract.parameters
        for words in [[symbols.fresh() for _ in range(claims.form.words_of(x))]]
    ]
    steps = None if kernel in LARGE_KERNELS.values() else _VECTOR_FORM_STEPS
    try:
        function = Disassembly(binaries.image, "ifma").function(start, contract)
        domains = lane_domains(symbols)
        execution = Execution(function.program, function.convention, symbols, regions, domains)
        execution.run(function.label)
        for aliasing in dict.fromkeys((max(contract.aliasings()), min(contract.aliasings()))):
            findings.cases += 1
            if witness := find_witness(claims, function, aliasing, steps):
                failure = Failure(kernel, contract.summary, "the result is wrong", witness)
                findings.failures.append((VALUES, failure))
    except RefusalError as refusal:
        checker = LEAKS if refusal.claim == PUBLIC else ABI
        findings.failures.append((checker, Failure(kernel, refusal.claim, refusal.detail)))
    return findings
