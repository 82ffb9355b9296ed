"""x86-64 and portable C beside other assembly, the fp2 crate and GMP; the cost of `gen`.

PEERS names a folder of libraries for `fieldsmith bench --against`. Those named fp2crate*.so are
taken for the fp2 crate, and the other field libraries for assembly.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from tables import Unavailable, peers_folder, require_x86_64, timed

import fieldsmith
from fieldsmith.bench.gmp import LABEL as GMP
from fieldsmith.bench.gmp import find_gmp
from fieldsmith.bench.native import address_of
from fieldsmith.bench.report import Row
from fieldsmith.primes import resolve

TARGET = "x86-64"
PRIMES: Sequence[str] = (
    "sqisign2-lvl1",
    "sqisign3-p324_3",
    "sqisign2-lvl3",
    "p434",
    "p503",
    "sqisign2-lvl5",
    "csidh-512",
    "p610",
    "sqisign3-p664_17",
    "p751",
)
# At each size, one prime with zero words in p + 1 and one without.
LARGE: Sequence[str] = (
    "pegasis-1000",
    "csidh-1024",
    "pegasis-2000",
    "ctidh-2048",
    "pegasis-4000",
    "3^2584+2312",
)
GENERATED: Sequence[str] = (
    "sqisign2-lvl1",
    "p434",
    "csidh-512",
    "p751",
    "3^484+1292",
    "3^484+1292 --dispatch",
    "csidh-1024",
)
STANDARD = {
    "Curve25519": "2^255-19",
    "P-256": "2^256-2^224+2^192+2^96-1",
    "SM2": "2^256-2^224-2^96+2^64-1",
    "P-384": "2^384-2^128-2^96+2^32-1",
    "P-521": "2^521-1",
}
"""The primes for which s2n-bignum has an inversion."""
SECONDS = 5.0

_CRATE = "fp2crate"
_TIE = 0.95
_COLUMNS = {
    "fp_mul": "Fp mul",
    "fp_sqr": "Fp sqr",
    "fp_add": "Fp add",
    "fp2_mul": "Fp2 mul",
    "fp2_sqr": "Fp2 sqr",
}
_LEADS = {"fp2_mul": 1.05, "fp_sqr": 1.1}
_LEADS_ABOVE_BITS = 5 * 64


def _peers(prime: str) -> Iterator[Path]:
    for path in sorted(peers_folder().glob("*.so")):
        library = ctypes.CDLL(str(path))
        if hasattr(library, "peer_prime"):
            text = ctypes.string_at(address_of(library, "peer_prime")).decode()
            if resolve(text) == resolve(prime):
                yield path


def assembly_peers(prime: str) -> list[Path]:
    return [path for path in _peers(prime) if not path.stem.startswith(_CRATE)]


@cache
def _timed(prime: str, target: str, *peers: Path) -> tuple[Row, ...]:
    require_x86_64()
    return fieldsmith.benchmark(prime, target=target, against=peers, seconds=SECONDS).primes[0].rows


def _beside_peers(crate: bool) -> Iterator[tuple[str, tuple[Row, ...], set[str]]]:
    """Yield each prime, its timings, and the labels of the peers of one kind."""
    found = {prime: [*_peers(prime)] for prime in PRIMES}
    labels = {
        prime: {path.stem for path in paths if path.stem.startswith(_CRATE) == crate}
        for prime, paths in found.items()
    }
    if missing := [prime for prime in PRIMES if not labels[prime]]:
        kind = f"{_CRATE}*.so" if crate else "assembly library"
        raise Unavailable(f"PEERS has no {kind} for {', '.join(missing)}")
    for prime in PRIMES:
        yield prime, _timed(prime, TARGET, *found[prime]), labels[prime]


def _cell(rows: Sequence[Row], operation: str, peers: set[str], goal: float) -> str:
    """Our cycles, and the fastest peer's time over ours."""
    ours, *others = (row for row in rows if row.operation == operation)
    ratios = [row.ratio for row in others if row.contender in peers]
    if not ratios:
        return f"{ours.cycles:,.0f}"
    return f"{ours.cycles:,.0f} ({_marked(f'{min(ratios):.2f}×', min(ratios) >= goal)})"  # noqa: RUF001


def _marked(figure: str, meets_goal: bool) -> str:
    return figure if meets_goal else f"**{figure}**"


def _named(prime: str) -> tuple[str, int]:
    return f"`{prime}`", resolve(prime).bits


def assembly() -> str:
    table = []
    for prime, rows, peers in _beside_peers(crate=False):
        leads = _LEADS if resolve(prime).bits > _LEADS_ABOVE_BITS else {}
        cells = (_cell(rows, name, peers, leads.get(name, _TIE)) for name in _COLUMNS)
        table.append((*_named(prime), *cells))
    return timed(("Prime", "Bits", *_COLUMNS.values()), table)


def inversion() -> str:
    table = [
        (*_named(prime), _cell(rows, "fp_inv", peers, _TIE))
        for prime, rows, peers in _beside_peers(crate=True)
    ]
    return timed(("Prime", "Bits", "Fp inv"), table)


def standard_inversion() -> str:
    table = []
    for curve, prime in STANDARD.items():
        if not (peers := assembly_peers(prime)):
            raise Unavailable(f"PEERS has no assembly library for {prime}")
        cell = _cell(_timed(prime, TARGET, *peers), "fp_inv", {x.stem for x in peers}, _TIE)
        table.append((curve, resolve(prime).bits, cell))
    return timed(("Prime of", "Bits", "Fp inv"), table)


def _beside_gmp(primes: Sequence[str], target: str, goal: float) -> str:
    if find_gmp() is None:
        raise Unavailable("this build of gmpy2 hides GMP's functions")
    table = [
        (*_named(prime), *(_cell(_timed(prime, target), name, {GMP}, goal) for name in _COLUMNS))
        for prime in primes
    ]
    return timed(("Prime", "Bits", *_COLUMNS.values()), table)


def portable() -> str:
    return _beside_gmp(PRIMES, "c64", 1 / _TIE)


def large() -> str:
    return _beside_gmp(LARGE, TARGET, _TIE)


def _resident_bytes(pid: int) -> int:
    """Of a process and all its descendants. A page that two of them share counts twice."""
    children: dict[int, list[int]] = {}
    pages = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended
            fields = (path / "stat").read_bytes().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), []).append(int(path.name))
            pages[int(path.name)] = int(fields[21])
    family = [pid]
    for member in family:
        family.extend(children.get(member, ()))
    return sum(pages.get(member, 0) for member in family) * os.sysconf("SC_PAGE_SIZE")


def _run(*arguments: str) -> tuple[float, int]:
    """Return the seconds and the peak bytes of one command."""
    command, peak = [sys.executable, "-m", "fieldsmith", *arguments], 0
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak


def _generation(primes: Sequence[str]) -> str:
    require_x86_64()
    if not Path("/proc/self/stat").exists():
        raise Unavailable("there is no /proc to read the memory from")
    table = []
    for each in primes:
        prime, *options = each.split()
        gen_limit, prove_limit = (15, 10) if resolve(prime).bits <= 768 else (45, 45)
        with tempfile.TemporaryDirectory() as temporary:
            folder = str(Path(temporary, "library"))
            gen, gen_bytes = _run("gen", prime, *options, "--target", TARGET, "-o", folder)
            prove, prove_bytes = _run("prove", folder)
        table.append(
            (
                f"`{each}`",
                resolve(prime).bits,
                _marked(f"{gen:.1f}", gen <= gen_limit),
                _marked(f"{gen_bytes / 1e6:,.0f}", gen_bytes <= 1e9),
                _marked(f"{prove:.1f}", prove <= prove_limit),
                round(prove_bytes / 1e6),
            )
        )
    return timed(("Prime", "Bits", "`gen`, s", "`gen`, MB", "`prove`, s", "`prove`, MB"), table)


def generation() -> str:
    return _generation(GENERATED)


def large_generation() -> str:
    return _generation([*LARGE[3:], *(f"{each} --lanes 8" for each in LARGE[3::2])])
