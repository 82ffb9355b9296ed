"""Proves a large library's C in a second process, while the first proves its assembly."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fieldsmith.errors import stopped
from fieldsmith.proof.c.homes import Layer
from fieldsmith.proof.c.layer import Outcome, prove_layer
from fieldsmith.spawn import python_command, python_environment

_LEAST_BITS = 700
"""Below that, the process costs about as much as it saves."""
_PROGRAM = "import fieldsmith.proof.c.beside as each; each.serve()"

Outcomes = Callable[[], dict[str, Outcome]]


def serve() -> None:
    pickle.dump(prove_layer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # freeing the proofs would take seconds


def _answer(process: "subprocess.Popen[bytes]") -> dict[str, Outcome]:
    answer, log = process.communicate()
    if process.returncode:
        cause = log.decode(errors="replace").strip().rpartition("\n")[2]
        raise stopped(f"the proof of the C stopped with status {process.returncode}. {cause}")
    outcomes: dict[str, Outcome] = pickle.loads(answer)
    return outcomes


@contextmanager
def proving(folder: Path, layer: Layer, *, has_other_work: bool) -> Iterator[Outcomes]:
    if not has_other_work or layer.plan.prime.bits < _LEAST_BITS:
        yield partial(prove_layer, folder, layer)
        return
    with subprocess.Popen(
        python_command(_PROGRAM),
        env=python_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            assert process.stdin
            process.stdin.write(pickle.dumps((folder, layer)))
            process.stdin.flush()
            yield partial(_answer, process)
        finally:
            process.kill()
