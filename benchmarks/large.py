"""Large fields: products on IFMA beside scalar ones, and powers beside GMP's."""

import ctypes
import random
import tempfile
from functools import cache, partial
from pathlib import Path

import gmpy2
from stopwatch import least_nanoseconds
from tables import markdown, require_x86_64, timed

import fieldsmith
from fieldsmith.codegen.cost import cycles
from fieldsmith.primes import resolve
from fieldsmith.representations.plan import Plan
from fieldsmith.runtime.toolchain import bundled_compiler, library_sources
from fieldsmith.targets.x86_64.costs import IFMA_UNIT, TWO_IFMA_UNITS
from fieldsmith.targets.x86_64.ifma.large import large_product

_PRIMES = ("csidh-1024", "ctidh-2048", "3^2584+2312")
_KERNELS = ("fp_mul_adx", "fp_mul_ifma", "fp_sqr_adx", "fp_sqr_ifma", "fpx8_mul_ifma")
_MODELLED = ("fp_mul", "fpv_mul", "fp_sqr", "fpv_sqr", "fpv_add", "fpv_enter", "fpv_leave")
_CALLS = 200


@cache
def _library(name: str) -> ctypes.CDLL:
    require_x86_64("avx512ifma")
    with tempfile.TemporaryDirectory() as temporary:
        folder, compiler = Path(temporary), bundled_compiler()
        made = fieldsmith.generate(name, name="f", lanes=8, check=False, output=folder / "f")
        sources = [*library_sources(made.folder), Path(__file__).with_name("repeat.c")]
        return ctypes.CDLL(str(compiler.link(compiler.compile(sources, folder), folder / "f.so")))


def product() -> str:
    """The kernels take the same time for any operands, so those are zeros."""
    rows, room = [], ctypes.create_string_buffer(1 << 14)
    r, b = (ctypes.c_void_p((ctypes.addressof(room) | 63) + 1 + at) for at in (0, 6400))
    for name in _PRIMES:
        library = _library(name)
        calls = [partial(library.repeat, library[f"f_{x}"], r, b, _CALLS) for x in _KERNELS]
        *times, eight = (each / _CALLS for each in least_nanoseconds(calls, 200))
        cells = [(round(x), round(y), f"{x / y:.2f}") for x, y in (times[:2], times[2:])]
        rows.append((f"`{name}`", resolve(name).bits, *cells[0], *cells[1], round(eight / 8)))
    pairs = ((f"`{x}`, scalar", "IFMA", "Gain") for x in ("fp_mul", "fp_sqr"))
    return timed(("Prime", "Bits", *next(pairs), *next(pairs), "`fpx8_mul`, a lane"), rows)


def vector_form() -> str:
    """By the compiler's models of a core with one multiplier, and of one with two."""
    rows = []
    for name in _PRIMES:
        listed = large_product(Plan(resolve(name), 64), "f").routines
        code = {routine.label.removeprefix("f_"): routine.code for routine, _ in listed}
        cells = (
            " / ".join(f"{cycles(core, code[kernel]):,.0f}" for core in (IFMA_UNIT, TWO_IFMA_UNITS))
            for kernel in _MODELLED
        )
        rows.append((f"`{name}`", *cells))
    return markdown(("Prime", *(f"`{each}`" for each in _MODELLED)), rows)


def _power_times(name: str) -> list[int]:
    library, prime = _library(name), resolve(name)
    size = 8 * -(-prime.bits // 64)
    base, exponent = (random.Random(seed).randrange(prime.value) for seed in (0, 1))
    a, r = ctypes.create_string_buffer(size), ctypes.create_string_buffer(size)
    library.f_fp_decode(a, base.to_bytes(size, "little"))
    calls = (
        partial(gmpy2.powmod_sec, base, exponent, prime.value),
        partial(library.f_fp_pow, r, a, exponent.to_bytes(size, "little"), ctypes.c_size_t(size)),
    )
    times = least_nanoseconds(calls, 20)
    library.f_fp_encode(a, r)
    if int.from_bytes(a.raw[: (prime.bits + 7) // 8], "little") != calls[0]():
        raise fieldsmith.CheckError(f"fp_pow differs from GMP's for {name}")
    return times


def power() -> str:
    rows = []
    for name in _PRIMES:
        theirs, ours = (each / 1e6 for each in _power_times(name))
        rows.append((f"`{name}`", f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.2f}"))
    return timed(("Prime", "`mpz_powm_sec`, ms", "`fp_pow`, ms", "Ratio"), rows)
