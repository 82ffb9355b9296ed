"""The C preprocessor for the library's C files, under the macros of one build."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fieldsmith.proof.preprocessor import without_comments
from fieldsmith.proof.program import READABLE, RefusalError

_TOKEN = re.compile(
    r""""[^"\n]*"|'\w'|\.?\d(?:[eEpP][+-]|[\w.])*|\w+|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||\#\#"""
    r"|[-+*/%&|^<>=!]=|\S"
)
_HARMLESS_PRAGMA = re.compile(r"(GCC|clang) diagnostic .*")
_SYSTEM_HEADERS = ("<stddef.h>", "<stdint.h>")
# A build defines these only if it says so. Of any other name, the compiler or a header might.
_SETTINGS = re.compile(
    r"_WIN64|__(APPLE|ELF|PIC|OPTIMIZE|GNUC|SIZEOF_INT128|clang|unix|linux|x86_64|aarch64|arm"
    r"|thumb2?|wasm|sparc|ARM_ARCH_7M)__|__ARM_(ARCH(_PROFILE)?|FEATURE_DSP)|__riscv\w*|__cplusplus"
    r"|FIELDSMITH_\w+|ADD_CARRY|SUB_BORROW"
)
_BINARY: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
]


class Place(NamedTuple):
    file: str
    line: int


class Token(NamedTuple):
    text: str
    place: Place
    hidden: frozenset[str] = frozenset()
    """The macros that it came from, which it cannot call again."""


class SourceError(RefusalError):
    """A refusal that knows its file."""

    def __init__(self, claim: str, detail: str, place: Place) -> None:
        super().__init__(claim, detail, place.line)
        self.file = place.file

    def __reduce__(self) -> tuple[object, ...]:
        return SourceError, (self.claim, self.detail, Place(self.file, self.line)), vars(self)


class _Macro(NamedTuple):
    parameters: list[str] | None
    body: list[str]


@lru_cache(64)
def _lines(file: str, content: bytes) -> list[tuple[str, list[Token]]]:
    """Return each line that is not blank, with its tokens."""
    try:
        text = without_comments(content.decode("latin-1"), is_c=True)
    except RefusalError as refusal:
        raise SourceError(READABLE, refusal.detail, Place(file, refusal.line)) from None
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        place = Place(file, number)
        if tokens := [Token(each, place) for each in _TOKEN.findall(line)]:
            found.append((line.strip(), tokens))
    return found


def _value(words: list[str], level: int = 0) -> int:
    """Take an #if's expression from the end of the reversed words. A name counts as 0."""
    if level < len(_BINARY):
        value = _value(words, level + 1)
        while words and words[-1] in _BINARY[level]:
            value = _BINARY[level][words.pop()](value, _value(words, level + 1))
        return value
    word = words.pop()
    if word in ("!", "-"):
        operand = _value(words, level)
        return -operand if word == "-" else not operand
    if word == "(":
        value = _value(words)
        if words[-1] == "?":
            _, first, colon, second = words.pop(), _value(words), words.pop(), _value(words)
            value = {":": first if value else second}[colon]
        return {")": value}[words.pop()]
    if word.isidentifier():
        return 0
    # Only signed decimal numbers, so that comparisons are those of the integers.
    return ord(word[1]) if word[0] == "'" else int(re.findall(r"^(?:0|[1-9]\d{0,9})$", word)[0])


class _Reader:
    def __init__(self, folder: Path, library: str, predefined: Mapping[str, str]) -> None:
        self._library = library
        self._folder, self.tokens = folder, list[Token]()
        self._macros = {name: _Macro(None, _TOKEN.findall(x)) for name, x in predefined.items()}
        self._macros["__has_feature"] = _Macro(["sanitizer"], ["0"])
        self._pushed: dict[str, list[_Macro | None]] = {}

    def include(self, file: str, place: Place, depth: int = 0) -> None:
        if depth > 16 or not (self._folder / file).is_file():
            raise SourceError(READABLE, f"{file} is missing, or is included without end", place)
        taken: list[bool | None] = []  # for each open #if: None once no later branch can be taken
        text: list[Token] = []
        for line, tokens in _lines(file, (self._folder / file).read_bytes()):
            if tokens[0].text != "#":
                text += tokens if all(taken) else ()
                continue
            try:
                self.tokens += self._expanded(text)
                text = []
                self._directive(line, tokens, taken, depth)
            except (IndexError, KeyError):
                detail = "the prover does not read this directive"
                raise SourceError(READABLE, detail, tokens[0].place) from None
        self.tokens += self._expanded(text)

    def _directive(
        self, line: str, tokens: list[Token], taken: list[bool | None], depth: int
    ) -> None:
        name, rest = tokens[1].text, tokens[2:]
        operand = line.partition(name)[2].strip()
        if name in ("if", "ifdef", "ifndef"):
            taken.append(self._holds(name, rest) if all(taken) else None)
        elif name in ("elif", "else"):
            taken[-1] = (name == "else" or self._holds(name, rest)) if taken[-1] is False else None
        elif name == "endif":
            taken.pop()
        elif name not in ("define", "undef", "include", "pragma", "error"):
            raise KeyError(name)
        elif not all(taken):
            return
        elif name == "define":
            words, parameters = [each.text for each in rest[1:]], None
            if operand.startswith(f"{rest[0].text}("):
                listed = operand.partition("(")[2].partition(")")[0]
                if "." in listed:
                    raise KeyError(listed)
                parameters, words = (
                    re.findall(r"\w+", listed),
                    _TOKEN.findall(operand.split(")", 1)[1]),
                )
            self._macros[rest[0].text] = _Macro(parameters, words)
        elif name == "undef":
            self._macros.pop(rest[0].text, None)
        elif name == "include" and (found := re.fullmatch(r'"(\w+\.h)"', operand)):
            self.include(found[1], tokens[0].place, depth + 1)
        elif name == "pragma" and (found := re.fullmatch(r'(push|pop)_macro\("(\w+)"\)', operand)):
            stack = self._pushed.setdefault(found[2], [])
            if found[1] == "push":
                stack.append(self._macros.get(found[2]))
            elif macro := stack.pop():
                self._macros[found[2]] = macro
            else:
                self._macros.pop(found[2], None)
        elif not (
            (name == "include" and operand in _SYSTEM_HEADERS)
            or (name == "pragma" and _HARMLESS_PRAGMA.fullmatch(operand))
        ):
            raise KeyError(name)

    def _is_defined(self, name: str, place: Place) -> bool:
        if not (
            name in self._macros or name.startswith(self._library) or _SETTINGS.fullmatch(name)
        ):
            raise SourceError(
                READABLE, f"the prover does not know whether {name} is defined", place
            )
        return name in self._macros

    def _holds(self, directive: str, tokens: list[Token]) -> bool:
        place = tokens[0].place
        if directive.endswith("def"):
            return self._is_defined(tokens[0].text, place) == (directive == "ifdef")
        text = re.sub(
            r"\bdefined (?:\( (\w+) \)|(\w+))",
            lambda found: str(int(self._is_defined(found[1] or found[2], place))),
            " ".join(each.text for each in tokens),
        )
        expanded = self._expanded([Token(each, place) for each in text.split()])
        words = [")", *(each.text for each in reversed(expanded)), "("]
        if any(each.isidentifier() and self._is_defined(each, place) for each in words):
            raise KeyError(text)
        value = _value(words)
        if words:
            raise KeyError(text)
        return bool(value)

    def _expanded(self, tokens: list[Token]) -> list[Token]:
        pending, done = tokens[::-1], []
        while pending:
            token = pending.pop()
            macro = None if token.text in token.hidden else self._macros.get(token.text)
            is_called = bool(pending) and pending[-1].text == "("
            if macro is None or (macro.parameters is not None and not is_called):
                done.append(token)
                continue
            given, hidden = {}, token.hidden
            if macro.parameters is not None:
                arguments, closing = _arguments(pending, token)
                if len(arguments) != max(1, len(macro.parameters)):
                    raise SourceError(READABLE, "a macro has the wrong arguments", token.place)
                given = dict(zip(macro.parameters, arguments, strict=False))
                hidden &= closing.hidden
            hidden |= {token.text}
            body = self._substituted(macro.body, given, token.place)
            pending += (Token(x.text, token.place, x.hidden | hidden) for x in reversed(body))
        return done

    def _substituted(
        self, body: list[str], given: dict[str, list[Token]], place: Place
    ) -> list[Token]:
        out: list[Token] = []
        for before, word, after in zip(["", *body], body, [*body[1:], ""], strict=False):
            tokens = given.get(word, [Token(word, place)])
            if word == "##" or (word == "#" and after in given):
                continue
            if "##" not in (before, after) and before != "#":
                out += self._expanded(tokens) if word in given else tokens
            elif len(tokens) != 1 or not re.fullmatch(r"\w+", text := tokens[0].text):
                raise SourceError(READABLE, "# and ## are read only on single words", place)
            elif before == "##":
                out[-1] = Token(out[-1].text + text, place)
            else:
                out.append(Token(f'"{text}"' if before == "#" else text, place))
        return out


def _arguments(pending: list[Token], macro: Token) -> tuple[list[list[Token]], Token]:
    """Take a macro's arguments, and their closing parenthesis."""
    arguments, depth = [list[Token]()], 1
    pending.pop()
    while pending:
        token = pending.pop()
        depth += (token.text == "(") - (token.text == ")")
        if not depth:
            return arguments, token
        if token.text == "," and depth == 1:
            arguments.append([])
        else:
            arguments[-1].append(token)
    raise SourceError(READABLE, "a macro's arguments do not end", macro.place)


def preprocessed(
    folder: Path, library: str, file: str, predefined: Mapping[str, str]
) -> list[Token]:
    reader = _Reader(folder, f"{library}_", predefined)
    reader.include(file, Place(file, 0))
    return reader.tokens
