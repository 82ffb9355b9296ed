"""Runs a function over any value domains, checking every address, branch, call and return.

Control flow and addresses must be public, so one run follows the only path that there is.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from fieldsmith.isa.code import Address, Line, Location, Pooled, Table
from fieldsmith.isa.convention import Convention
from fieldsmith.isa.instruction import BITS, WORDS, Control, Slot
from fieldsmith.proof.memory import Bits, Memory, Pointer, Region, Vector, VectorDomain
from fieldsmith.proof.pointers import RETURN_ADDRESS, Pointers, WordDomain
from fieldsmith.proof.program import (
    CALLS,
    ENDS,
    IN_BOUNDS,
    IN_SECTION,
    PUBLIC,
    RESTORED,
    UNDERSTOOD,
    Program,
    RefusalError,
)
from fieldsmith.representations.plan import split

_MOST_STEPS = 400_000  # the largest kernel executes under half of this
_BITS = Bits()


class Callee(NamedTuple):
    """A proved function, which stands in a caller's proof by its contract alone."""

    convention: Convention
    arguments: int
    apply: Callable[["Execution", list[Any]], None]
    """Given the arguments, requires the contract's preconditions and stores its result."""
    vectors_written: Collection[str]
    """The only vector registers that it changes, as `Execution.vectors_written` names them."""


class _Call(NamedTuple):
    top: Pointer
    """Of the stack, when the subroutine starts."""
    address: Pointer
    following: int | None
    is_exported: bool
    stored: set[int]
    """The offsets of the words that have been stored on the stack since."""


class Execution:
    """One run of one function, whose arguments point to the regions `arguments`.

    The first is the result. `vectors` has the domain of each kind of vector instruction that may
    run, by `Instruction.domain`. A call to a label for which `callees` gives None is followed.
    """

    def __init__(
        self,
        program: Program,
        convention: Convention,
        words: WordDomain,
        arguments: Sequence[Region],
        vectors: Mapping[str, VectorDomain] = {},
        callees: Callable[[str], Callee | None] = lambda label: None,
        initial: Callable[[], Any] | None = None,
    ) -> None:
        """`initial` makes the words that the callee-saved registers hold at entry."""
        self._program, self._convention, self._callees = program, convention, callees
        self._words, self._size, self._result = words, convention.word_bytes, arguments[0]
        self._inputs = set(arguments) - {self._result}
        self._domains = {BITS: _BITS, **vectors}
        self.memory = Memory(convention)
        self._pointers = Pointers(words, self.memory)
        self._constants: dict[object, Any] = {}
        self._registers: dict[str, Any] = {}
        self._vectors: dict[str, Vector] = {}
        self._saved: dict[str, Any] = {}
        initial = initial or words.fresh
        for name in convention.callee_saved:
            if view := convention.vector_registers.get(name):
                count = view.size // self._size
                self._saved[name] = tuple(initial() for _ in range(count))
                self._vectors[view.register] = Vector(_BITS, self._saved[name], count)
            elif name != convention.link_register:
                self._saved[name] = self._registers[name] = initial()

        pointers = [Pointer(region, 0) for region in arguments]
        self._registers.update(zip(convention.arguments, pointers, strict=False))
        caller, above = Pointer(Region(RETURN_ADDRESS), 0), convention.home_bytes
        if convention.link_register:
            self._registers[convention.link_register] = caller
        else:
            self.memory.stack.cells[0], above = caller, above + self._size
        for i, pointer in enumerate(pointers[len(convention.arguments) :]):
            self.memory.stack.cells[above + i * self._size] = pointer
        self._calls = [_Call(self.memory.top, caller, None, False, set())]

        self._written: set[int] = set()
        self.steps = 0
        self.vectors_written: set[str] = set()
        self.order_matters = False
        """The run could differ, were the result the same object as an input."""
        self.late_read = 0
        """The first line that reads an input once any word of the result has been written."""

    def run(self, label: str) -> None:
        """Raise RefusalError unless the function returns, having kept to every rule."""
        if changed := self.run_subroutine(label):
            refusal = RefusalError(RESTORED, f"{changed[0]} has changed at this return")
            raise self._located(refusal)

    def run_subroutine(self, label: str) -> list[str]:
        """As `run`, but it may change callee-saved registers. Return those that it may have."""
        program, words = self._program, self._words
        ends = {*program.sections, len(program.lines)}
        index: int | None = program.labels[label]
        try:
            while index is not None:
                self.steps += 1
                if self.steps > _MOST_STEPS + len(program.lines):
                    raise RefusalError(ENDS, "it runs for too long")
                words.line, following = program.numbers[index], index + 1
                index = self._step(program.lines[index], following, ends)
            return [name for name, value in self._saved.items() if self._now(name) != value]
        except RefusalError as refusal:
            raise self._located(refusal) from None

    def _now(self, name: str) -> Any:
        if name in self._convention.vector_registers:
            return self._vector(name, len(self._saved[name]), _BITS)
        return self._register(name)

    def _located(self, refusal: RefusalError) -> RefusalError:
        refusal.line = refusal.line or self._words.line
        refusal.breaks_rule &= not self._pointers.has_lost_one
        return refusal

    def _step(self, line: Line, following: int, ends: set[int]) -> int | None:
        """Run one line, and return the index of the next."""
        instruction, control = line.instruction, line.instruction.control
        domain: Any = self._words
        if instruction.domain != WORDS and not (domain := self._domains.get(instruction.domain)):
            raise RefusalError(UNDERSTOOD, f"this kernel may not use {instruction.mnemonic}")
        inputs = [
            self._read_vector(slot, place, domain) if slot.size else self._read(slot, place)
            for slot, place in zip(instruction.reads, line.inputs, strict=True)
        ]
        if control is Control.POP:
            inputs = [self._pop()]
        if Pointer in map(type, inputs):
            if domain is not self._words:
                raise RefusalError(UNDERSTOOD, "this moves a pointer into a vector")
            results = instruction.meaning(self._pointers, *inputs)
        else:
            results = instruction.meaning(domain, *inputs)
        for flag in instruction.clobbers:
            self._registers.pop(flag, None)
        for name in instruction.narrows:
            register, size = self._convention.vector_registers[name]
            count = size // self._size
            self._vectors[register] = Vector(_BITS, self._vector(name, count, _BITS), count)

        if control is Control.BRANCH:
            if not isinstance(results[0], int):
                raise RefusalError(PUBLIC, "this branch depends on a secret")
            if results[0]:
                if self._is_far(line.target, following):
                    raise RefusalError(UNDERSTOOD, "a linker may reroute this branch")
                return self._program.labels[line.target]
        elif control is Control.PUSH:
            self._push(results[0])
        elif control is not Control.CALL:
            link = self._convention.link_register if control is Control.RETURN else ""
            values = results[:-1] if link else results
            for slot, place, value in zip(instruction.writes, line.outputs, values, strict=True):
                if slot.size:
                    self._write_vector(slot, place, domain, value)
                else:
                    self._write(place, value)
            if control is Control.RETURN:
                return self._return(results[-1] if link else None)
        if following in ends:
            raise RefusalError(IN_SECTION, "this is the section's last instruction")
        return self._call(line.target, following) if control is Control.CALL else following

    # Calls and returns

    def _is_far(self, label: str, following: int) -> bool:
        """Whether a linker may put code of its own between the line before and the label."""
        program = self._program
        section = bisect_right(program.sections, program.labels[label])
        return label in program.exported or section != bisect_right(program.sections, following - 1)

    def _call(self, label: str, following: int) -> int:
        convention, memory = self._convention, self.memory
        callee, is_exported = self._callees(label), label in self._program.exported
        alignment = (callee.convention if callee else convention).call_alignment
        if (callee or is_exported) and not memory.top.is_aligned(alignment):
            detail = f"the stack is not aligned to {alignment} bytes at this call"
            raise RefusalError(RESTORED, detail)
        address = Pointer(Region(RETURN_ADDRESS), 0)
        if convention.link_register:
            self._registers[convention.link_register] = address
        else:
            self._push(address)
        if callee:
            if not convention.link_register:
                self._pop()
            self._apply(callee)
            self.vectors_written.update(callee.vectors_written)
            self._clobber(callee.convention, None if is_exported else callee.vectors_written)
            return following
        if is_exported:
            self._clobber(convention, None, *convention.arguments, convention.link_register)
        elif self._is_far(label, following):
            for name in convention.veneer_registers:
                self._registers.pop(name, None)
        self._calls.append(_Call(memory.top, address, following, is_exported, set()))
        return self._program.labels[label]

    def _apply(self, callee: Callee) -> None:
        names, top = callee.convention.arguments[: callee.arguments], self.memory.top
        stacked = range(callee.arguments - len(names))
        arguments = [self._register(name) for name in names]
        arguments += (self.load(top.moved(i * self._size)) for i in stacked)
        if not all(isinstance(each, Pointer) for each in arguments):
            raise RefusalError(CALLS, "an argument of this call is not known to be a pointer")
        callee.apply(self, arguments)
        # Sharing an object could make the callee's arguments overlap, or reorder its accesses.
        if arguments[0].region is self._result:
            self.order_matters = True
            self.late_read = self.late_read or self._words.line

    def _clobber(self, convention: Convention, vectors: Collection[str] | None, *kept: str) -> None:
        """Forget what a callee may change. So may a PLT or a veneer on the way to it.

        That is every register that the convention does not preserve but those `kept`; of the
        vector registers, `vectors`, or all if that is None.
        """
        preserved = {*convention.callee_saved} - {convention.link_register} | {*kept}
        self._registers = {k: v for k, v in self._registers.items() if k in preserved}
        vectors = [*self._vectors] if vectors is None else vectors
        self._vectors = {k: v for k, v in self._vectors.items() if k not in vectors}

    def _return(self, address: Any) -> int | None:
        """Return to the address or, if that is None, to the one on top of the stack."""
        call, memory = self._calls.pop(), self.memory
        if memory.top != call.top:
            raise RefusalError(RESTORED, "the stack pointer is not where it was at entry")
        if address is None:
            address = self._pop() if self._calls else self.load(memory.top)
        if address != call.address:
            raise RefusalError(RESTORED, "the return address has been changed")
        if call.is_exported:
            self._clobber(self._convention, None)
        cells = memory.stack.cells
        left = [offset for offset in sorted(call.stored) if offset in cells]
        words = [cells[offset] for offset in left]
        if self._calls and not any(x is None or isinstance(x, Pointer | Vector) for x in words):
            cells.update(zip(left, self._words.returned(words), strict=True))
        if self._calls:
            self._calls[-1].stored.update(left)
        return call.following

    def _push(self, word: Any) -> None:
        self.memory.move_top(self.memory.top.moved(-self._size))
        self.store(self.memory.top, word)

    def _pop(self) -> Any:
        word = self.load(self.memory.top)
        self.memory.move_top(self.memory.top.moved(self._size))
        return word

    # Words

    def _register(self, name: str, most: int | None = None) -> Any:
        word = self._registers.get(name)
        if word is None:
            if name == self._convention.stack_pointer:
                return self.memory.top
            word = self._words.fresh(most)
            if name not in self._convention.reserved:  # the platform may change those at any time
                self._registers[name] = word
        return word

    def _read(self, slot: Slot, place: Location) -> Any:
        if isinstance(place, str):
            return self._register(place, 1 if slot.flag else None)
        if isinstance(place, Address):
            if not slot.address:
                return self.load(self._locate(place))
            offset = self._words.const(place.offset)
            return self._pointers.add(self._register(place.base), offset, 0)[0]
        if isinstance(place, Table):
            if place not in self._constants:
                cells = {i * self._size: word for i, word in enumerate(place.words)}
                self._constants[place] = Region("a table", len(cells) * self._size, cells=cells)
            return Pointer(self._constants[place], 0)
        return place.value if isinstance(place, Pooled) else place

    def _write(self, place: Location, word: Any) -> None:
        if isinstance(place, Address):
            self.store(self._locate(place), word)
        elif place == self._convention.stack_pointer:
            self.memory.move_top(word)
        elif place in self._convention.reserved:
            raise RefusalError(RESTORED, f"{place} belongs to the platform, and is written here")
        else:
            self._registers[str(place)] = word

    def _locate(self, address: Address, alignment: int = 0) -> Pointer:
        base = self._register(address.base)
        if isinstance(base, int):
            raise RefusalError(IN_BOUNDS, f"{address.base} holds a number, not a pointer")
        if not isinstance(base, Pointer):
            detail = f"this address is in {address.base}, which is secret, unset or lost in a call"
            raise RefusalError(PUBLIC, detail)
        place = Pointer(base.region, base.offset + address.offset)
        if alignment and not place.is_aligned(alignment):
            raise RefusalError(IN_BOUNDS, f"this address may not be a multiple of {alignment}")
        return place

    def load(self, place: Pointer) -> Any:
        self._note_load(place, self._size)
        word = self.memory.load(place)
        return self._words.fresh() if word is None else word

    def store(self, place: Pointer, word: Any) -> None:
        self.memory.store(place, word)
        if place.region is self._result:
            self._written.add(place.offset)
        elif place.region is self.memory.stack:
            self._calls[-1].stored.add(place.offset)

    def _note_load(self, place: Pointer, size: int) -> None:
        region, offset = place
        if self._written and region in self._inputs:
            self.late_read = self.late_read or self._words.line
            covered = range(offset, offset + size, self._size)
            self.order_matters |= not self._written.isdisjoint(covered)

    # Vectors

    def _vector(self, name: str, count: int, domain: VectorDomain) -> Any:
        held = self._vectors.get(self._convention.vector_registers[name].register)
        if held and held.domain is domain and held.count == count:
            return held.value
        return domain.from_words([*(held.words() if held else ()), *[None] * count][:count])

    def _read_vector(self, slot: Slot, place: Location, domain: VectorDomain) -> Any:
        count = slot.size // self._size
        if isinstance(place, str):
            return self._vector(place, count, domain)
        if isinstance(place, Pooled):
            key = (place.value, count, domain)
            if key not in self._constants:
                self._constants[key] = domain.from_words(split(place.value, 8 * self._size, count))
            return self._constants[key]
        assert isinstance(place, Address)
        return self.load_vector(self._locate(place, slot.size * slot.aligned), count, domain)

    def load_vector(self, place: Pointer, count: int, domain: VectorDomain) -> Any:
        self._note_load(place, count * self._size)
        return self.memory.load_vector(place, count, domain)

    def store_vector(self, place: Pointer, count: int, domain: VectorDomain, value: Any) -> None:
        self.memory.store_vector(place, count, domain, value)
        if place.region is self._result:
            self._written.update(range(place.offset, place.offset + count * self._size, self._size))

    def _write_vector(self, slot: Slot, place: Location, domain: VectorDomain, value: Any) -> None:
        count = slot.size // self._size
        if isinstance(place, Address):
            self.store_vector(self._locate(place, slot.size * slot.aligned), count, domain, value)
        else:
            # Whatever the register holds above this value becomes unknown.
            register = self._convention.vector_registers[str(place)].register
            self._vectors[register] = Vector(domain, value, count)
            self.vectors_written.add(register)
