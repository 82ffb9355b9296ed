"""The C preprocessor for assembly files, run under every set of predefined macros at once.

It knows #if and its kin, #define and #error. It refuses every other directive, and all text that
two compilers could split differently into comments, lines or tokens.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from fieldsmith.proof.program import UNDERSTOOD, RefusalError

T = TypeVar("T")
Ask = Callable[[str], bool]
"""Answers what only the compiler knows, such as `defined(__ELF__)` or `__GNUC__>4`."""

_MOST_OUTCOMES = 4096
_NAME = r"[A-Za-z_]\w*"
_STRING = r'"[^"\\\n]*"'
_C_STRING = r'"(?:[^"\\\n]|\\n)*"'
_COMMENT = r"'\w'|/\*(?s:.*?)\*/|//[^\n]*"
# Control characters, trigraphs, and a backslash that only some compilers join to the next line.
_UNSAFE_ANYWHERE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|\?\?[/=]|\\[ \t]+\n")
_UNSAFE_IN_CODE = r"'\w'|([\x80-\xff\\$'\"]|%:|/\*)"
_TOKEN = re.compile(rf"{_STRING}|\.?\d(?:[eEpP][+-]|[\w.])*|({_NAME})")
# Pragmas, macros that change as the file is read, and raw strings.
_UNSAFE_WORD = re.compile(r'_Pragma|__pragma|__LINE__|__COUNTER__|R"')
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)(.*)\n", re.MULTILINE)


class Passage(NamedTuple):
    """One or more lines of the file."""

    line: int
    text: str


class _Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: str


def _refusal(detail: str, line: int = 0) -> RefusalError:
    return RefusalError(UNDERSTOOD, detail, line)


def without_comments(text: str, *, is_c: bool = False) -> str:
    """Join continued lines and remove comments. Every line keeps its number.

    The only escape is that of a new line, in a string of C.
    """
    string = _C_STRING if is_c else _STRING

    def refuse(at: int, detail: str) -> RefusalError:
        return _refusal(f"compilers may disagree about {detail}", text.count("\n", 0, at) + 1)

    def blank(found: re.Match[str]) -> str:
        if found[0][0] != "/":
            return found[0]
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        if "\n" in found[0] and before.strip():
            raise refuse(found.start(), "a comment of several lines that begins after code")
        if re.search(r"#.*(include|embed).*<[^>]*$", before):
            raise refuse(found.start(), "a comment inside the name of a header")
        if found[0][1] == "/" and "/*" in found[0]:
            raise refuse(found.start(), "/* after //")
        return "\n" * found[0].count("\n") + " "

    text = text.replace("\r\n", "\n") + "\n"
    if found := _UNSAFE_ANYWHERE.search(text):
        raise refuse(found.start(), ascii(found[0]))
    if "\\\n" in text:
        continued = re.compile(r"^(?:.*\\\n)+.*", re.MULTILINE)
        text = continued.sub(lambda x: x[0].replace("\\\n", "") + "\n" * x[0].count("\n"), text)
    text = re.sub(f"{string}|{_COMMENT}", blank, text)
    for found in re.finditer(f"{string}|{_UNSAFE_IN_CODE}", text):
        if found[1]:
            raise refuse(found.start(), f"{found[1]!a} outside a /* comment */")
    return text


@lru_cache(1024)
def _split(text: str, separator: str) -> tuple[str, ...]:
    """Split at each separator that is outside all parentheses."""
    parts, depth = [""], 0
    for piece in re.split(rf"([()]|{re.escape(separator)})", text):
        depth += (piece == "(") - (piece == ")")
        if piece == separator and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return tuple(part.strip() for part in parts)


def _closing(text: str, opening: int) -> int | None:
    depth = 0
    for index in range(opening, len(text)):
        depth += (text[index] == "(") - (text[index] == ")")
        if not depth:
            return index
    return None


def holds(condition: str, ask: Ask) -> bool:
    """Evaluate the condition of an #if. What is not `defined`, !, && or || goes to `ask` whole."""
    condition = condition.strip()
    if len(_split(condition, "?")) == len(_split(condition, ",")) == 1:
        for operator, combine in (("||", any), ("&&", all)):
            if len(parts := _split(condition, operator)) > 1:
                return combine(holds(part, ask) for part in parts)
        operand = condition.lstrip("! \t")
        is_negated = condition.count("!", 0, len(condition) - len(operand)) % 2 == 1
        if found := re.fullmatch(rf"defined(?:\s+({_NAME})|\s*\(\s*({_NAME})\s*\))", operand):
            return ask(f"defined({found[1] or found[2]})") != is_negated
        if operand.startswith("(") and _closing(operand, 0) == len(operand) - 1:
            return holds(operand[1:-1], ask) != is_negated
        if re.fullmatch(_NAME, operand):
            return ask(operand) != is_negated
        if operand in ("0", "1"):
            return (operand == "1") != is_negated
    return ask(" ".join(condition.split()))


def every_outcome(
    run: Callable[[Ask], T], given: Mapping[str, bool]
) -> Iterator[tuple[dict[str, bool], T]]:
    """Yield each way to answer the questions that `run` asks, with what it then returns."""
    pending = [dict(given)]

    def ask(answers: dict[str, bool], question: str) -> bool:
        if question not in answers:
            pending.append(answers | {question: True})
        return answers.setdefault(question, False)

    for _ in range(_MOST_OUTCOMES):
        answers = pending.pop()
        yield answers, run(partial(ask, answers))
        if not pending:
            return
    raise _refusal(f"the file's conditions have more than {_MOST_OUTCOMES} outcomes")


def _substituted(macro: _Macro, arguments: tuple[str, ...], expand: Callable[[str], str]) -> str:
    """Return a macro's body with its arguments, which are expanded unless ## joins them."""
    names = macro.parameters or ()
    if names[-1:] == ("__VA_ARGS__",):
        arguments = (*arguments[: len(names) - 1], ", ".join(arguments[len(names) - 1 :]))
    if len(names) != len(arguments) and (names or any(arguments)):
        raise _refusal("a macro is given the wrong number of arguments")
    given, body = dict(zip(names, arguments, strict=False)), macro.body

    def argument(token: re.Match[str]) -> str:
        if token[1] not in given:
            return token[0]
        is_joined = body.endswith("##", 0, token.start()) or body.startswith("##", token.end())
        return given[token[1]] if is_joined else expand(given[token[1]])

    if any("##" in each for each in arguments):
        raise _refusal("a macro's argument has ##")
    return _TOKEN.sub(argument, body).replace("##", "")


def _expanded(text: str, macros: Mapping[str, _Macro], inside: tuple[str, ...] = ()) -> str:
    """Expand one line. A macro may not call itself, nor take arguments from after its own end."""
    result, at = "", 0
    while token := _TOKEN.search(text, at):
        result, at, name = result + text[at : token.start()], token.end(), token[1]
        macro, is_called = macros.get(name), text[at:].lstrip().startswith("(")
        if macro is None or (macro.parameters is not None and not is_called):
            result += token[0]
            continue
        arguments: tuple[str, ...] = ()
        if macro.parameters is not None:
            opening = text.index("(", at)
            if (end := _closing(text, opening)) is None or '"' in text[opening:end]:
                raise _refusal(f"the arguments of {name} span lines, or hold a string")
            arguments, at = _split(text[opening + 1 : end], ","), end + 1
        if name in inside:
            raise _refusal(f"the macro {name} expands to itself")
        body = _substituted(macro, arguments, lambda each: _expanded(each, macros, inside))
        body = _expanded(body, macros, (*inside, name))
        if re.match(r"\w|\s*\(", text[at:]) or _UNSAFE_WORD.search(body):
            raise _refusal(f"the expansion of {name} joins what follows it, or is a pragma")
        result += body
    return result + text[at:]


class Preprocessor:
    """`includes` are the headers that the file may name. They are taken to have no effect."""

    def __init__(self, content: bytes, includes: tuple[str, ...] = ()) -> None:
        text, self._includes = without_comments(content.decode("latin-1")), includes
        if word := _UNSAFE_WORD.search(text):
            line = text.count("\n", 0, word.start()) + 1
            raise _refusal(f"compilers may disagree about {word[0]}", line)
        self._items: list[tuple[int, str | None, str]] = []
        """Each directive's line, name and operand, and with no name, the text between them."""
        pieces, line = _DIRECTIVE.split(text), 1
        names = {
            found[0]
            for name, rest in zip(pieces[1::3], pieces[2::3], strict=True)
            if name == "define" and (found := re.search(_NAME, rest))
        }
        uses = re.compile(rf"\b(?:{'|'.join(names) or '(?!)'})\b")
        for at in range(0, len(pieces), 3):
            if pieces[at].strip():
                self._items.append((line, None, pieces[at]))
            line += pieces[at].count("\n") + 1
            if at + 1 < len(pieces):
                self._items.append((line - 1, pieces[at + 1], pieces[at + 2].strip()))
        self._uses = uses
        self._parted: dict[int, list[tuple[Passage, bool]]] = {}
        self._done: dict[object, tuple[Passage, ...]] = {}

    def run(self, ask: Ask) -> tuple[tuple[Passage, ...], ...] | None:
        """Return the text that the assembler sees, in groups; or None after an #error."""
        macros: dict[str, _Macro] = {}
        groups: list[tuple[Passage, ...]] = []
        taken: list[bool | None] = []  # for each open #if: None once no later branch can be taken

        def knowing(question: str) -> bool:
            if named := macros.keys() & set(re.findall(_NAME, question)):
                if question != f"defined({min(named)})":
                    raise _refusal(f"a condition computes with the macro {min(named)}")
                return True
            return ask(question)

        for line, name, rest in self._items:
            try:
                if name in ("if", "ifdef", "ifndef"):
                    test = rest if name == "if" else f"{'!' * (name == 'ifndef')}defined({rest})"
                    taken.append(holds(test, knowing) if all(taken) else None)
                elif name in ("elif", "else") and taken:
                    is_open = taken[-1] is False
                    taken[-1] = (name == "else" or holds(rest, knowing)) if is_open else None
                elif name == "endif" and taken:
                    taken.pop()
                elif name not in (None, "define", "error", "include"):
                    raise _refusal(
                        f"#{name} is no directive that the prover reads; is it a comment?"
                    )
                elif not all(taken):
                    continue
                elif name is None:
                    groups.append(self._group(line, rest, macros))
                elif name == "define":
                    self._define(rest, macros)
                elif name == "error":
                    return None
                elif rest not in self._includes:
                    raise _refusal("the prover reads no #include")
            except RefusalError as refusal:
                refusal.line = refusal.line or line
                raise
        return tuple(groups)

    @staticmethod
    def _define(text: str, macros: dict[str, _Macro]) -> None:
        found = re.fullmatch(rf"({_NAME})(?:\(([\w, .]*)\)|(?!\())(?!\w)(.*)", text)
        body = re.sub(r"\s*##\s*", "##", found[3].strip()) if found else ""
        if not found or found[1] in macros or "#" in body.replace("##", ""):
            raise _refusal("this macro is malformed, is defined twice, or has a lone #")
        listed = (found[2] or "").replace("...", " __VA_ARGS__").split(",")
        names = tuple(name.strip() for name in listed if name.strip())
        if not all(re.fullmatch(_NAME, name) for name in names) or "__VA_OPT__" in body:
            raise _refusal("this macro's parameters are not plain names")
        macros[found[1]] = _Macro(None if found[2] is None else names, body)

    def _group(self, line: int, text: str, macros: dict[str, _Macro]) -> tuple[Passage, ...]:
        """Return the text between two directives. Lines that name no macro stay together."""
        key = (line, *macros.items())
        if key not in self._done:
            expand = lru_cache(None)(lambda each: _expanded(each, macros))
            if line not in self._parted:
                self._parted[line] = list(self._part(line, text))
            passages = []
            for passage, has_macro in self._parted[line]:
                try:
                    passages.append(
                        Passage(passage.line, expand(passage.text)) if has_macro else passage
                    )
                except RefusalError as refusal:
                    refusal.line = passage.line
                    raise
            self._done[key] = tuple(passages)
        return self._done[key]

    def _part(self, line: int, text: str) -> Iterator[tuple[Passage, bool]]:
        at = 0
        while found := self._uses.search(text, at):
            start, end = text.rfind("\n", 0, found.start()) + 1, text.index("\n", found.end())
            yield Passage(line, text[at:start]), False
            line += text.count("\n", at, start)
            yield Passage(line, text[start:end]), True
            at, line = end + 1, line + 1
        yield Passage(line, text[at:]), False
