"""Says after each prototype of the header how much of that function `prove` covers."""

import re

from fieldsmith.library.manifest import Manifest
from fieldsmith.representations.proved_c import KERNELS, LONG_EXPONENT, is_provable_in_c

_PROTOTYPE = re.compile(r"^(?:void|int|uint32_t) (\w+)\([^;]*\);$", re.MULTILINE)

_IN_FP = (
    "decode encode set_small mul_small neg half inv sqrt is_square is_zero is_equal select cswap"
)
_IN_FP += " sgn0 encode_be decode_be"
_IN_FP2 = f"{_IN_FP} sum_of_products difference_of_products conj mul_fp norm"
_PROVED_IN_C = {f"fp_{x}" for x in _IN_FP.split()} | {f"fp2_{x}" for x in _IN_FP2.split()}
_PACKING = re.compile(r"fp2?x\d_(un)?pack")


def proves_portable(manifest: Manifest) -> bool:
    """Whether the library is all C, and of a kind that the prover reads."""
    return not manifest.kernels and is_provable_in_c(manifest.request.plan)


def with_statements(header: str, manifest: Manifest) -> str:
    request, kernels = manifest.request, manifest.kernels
    formulas = request.formulas.formulas if request.formulas and kernels else ()
    is_portable = proves_portable(manifest)
    endings = {"", *(each.suffix for each in request.vectors)}

    def statement(function: str) -> str:
        if any(function + ending in kernels for ending in endings):
            return (
                "partly proved"
                if request.dispatch and not KERNELS.fullmatch(function)
                else "proved"
            )
        if function in formulas or function.removesuffix("_batch") in formulas:
            return "partly proved"
        if is_portable and KERNELS.fullmatch(function):
            return "proved"
        if (kernels or is_portable) and _PACKING.fullmatch(function):
            return "partly proved" if request.dispatches_lanes else "proved"
        if (kernels or is_portable) and function in _PROVED_IN_C:
            calls_pow = function.endswith("_sqrt") and request.plan.prime.twos_below > LONG_EXPONENT
            return "partly proved" if calls_pow else "proved"
        return "only tested"

    return _PROTOTYPE.sub(
        lambda found: f"{found[0]} /* {statement(found[1].removeprefix(f'{request.name}_'))} */",
        header,
    )
