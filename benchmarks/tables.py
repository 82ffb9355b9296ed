"""What the modules that make the docs' tables have in common."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fieldsmith.runtime.host import cpu_name, host_features

ROOT = Path(__file__).resolve().parent.parent

_MARKED = re.compile(r"^<!-- (\w+\.\w+)(?:: (\w+))? -->\n(.*?)^<!-- end -->$", re.M | re.S)


class Unavailable(Exception):
    """This machine lacks something that a table needs, so the page keeps the table it has."""


class Table(NamedTuple):
    """The text of a page between `<!-- module.function: kind -->` and `<!-- end -->`."""

    page: Path
    name: str
    kind: str
    text: str


def marked_tables() -> Iterator[Table]:
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))):
        for name, kind, text in _MARKED.findall(page.read_text(encoding="utf-8")):
            yield Table(page, name, kind, text)


def rewrite(page: Path, name: str, text: str) -> None:
    old = page.read_text(encoding="utf-8")
    start, end = next(each for each in _MARKED.finditer(old) if each[1] == name).span(3)
    page.write_text(f"{old[:start]}\n{text}\n\n{old[end:]}", encoding="utf-8", newline="\n")


def recorded(name: str) -> list[dict[str, str]]:
    """Return the rows that the docs now hold for a table, each as its cells by their headers."""
    text = next(table.text for table in marked_tables() if table.name == name)
    lines = (line.split("|")[1:-1] for line in text.splitlines() if line.startswith("|"))
    header, _, *rows = ([cell.strip() for cell in line] for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
        return "| " + " | ".join(shown) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def processor() -> str:
    """Name the processor with its numbers, since a virtual machine gives many cores one name."""
    details = Path("/proc/cpuinfo")
    text = details.read_text(encoding="utf-8") if details.exists() else ""
    found = re.search(r"cpu family\s*: (\d+)\nmodel\s*: (\d+)", text)
    return f"{cpu_name()} (family {found[1]}, model {found[2]})" if found else cpu_name()


def timed(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return f"{markdown(header, rows)}\n\nTimed on {processor()}."


def require_x86_64(*more: str) -> None:
    needed = ("bmi2", "adx", *more)
    if not host_features().issuperset(needed):
        raise Unavailable(f"the processor is not x86-64 with {', '.join(needed).upper()}")


def peers_folder() -> Path:
    if not (folder := os.environ.get("PEERS")):
        raise Unavailable("PEERS names no folder of libraries to compare with")
    return Path(folder).absolute()


def peer_files(names: Iterable[str]) -> list[Path]:
    paths = [peers_folder() / name for name in names]
    if missing := [path.name for path in paths if not path.is_file()]:
        raise Unavailable(f"PEERS has no {', '.join(missing)}")
    return paths
