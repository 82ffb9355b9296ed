"""How a worker process is started, so that it finds its modules where this one does."""

import os
import sys
from pathlib import Path


def python_command(program: str) -> list[str]:
    return [sys.executable, "-P", "-c", program]


def python_environment() -> dict[str, str]:
    path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return os.environ | {"PYTHONPATH": path}
