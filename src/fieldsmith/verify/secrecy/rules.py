"""What an instruction does to secrecy, as steps on cells of 64 bits. follow.c runs them."""

import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

VECTORS, _LOADED, _STORED, _SCRATCH, CELLS = 64, 128, 144, 160, 162
"""The first cell of each kind. Below the vectors lie the general registers and the flags."""
ALWAYS = 14
ONES = (1 << 64) - 1


class Action(IntEnum):
    TAKE = 0
    PUT = 1
    RESET = 2
    UPWARD = 3
    EVERYWHERE = 4
    REQUIRE = 5


class Leak(IntEnum):
    BRANCH = 1
    ADDRESS = 2
    DIVISION = 3
    UNKNOWN = 4
    """The instruction has no rule, so anything may leak."""


class Bits(NamedTuple):
    """A run of bits, counted through the cells."""

    start: int = 0
    size: int = 0

    def part(self, start: int, size: int) -> "Bits":
        return Bits(self.start + start, size)

    def lanes(self, width: int) -> list["Bits"]:
        return [self.part(at, width) for at in range(0, self.size, width)]

    def pieces(self) -> Iterator[tuple[int, int, int]]:
        """Yield each cell that it lies in, where it starts there, and how many bits it has."""
        at, end = self.start, self.start + self.size
        while at < end:
            size = min(end - at, 64 - at % 64)
            yield at // 64, at % 64, size
            at += size


def cell(number: int, size: int = 64) -> Bits:
    return Bits(64 * number, size)


LOADED, STORED, SCRATCH = cell(_LOADED), cell(_STORED), cell(_SCRATCH)
"""What an instruction reads from memory and what it writes there, lowest address first."""
NOTHING = Bits()
"""A constant."""


class Step(NamedTuple):
    action: Action
    cell: int = 0
    right: int = 0
    left: int = 0
    mask: int = 0


class Rule:
    """Each method adds steps. A later one sees what an earlier one wrote."""

    def __init__(self) -> None:
        self.conditions, self.checks, self.effects = list[Step](), list[Step](), list[Step]()
        self.condition, self.is_in_it_block = ALWAYS, False
        self.uses_memory = self.is_branch = False

    @staticmethod
    def _taken(sources: Iterable[Bits], mask: int = ONES) -> list[Step]:
        pieces = (piece for each in sources for piece in each.pieces())
        taken = (Step(Action.TAKE, at, low, 0, mask & (1 << size) - 1) for at, low, size in pieces)
        return [Step(Action.RESET), *taken]

    def _put(self, results: Iterable[Bits]) -> None:
        pieces = (piece for each in results for piece in each.pieces())
        self.effects += (Step(Action.PUT, at, 0, low, (1 << size) - 1) for at, low, size in pieces)

    def only_if(self, condition: int, flags: Iterable[Bits]) -> None:
        self.condition, self.conditions = condition, self._taken(flags)

    def require_public(self, leak: Leak, *sources: Bits, is_loaded: bool = False) -> None:
        """It is checked before the instruction runs, unless what it `is_loaded` first."""
        self.is_branch |= leak is Leak.BRANCH
        steps = self.effects if is_loaded else self.checks
        steps += (*self._taken(sources), Step(Action.REQUIRE, leak))

    def access(self, *address: Bits) -> None:
        self.uses_memory = True
        self.require_public(Leak.ADDRESS, *address)

    def refuse(self) -> None:
        self.checks.append(Step(Action.REQUIRE, Leak.UNKNOWN, mask=1))

    def mix(self, results: Iterable[Bits], sources: Iterable[Bits]) -> None:
        """Any bit of a result may depend on any bit of a source."""
        self.effects += (*self._taken(sources), Step(Action.EVERYWHERE))
        self._put(results)

    def clear(self, *results: Bits) -> None:
        self.mix(results, ())

    def carry(self, result: Bits, sources: Iterable[Bits]) -> None:
        """Each bit of a word depends on those at or below its place, as in a sum or a product."""
        self.effects += (*self._taken(sources), Step(Action.UPWARD))
        self._put([result])

    def overlay(self, result: Bits, sources: Iterable[Bits], mask: int = ONES) -> None:
        """Each bit of a word depends on those at its place, if it is in the mask."""
        self.effects += self._taken(sources, mask)
        self._put([result])

    def copy(self, results: Sequence[Bits], sources: Sequence[Bits]) -> None:
        """Move bits in order, from sources end to end to results end to end. The rest is public."""
        left = [piece for each in sources for piece in each.pieces()][::-1]
        for at, low, size in (piece for each in results for piece in each.pieces()):
            self.effects.append(Step(Action.RESET))
            filled = 0
            while left and filled < size:
                source, start, count = left.pop()
                used = min(count, size - filled)
                self.effects.append(Step(Action.TAKE, source, start, filled, (1 << used) - 1))
                left += [(source, start + used, count - used)] * (used < count)
                filled += used
            self.effects.append(Step(Action.PUT, at, 0, low, (1 << size) - 1))

    def mix_lanes(self, result: Bits, sources: Sequence[Bits], width: int) -> None:
        """A compiler may keep a loop's counter in one lane, and a secret in the next."""
        for at in range(0, result.size, width):
            self.mix([result.part(at, width)], (each.part(at, width) for each in sources))

    def shuffle(self, result: Bits, parts: Sequence[Bits]) -> None:
        """As `copy`, where the result may be among the sources."""
        self.copy([SCRATCH.part(0, result.size)], parts)
        self.copy([result], [SCRATCH.part(0, result.size)])

    def packed(self, size: int) -> bytes:
        """As a `struct rule`, for an instruction of so many bytes."""
        steps, checks_at = self.conditions + self.checks + self.effects, len(self.conditions)
        places = checks_at, checks_at + len(self.checks), len(steps)
        facts = size, self.condition, self.is_in_it_block, self.uses_memory, self.is_branch
        head = struct.pack("3H5B5x", *places, *facts)
        return head + b"".join(struct.pack("4BQ", *each) for each in steps)


def interleaved(a: Sequence[Bits], b: Sequence[Bits]) -> list[Bits]:
    return [each for pair in zip(a, b, strict=True) for each in pair]


def split_operands(text: str) -> list[str]:
    """Split at the commas outside brackets and braces."""
    return re.findall(r"(?:\[[^]]*\]|\{[^}]*\}|[^,\[{ ])(?:\[[^]]*\]|\{[^}]*\}|[^,\[{])*", text)


class Reader(NamedTuple):
    """How an architecture's instructions are turned into rules."""

    rule: Callable[[str, str, str], Rule]
    """From a mnemonic, its operands as Capstone prints them, and any condition of an IT block."""
    arguments: tuple[Bits, ...]
    result: Bits
