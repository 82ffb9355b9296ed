"""Runs the prover on a folder, with a toolchain and a search for inputs that show a fault.

Nothing here is trusted: it can stop a proof or explain a refusal, but cannot make one pass.
"""

from pathlib import Path

from fieldsmith.library import read_manifest
from fieldsmith.proof.library import prove_library
from fieldsmith.proof.report import ProofReport
from fieldsmith.verify.proof.objects import ObjectBuilder
from fieldsmith.verify.proof.witness import diagnose


def prove_folder(folder: Path) -> ProofReport:
    manifest = read_manifest(folder)
    return prove_library(folder, ObjectBuilder(manifest.target), diagnose)
