"""Pointers that were cast. Each reaches one object or array, as a row of words of one width."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from fieldsmith.proof.c.objects import (
    ANY_WORD,
    Array,
    Int,
    Opaque,
    Pointer,
    Struct,
    Type,
)
from fieldsmith.proof.program import DEFINED, READABLE, RefusalError


def _parts(kind: Array | Struct) -> tuple[Type, ...]:
    return kind.members if isinstance(kind, Struct) else (kind.item,) * kind.length


def _layout(kind: Type) -> tuple[int, int]:
    """Return the bytes in each word, and their number. Words of one width need no padding."""
    if isinstance(kind, Int | Opaque):
        return kind.bits // 8, 1
    if isinstance(kind, Array):
        width, count = _layout(kind.item)
        return width, count * kind.length
    found = [*map(_layout, kind.members)] if isinstance(kind, Struct) else []
    if len({width for width, _ in found}) != 1:
        raise RefusalError(READABLE, "the prover does not know the size of this type")
    return found[0][0], sum(count for _, count in found)


def size_of(kind: Type) -> int:
    width, count = _layout(kind)
    return width * count


def _words(pointer: Pointer, kind: Type) -> Iterator[tuple[Pointer, Type]]:
    if not isinstance(kind, Array | Struct):
        yield pointer, kind
        return
    for index, part in enumerate(_parts(kind)):
        yield from _words(Pointer(pointer.cells[pointer.at], index), part)


class Flat(NamedTuple):
    words: list[tuple[Pointer, Type]]
    """Each with the type that it was declared to have."""
    offset: int
    """In bytes."""
    kind: Type

    @staticmethod
    def of(pointer: "Pointer | Flat", kind: Type) -> "Flat":
        if isinstance(pointer, Flat):
            return pointer
        cells, at = pointer
        reach = range(len(cells)) if cells.is_array else range(at, at + 1)
        words = [word for index in reach for word in _words(Pointer(cells, index), kind)]
        return Flat(words, (at - reach[0]) * size_of(kind), kind)

    @property
    def _width(self) -> int:
        return size_of(self.words[0][1])

    def _outside(self) -> RefusalError:
        name = self.words[0][0].cells.variable.name
        return RefusalError(DEFINED, f"this reaches outside {name}, or into the middle of a word")

    def moved(self, by: int) -> "Flat":
        offset = self.offset + by * size_of(self.kind)
        if not 0 <= offset <= len(self.words) * self._width:
            raise self._outside()
        return self._replace(offset=offset)

    def word(self, index: int, kind: Type) -> Pointer:
        """Return a word after this address. Only one of a union may be used as another type."""
        first, rest = divmod(self.offset, self._width)
        if rest or first + index >= len(self.words):
            raise self._outside()
        pointer, declared = self.words[first + index]
        if kind != declared and (declared, size_of(kind)) != (ANY_WORD, self._width):
            raise RefusalError(DEFINED, f"{pointer.cells.variable.name} is used as another type")
        return pointer

    def targets(self) -> Any:
        """Return the words that it points to, in lists that are nested as its type is."""
        index = -1

        def nested(kind: Type) -> Any:
            nonlocal index
            if isinstance(kind, Array | Struct):
                return [*map(nested, _parts(kind))]
            return self.word(index := index + 1, kind)

        return nested(self.kind)
