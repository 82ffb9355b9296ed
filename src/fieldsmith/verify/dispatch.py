"""Checks that a dispatching library takes its assembly exactly where the processor can run it."""

from collections.abc import Sequence
from functools import partial

from fieldsmith.isa.x86_64.cpuid import with_prerequisites
from fieldsmith.library.large_product import LARGE_KERNELS, USES_VECTOR_FORM
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.calls import Call
from fieldsmith.runtime.dispatch import CodePath, has_large_product, paths_of
from fieldsmith.runtime.lanes import lane_functions, lane_kernels
from fieldsmith.runtime.machine import SLOTS, FaultError
from fieldsmith.verify.features import processors
from fieldsmith.verify.leaks import CONVENTION
from fieldsmith.verify.outcomes import describe_breaches
from fieldsmith.verify.report import ABI, Failure
from fieldsmith.verify.task import RETURNS, Findings
from fieldsmith.verify.watchdog import Watchdog

CHOOSES = "It runs its assembly exactly if the processor has BMI2 and ADX."
CHOOSES_LANES = "It runs on the fastest vector unit that the processor and the system allow."

_PATIENCE = 10.0


class _Processor:
    """An emulator in which the assembly only notes that it was called. Operands are all zero."""

    def __init__(
        self, binaries: Binaries, kernels: Sequence[str], missing: Sequence[str], watchdog: Watchdog
    ) -> None:
        self._name, self._emulator, self._watchdog = binaries.name, binaries.emulator(), watchdog
        self._suffix, self._entered = binaries.dispatch_suffix, list[str]()
        self._emulator.pretend_to_lack(missing)
        self._units = {k: x.code.plan.unit for k, x in lane_kernels(binaries).items() if x.code}
        self._suffixes = {each.plan.unit: each.suffix for each in binaries.vectors}
        self._large = [*LARGE_KERNELS.values()] * has_large_product(binaries)
        for kernel in (*(each + self._suffix for each in kernels), *self._units, *self._large):
            self._emulator.replace(f"{self._name}_{kernel}", partial(self._enter, kernel))

    def _enter(self, kernel: str, _: Sequence[int]) -> None:
        self._entered.append(kernel)

    def _run(self, function: str, *, is_first: bool) -> tuple[str, ...]:
        """Return the breaches of the convention."""
        self._entered.clear()
        if is_first:
            self._emulator.reset_data()
        pointers = [self._emulator.base + slot for slot in SLOTS]
        call = partial(self._emulator.call, f"{self._name}_{function}", pointers)
        return self._watchdog.run(call, Call(function, {}), _PATIENCE).breaches

    def uses_vector_form(self) -> bool:
        self._emulator.reset_data()
        call = partial(self._emulator.call, f"{self._name}_{USES_VECTOR_FORM}", ())
        return bool(self._watchdog.run(call, Call(USES_VECTOR_FORM, {}), _PATIENCE).value)

    def uses_vectors(self, function: str) -> bool:
        try:
            self._run(function, is_first=True)
        except FaultError:  # which the check of that function reports
            return True
        return not self._units.keys().isdisjoint(self._entered)

    def fault(
        self, function: str, path: CodePath, *, is_lanes: bool, is_first: bool
    ) -> tuple[str, str] | None:
        try:
            breaches = self._run(function, is_first=is_first)
        except FaultError as fault:
            return RETURNS, str(fault)
        if breaches:
            return CONVENTION, describe_breaches(breaches)
        entered = self._entered
        unit = path.unit if path.unit in self._suffixes else ""
        if self._large and path.unit == "ifma" and function in LARGE_KERNELS:
            is_right = entered == [LARGE_KERNELS[function]]
        elif is_lanes:
            # Eight lanes may be two calls for four. A function that is C may call no kernel.
            used = {self._units[each] for each in entered if each in self._units}
            names = {function, function.replace("x8_", "x4_")}
            twins = {each + self._suffixes[unit] for each in names if unit}
            is_right = used <= {path.unit} and (bool(used) or twins.isdisjoint(self._units))
            is_right &= path.has_assembly or all(each in self._units for each in entered)
            is_right &= path.unit == "ifma" or set(self._large).isdisjoint(entered)
        else:
            is_right = entered == [function + self._suffix] * path.has_assembly
        if is_right:
            return None
        names_run = ", ".join(dict.fromkeys(each.removesuffix(self._suffix) for each in entered))
        ran = f"the assembly of {names_run}" if entered else "no assembly"
        when = "the first" if is_first else "a later"
        return CHOOSES_LANES if is_lanes else CHOOSES, f"as {when} call, it runs {ran}"


def check_dispatch(
    binaries: Binaries, kernels: Sequence[str], features: Sequence[str], watchdog: Watchdog
) -> Findings:
    """Call every function on the first processor of each path, and one of each kind on the rest."""
    findings, paths, seen = Findings(), paths_of(binaries), set()
    lanes = [name for name, each in lane_functions(binaries).items() if not each.is_kernel]
    product = [name for name in lanes if name.endswith("_mul")][:1]
    product += [*LARGE_KERNELS] * has_large_product(binaries)
    kinds = processors(features)
    # A library may prefer its scalar assembly to AVX2, where that is no slower for its prime.
    for path in [each for each in paths if each.has_assembly and each.unit == "avx2"]:
        needed = with_prerequisites(path.features)
        others = tuple(each for each in with_prerequisites(features) if each not in needed)
        if not _Processor(binaries, kernels, others, watchdog).uses_vectors(product[0]):
            paths.remove(path)
    for missing, described in kinds.items():
        path = next(x for x in paths if set(missing).isdisjoint(with_prerequisites(x.features)))
        processor = _Processor(binaries, kernels, missing, watchdog)
        for function in (*kernels[:1], *product) if path in seen else (*kernels, *lanes):
            for is_first in (True, False):
                findings.cases += 1
                is_lanes = function in lanes
                if fault := processor.fault(function, path, is_lanes=is_lanes, is_first=is_first):
                    findings.failures.append((ABI, Failure(function, *fault, described)))
        if has_large_product(binaries) and processor.uses_vector_form() != (path.unit == "ifma"):
            detail = "it is wrong on whether to take the vector form"
            findings.failures.append((ABI, Failure("fp_pow", CHOOSES_LANES, detail, described)))
        seen.add(path)
    return findings
