"""The kernels of a large field on IFMA, without a library around them."""

import random
from pathlib import Path

import gmpy2
from proof.harness import preprocessed, program_of

from fieldsmith.library import Request
from fieldsmith.library.assembly import large_listing
from fieldsmith.primes import resolve
from fieldsmith.proof.kernel import Function, prove_function
from fieldsmith.proof.subject import dialect_of
from fieldsmith.proof.words.vector_form import LargeClaims
from fieldsmith.verify.proof.witness import find_witness

DIALECT = dialect_of("x86-64", unit="ifma")


def shaped(bits, twos=1):
    """A prime of this length, with 2^twos dividing p + 1."""
    start = random.Random(bits).getrandbits(bits - twos - 1) | 1 << bits - twos - 1
    return next(p for m in range(start, 2 * start) if gmpy2.is_prime(p := (m << twos) - 1))


class Product:
    def __init__(self, prime, tmp_path: Path, canonical=False, kernel="fp_mul"):
        self.kernel = kernel
        request = Request.validated(resolve(prime), "x86-64", "f", canonical=canonical)
        (tmp_path / "f.S").write_text(large_listing(request)[0])
        self.text, self.claims = preprocessed(tmp_path / "f.S", DIALECT), LargeClaims(request.plan)

    def function(self, text):
        program, contract = program_of(text, DIALECT), self.claims.contracts[self.kernel]
        return Function(program, DIALECT.convention, f"f_{self.kernel}_ifma", contract)

    def refusal(self, text):
        return getattr(prove_function(self.claims, self.function(text)), "refusal", None)

    def proves(self, text):
        return self.refusal(text) is None

    def witness(self, text):
        function = self.function(text)
        return find_witness(self.claims, function, (0, 1, 2)[: len(function.contract.parameters)])
