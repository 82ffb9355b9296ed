"""A contract in the words of C, for the header, the assembly's comments and the manifest."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from fieldsmith.representations.contracts import Contract, Kind, Parameter
from fieldsmith.representations.plan import Plan

WIDTH = 100
_NO_BREAK = "\0"


@dataclass(frozen=True)
class Function:
    name: str
    prototype: str
    summary: str
    ranges: str
    arguments: tuple[str, ...]


def filled(text: str, indent: str, width: int) -> str:
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def comment(text: str, indent: int = 0) -> str:
    """Return text as the inner lines of a C comment."""
    return filled(text, " * " + " " * indent, WIDTH - 3)


def _declaration(prefix: str, parameter: Parameter) -> str:
    if not parameter.is_pointer:
        return f"{'size_t' if parameter.kind is Kind.COUNT else 'uint32_t'} {parameter.name}"
    constant = "" if parameter.written else "const "
    if parameter.kind in (Kind.ENCODING, Kind.BYTES):
        pointee = "uint8_t"
    elif parameter.kind is Kind.VECTOR:
        pointee = "uint64_t"
    elif parameter.kind is Kind.PATTERN:
        pointee = f"{prefix}_x4_pattern"
    elif parameter.kind is Kind.WIDE:
        pointee = f"{prefix}_fp_wide"
    else:
        pointee = f"{prefix}_{('fp', 'fp2')[parameter.degree - 1]}"
    if parameter.kind is Kind.SCALARS:
        return f"{constant}{pointee} {parameter.name}[{parameter.lanes}]"
    lanes = f"x{parameter.lanes}" if parameter.kind is Kind.LANES else ""
    return f"{constant}{pointee}{lanes} *{parameter.name}"


def _prototype(prefix: str, contract: Contract) -> str:
    declarations = (_declaration(prefix, each) for each in contract.parameters)
    arguments = ", ".join(each.replace(" ", _NO_BREAK) for each in declarations)
    text = (
        f"{'uint32_t' if contract.returns_mask else 'void'} {prefix}_{contract.name}({arguments})"
    )
    wrapped = textwrap.fill(text, WIDTH - 4, subsequent_indent="    ", break_long_words=False)
    return wrapped.replace(_NO_BREAK, " ")


def _ranges(plan: Plan, parameters: list[Parameter]) -> str:
    def bound_of(parameter: Parameter) -> str:
        if parameter.kind is Kind.LANES:
            return f"of weight {'up to ' * (parameter.bound > 1)}{parameter.bound}"
        return f"< {plan.describe_bound(parameter.bound)}"

    def is_stated(parameter: Parameter) -> bool:
        return bool(parameter.bound) and (parameter.kind, parameter.lanes) != (Kind.LANES, 8)

    return ", ".join(
        f"{', '.join(each.name for each in group)} {bound}"
        for bound, group in groupby([each for each in parameters if is_stated(each)], key=bound_of)
    )


def functions(plan: Plan, prefix: str, listed: Mapping[str, Contract]) -> dict[str, Function]:
    described = {}
    for name, contract in listed.items():
        sides = {"requires": contract.inputs, "ensures": contract.outputs}
        stated = {verb: _ranges(plan, parameters) for verb, parameters in sides.items()}
        ranges = "; ".join(f"{verb} {text}" for verb, text in stated.items() if text)
        prototype, arguments = _prototype(prefix, contract), (x.name for x in contract.parameters)
        described[name] = Function(name, prototype, contract.summary, ranges, tuple(arguments))
    return described
