"""A kernel under --dispatch: it hands its arguments to the one proved kernel that was chosen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fieldsmith.proof.c import meanings
from fieldsmith.proof.c.code import Signature
from fieldsmith.proof.c.goals import Function
from fieldsmith.proof.c.objects import INT, allocate
from fieldsmith.proof.program import CALLS, RefusalError

QUESTIONS = ("chose_assembly", "chose_ifma", "decide_once")
"""They are given nothing, so they cannot reach an operand. Their answers are only tested."""


class Choice(Function):
    _calls = 0
    _answers: dict[str, bool]

    def _ask(self, question: str, _: list[Any]) -> int:
        """An answer holds only until the decision."""
        if question == "decide_once":
            self._answers = {question: True}
        else:
            self._answers[question] = self.choose()
        return int(self._answers[question])

    def _forward(self, needed: dict[str, bool], arguments: list[Any]) -> None:
        self.require(needed.items() <= self._answers.items(), "it may not run the chosen kernel")
        pairs = zip(arguments, self._given, strict=True)
        is_same = all(x.cells is y.cells and x.at == y.at for x, y in pairs)
        self.require(is_same, "it passes on other arguments than its own")
        self._calls += 1

    def stand_in(self, name: str, signature: Signature) -> Callable[[list[Any]], Any] | None:
        context = self.context
        if context.private(name) in QUESTIONS and signature in (
            Signature(x, ()) for x in (INT, None)
        ):
            return partial(self._ask, context.private(name))
        if context.private(name) == f"{context.symbol}_portable":
            context.kernel(name, self.contract)
            needed = {"decide_once": True, "chose_assembly": False}
        elif context.is_assembly(name):
            needed = {"chose_ifma" if name.endswith("_ifma") else "chose_assembly": True}
        else:
            return None
        if signature != meanings.signature_of(self.plan, self.contract):
            raise RefusalError(CALLS, f"{name} is declared with another type")
        return partial(self._forward, needed)

    def prove(self) -> None:
        """The operands are dead, so that only a kernel can touch them."""
        kinds = meanings.signature_of(self.plan, self.contract).parameters
        self._answers = {}
        self._given = [
            allocate(getattr(kind, "target", None), each.name)
            for kind, each in zip(kinds, self.contract.parameters, strict=True)
        ]
        for each in self._given:
            each.cells.variable.is_alive = False
            self.memory.inputs.add(each.cells.variable)
        self.context.follow(self, [*self._given])
        self.require(self._calls == 1, "it does not call just one kernel")
