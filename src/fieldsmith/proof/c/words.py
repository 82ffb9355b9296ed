"""The small functions that the portable kernels are made of, each against its instruction."""

from collections.abc import Callable
from typing import Any

from fieldsmith.isa import portable as isa
from fieldsmith.isa.instruction import Instruction
from fieldsmith.proof.c.code import Signature
from fieldsmith.proof.c.forms import Form, whole
from fieldsmith.proof.c.goals import Context, Goal
from fieldsmith.proof.c.integers import Integers
from fieldsmith.proof.c.objects import Int, PointerTo, allocate
from fieldsmith.proof.c.operators import exact


def signature_of(instruction: Instruction, bits: int) -> Signature:
    word, tied = Int(bits), instruction.tied
    kinds = tuple(PointerTo(word) if at < tied else word for at in isa.order_of(instruction))
    return Signature(word if len(instruction.writes) > tied else None, kinds)


class _Forms:
    """The domain in which an instruction's meaning gives what its function must."""

    def __init__(self, integers: Integers, bits: int) -> None:
        self._integers, self._bits = integers, bits

    def _split(self, value: Form) -> tuple[Form, Form]:
        return self._integers.divide(value, self._bits)[::-1]

    def const(self, value: int) -> Form:
        return Form.of(value)

    def add(self, a: Form, b: Form, carry: Form) -> tuple[Form, Form]:
        return self._split(a + b + carry)

    def sub(self, a: Form, b: Form, borrow: Form) -> tuple[Form, Form]:
        low, high = self._split(a - b - borrow)
        return low, high * -1

    def mul(self, a: Form, b: Form) -> tuple[Form, Form]:
        return self._split(a * b)

    def mul_add(self, a: Form, b: Form, c: Form, d: Form) -> tuple[Form, Form]:
        return self._split(a * b + c + d)

    def bit_and(self, mask: Form, b: Form) -> Form:
        return b if mask.constant else mask


class WordFunction(Goal):
    """Its results are the digits of one number, and so are its instruction's."""

    claim = "It does what its instruction means."

    def __init__(
        self, instruction: Instruction, context: Context, choose: Callable[[], bool]
    ) -> None:
        super().__init__(context, choose)
        self._instruction = instruction

    def _number(self, results: list[Any]) -> Form:
        instruction, bits = self._instruction, self.word_bits
        words = [Form.of(exact(self.integers, each, Int(bits))) for each in results]
        sign = -1 if instruction is isa.sub_borrow else 1
        tied = [each * sign for each in words[: instruction.tied]]
        return whole([*words[instruction.tied :], *tied], bits)

    def prove(self) -> None:
        instruction, bits, ones = self._instruction, self.word_bits, (1 << self.word_bits) - 1
        inputs = [self.integers.fresh(0, 1 if x is isa.CARRY else ones) for x in instruction.reads]
        if instruction is isa.masked:
            inputs[0] = Form.of(ones * self.choose())
        pointers = [
            allocate(Int(bits), slot.name) for slot in instruction.reads[: instruction.tied]
        ]
        for pointer, value in zip(pointers, inputs, strict=False):
            self.memory.store(pointer, value)
        operands = [*pointers, *inputs[instruction.tied :]]
        returned = self.context.follow(self, [operands[at] for at in isa.order_of(instruction)])
        found = [*map(self.memory.load, pointers), returned][: len(instruction.writes)]
        wanted = [*instruction.meaning(_Forms(self.integers, bits), *inputs)]
        difference = self._number(found) - self._number(wanted)
        is_same = self.integers.are_congruent(difference, 0, bits * len(found))
        self.require(is_same, "it may give other words")
