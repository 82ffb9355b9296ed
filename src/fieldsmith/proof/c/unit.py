"""A translation unit: its declarations, each parsed when it is first needed."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from pycparser import c_parser

from fieldsmith.proof.c.inline_assembly import INLINE_ASSEMBLY, as_call
from fieldsmith.proof.c.tokens import Place, SourceError, Token
from fieldsmith.proof.program import READABLE

Node = Any
"""Of pycparser's syntax tree."""

VECTOR, ALIGNED = "__pair", "__aligned"
"""Stand for a vector of two words, and for a last member whose size is its type's alignment."""
STANDARD_TYPES = (
    VECTOR,
    "size_t",
    *(f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64)),
)

# What may be left out of the text without changing what the program computes.
_ATTRIBUTE = r"(?:unused|used|always_inline|noinline|externally_visible|sysv_abi)"
_IGNORED = re.compile(
    rf"__attribute__ \( \( {_ATTRIBUTE}(?: , {_ATTRIBUTE})* \) \)|__extension__"
    r'|(?:__)?inline(?:__)?(?= )|_Pragma \( "(?:clang loop unroll\(full\)|GCC unroll \d+)" \)'
)
_ALIGNMENT = r"__attribute__ \( \( aligned \( (\d+) \)(?: , unused)? \) \)"
_RESPELLED = {
    re.compile(rf"{_ALIGNMENT}(?= =)"): "",
    re.compile(rf"}} {_ALIGNMENT}"): rf"uint8_t {ALIGNED} [ \1 ] ; }}",
    re.compile(
        r"typedef uint64_t __attribute__ \( \( vector_size \( 16 \) , aligned \( 8 \) ,"
        r" may_alias \) \)"
    ): f"typedef {VECTOR}",
}
# Without this word, a function that asks the processor for its features cannot be parsed.
_QUERY = re.compile(r'__asm__(?= volatile \( "(?:cpuid|xgetbv)" :)')
_EXPORT = re.compile(r'__asm__ \( "\.protected " "\w+" \) ;|extern __typeof__ \( (\w+) \) \1 ;')
_FORWARDER = re.compile(r"static void (\w+)_ \( ([\w *,\[\]]+) \) \{ \1 \( ([\w ,]+) \) ; \}")
_STARTS = {"__attribute__", "__extension__", "__inline__", "inline", "_Pragma", "__asm__"}
_BEFORE_ATTRIBUTE = {("}", "__attribute__"), ("typedef", "uint64_t")}


class Declaration(NamedTuple):
    words: tuple[str, ...]
    places: list[Place]
    """Of each word. In the text that is parsed, each has a line to itself."""

    @property
    def is_function(self) -> bool:
        return self.words[-1] == "}"


def _plain(tokens: list[Token]) -> Iterator[Token]:
    """Drop the harmless extensions of C, and spell the others in plain C."""
    at = 0
    while at < len(tokens):
        token, found = tokens[at], None
        is_start = token.text in _STARTS or (
            token.text in ("}", "typedef")
            and tuple(each.text for each in tokens[at : at + 2]) in _BEFORE_ATTRIBUTE
        )
        if is_start:
            text = " ".join(each.text for each in tokens[at : at + 80])
            if found := INLINE_ASSEMBLY.match(text):
                yield from (Token(word, token.place) for word in as_call(found[0]).split())
            for pattern, spelling in _RESPELLED.items():
                if not found and (found := pattern.match(text)):
                    yield from (Token(word, token.place) for word in found.expand(spelling).split())
            found = found or _IGNORED.match(text) or _QUERY.match(text)
        if not found:
            yield token
        at += len(re.findall(r'"[^"]*"|\S+', found[0])) if found else 1


def _declarations(tokens: list[Token]) -> Iterator[Declaration]:
    words, places, depth, is_body = list[str](), list[Place](), 0, False
    for token in _plain(tokens):
        if token.text == "{" and not depth:
            is_body = words[-1:] == [")"] and "=" not in words
        depth += (token.text == "{") - (token.text == "}")
        words.append(token.text)
        places.append(token.place)
        if not depth and (token.text == ";" or (token.text == "}" and is_body)):
            if not _EXPORT.fullmatch(" ".join(words)):
                yield Declaration(tuple(words), places)
            words, places, is_body = [], [], False
    if words:
        raise SourceError(READABLE, "this declaration does not end", places[0])


@lru_cache(4096)
def _parsed(words: tuple[str, ...], types: tuple[str, ...]) -> list[Node]:
    names = "".join(f"typedef int {each}; " for each in types)
    nodes: list[Node] = c_parser.CParser().parse(names + "\n".join(words)).ext[len(types) :]
    return nodes


class Unit:
    def __init__(self, tokens: list[Token]) -> None:
        self.named: dict[str, Declaration] = {}
        """Each name's definition, or else its last declaration."""
        self._types, self.static = {*STANDARD_TYPES}, set[str]()
        synonyms = {"__builtin_ia32_sbb_u64": "__builtin_ia32_subborrow_u64"}
        for each in _declarations(tokens):
            if forwarded := self._forwarded(each.words):
                synonyms[each.words[2]] = forwarded
                continue
            # So builds that differ only in such names share their proofs.
            if not synonyms.keys().isdisjoint(each.words):
                pairs = zip_longest(each.words, each.words[1:])
                words = (synonyms.get(x, x) if after == "(" else x for x, after in pairs)
                each = each._replace(words=tuple(words))
            if odd := {"__asm__", "__attribute__", "_Pragma"}.intersection(each.words):
                place = each.places[each.words.index(min(odd))]
                raise SourceError(READABLE, f"the prover does not read this {min(odd)}", place)
            for name in self._names(each):
                old = self.named.get(name)
                if not old or not (old.is_function or "=" in old.words or "typedef" in old.words):
                    self.named[name] = each
                if "static" in each.words[: each.words.index(name)]:
                    self.static.add(name)

    def _forwarded(self, words: tuple[str, ...]) -> str | None:
        """If this function only passes its arguments to one of the same type, return that."""
        found = _FORWARDER.fullmatch(" ".join(words)) if words[:2] == ("static", "void") else None
        if not found or found[1] not in self.named or f"{found[1]}_" in self.named:
            return None
        has_type = " ".join(self.named[found[1]].words) == f"void {found[1]} ( {found[2]} ) ;"
        names = [each.partition("[")[0].split()[-1] for each in found[2].split(",")]
        return found[1] if has_type and found[3] == " , ".join(names) else None

    def _names(self, declaration: Declaration) -> Iterator[str]:
        """A function is named before its first parenthesis, so its body need not be parsed."""
        words = declaration.words
        if "(" in words and not {"=", "{", "[", "typedef"} & {*words[: words.index("(")]}:
            if not (name := words[words.index("(") - 1]).isidentifier() or name in self._types:
                raise SourceError(READABLE, "this declarator is unusual", declaration.places[0])
            yield name
            return
        for node in self.parse(declaration):
            if type(node).__name__ == "Typedef":
                self._types.add(node.name)
            inner = node.type
            while hasattr(inner, "type"):
                inner = inner.type
            if getattr(inner, "values", None):
                yield from (each.name for each in inner.values.enumerators)
            if getattr(inner, "decls", None) and inner.name:
                self.named[f"struct {inner.name}"] = declaration
            yield from [node.name] if node.name else ()

    def parse(self, declaration: Declaration) -> list[Node]:
        types = tuple(sorted(self._types.intersection(declaration.words)))
        try:
            return _parsed(declaration.words, types)
        except c_parser.ParseError as error:
            line = re.search(r":(\d+):", str(error))
            place = declaration.places[
                min(int(line[1]), len(declaration.places)) - 1 if line else 0
            ]
            raise SourceError(READABLE, "the prover cannot parse this", place) from None

    def text_behind(self, name: str, apart: Collection[str]) -> frozenset[tuple[str, ...]]:
        """Return a function's words, with those of all that it names, directly or not.

        Of the functions in `apart`, only the prototypes are taken.
        """
        found, pending, seen = set(), [name], {name}
        while pending:
            words = self.named[each := pending.pop()].words
            if each != name and each in apart and "{" in words:
                words = words[: words.index("{")]
            found.add(words)
            fresh = {
                x for word in {*words} for x in (word, f"struct {word}") if x in self.named
            } - seen
            seen |= fresh
            pending += fresh
        return frozenset(found)
