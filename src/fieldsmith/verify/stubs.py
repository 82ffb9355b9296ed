"""Stands in for costly callees, each of which is followed on its own, in a long caller.

A stub takes public pointers and sizes, and computes a secret result from the contract. The caller's
own result is still judged, so a stub that was wrong would show.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gmpy2 import mpz

from fieldsmith.representations.contracts import TRUE, Contract, Kind
from fieldsmith.representations.plan import Plan
from fieldsmith.runtime.arguments import meaning, pack, size_of, to_stored, unpack
from fieldsmith.runtime.calls import Library
from fieldsmith.runtime.emulator import Emulator
from fieldsmith.verify.effort import STUB_SECONDS, Effort
from fieldsmith.verify.secrecy.follower import Follower

# A function is stubbed only under those that come after it or are not listed, so no two of them
# can vouch for each other.
_CALLEES = (
    "fp_mul",
    "fp_sqr",
    "fp_difference_of_products",
    "fp2_mul",
    "fp2_sqr",
    "fp_select",
    "fp2_select",
    "fp_is_equal",
    "fp_inv",
    "fp_is_square",
    "fp_pow",
    "fp_sqrt",
    "fp2_sqrt",
)
_SHORT_SECONDS = 0.5e-3


def callees_to_stub(effort: Effort, caller: str) -> list[str]:
    """Return the functions that take longer to emulate than to stand in for, if any are needed."""
    if effort.seconds(caller, 2) < _SHORT_SECONDS:
        return []
    below = _CALLEES[: _CALLEES.index(caller)] if caller in _CALLEES else _CALLEES
    return [
        name for name in below if effort.seconds(name) > STUB_SECONDS * (1 if name in _QUICK else 4)
    ]


def install_stubs(
    library: Library, emulator: Emulator, follower: Follower, caller: str, callees: list[str]
) -> None:
    def stand_in(contract: Contract, registers: Sequence[int]) -> int | None:
        kinds = enumerate(each.kind for each in contract.parameters)
        follower.require_public(i for i, kind in kinds if kind not in (Kind.MASK, Kind.SMALL))
        if contract.returns_mask:
            follower.return_secret()
        stub = _QUICK.get(contract.name) or partial(_by_contract, contract)
        return stub(library.plan, emulator, registers)

    taken = {emulator.address_of(f"{library.name}_{caller}")}
    for name in filter(library.contracts.__contains__, callees):
        symbol = f"{library.name}_{name}"
        # Two names may share their code, and then it is replaced once or not at all.
        if emulator.address_of(symbol) not in taken:
            taken.add(emulator.address_of(symbol))
            emulator.replace(symbol, partial(stand_in, library.contracts[name]))


def _by_contract(
    contract: Contract, plan: Plan, emulator: Emulator, registers: Sequence[int]
) -> int | None:
    parameters = contract.parameters
    count = registers[len(parameters) - 1] if parameters[-1].kind is Kind.COUNT else 0
    inputs, outputs = [], []
    for each, register in zip(parameters, registers, strict=False):
        if each.kind in (Kind.MASK, Kind.SMALL):
            inputs.append(register & 0xFFFFFFFF)
            continue
        if each.kind is Kind.COUNT:
            inputs.append(register)
        elif each.read:
            content = emulator.read(register, size_of(plan, each, count))
            inputs.append(meaning(plan, each, unpack(plan, each, content)))
        if each.written:
            outputs.append((each, register))
    results = contract.expect(*inputs)
    for (each, address), value in zip(outputs, results, strict=False):
        emulator.write(address, pack(plan, each, to_stored(plan, each, value)))
    return int(results[-1]) if contract.returns_mask else None


def _load(plan: Plan, emulator: Emulator, address: int) -> Any:
    return mpz.from_bytes(emulator.read(address, plan.element_bytes), "little")


def _multiply(plan: Plan, emulator: Emulator, registers: Sequence[int]) -> None:
    r, a, b = registers[:3]
    held = plan.product(_load(plan, emulator, a), _load(plan, emulator, b))
    emulator.write(r, held.to_bytes(plan.element_bytes, "little"))


def _square(plan: Plan, emulator: Emulator, registers: Sequence[int]) -> None:
    _multiply(plan, emulator, (registers[0], registers[1], registers[1]))


def _compare(plan: Plan, emulator: Emulator, registers: Sequence[int]) -> int:
    a, b = registers[:2]
    difference = _load(plan, emulator, a) - _load(plan, emulator, b)
    # Under the other methods an element has one form, which may be digits.
    return 0 if (difference % plan.p if plan.is_montgomery else difference) else TRUE


# A square root calls these tens of thousands of times, so they work on the integers as held.
_QUICK: dict[str, Callable[..., int | None]] = {
    "fp_mul": _multiply,
    "fp_sqr": _square,
    "fp_is_equal": _compare,
}
