"""Chooses calls of a record's or a formula's function."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from fieldsmith.representations import contracts
from fieldsmith.representations.contracts import TRUE, Contract, Kind
from fieldsmith.runtime.calls import Call, Placement
from fieldsmith.runtime.lanes import LaneLayout
from fieldsmith.runtime.records import Cell, Storage
from fieldsmith.verify.formulas.calls import Records
from fieldsmith.verify.formulas.operations import Form, Operation, Parameter
from fieldsmith.verify.lanes.cases import STYLES, LaneCases
from fieldsmith.verify.numbers import Numbers

_LANE = contracts.Parameter("", Kind.LANES, 1, 1)
_MIXED, _ZEROS = "mixed", "zeros"
_TURNS = (_MIXED, "largest", _ZEROS, "uniform", "extreme", _MIXED, "least", "full", _ZEROS)

Shared = dict[str, tuple[str, int]]


class Cases:
    def __init__(self, records: Records, seed: str) -> None:
        self._records, self._seed = records, Contract(seed, "", (), tuple)
        self.random = Numbers(records.plan, seed).random
        self._drawers: dict[object, LaneCases] = {}

    def _zero(self, storage: Storage) -> Cell:
        """Return any form of zero, or now and then a number beside one."""
        plan, held, random = storage.plan, storage.vectors, self.random
        most = getattr(held, "modulus", 0) // plan.p // 2 or 1
        number = random.randint(-most, most) * plan.p + (random.randrange(8) == 0)
        cell = held.digits(number) if held else (plan.as_held(abs(number) % plan.bound),)
        return cell if storage.is_valid(cell) else (0,) * len(cell)

    def _cell(self, storage: Storage, style: str) -> Cell:
        if style == _ZEROS and self.random.randrange(4):
            return self._zero(storage)
        if storage.vectors not in self._drawers:
            layout = LaneLayout(storage.plan, 1, storage.vectors)
            self._drawers[storage.vectors] = LaneCases(layout, self._seed)
        own = style if style in STYLES else self.random.choice(STYLES)
        return tuple(self._drawers[storage.vectors].coordinate(_LANE, own))

    def argument(self, parameter: Parameter, style: str, turn: int = 0) -> Any:
        batch, random = self._records.batch, self.random
        if parameter.form is Form.INDEX:
            return (batch - 1 - turn) % batch
        if parameter.form is Form.MASK:
            return [TRUE * (turn % 2 if turn < 2 else random.getrandbits(1))]
        if parameter.form is Form.MASKS:
            return [
                TRUE * ((turn + k) % 2 if turn < 2 else random.getrandbits(1)) for k in range(batch)
            ]
        storage = self._records.storage(parameter)
        return [self._cell(storage, style) for _ in storage.places]

    def _inputs(self, operation: Operation, style: str, turn: int) -> dict[str, Any]:
        return {x.name: self.argument(x, style, turn) for x in operation.parameters if x.read}

    @staticmethod
    def aliasings(operation: Operation) -> list[Shared]:
        """Return none, then each result as each input of its type, as many at once as can be."""

        def inputs_like(result: Parameter) -> list[Parameter]:
            kind = result.form, result.record
            return [x for x in operation.parameters if not x.written and (x.form, x.record) == kind]

        results = [each for each in operation.parameters if not each.read]
        left = [(result.name, each.name) for result in results for each in inputs_like(result)]
        found: list[Shared] = [{}]
        while left:
            shared: Shared = {}
            found.append(shared)
            for name, owner in left:
                if name not in shared and (owner, 0) not in shared.values():
                    shared[name] = owner, 0
            left = [pair for pair in left if shared.get(pair[0]) != (pair[1], 0)]
        for result in results:
            if len(like := inputs_like(result)) > 1:
                found.append({each.name: (like[0].name, 0) for each in (result, *like[1:])})
        return found

    @staticmethod
    def _call(operation: Operation, inputs: Mapping[str, Any], shared: Shared, turn: int) -> Call:
        same = {name: inputs[owner] for name, (owner, _) in shared.items() if name in inputs}
        return Call(operation.name, {**inputs, **same}, shared, list(Placement)[turn % 3])

    def values(self, operation: Operation) -> Iterator[Call]:
        """Every aliasing comes first, on mixed inputs. Then the styles take turns."""
        aliasings = self.aliasings(operation)
        for turn in count():
            style = _TURNS[max(0, turn - len(aliasings) + 1) % len(_TURNS)]
            style = _ZEROS if operation.name.endswith("_packed_zeros") and turn % 4 != 1 else style
            shared = aliasings[turn] if turn < len(aliasings) else self.random.choice(aliasings)
            yield self._call(operation, self._inputs(operation, style, turn), shared, turn)

    def link(self, operation: Operation, pool: Mapping[object, Sequence[Any]]) -> Call:
        """Return a call on the latest results of other calls, by their form and record."""
        inputs = {
            x.name: self.random.choice(pool[x.form, x.record][-3:])
            if pool.get((x.form, x.record)) and self.random.randrange(16)
            else self.argument(x, "uniform", self.random.randrange(2, 2 + self._records.batch))
            for x in operation.parameters
            if x.read
        }
        return self._call(operation, inputs, self.random.choice(self.aliasings(operation)), 0)
