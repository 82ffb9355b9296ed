"""A path on which C may take a large field's vector form, whose kernels act by their contracts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.code import Signature
from fieldsmith.proof.c.elements import Element, element_type
from fieldsmith.proof.c.goals import Goal
from fieldsmith.proof.c.objects import INT, Cells, Int, Pointer, PointerTo
from fieldsmith.proof.program import CALLS, RefusalError
from fieldsmith.representations.contracts import Contract, Kind, Parameter
from fieldsmith.representations.vector_form import VectorForm


@dataclass(frozen=True, eq=False)
class _Vector:
    """Fills every word of an element. C can only copy it."""

    value: Element


class InVectorForm(Goal):
    @cached_property
    def _form(self) -> VectorForm:
        return VectorForm(self.plan)

    def _words(self, first: Pointer) -> Cells:
        """They are a whole array, so two operands are the same or apart."""
        if first.at or len(first.cells) != len(self._form.mosts):
            raise RefusalError(CALLS, "this is not the size of an element in the vector form")
        return first.cells

    def _operand(self, each: Parameter, pointer: Pointer) -> Element:
        if each.kind is not Kind.VECTOR:
            return self.read(pointer, 1, each.bound, each.name)
        vector, words = self.memory.load(pointer), self._words(pointer)
        if not isinstance(vector, _Vector) or words.count(vector) < len(words):
            raise RefusalError(CALLS, f"{each.name} is not shown to be in the vector form")
        return vector.value

    def _call(self, contract: Contract, arguments: list[Pointer]) -> None:
        (output, *inputs), (result, *operands) = contract.parameters, arguments
        values = [*map(self._operand, inputs, operands)]
        meaning = meanings.MEANINGS.get(meanings.operation(contract))
        value = tuple(map(self.field.reduced, meaning(self, 1, *values) if meaning else values[0]))
        if output.kind is not Kind.VECTOR:
            return self.write(result, value, output.bound)
        self.memory.store(result, vector := _Vector(value))
        self._words(result)[:] = [vector] * len(result.cells)
        return None

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        function = name[name.rfind("fpv_") :]
        if contract := self._form.contracts.get(function.removesuffix("_ifma")):
            kinds = tuple(
                PointerTo(Int(64) if each.kind is Kind.VECTOR else element_type(self.plan, 1))
                for each in contract.parameters
            )
            is_kernel = self.context.is_outside(name, f"{contract.name}_ifma", rests_on_it=True)
            if is_kernel and signature == Signature(None, kinds):
                return partial(self._call, contract)
        is_question = self.context.is_outside(name, "uses_vector_form_", rests_on_it=False)
        if is_question and signature == Signature(INT, ()):
            return lambda _: int(self.choose())
        return super().stand_in(name, signature)
