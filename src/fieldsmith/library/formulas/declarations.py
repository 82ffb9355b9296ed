"""The types and functions that a graph adds to the header."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fieldsmith.errors import InputError
from fieldsmith.library.functions import WIDTH
from fieldsmith.representations.graph import MASK, Formula, Graph, Record

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_RECORD_FUNCTIONS = {
    "pack": "{T}_packed *r, const {T} *a",
    "unpack": "{T} *r, const {T}_packed *a",
    "packed_select": "{T}_packed *r, const {T}_packed *a, const {T}_packed *b, uint32_t mask",
    "packed_cswap": "{T}_packed *a, {T}_packed *b, uint32_t mask",
    "packed_zeros": "const {T}_packed *a",
    "batch_pack": "{T}_batch *r, const {T} a[{B}]",
    "batch_unpack": "{T} r[{B}], const {T}_batch *a",
    "batch_set": "{T}_batch *r, size_t k, const {T}_packed *a",
    "batch_get": "{T}_packed *r, const {T}_batch *a, size_t k",
    "batch_fill": "{T}_batch *r, const {T}_packed *a",
    "batch_select": "{T}_batch *r, const {T}_batch *a, const {T}_batch *b, "
    "const uint32_t masks[{B}]",
    "batch_cswap": "{T}_batch *a, {T}_batch *b, const uint32_t masks[{B}]",
}


class Operand(NamedTuple):
    """A formula's result or argument, in the order of the C function and of its body's table."""

    name: str
    type: str
    is_result: bool


def operands(formula: Formula) -> list[Operand]:
    taken, stem, count = {each.name for each in formula.arguments}, "r", len(formula.results)
    while taken & {stem, *(f"{stem}{i}" for i in range(count))}:
        stem += "r"
    return [
        *(
            Operand(stem + f"{i}" * (count > 1), x.type, True)
            for i, x in enumerate(formula.results)
        ),
        *(Operand(each.name, each.type, False) for each in formula.arguments),
    ]


def function_names(graph: Graph) -> list[str]:
    """Return the public functions, without the library's prefix."""
    names = [f"{name}_{operation}" for name in graph.records for operation in _RECORD_FUNCTIONS]
    return names + [name + ending for name in graph.formulas for ending in ("", "_batch")]


def _prototype(result: str, symbol: str, parameters: Iterable[str]) -> str:
    text = f"{result} {symbol}({', '.join(each.replace(' ', '~') for each in parameters)})"
    wrapped = textwrap.fill(text, WIDTH - 4, subsequent_indent="    ", break_long_words=False)
    return wrapped.replace(f"{result}\n   ", result).replace("~", " ")


def record_prototypes(library: str, record: Record) -> dict[str, str]:
    """Return them by operation."""
    stem = f"{library}_{record.name}"
    return {
        each: _prototype(
            "uint32_t" if each == "packed_zeros" else "void",
            f"{stem}_{each}",
            parameters.format(T=stem, B=f"{library}_BATCH").split(", "),
        )
        for each, parameters in _RECORD_FUNCTIONS.items()
    }


def formula_prototype(library: str, formula: Formula, form: str, *, numbered: bool = False) -> str:
    """`form` is packed or batch. Numbered parameters cannot clash with a C file's private names."""

    def parameter(index: int, operand: Operand) -> str:
        name = f"x{index}" if numbered else operand.name
        if operand.type != MASK:
            return f"{'' if operand.is_result else 'const '}{library}_{operand.type}_{form} *{name}"
        return f"const uint32_t {name}[{library}_BATCH]" if form == "batch" else f"uint32_t {name}"

    symbol = f"{library}_{formula.name}" + "_batch" * (form == "batch")
    return _prototype("void", symbol, (parameter(*each) for each in enumerate(operands(formula))))


def all_prototypes(library: str, graph: Graph) -> Iterator[str]:
    for record in graph.records.values():
        yield from record_prototypes(library, record).values()
    for formula in graph.formulas.values():
        yield from (formula_prototype(library, formula, form) for form in ("packed", "batch"))


def as_comment(text: str) -> str:
    """Return the user's text in a form that stays inside a C comment."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", " ".join(printable.split()))


def require_free_names(library: str, graph: Graph, others: Iterable[str]) -> None:
    """Refuse a graph whose C names clash with each other, or with any in the `others`' C."""
    functions = function_names(graph)
    names = [*functions, *(f"{each}_" for each in functions)]
    for record in graph.records.values():
        names += [f"{record.name}_packed", f"{record.name}_batch"]
        names += [record.name] * bool(record.fields)
    members = [each.name for record in graph.records.values() for each in record.fields]
    members += (each.name for formula in graph.formulas.values() for each in formula.arguments)
    own = Counter(f"{library}_{each}" for each in names)
    code = (re.sub(r"#include .*", "", _COMMENT.sub(" ", text)) for text in others)
    taken = {word for text in code for word in re.findall(r"\w+", text)}
    clashes = [each for each, count in own.items() if count > 1 or each in taken]
    clashes += (x for x in members if x in own or (x.startswith(f"{library}_") and x in taken))
    if clashes:
        raise InputError(
            f"with these formulas, {clashes[0]} would be two things in C",
            "rename the formula, record, field or argument behind it; nothing was written",
        )
