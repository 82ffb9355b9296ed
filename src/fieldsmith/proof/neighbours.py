"""Looks in the folder's other files for anything that would take the place of a proved kernel.

This reads names in text. It catches a definition, an alias or a macro that spells a kernel's name;
what the C really calls is for `check` to test.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path

from fieldsmith.proof.preprocessor import every_outcome, holds
from fieldsmith.proof.program import IN_ASSEMBLY, SAME_CODE, UNRIVALLED, RefusalError
from fieldsmith.proof.subject import Subject

_SOURCES = (".c", ".h", ".s", ".S", ".cc", ".cpp", ".hpp", ".inc")
_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|/\*.*?\*/|//[^\n]*""", re.S)
_CONDITIONAL = re.compile(r"\s*#\s*(ifn?def|if|el|endif)(.*)")
_ARGUMENTS = r"\s*\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*\)"
_ENDS_USE = re.compile(rf"(?:{_ARGUMENTS})?\s*[;,)}}]")
_KEEPS_MACRO = re.compile(r'\s*#\s*(undef|ifn?def|pragma\s+(push|pop)_macro\s*\(\s*")\s*')


@cache
def _can_hold(condition: str) -> bool:
    return any(value for _, value in every_outcome(partial(holds, condition), {}))


def _compiled_with_assembly(path: Path, known: str) -> str:
    """Return a file less its comments, and the lines that the condition `known` rules out."""
    text = path.read_text(encoding="latin-1")
    text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    if re.search(r"#\s*(undef|define)\s+__", text):
        return text
    lines = text.split("\n")
    groups: list[tuple[bool, bool]] = []  # whether this branch, and every later one, is ruled out
    for index, line in enumerate(lines):
        if not (found := _CONDITIONAL.match(line)):
            lines[index] = "" if any(is_out for is_out, _ in groups) else line
        elif found[1] == "if" and any(name in known for name in re.findall(r"\w{4,}", found[2])):
            may_hold, may_fail = (_can_hold(f"({known}) && {x}({found[2]})") for x in ("", "!"))
            groups.append((not may_hold, not may_fail))
        elif found[1].startswith("if"):
            groups.append((False, False))
        elif groups:
            later = groups.pop()[1]
            groups += [(later, later)] * (found[1] == "el")
    return "\n".join(lines)


def _rivals_in(text: str, symbols: str) -> Iterator[re.Match[str]]:
    """Yield each mention of a symbol but for a declaration, a call and a value in a list."""
    for found in re.finditer(rf"\b_?({symbols})\b", text):
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        after = text[found.end() : found.end() + 2000]
        if re.fullmatch(r"\s*#\s*define\s+", before):
            # Under a sanitizer, the header sends calls through a wrapper of this name.
            is_plain = after.partition("\n")[0].strip() == f"{found[0]}_"
        elif before.count('"') % 2 or re.match(r"\s*#\s*(?!define)|\s*\.", before):
            is_plain = bool(_KEEPS_MACRO.fullmatch(before))
        else:
            is_plain = before.lstrip().startswith("#") or bool(_ENDS_USE.match(after))
        if not is_plain:
            yield found


def _build(cmake: Path) -> tuple[str, list[str]]:
    """Return the build file less its comments, and the library's sources."""
    text = re.sub(r"#.*", "", cmake.read_text(encoding="latin-1"))
    library = re.search(r"add_library\(([^)]*)\)", text)
    return text, library[1].replace('"', " ").split() if library else []


def _texts(paths: Iterable[Path], subject: Subject) -> dict[Path, str]:
    """Return what is compiled of each file, in a build that has the subject's assembly."""
    known = subject.files[0].dialect.condition if subject.files else ""
    texts = {x: _compiled_with_assembly(x, known) for x in sorted(paths) if x.is_file()}
    if not subject.files:
        return texts
    # The header has a macro that is 1 where the assembly is built, and the C tests that.
    macro = f"{subject.name}_ASSEMBLY"
    settings = re.findall(rf"#\s*(\w+)\s+{macro}\b(.*)", "\n".join(texts.values()))
    if [(x, y.strip()) for x, y in settings if x in ("define", "undef")] != [("define", "1")]:
        return texts
    return {path: _compiled_with_assembly(path, f"({known}) && {macro}") for path in texts}


def rivals_of_c(
    folder: Path, homes: Mapping[str, str], symbols: Collection[str], subject: Subject
) -> Iterator[tuple[str, RefusalError]]:
    """As `rivals`, for the C that was proved. The prover has read the files in `homes` itself."""
    paths = {*folder.glob("*.[ch]")}
    if (cmake := folder / "CMakeLists.txt").is_file():
        listed = _build(cmake)[1]
        paths |= {folder / each for each in listed if each.endswith(".c")}
        for symbol in (each for each in symbols if homes[each] not in listed):
            detail = f"the library is built without {homes[symbol]}"
            yield cmake.name, RefusalError(UNRIVALLED, detail, 0, symbol)
    for path, text in _texts(paths - {*map(folder.joinpath, homes.values())}, subject).items():
        if path.suffix != ".c":
            continue
        for found in re.finditer(rf"\b(\w+){_ARGUMENTS}\s*\{{", text):
            if found[1] in symbols:
                line = text.count("\n", 0, found.start()) + 1
                yield path.name, RefusalError(UNRIVALLED, "it is defined here", line, found[1])


def rivals(
    folder: Path, subject: Subject, kernels: Iterable[str]
) -> Iterator[tuple[str, RefusalError]]:
    """Given the kernels' symbols, yield the name of each file at fault, with the fault."""
    symbols = "|".join(kernels)
    proved, paths = [each.name for each in subject.files], {*folder.iterdir()}
    if (cmake := folder / "CMakeLists.txt").is_file():
        text, listed = _build(cmake)
        paths |= {folder / each for each in listed}
        for missing in (each for each in proved if each not in listed):
            yield cmake.name, RefusalError(IN_ASSEMBLY, f"the library is built without {missing}")
        if found := re.search(rf"({symbols})\b", text):
            yield cmake.name, RefusalError(UNRIVALLED, "the build names it", 0, found[0])
        # Mnemonics, registers and labels are in lower case, and build settings are not.
        for macro in re.findall(r'(?:-D\s*|definitions\([^)]*?[\s"])([a-z]\w*)=', text):
            yield cmake.name, RefusalError(SAME_CODE, f"the build defines {macro} as a macro")

    paths = {x for x in paths if x.suffix in _SOURCES} - {*map(folder.joinpath, proved)}
    texts = _texts(paths, subject)
    for path, text in texts.items():
        for found in _rivals_in(text, symbols):
            line = text.count("\n", 0, found.start()) + 1
            yield (
                path.name,
                RefusalError(UNRIVALLED, "this is no declaration or call", line, found[1]),
            )
