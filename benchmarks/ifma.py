"""The eight lanes on AVX-512 IFMA: beside scalar assembly, other eight-way code and the ports.

PEERS is as in x86_64. The eight-way libraries are in its folder lanes/.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import sike
from lanes import PRIMES
from stopwatch import seconds_to_generate
from tables import Unavailable, peer_files, require_x86_64, timed
from x86_64 import TARGET, assembly_peers

import fieldsmith
from fieldsmith.bench import OURS
from fieldsmith.bench.lanes import LABEL as LANES
from fieldsmith.bench.report import Row
from fieldsmith.library import Request
from fieldsmith.library.assembly import lane_listing
from fieldsmith.primes import resolve

# Dense primes, most of which just fill their words and just overflow into another 52-bit limb.
DENSE = ("25519", "P-256", "2^320-197", "BLS12-381", "2^448-203", "csidh-512", "2^576-789")
DENSE += ("2^640-305", "3^484+1292")
EIGHT_WAY = {
    **{prime: f"avxsike-{prime}" for prime in ("p434", "p503", "p610", "p751")},
    "csidh-512": "avxcsidh-512",
}
SECONDS = 4.0

_FEATURES = ("avx2", "avx512f", "avx512vl", "avx512ifma")
_OPERATIONS = {"fp_mul": "Fp mul", "fp_sqr": "Fp sqr", "fp2_mul": "Fp2 mul", "fp2_sqr": "Fp2 sqr"}
_IN_FP2 = ("fp2_mul", "fp2_sqr")
_FILL_GOAL, _TIE = 0.85, 0.95


@cache
def _timed(
    prime: str, peers: tuple[Path, ...] = (), recipe: str = ""
) -> dict[tuple[str, str], Row]:
    """By operation and contender. The fastest of the peers is called peer."""
    require_x86_64(*_FEATURES)
    report = fieldsmith.benchmark(
        prime, target=TARGET, lanes=8, recipe=recipe, against=peers, seconds=SECONDS
    )
    labels = {path.stem for path in peers}
    slowest_first = sorted(report.primes[0].rows, key=lambda row: -row.cycles)
    return {
        (x.operation, "peer" if x.contender in labels else x.contender): x for x in slowest_first
    }


def _beside_assembly(prime: str) -> dict[tuple[str, str], Row]:
    if not (peers := assembly_peers(prime)):
        raise Unavailable(f"PEERS has no assembly library for {prime}")
    return _timed(prime, tuple(peers))


def _marked(text: str, is_met: bool) -> str:
    return text if is_met else f"**{text}**"


def _cycles(rows: dict[tuple[str, str], Row], operations: Sequence[str]) -> list[str]:
    return [f"{rows[name, LANES].cycles:.1f}" for name in operations]


def fields() -> str:
    def line(prime: str) -> tuple[object, ...]:
        rows = _beside_assembly(prime)
        request = Request.validated(resolve(prime), TARGET, "f", lanes=8)
        (vectors,) = request.vectors
        _, kernels = lane_listing(request, vectors)
        cells = []
        for name in _IN_FP2:
            multiplies = kernels[name.replace("_", "x8_")]["multiplies"]
            fill = multiplies / (8 * rows[name, LANES].cycles)
            ratio = f"{rows[name, 'peer'].ratio:.2f}"
            cells += [*_cycles(rows, [name]), ratio, _marked(f"{fill:.0%}", fill >= _FILL_GOAL)]
        return (f"`{prime}`", vectors.plan.limbs, *cells)

    columns = (x for name in _IN_FP2 for x in (_OPERATIONS[name], f"{name[4:]}: ratio", "Ports"))
    return timed(("Prime", "Limbs", *columns), [*map(line, PRIMES)])


def packing() -> str:
    operations = ("fp2_mul", "fp2_pack", "fp2_unpack")
    rows = [(f"`{prime}`", *_cycles(_beside_assembly(prime), operations)) for prime in PRIMES]
    return timed(("Prime", "Fp2 mul", "Pack", "Unpack"), rows)


def dense() -> str:
    def line(prime: str) -> tuple[object, ...]:
        rows = _timed(prime)
        ratios = (rows[name, OURS].ratio for name in ("fp_mul", "fp2_mul"))
        fp, fp2 = (f"{ratio:.2f}" for ratio in ratios)
        cycles = _cycles(rows, ("fp_mul", "fp2_mul"))
        bits = resolve(prime).bits
        return (f"`{prime}`", bits, cycles[0], fp, cycles[1], _marked(fp2, float(fp2) >= 3))

    return timed(("Prime", "Bits", "Fp mul", "Ratio", "Fp2 mul", "Ratio"), [*map(line, DENSE)])


def eight_way() -> str:
    paths = peer_files(f"lanes/{name}.so" for name in EIGHT_WAY.values())

    def line(prime: str, path: Path) -> tuple[object, ...]:
        rows = _timed(prime, (path,))
        found = (rows.get((name, "peer")) for name in _OPERATIONS)
        cells = (_marked(f"{row.ratio:.2f}", row.ratio >= _TIE) if row else "" for row in found)
        return (f"`{prime}`", *cells)

    return timed(("Prime", *_OPERATIONS.values()), [*map(line, EIGHT_WAY, paths)])


def recipes() -> str:
    names = (
        "zmm,lane-schoolbook",
        "zmm,lane-karatsuba",
        "ymm,lane-schoolbook",
        "ymm,lane-karatsuba",
    )
    rows = [
        (f"`{prime}`", *(_cycles(_timed(prime, (), name), ["fp2_mul"])[0] for name in names))
        for prime in ("sqisign2-lvl1", "p434", "p751")
    ]
    return timed(("Prime", *(f"`{name}`" for name in names)), rows)


def protocols() -> str:
    require_x86_64(*_FEATURES)
    return sike.beside_peer(lanes=8)


def generation() -> str:
    def seconds(prime: str) -> str:
        return f"{seconds_to_generate(prime, '--lanes', '8'):.1f}"

    require_x86_64()
    primes = ("sqisign2-lvl1", "p434", "p751", "3^484+1292", "csidh-1024")
    return timed(
        ("Prime", "Bits", "Seconds"), [(f"`{x}`", resolve(x).bits, seconds(x)) for x in primes]
    )
