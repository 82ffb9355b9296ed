"""Keeps the private names of each C file to that file, so that any files can share a translation
unit: those of one library, of several, and the user's own.

A C file opens with N_enter.h, which gives every private function, constant and type a prefix of
the file's own and sets aside any macro that has a private name. It closes with N_leave.h, which
undoes both, and forgets the include guards, so that the next file has its own copy of each header.
"""

import re
from collections.abc import Iterator
from itertools import product

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
# Macros that have the form FIELDSMITH_*_ are common to all libraries.
_MACRO = re.compile(r"^#define (?!FIELDSMITH_\w+_\b)(\w+)", re.MULTILINE)
_DECLARED = re.compile(
    r"^(?:static|CONSTANT|HELPER|MULTIPLYING|OWN_FRAME|ONE_FRAME|OUT_OF_LINE)"
    r"\b[\w *]*?(\w+)(?=\(|\[| =)"
    r"|^(?:__extension__ )?typedef [\w ]*?(\w+);"
    r"|^\} (?:__attribute__\S+ )?(\w+)"
    r"|\bstruct (\w+) \{",
    re.MULTILINE,
)
_ENUMERATION = re.compile(r"^enum \{(.*?)\}", re.MULTILINE | re.DOTALL)
# A comment lists the names that macros paste together, as in "Pasted names: {fp,fp2}_{get,put}".
_PASTED = re.compile(r"Pasted names:[\s*]+\{([\w,]+)\}_\{([\w,]+)\}")
_DEFINITION = re.compile(r"^(?:\w+_KERNEL\n)?(?:void|int|uint32_t) (\w+)\([^;{]*\{", re.MULTILINE)
_FIRST_LINE_OF_CODE = re.compile(r"^(?=#)", re.MULTILINE)


def _identifiers(text: str) -> Iterator[str]:
    for stems, endings in _PASTED.findall(text):
        yield from map("_".join, product(stems.split(","), endings.split(",")))
    code = _COMMENT.sub("", text)
    yield from map("".join, _DECLARED.findall(code))
    for constants in _ENUMERATION.findall(code):
        yield from re.findall(r"(?:^|,)\s*(\w+)", constants)


def private_names(texts: list[str]) -> tuple[list[str], list[str]]:
    """Return the macros that the files define, and their other names at file scope."""
    macros = {name for text in texts for name in _MACRO.findall(text)}
    others = {name for text in texts for name in _identifiers(text)}
    return sorted(macros), sorted(others - macros - {"__attribute__"})


def exporting(text: str) -> str:
    """Return C with the macro EXPORT of N_enter.h before each definition of a public function."""
    return _DEFINITION.sub(r"EXPORT(\1)\n\g<0>", text)


def enclosed(text: str, library: str, stem: str, condition: str = "") -> str:
    """Return a C file between N_enter.h and N_leave.h.

    The file is empty where the preprocessor's `condition`, if it has one, is false.
    """
    opening = f"#define {library}_PRIVATE_(name) {library}_{stem}_c_##name\n"
    opening += f'#include "{library}_enter.h"\n'
    closing = f'#include "{library}_leave.h"\n'
    if condition:
        opening, closing = f"{opening}#if {condition}\n", f"#endif\n{closing}"
    text = _FIRST_LINE_OF_CODE.sub(opening, exporting(text), count=1)
    return f"{text}\n{closing}"
