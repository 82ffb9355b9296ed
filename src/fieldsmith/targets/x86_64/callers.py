"""The bodies of call programs on x86-64: on words, on AVX2 and on IFMA.

rbp anchors the frame, so that unwinding needs no record of its size or its alignment. The pointers
that are used most stay in registers: a store whose address had to be loaded holds up later loads.
"""

import struct
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from fieldsmith.codegen.calls.bodies import Caller, Invocation
from fieldsmith.isa.code import Address, Line, Pooled
from fieldsmith.isa.x86_64 import avx2, ifma
from fieldsmith.isa.x86_64 import scalar as isa
from fieldsmith.isa.x86_64.abi import SYSTEM_V
from fieldsmith.representations.doubles import DoublePlan
from fieldsmith.representations.ifma import IfmaPlan
from fieldsmith.representations.plan import Plan

# The same instructions under other names, by which the unwinding directives know them.
ANCHORS = {count: replace(isa.push, name=f"last_of_{count}") for count in (2, 4)}
UNANCHOR = replace(isa.lea, name="unanchor")
_RESERVE = replace(isa.sub, name="reserve")
_ALIGNMENT = 64
_LARGEST_STEP = 3968  # with the alignment and a return address, still less than a page
_RESULT, _A, _B, _MASK = SYSTEM_V.arguments[:4]
_KEPT = ("rbx", "r12", "r13", "r14")
_RETURN = Line(isa.ret, [], [])


def _homes(calls: Sequence[Invocation]) -> dict[int | None, str]:
    """Return a register for each of the entries that are used most, and at None the table's."""
    uses = Counter(x.entry for call in calls for x in call.arguments if x.entry is not None)
    entries: list[int | None] = [entry for entry, _ in uses.most_common()]
    if len(entries) > len(_KEPT):
        entries.insert(0, None)
    return dict(zip(entries, _KEPT, strict=False))


def _call(call: Invocation, homes: Mapping[int | None, str]) -> Iterator[Line]:
    for register, (entry, offset) in zip(SYSTEM_V.arguments, call.arguments, strict=False):
        base = "rsp" if entry is None else homes.get(entry, register)
        if entry is not None and entry not in homes:
            yield Line(isa.load, [Address(homes[None], 8 * entry)], [register])
        if offset:
            yield Line(isa.lea, [Address(base, offset)], [register])
        elif base != register:
            yield Line(isa.move, [base], [register])
    yield Line(isa.call, [], [], target=call.label)


class _X86Caller(Caller):
    _before_return: ClassVar[tuple[Line, ...]] = ()

    def body(self, calls: Sequence[Invocation], size: int) -> tuple[list[Line], int]:
        homes = _homes(calls)
        first = [
            Line(isa.move, [_RESULT], [name])
            if entry is None
            else Line(isa.load, [Address(_RESULT, 8 * entry)], [name])
            for entry, name in homes.items()
        ]
        return self._framed(first, (x for each in calls for x in _call(each, homes)), size)

    def kernel(self, calls: Sequence[Invocation], size: int) -> tuple[list[Line], int]:
        """As `body`, where the entries are arguments. Only the first call may take a fifth."""
        count = 1 + max(x.entry or 0 for call in calls for x in call.arguments)
        pairs = [*zip(SYSTEM_V.arguments[:count], _KEPT, strict=False)]
        homes: dict[int | None, str] = dict(enumerate((*_KEPT, SYSTEM_V.arguments[len(_KEPT)])))
        first = [Line(isa.move, [argument], [name]) for argument, name in pairs]
        return self._framed(first, (x for each in calls for x in _call(each, homes)), size)

    def _framed(
        self, first: list[Line], calls: Iterator[Line], size: int
    ) -> tuple[list[Line], int]:
        """Each of the first lines sets one of the registers that are kept."""
        size = -(-size // _ALIGNMENT) * _ALIGNMENT
        saved = _KEPT[: len(first) + len(first) % 2]  # Windows has rbp a multiple of 16 above rsp
        lines = [Line(isa.endbr64, [], []), Line(isa.push, ["rbp"], [])]
        lines.append(Line(isa.move, ["rsp"], ["rbp"]))
        lines += (Line(isa.push, [name], []) for name in saved[:-1])
        lines.append(Line(ANCHORS[len(saved)], [saved[-1]], []))
        lines += first
        lines.append(Line(isa.and_, ["rsp", isa.WORD - _ALIGNMENT], ["rsp"]))
        # Each page is touched before rsp goes further, so no frame steps over a guard page.
        for left in range(size, 0, -_LARGEST_STEP):
            lines.append(Line(_RESERVE, ["rsp", min(left, _LARGEST_STEP)], ["rsp", "cf"]))
            lines += [Line(isa.store, [_RESULT], [Address("rsp", 0)])] * (left > _LARGEST_STEP)
        lines += calls
        lines += (*self._before_return, Line(UNANCHOR, [Address("rbp", -8 * len(saved))], ["rsp"]))
        lines += (Line(isa.pop, [], [name]) for name in (*saved[::-1], "rbp"))
        return [*lines, _RETURN], 8 * len(saved) + _ALIGNMENT + size


@dataclass(frozen=True)
class WordCaller(_X86Caller):
    plan: Plan
    runs_ahead = True

    def copy(self, degree: int) -> Iterator[Line]:
        # A wider load could not take its data from the stores that have just made the element.
        for at in range(0, degree * self.coordinate_bytes, 8):
            yield Line(isa.load, [Address(_A, at)], ["rax"])
            yield Line(isa.store, ["rax"], [Address(_RESULT, at)])
        yield _RETURN

    def select(self, degree: int) -> Iterator[Line]:
        yield Line(isa.load, [Address(_MASK, 0)], ["rax"])
        yield Line(isa.cmp, ["rax", 1], ["cf"])
        for at in range(0, degree * self.coordinate_bytes, 8):
            yield Line(isa.load, [Address(_A, at)], ["rax"])
            yield Line(isa.cmovae, ["rax", Address(_B, at), "cf"], ["rax"])
            yield Line(isa.store, ["rax"], [Address(_RESULT, at)])
        yield _RETURN

    def constant(self, element: int) -> Iterator[Line]:
        for i, word in enumerate(self.plan.words(self.plan.to_internal(element))):
            yield Line(isa.constant_32 if word < 1 << 32 else isa.constant, [word], ["rax"])
            yield Line(isa.store, ["rax"], [Address(_RESULT, 8 * i)])
        yield _RETURN


@dataclass(frozen=True)
class VectorCaller(_X86Caller):
    plan: DoublePlan | IfmaPlan
    register_bytes: int
    _before_return = (Line(avx2.vzeroupper, [], []),)

    def _offsets(self, degree: int) -> Iterator[int]:
        size = 8 * self.plan.lanes * self.plan.limbs
        for start in range(0, degree * self.coordinate_bytes, self.coordinate_bytes):
            yield from range(start, start + size, self.register_bytes)

    def _register(self, number: int) -> str:
        return f"{'zmm' if self.register_bytes == 64 else 'ymm'}{number}"

    def _load(self, place: Address, register: str) -> Line:
        return Line(
            ifma.load if isinstance(self.plan, IfmaPlan) else avx2.load, [place], [register]
        )

    def _store(self, register: str, at: int) -> Line:
        store = ifma.store if isinstance(self.plan, IfmaPlan) else avx2.store
        return Line(store, [register], [Address(_RESULT, at)])

    def copy(self, degree: int) -> Iterator[Line]:
        value = self._register(0)
        for at in self._offsets(degree):
            yield from (self._load(Address(_A, at), value), self._store(value, at))
        yield _RETURN

    def select(self, degree: int) -> Iterator[Line]:
        value, parts = self._register(0), range(0, 8 * self.plan.lanes, self.register_bytes)
        masks = [self._register(1 + i) for i in range(len(parts))]
        yield from (self._load(Address(_MASK, at), x) for at, x in zip(parts, masks, strict=True))
        for i, at in enumerate(self._offsets(degree)):
            yield self._load(Address(_A, at), value)
            mask, b = masks[i % len(masks)], Address(_B, at)
            if isinstance(self.plan, IfmaPlan):
                yield self._load(b, other := self._register(3))
                yield Line(ifma.choose, [value, other, mask, ifma.CHOOSE], [value])
            else:
                yield Line(avx2.choose, [value, b, mask], [value])
            yield self._store(value, at)
        yield _RETURN

    def constant(self, element: int) -> Iterator[Line]:
        value, limbs = self._register(0), self.plan.to_limbs(element)
        for at in self._offsets(1):
            limb = limbs[at // (8 * self.plan.lanes)]
            if isinstance(self.plan, IfmaPlan):
                yield Line(ifma.broadcast, [Pooled(limb)], [value])
            else:
                lanes = int.from_bytes(struct.pack("<d", limb) * self.plan.lanes, "little")
                yield Line(avx2.load, [Pooled(lanes)], [value])
            yield self._store(value, at)
        yield _RETURN
