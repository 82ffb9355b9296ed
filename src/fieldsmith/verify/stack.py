"""Adds up each function's peak stack from the runs of the leak check."""

from collections.abc import Collection, Mapping
from typing import Any

from fieldsmith.library.large_product import IN_VECTOR_FORM, LARGE_KERNELS, LARGE_PRODUCT
from fieldsmith.verify.task import Findings, StackUse, Task


def _peak(function: str, uses: Mapping[str, StackUse], prefix: str) -> int | None:
    """None if the function, or a callee that a stub replaced, was not measured."""
    if function not in uses:
        return None
    use, others = uses[function], {name: each for name, each in uses.items() if name != function}
    peak = use.depth
    for symbol, depth in use.stubbed.items():
        if (callee := _peak(symbol.removeprefix(prefix), others, prefix)) is None:
            return None
        peak = max(peak, depth + callee)
    return peak


def large_excess(kernels: Mapping[str, Mapping[str, Any]], function: str) -> int:
    """The emulator measures a large field's scalar products, and those on IFMA may take more."""
    if LARGE_PRODUCT not in kernels or (function in kernels and function not in LARGE_KERNELS):
        return 0
    twins = {kernel: name for name, kernel in LARGE_KERNELS.items()} | IN_VECTOR_FORM
    stack = {name: int(facts["stack"]) for name, facts in kernels.items()}
    return max(0, *(stack.get(x, 0) - stack.get(y, 0) for x, y in twins.items()))


def peak_stacks(
    done: Mapping[Task, Findings], name: str, kernels: Collection[str]
) -> dict[str, int]:
    """Return the bytes that a call of each function of the library `name` takes, with callees.

    For a dispatching library, that is the most on any path.
    """
    uses: dict[str, dict[str, StackUse]] = {"": {}}
    for task, each in done.items():
        if each.stack:
            uses.setdefault(task.build, {})[task.subject] = each.stack

    def peaks(build: str) -> dict[str, int]:
        known = uses[""] | uses[build]
        found = {function: _peak(function, known, f"{name}_") for function in sorted(uses[build])}
        return {function: peak for function, peak in found.items() if peak is not None}

    main = most = peaks("")
    for own in map(peaks, uses.keys() - {""}):
        # On another path most scalar functions do not run, and any of them may call a kernel.
        excess = max([0, *(own[x] - main.get(x, 0) for x in kernels if x in own)])
        most = {x: max(peak, own.get(x, main[x] + excess)) for x, peak in most.items()}
    return most
