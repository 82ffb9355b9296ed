"""Builds the object that the prover compares with an assembly file."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from fieldsmith.isa.x86_64.abi import AS_WINDOWS
from fieldsmith.runtime.binaries import platform_of
from fieldsmith.runtime.toolchain import Compiler, bundled_compiler, host_compiler
from fieldsmith.runtime.workdir import temporary_folder


def bundled_for(target: str) -> Compiler:
    platform = platform_of(target)
    triple = platform.for_assembly or platform.triple
    compiler = bundled_compiler(triple.name)
    return replace(compiler, command=(*compiler.command, *triple.flags))


class ObjectBuilder:
    """Assembles with CC if that writes ELF for the target, and else with the bundled compiler."""

    def __init__(self, target: str) -> None:
        self._target = target

    @cached_property
    def _assembler(self) -> Compiler:
        own = host_compiler()
        is_fit = not own.bundled and platform_of(self._target).suits(own.macros())
        return own if is_fit else bundled_for(self._target)

    @property
    def name(self) -> str:
        return str(self._assembler)

    def build(self, source: Path, *, windows: bool) -> bytes:
        with temporary_folder() as workdir:
            flags = [AS_WINDOWS] * windows
            objects = self._assembler.compile([source], workdir, flags=flags)
            return bundled_for(self._target).link(objects, workdir / "kernels.so").read_bytes()
