"""The portable kernels, by the prover of assembly.

The interpreter of C runs their source. Each call of a small function gives the equations of its
instruction, and nothing else may be done to a limb.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from fieldsmith.isa import portable as isa
from fieldsmith.isa.instruction import Instruction
from fieldsmith.proof.c.code import Signature, member, moved, unread
from fieldsmith.proof.c.elements import coordinates
from fieldsmith.proof.c.goals import Context, Function, Goal
from fieldsmith.proof.c.objects import Array, Int, Pointer, PointerTo, allocate
from fieldsmith.proof.c.words import WordFunction, signature_of
from fieldsmith.proof.program import CALLS, RefusalError
from fieldsmith.proof.words.claims import require_result, word_count
from fieldsmith.proof.words.facts import establish
from fieldsmith.proof.words.subroutines import RoutineContract, precision_for
from fieldsmith.proof.words.symbolic import Quantity, Symbols, Var
from fieldsmith.representations.contracts import Parameter

_INSTRUCTIONS = {each.mnemonic: each for each in isa.INSTRUCTIONS}


def _word(value: Any) -> Quantity:
    if not isinstance(value, Var | int):
        raise unread("this as a limb of a kernel")
    return value


class _OnWords(Goal):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.symbols, self._needed = Symbols(self.word_bits), set[Quantity]()
        self._stand_ins: dict[str, Callable[[list[Any]], Any] | None] = {}

    def words_at(self, first: Pointer, count: int) -> list[Quantity]:
        words = [_word(self.memory.load(moved(first, i))) for i in range(count)]
        self._needed.update(words)
        return words

    def settle(self) -> None:
        self.symbols.keep_only(self._needed)
        establish(self.symbols, precision_for(self.plan))

    def _execute(self, instruction: Instruction, order: list[int], arguments: list[Any]) -> Any:
        symbols, tied = self.symbols, instruction.tied
        operands = [arguments[at] for at in order]
        pointers, symbols.line = operands[:tied], self.line
        inputs = [*map(_word, (*map(self.memory.load, pointers), *operands[tied:]))]
        first = inputs[0]
        if len({(id(each.cells), each.at) for each in pointers}) < tied:
            raise RefusalError(CALLS, f"two results of {instruction.mnemonic} are one object")
        if (
            instruction.reads[0] is isa.CARRY
            and (first if isinstance(first, int) else first.most) > 1
        ):
            raise RefusalError(CALLS, "this carry may be above 1")
        if instruction is isa.masked and not (
            symbols.mask_bit(first) or first in (0, symbols.word - 1)
        ):
            raise RefusalError(CALLS, "a mask is not shown to be all ones or zero")
        results = instruction.meaning(symbols, *inputs)
        for pointer, value in zip(pointers, results, strict=False):
            self.memory.store(pointer, value)
        return results[-1]

    def _call(self, contract: RoutineContract, arguments: list[Pointer]) -> None:
        (result, *starts), self.symbols.line = arguments, self.line
        for each in starts:
            is_near = -contract.result_words < result.at - each.at < contract.size
            if each.cells is result.cells and is_near:
                raise RefusalError(CALLS, "the result of a subroutine overlaps its operand")
        operands = [self.words_at(each, contract.size) for each in starts]
        for at, word in enumerate(contract.result(self.plan, self.symbols, operands)):
            self.memory.store(moved(result, at), word)

    def _stand_in(self, name: str) -> Callable[[list[Any]], Any] | None:
        private, limbs = self.context.private(name), PointerTo(Int(self.word_bits))
        if instruction := _INSTRUCTIONS.get(private):
            signature = signature_of(instruction, self.word_bits)
            self.context.lemma(name, signature, partial(WordFunction, instruction))
            order = isa.order_of(instruction)
            return partial(self._execute, instruction, [*map(order.index, sorted(order))])
        if contract := RoutineContract.suggested(self.plan, private):
            signature = Signature(None, (limbs,) * (1 + contract.operands))
            self.context.lemma(name, signature, partial(_Routine, contract))
            return partial(self._call, contract)
        return None

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        if name not in self._stand_ins:
            self._stand_ins[name] = self._stand_in(name)
        return self._stand_ins[name]


class _Routine(_OnWords):
    claim = "A shared routine meets the equation that its name suggests."

    def __init__(
        self, contract: RoutineContract, context: Context, choose: Callable[[], bool]
    ) -> None:
        super().__init__(context, choose)
        self._contract = contract

    def prove(self) -> None:
        contract, word = self._contract, Int(self.word_bits)
        arrays = [allocate(Array(word, contract.size), x) for x in "ab"[: contract.operands]]
        operands = [[self.symbols.fresh() for _ in range(contract.size)] for _ in arrays]
        for array, words in zip(arrays, operands, strict=True):
            self.memory.store(array, words)
            array.cells.variable.is_writable = False
        result = member(allocate(Array(word, contract.result_words), "r"), 0)
        self.context.follow(self, [result, *(member(each, 0) for each in arrays)])
        found = self.words_at(result, contract.result_words)
        self.settle()
        self.require(contract.is_met(self.plan, self.symbols, operands, found), "it may not")


class Kernel(_OnWords, Function):
    def _fill(self, pointer: Pointer, each: Parameter) -> None:
        for coordinate in coordinates(pointer, each.degree):
            total = self.symbols.fresh(each.bound - 1)
            words = [self.symbols.fresh() for _ in range(word_count(self.plan, each))]
            self.symbols.name(words, total)
            self._fill_limbs(coordinate, words)

    def _value(self, pointer: Pointer, each: Parameter) -> Sequence[Any]:
        count = word_count(self.plan, each)
        firsts = (member(member(at, 0), 0) for at in coordinates(pointer, each.degree))
        return [self.symbols.whole(self.words_at(first, count)) for first in firsts]

    def prove(self) -> None:
        arguments, (output, *read) = self.arguments(), self.contract.parameters
        inputs = [*map(self._value, arguments[1:], read)]
        self.run(arguments)
        results = self._value(arguments[0], output)
        self.settle()
        require_result(self.plan, self.contract, inputs, results, 0)
