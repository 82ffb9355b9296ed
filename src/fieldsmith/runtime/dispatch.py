"""Copies of a dispatching library's binary that have made their choice already."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fieldsmith.errors import CheckError
from fieldsmith.isa.targets import VECTOR_FEATURES
from fieldsmith.library.large_product import IN_VECTOR_FORM, LARGE_KERNELS, LARGE_PRODUCT
from fieldsmith.runtime import host
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.image import read_image

CHOICE_BYTES = 4
_LANDING_PAD_BYTES, _JUMP = 4, b"\xe9"


class CodePath(NamedTuple):
    choice: int
    """The value of the variable in N_dispatch.c."""
    title: str
    has_assembly: bool
    """For the scalar kernels."""
    unit: str = ""

    @property
    def features(self) -> tuple[str, ...]:
        return ("bmi2", "adx") * self.has_assembly + VECTOR_FEATURES.get(self.unit, ())


_PATHS = (
    CodePath(5, "the IFMA path", True, "ifma"),
    CodePath(4, "the AVX2 path", True, "avx2"),
    CodePath(3, "the ADX path", True),
    CodePath(0, "the path of AVX2 without ADX", False, "avx2"),
    CodePath(2, "the portable path", False),
)


def has_large_product(binaries: Binaries) -> bool:
    return f"{binaries.name}_{LARGE_PRODUCT}" in binaries.image.exports


def paths_of(binaries: Binaries) -> list[CodePath]:
    """Return a dispatching library's paths. A processor takes the first that it can."""
    units = {"", *(each.plan.unit for each in binaries.vectors)}
    units |= {"ifma"} if has_large_product(binaries) else set()
    return [each for each in _PATHS if each.unit in units]


def decided(binaries: Binaries, path: CodePath, workdir: Path) -> Binaries:
    """Return the same code with its only variable set, so that every call takes one path.

    Where IFMA cannot run, as in the emulator, a large field's kernels jump to their scalar twins.
    Its vector form is then the limbs themselves.
    """
    from elftools.elf.elffile import ELFFile

    with binaries.linked.open("rb") as file:
        data = ELFFile(file).get_section_by_name(".data")
    if data is None or data["sh_size"] != CHOICE_BYTES:
        raise CheckError("the library's only variable must be the dispatcher's choice")
    content, start = bytearray(binaries.linked.read_bytes()), data["sh_offset"]
    content[start : start + CHOICE_BYTES] = path.choice.to_bytes(CHOICE_BYTES, "little")
    linked = Path(tempfile.mkdtemp(prefix="decided-", dir=workdir), "library.so")
    linked.write_bytes(content)
    native = linked if binaries.native == binaries.linked else None
    if path.unit == "ifma" and has_large_product(binaries):
        linked = _with_scalar_product(binaries, linked)
        native = native if host.host_features().issuperset(path.features) else native and linked
    built = replace(binaries, native=native, image=read_image(linked), linked=linked)
    return replace(built, unit=path.unit, avoids_assembly=not path.has_assembly)


def _copying(words: int) -> bytes:
    """Return machine code that copies so many words from rsi to rdi, counting down in rcx."""
    loop = bytes.fromhex("488b44cef8 488944cff8 4883e901 75f0 c3")
    return b"\xb9" + words.to_bytes(4, "little") + loop


def _with_scalar_product(binaries: Binaries, linked: Path) -> Path:
    from elftools.elf.elffile import ELFFile

    def address(function: str) -> int:
        if (found := binaries.image.exports.get(f"{binaries.name}_{function}")) is None:
            raise CheckError(f"the library lacks {function}")
        return found

    content, patched = bytearray(linked.read_bytes()), linked.with_name("scalar.so")
    twins = {y: x + binaries.dispatch_suffix for x, y in LARGE_KERNELS.items()} | IN_VECTOR_FORM
    for kernel, twin in twins.items():
        start, code = address(kernel) + _LANDING_PAD_BYTES, _copying(binaries.plan.limbs)
        if twin:
            distance = address(twin) - start - len(_JUMP) - 4
            code = _JUMP + distance.to_bytes(4, "little", signed=True)
        with linked.open("rb") as file:
            offset = next(ELFFile(file).address_offsets(start))
        content[offset : offset + len(code)] = code
    patched.write_bytes(content)
    return patched
