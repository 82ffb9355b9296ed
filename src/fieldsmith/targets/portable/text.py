"""Statements as lines of C. A run of them that steps through arrays becomes a loop."""

from collections.abc import Iterator, Sequence

from fieldsmith.targets.portable.variables import Item, Operand, Statement

_LEAST_LOOP = 4
_MULTIPLYING = ("accumulate", "multiply_add")


def _follows(before: Statement, after: Statement) -> bool:
    return before.pattern == after.pattern and all(
        y == (x.array, x.at + 1) if isinstance(x, Item) else x == y or type(x) is type(y) is int
        for x, y in zip(before.operands, after.operands, strict=True)
    )


def _runs(statements: Sequence[Statement], has_loops: bool) -> Iterator[Sequence[Statement]]:
    start = 0
    for end in range(1, len(statements) + 1):
        if not (has_loops and end < len(statements) and _follows(*statements[end - 1 : end + 1])):
            run, start = statements[start:end], end
            yield from [run] if len(run) >= _LEAST_LOOP else ([each] for each in run)


class Speller:
    """Of one file, whose functions share a table of constants."""

    def __init__(self) -> None:
        self.constants: list[int] = []
        self._places: dict[tuple[int, ...], int] = {}

    def _place(self, *words: int) -> int:
        if words not in self._places:
            self._places[words] = len(self.constants)
            self.constants += words
        return self._places[words]

    def _operand(self, column: Sequence[Operand], is_factor: bool) -> str:
        """Spell what one place holds in each statement of a run."""
        first, step = column[0], "i + " * (len(column) > 1)
        words = [each for each in column if isinstance(each, int)]
        if len(set(words)) > 1 or (is_factor and words and words[0].bit_count() > 1):
            first = Item("k", self._place(*words))
        if isinstance(first, Item):
            return f"{first.array}[{step}{first.at}]".replace(" + 0]", "]")
        return first if isinstance(first, str) else f"{first:#x}u" if first > 9 else str(first)

    def lines(self, statements: Sequence[Statement], *, has_loops: bool) -> Iterator[str]:
        note = ""
        for run in _runs(statements, has_loops):
            if run[0].note not in (note, ""):
                yield f"/* {(note := run[0].note)} */"
            is_factor = any(name in run[0].pattern for name in _MULTIPLYING)
            columns = zip(*(each.operands for each in run), strict=True)
            line = run[0].pattern.format(*(self._operand(each, is_factor) for each in columns))
            if len(run) > 1:
                yield f"for (int i = 0; i < {len(run)}; i++)"
            yield "    " * (len(run) > 1) + line
