"""How a protocol that is built on the field has its own functions checked with the field's."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fieldsmith.runtime.binaries import Binaries
from fieldsmith.verify.task import Findings, Task
from fieldsmith.verify.watchdog import Watchdog


@dataclass(frozen=True)
class Extension:
    functions: tuple[str, ...] = ()
    """What it exports, without the library's prefix."""
    imports: tuple[str, ...] = ()
    support: tuple[Path, ...] = ()
    """C files that define the imports."""
    wants_host_equivalent: bool = False
    """Whether its operations are too long to emulate every product of."""
    tasks: tuple[Task, ...] = ()
    perform: Callable[[Task, Binaries, Path, Path, Watchdog], Findings] | None = None
    """Runs in a worker, so it must pickle. The paths are the folder and the emulator's hooks."""
