"""The object that a recipe writes its operations to."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fieldsmith.codegen.backend import Vocabulary
from fieldsmith.codegen.ir import Block, Mem, Operation, RegisterClass, Value, Word
from fieldsmith.codegen.routine import Routine
from fieldsmith.isa.instruction import Control, Instruction, Slot

OPERANDS = "operands"
FRAME = "frame"


class RecipeError(Exception):
    """A recipe asked for the impossible. Raised at once, so the traceback shows its line."""


class Builder:
    def __init__(self, backend: Vocabulary, label: str, pointers: int) -> None:
        self.backend = backend
        self.label = label
        self.arguments = [Value(backend.general) for _ in range(pointers)]
        self.blocks = [Block()]
        self.frame_bytes = 0
        self.note = ""
        self.callees: list[Routine] = []
        self._pinned: dict[str, Value] = {}
        self._written: set[int] = set()

    def operand(self, index: int, count: int) -> list[Mem]:
        """Return the first `count` words that an argument points to."""
        return self.run(Mem(self.arguments[index], 0, OPERANDS), count)

    def private_result(self, count: int) -> list[Mem]:
        """Return the words that the first argument points to, where they overlap no input."""
        return self.run(Mem(self.arguments[0], 0, "result"), count)

    def buffer(self, count: int) -> list[Mem]:
        """Reserve consecutive words in the stack frame."""
        start = Mem(None, self.frame_bytes, FRAME)
        self.frame_bytes += count * self.backend.limbs.bytes
        return self.run(start, count)

    def run(self, start: Mem, count: int) -> list[Mem]:
        return [start.plus(i * self.backend.limbs.bytes) for i in range(count)]

    def load(self, word: Word, kind: RegisterClass | None = None) -> Value:
        """Return the word in a register: by default, of the class that holds limbs."""
        if isinstance(word, Value):
            return word
        kind = kind or self.backend.limbs
        if isinstance(word, Mem):
            return self.emit(kind.load, word)[0]
        (value,) = self.emit(kind.constant(word), word)
        value.constant = word
        return value

    def store(self, places: Sequence[Mem], words: Sequence[Word]) -> None:
        """Store the words, then zeros. The scheduler moves each store as early as is safe."""
        for i, place in enumerate(places):
            value = self.load(words[i] if i < len(words) else 0)
            self.blocks[-1].ops.append(
                Operation(self.backend.limbs.store, [value], [place], self.note)
            )
            if place.region == OPERANDS:
                self._written.add(place.offset)

    def emit(
        self, instruction: Instruction, *operands: Word, target: str = "", into: Sequence[str] = ()
    ) -> list[Value]:
        """Append an operation, first loading any operand that its slot cannot take as it is.

        The results are pinned to the registers `into`, if those are given.
        """
        inputs, kind = list(operands), self.backend.class_of(instruction)
        if instruction.commutes and not isinstance(inputs[0], Value):
            inputs[0], inputs[1] = inputs[1], inputs[0]
        inputs = [self._fit(*each, kind) for each in zip(instruction.reads, inputs, strict=True)]
        if len(set(inputs[: instruction.tied])) < instruction.tied:
            raise RecipeError("one value is given for two operands that are overwritten")
        results = [Value(pinned=name) for name in into] or [
            Value(pinned=slot.name) if slot.flag else Value(kind) for slot in instruction.writes
        ]
        self.blocks[-1].ops.append(Operation(instruction, inputs, list(results), self.note, target))
        for flag in instruction.clobbers:
            self._pinned.pop(flag, None)
        self._pinned.update((value.pinned, value) for value in results if value.pinned)
        if instruction.control is Control.CALL:
            self._start(Block())
        return results

    def call(self, routine: Routine, *objects: Mem | Value) -> None:
        """Call an internal routine with each object's address. A value is passed as it is."""
        backend = self.backend
        names = backend.passed[: len(objects)]
        reads = tuple(Slot(name, register=True, fixed=name) for name in names)
        pointers = [
            x if isinstance(x, Value) else self.emit(backend.address, x)[0] for x in objects
        ]
        self.emit(replace(backend.call, reads=reads), *pointers, target=routine.label)
        self.callees.append(routine)

    def transfer(
        self,
        control: Instruction,
        given: Mapping[str, Word],
        received: Sequence[str] = (),
        target: str = "",
    ) -> list[Value]:
        """Call or return with limbs in the registers named. Return those that a callee leaves."""
        limbs, values = self.backend.limbs, list[Word]()
        for value in map(self.load, given.values()):
            values.append(self.emit(limbs.move, value)[0] if value in values else value)
        reads, writes = (
            tuple(Slot(name, register=True, fixed=name) for name in names)
            for names in (given, received)
        )
        results = [Value(limbs) for _ in received]
        instruction = replace(control, reads=reads, writes=writes)
        self.blocks[-1].ops.append(Operation(instruction, values, [*results], self.note, target))
        self._start(Block())
        return results

    @contextmanager
    def loop(self, repeats: int) -> Iterator[str]:
        """Open a block that ends in a branch to the label yielded.

        No value passes from one round to the next except through memory.
        """
        # In Mach-O a label without the L starts a new function, which unwind tables cannot span.
        block = Block(label=f"L{self.label}_loop{len(self.blocks)}", repeats=repeats)
        self._start(block)
        yield block.label
        if self.blocks[-1] is not block or not block.ops or block.ops[-1].target != block.label:
            raise RecipeError("a loop is one block, and ends with the branch to its label")
        self._start(Block())

    def _start(self, block: Block) -> None:
        self.blocks.append(block)
        self._pinned.clear()

    def _fit(self, slot: Slot, word: Word, kind: RegisterClass) -> Word:
        if isinstance(word, Value):
            if slot.flag and word.pinned != slot.name:
                raise RecipeError(f"this operand takes {slot.name}")
            if word.pinned and self._pinned.get(word.pinned) is not word:
                raise RecipeError(f"this {word.pinned} has been overwritten since it was set")
            return word
        if isinstance(word, int):
            fits = slot.memory or (slot.immediate is not None and slot.immediate(word))
            return word if fits else self.load(word, kind)
        if word.region == OPERANDS and word.offset in self._written and not slot.address:
            raise RecipeError("an input is read after a store to the result, which may be it")
        return word if slot.memory or slot.address else self.load(word, kind)
