"""Memory and the stack, as the executor models them for every value domain.

No address is a number here. A pointer is an offset into a region, such as an operand or the stack,
and each access is checked against that region's bounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from fieldsmith.isa.convention import Convention
from fieldsmith.proof.program import IN_BOUNDS, PROBED, RESTORED, RefusalError

_MOST_STACK = 1 << 20


class VectorDomain(Protocol):
    """How a domain's vectors are made of words, lowest first. None is a word that is not known."""

    def from_words(self, words: Sequence[Any]) -> Any:
        """Return the vector of these words, or raise RefusalError if the domain has none."""

    def to_words(self, value: Any, count: int) -> Sequence[Any]: ...


class Bits:
    """The domain of vectors that are only copied: each is the tuple of its words."""

    def from_words(self, words: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(words)

    def to_words(self, value: tuple[Any, ...], count: int) -> Sequence[Any]:
        return value


@dataclass(eq=False, slots=True)
class Vector:
    """A value of a vector domain, in a register or in memory."""

    domain: VectorDomain
    value: Any
    count: int
    """Of the words that it fills."""
    start: int = 0
    """In memory: its offset in the region."""

    def words(self) -> Sequence[Any]:
        return self.domain.to_words(self.value, self.count)


@dataclass(eq=False, slots=True)
class Region:
    name: str
    size: int = 0
    writable: bool = False
    cells: dict[int, Any] = field(default_factory=dict)
    """By offset: a word, or the Vector that covers this word. A missing word may be anything."""
    alignment: int = 1
    phase: int = 0
    """The address of offset 0 is congruent to `phase` modulo `alignment`."""
    origin: int | None = None
    slack: int = 0
    """Only on the stack: offset 0 lies `origin` bytes above the stack pointer at entry, less an
    unknown amount of at most `slack`."""


class Pointer(NamedTuple):
    region: Region
    offset: int

    def moved(self, distance: int) -> "Pointer":
        return Pointer(self.region, self.offset + distance)

    def is_aligned(self, alignment: int) -> bool:
        region = self.region
        return not (region.alignment % alignment or (region.phase + self.offset) % alignment)


def span(place: Pointer, size: int, region: Region) -> tuple[int, int]:
    """Return the range of offsets in `region` that `size` bytes at `place` may cover."""
    own = place.region
    if own is region:
        return place.offset, place.offset + size
    if own.origin is None or region.origin is None:
        return 0, 0
    offset = own.origin + place.offset - region.origin
    return offset - own.slack, offset + size + region.slack


class Memory:
    """Loads and stores. Rounding a stack address down gives a region that overlaps the stack."""

    def __init__(self, convention: Convention) -> None:
        self._convention, self._word = convention, convention.word_bytes
        pushed = 0 if convention.link_register else self._word
        self.stack = Region(
            "the stack", 0, True, alignment=convention.call_alignment, phase=-pushed, origin=0
        )
        """Its offset 0 is the stack pointer at entry. The cells from there up are the caller's."""
        self.top = Pointer(self.stack, 0)
        self.stack_bytes = 0
        """The most stack that has been in use."""
        self._frames: dict[tuple[int, int], Region] = {}
        self._stacks = [self.stack]
        self._touched, self._touched_in = 0, self.stack
        """The highest that the lowest touched address may be, and its region."""

    def rounded_down(self, pointer: Pointer, alignment: int) -> Pointer | None:
        region, word = pointer.region, self._word
        if region.alignment % alignment == 0:
            return pointer.moved(-((region.phase + pointer.offset) % alignment))
        if region is not self.stack:
            return None
        key = origin, _ = pointer.offset // word * word, alignment
        if key not in self._frames:
            frame = Region("the aligned frame", 0, True, {}, alignment, 0, origin, alignment - word)
            self._frames[key] = frame
            self._stacks.append(frame)
        return Pointer(self._frames[key], 0)

    def move_top(self, top: object) -> None:
        if not isinstance(top, Pointer) or top.region.origin is None:
            raise RefusalError(RESTORED, "the stack pointer no longer points into the stack")
        if not top.is_aligned(self._convention.stack_alignment or self._word):
            raise RefusalError(RESTORED, "the stack pointer is no longer aligned")
        lowest, highest = span(top, 0, self.stack)
        if lowest < -_MOST_STACK or highest > 0:
            raise RefusalError(RESTORED, f"the stack pointer leaves the frame, by {highest}")
        # A signal handler may overwrite whatever is below the stack pointer.
        for region in self._stacks:
            self._forget(region, span(self.top, 0, region)[1], span(top, 0, region)[1])
        self.top, self.stack_bytes = top, max(self.stack_bytes, -lowest)

    def load(self, place: Pointer) -> Any:
        """Return a word, or None if it is not known."""
        region, offset = place
        if not (region is self.stack and offset >= 0 and offset in region.cells):
            self._require_inside(place, self._word)
        cell = region.cells.get(offset)
        return cell.words()[(offset - cell.start) // self._word] if type(cell) is Vector else cell

    def load_vector(self, place: Pointer, count: int, domain: VectorDomain) -> Any:
        self._require_inside(place, count * self._word)
        if cell := self._whole(place, count, domain):
            return cell.value
        return domain.from_words([self.load(place.moved(i * self._word)) for i in range(count)])

    def store(self, place: Pointer, word: Any) -> None:
        self._require_inside(place, self._word, written=True)
        if len(self._stacks) > 1 or type(place.region.cells.get(place.offset)) is Vector:
            self._overwrite(place, self._word)
        place.region.cells[place.offset] = word

    def store_vector(self, place: Pointer, count: int, domain: VectorDomain, value: Any) -> None:
        size = count * self._word
        self._require_inside(place, size, written=True)
        if cell := self._whole(place, count, domain):
            cell.value = value
        else:
            self._overwrite(place, size)
            covered = range(place.offset, place.offset + size, self._word)
            place.region.cells |= dict.fromkeys(covered, Vector(domain, value, count, place.offset))

    def _whole(self, place: Pointer, count: int, domain: VectorDomain) -> Vector | None:
        cell = place.region.cells.get(place.offset)
        is_same = type(cell) is Vector and (cell.start, cell.count) == (place.offset, count)
        return cell if is_same and cell and cell.domain is domain else None

    def _overwrite(self, place: Pointer, size: int) -> None:
        for region in [place.region] if place.region.origin is None else self._stacks:
            self._forget(region, *span(place, size, region))

    def _forget(self, region: Region, start: int, end: int) -> None:
        cells, word = region.cells, self._word
        for offset in range(start, end, word):
            cell = cells.pop(offset, None)
            if type(cell) is Vector:
                covered = range(cell.start, cell.start + cell.count * word, word)
                cells.update(zip(covered, cell.words(), strict=True))
                del cells[offset]

    def _require_inside(self, place: Pointer, size: int, *, written: bool = False) -> None:
        region, offset = place
        if region.origin is None:
            is_inside = 0 <= offset <= region.size - size
        else:
            top = self.top
            floor = top.offset if top.region is region else span(top, 0, region)[1]
            is_inside = floor <= offset <= -region.origin - size
        if not is_inside or offset % self._word:
            detail = f"byte {offset} of {region.name} is outside it, or starts no word"
            raise RefusalError(IN_BOUNDS, detail)
        if written and not region.writable:
            raise RefusalError(IN_BOUNDS, f"this writes to {region.name}, which is read-only")
        if region.origin is not None and region.origin + offset - region.slack < self._touched:
            gap, guard = self._touched - region.origin - offset, self._convention.guard_bytes
            if guard and gap + region.slack * (region is not self._touched_in) > guard:
                raise RefusalError(PROBED, f"this is {gap} bytes below the last that was touched")
            if gap > 0:
                self._touched, self._touched_in = self._touched - gap, region
