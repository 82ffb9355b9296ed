"""From operations on values to statements on C's variables and arrays."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

from fieldsmith.codegen.builder import OPERANDS
from fieldsmith.codegen.ir import Mem, Operation, Value, Word
from fieldsmith.isa import portable as isa
from fieldsmith.isa.instruction import Control, instruction

MOVE, STORE, ADDRESS = (instruction("", (isa.A,), (isa.R,))(lambda _, a: (a,)) for _ in range(3))
CALL = instruction("", control=Control.CALL)(lambda _: ())

_LEAST_ARRAY = 5
"""The words of the shortest chain that gets an array, where any does."""


class Item(NamedTuple):
    array: str
    at: int


Operand = Item | str | int
"""A string is any other expression."""


class Statement(NamedTuple):
    pattern: str
    operands: tuple[Operand, ...]
    note: str = ""


def with_early_stores(ops: list[Operation], *, is_linear: bool) -> list[Operation]:
    """Move each store up to its value. One to the result also waits for the inputs.

    In a linear kernel those are the words at its own offset. In a product they are all of them, so
    that one proof covers every aliasing.
    """
    last: dict[object, int] = defaultdict(int)
    for at, op in enumerate(ops):
        read = [x.offset for x in op.inputs if isinstance(x, Mem) and x.region == OPERANDS]
        is_reader = bool(read or op.instruction.control)
        last.update(dict.fromkeys((*op.outputs, *read, *[OPERANDS] * is_reader), at))

    def place(at: int) -> tuple[int, bool]:
        op = ops[at]
        if op.instruction is not STORE or not isinstance(target := op.outputs[0], Mem):
            return at, False
        inputs = last[target.offset if is_linear else OPERANDS] * (target.region == OPERANDS)
        return max(last[op.inputs[0]], inputs), True

    return [ops[at] for at in sorted(range(len(ops)), key=place)]


def in_fours(ops: list[Operation]) -> list[Operation]:
    """Join every four products that are added to a column in turn."""
    readers, joined = Counter(x for op in ops for x in op.values_read()), list[Operation]()
    for op in ops:
        joined.append(op)
        run = joined[-4:]
        if [each.instruction for each in run] == [isa.accumulate] * 4 and all(
            x in (y, 0) and readers[y] == (x == y)
            for before, after in pairwise(run)
            for x, y in zip(after.inputs, before.outputs, strict=False)
            if isinstance(y, Value)
        ):
            inputs = [*run[0].inputs[:3], *(x for each in run for x in each.inputs[3:])]
            joined[-4:] = [replace(op, instruction=isa.accumulate_four, inputs=inputs)]
    return joined


def _chains(ops: list[Operation]) -> Iterator[list[Value]]:
    """Yield the results of each run of like operations, joined by a carry or by a mask."""
    run: list[Operation] = []
    for op in (*(each for each in ops if each.instruction is not STORE), None):
        is_like = run and op and op.instruction is run[-1].instruction and op.instruction.tied < 3
        if is_like and op and op.inputs[:1] in (run[-1].outputs[:1], run[-1].inputs[:1]):
            run.append(op)
            continue
        if len(run) >= _LEAST_ARRAY and run[0].instruction in isa.INSTRUCTIONS:
            yield [word for each in run if isinstance(word := each.outputs[-1], Value)]
        run = [op] if op else []


class Body:
    """The statements of one function, and the variables and arrays that they need.

    With `has_arrays`, a long chain keeps its words in an array, so that it can become a loop.
    """

    def __init__(
        self, ops: list[Operation], item: Callable[[Mem], Item], *, has_arrays: bool
    ) -> None:
        self._item, self._homes = item, dict[Word, Operand]()
        self._last = {word: at for at, op in enumerate(ops) for word in op.values_read()}
        self._chain = {x: chain for chain in (_chains(ops) if has_arrays else ()) for x in chain}
        self._free: dict[int, list[str]] = defaultdict(list)
        self._ends: dict[int, list[str]] = defaultdict(list)
        self.sizes: dict[str, int] = {}
        """Of each array, and 0 for a variable."""
        self.statements: list[Statement] = []
        self._names = count()
        for at, op in enumerate(ops):
            following = ops[at + 1] if at + 1 < len(ops) else None
            if following and following.instruction is STORE and not op.instruction.control:
                self._store_at_once(op, following, at + 1)
            self._spell(op, at)
            for name in self._ends.pop(at, ()):
                self._free[self.sizes[name]].append(name)

    def _store_at_once(self, op: Operation, store: Operation, at: int) -> None:
        """Let a result go straight to where it is stored, if that is its only use."""
        (value,), (place,), is_new = store.inputs, store.outputs, op.outputs[op.instruction.tied :]
        if isinstance(value, Value) and [value] == is_new and self._last[value] == at:
            self._homes[value] = self._operand(place)

    def _reserved(self, size: int, until: int) -> str:
        free = self._free[size]
        name = free.pop() if free else f"{'t' if size else 'x'}{next(self._names)}"
        self.sizes[name] = size
        self._ends[until].append(name)
        return name

    def _operand(self, word: Word) -> Operand:
        if isinstance(word, Value):
            return self._homes[word]
        return self._item(word) if isinstance(word, Mem) else word

    def _home(self, value: Value | Mem, at: int) -> Operand:
        if isinstance(value, Value) and value not in self._homes:
            chain = self._chain.get(value, [value])
            until = max(self._last.get(each, at + len(chain)) for each in chain)
            name = self._reserved(len(chain) * (value in self._chain), max(until, at))
            for index, each in enumerate(chain):
                self._homes.setdefault(each, Item(name, index) if value in self._chain else name)
        return self._operand(value)

    def _taken_over(self, op: Operation, index: int, at: int) -> Operand:
        """Return the variable of an operand that is overwritten: its own, unless that is needed."""
        word, result = op.inputs[index], op.outputs[index]
        assert isinstance(result, Value)
        source = self._operand(word)
        if isinstance(source, str) and source in self._ends[at] and op.inputs.count(word) == 1:
            self._ends[at].remove(source)
            self._ends[self._last.get(result, at)].append(source)
            self._homes[result] = source
        else:
            is_top = index == 2 and word == 0
            operands = self._home(result, at), "zero()" if is_top else source
            self.statements.append(Statement("{} = {};", operands, op.note))
        return self._homes[result]

    def _spell(self, op: Operation, at: int) -> None:
        kind = op.instruction
        if kind is ADDRESS and isinstance(place := self._operand(op.inputs[0]), Item):
            self._homes[op.outputs[0]] = place.array + f" + {place.at}" * bool(place.at)
            return
        tied = [self._taken_over(op, index, at) for index in range(kind.tied)]
        operands = [*tied, *map(self._operand, op.inputs[kind.tied :])]
        results = [
            self._home(each, at)
            for each in op.outputs[kind.tied :]
            if not kind.tied or each in self._last or each in self._chain
        ]
        if kind.control:
            pattern = f"{op.target}({', '.join('{}' for _ in operands)})"
        elif kind.mnemonic:
            order = isa.order_of(kind)
            operands = [operands[index] for index in order]
            pattern = f"{kind.mnemonic}({', '.join('&' * (i < kind.tied) + '{}' for i in order)})"
        elif results == operands:
            return
        else:
            pattern = "{}"
        pattern = "{} = " * len(results) + pattern + ";"
        self.statements.append(
            Statement(pattern, (*results, *operands), op.note * (kind is not STORE))
        )
