"""Builds a folder, runs the checkers side by side and gathers what they find."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fieldsmith.errors import CheckError, HostError
from fieldsmith.library import Manifest, read_manifest
from fieldsmith.library.large_product import EVERY_KERNEL, LARGE_PRODUCT, USES_VECTOR_FORM
from fieldsmith.library.manifest import BARE_SOURCE
from fieldsmith.representations.bare import BarePlan
from fieldsmith.representations.contracts import contracts
from fieldsmith.representations.lane_contracts import LANE_COUNTS, lane_contracts
from fieldsmith.representations.plan import Plan
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.build import build_binaries, build_host_equivalent, own_sources
from fieldsmith.runtime.dispatch import decided, has_large_product, paths_of
from fieldsmith.runtime.host import cores
from fieldsmith.runtime.lanes import lane_functions
from fieldsmith.runtime.toolchain import bundled_compiler, host_compiler
from fieldsmith.runtime.windows import build_for_windows
from fieldsmith.runtime.workdir import temporary_folder
from fieldsmith.verify.effort import NATIVE, Effort
from fieldsmith.verify.extension import Extension
from fieldsmith.verify.formulas.tasks import formula_functions, formula_tasks, private_symbols
from fieldsmith.verify.objects import check_objects
from fieldsmith.verify.pool import run_tasks
from fieldsmith.verify.report import ABI, LEAKS, VALUES, CheckerReport, CheckReport, Failure
from fieldsmith.verify.stack import large_excess, peak_stacks
from fieldsmith.verify.task import (
    CHAIN,
    DISPATCH,
    FORMULA_CHAIN,
    SUPPORTED,
    WINDOWS,
    WINDOWS_BODIES,
    Findings,
    Task,
)
from fieldsmith.verify.weak import check_weak_symbols
from fieldsmith.verify.worker import Job

_MOST_WORKERS = 4
# Other functions are built on these, so a fault in one of them is looked for, and listed, first.
_FOUNDATIONS = ("fp_add", "fp_sub", "fp_mul_wide", "fp_reduce", "fp_mul", "fp_sqr")
# On a large field's fastest path, these take the vector form instead.
_ON_LIMBS = ("fp_pow", "fp2_pow", "fp_sqrt")


def build_hooks(workdir: Path) -> Path:
    compiler, folder = bundled_compiler(), Path(__file__).parent
    sources = [folder / each for each in ("secrecy/follow.c", "stack_rules.c", "lanes/replay.c")]
    return compiler.link(compiler.compile(sources, workdir), workdir / "hooks.so")


def _functions(plan: Plan) -> list[str]:
    """Return the functions, with callees before their callers as far as cost tells them apart."""
    effort, names = Effort(plan, NATIVE), contracts(plan)
    first = [name for name in _FOUNDATIONS if name in names]
    return [*first, *sorted((name for name in names if name not in first), key=effort.seconds)]


def _tasks(functions: list[str], queries: list[str]) -> list[Task]:
    """Square roots take longest by far, so they start early, with the rest to fill the gaps."""
    early = [name for name in (*_FOUNDATIONS, "fp2_sqrt", "fp_sqrt") if name in functions]
    order = dict.fromkeys([*early, *functions])
    tasks = [Task(checker, function) for function in order for checker in (VALUES, LEAKS)]
    return [*tasks, Task(VALUES, CHAIN), *(Task(ABI, query) for query in queries)]


def _builds(
    folder: Path, manifest: Manifest, binaries: Binaries, workdir: Path
) -> dict[str, Binaries]:
    """Return the library in each form that a task may name. The first is for most tasks."""
    builds = {"": binaries}
    if manifest.request.dispatch:
        fastest, *others = paths_of(binaries)
        builds = {each.title: decided(binaries, each, workdir) for each in others}
        builds |= {"": decided(binaries, fastest, workdir), DISPATCH: binaries}
    if (assembly := manifest.request.target.assembly) and assembly.has_windows_entries:
        ours = (
            "_kernels.S",
            BARE_SOURCE,
            *(x.file(manifest.name) for x in manifest.request.vectors),
        )
        sources = [path for path in own_sources(folder, manifest) if path.name.endswith(ours)]
        builds[WINDOWS] = build_for_windows(binaries, sources, workdir)
    return builds


def _path_tasks(binaries: Binaries, kernels: Sequence[str], extension: Extension) -> Iterator[Task]:
    """The paths of a dispatching library differ in the kernels, the lanes and any protocol.

    Where a path runs the same code as one before it, `leaks` suffices: it judges results too.
    """
    fastest, *others = paths_of(binaries)
    lanes = [name for name, each in lane_functions(binaries).items() if not each.is_kernel]
    scalars, units = {fastest.has_assembly}, {fastest.unit}
    for path in reversed(others):
        is_new_scalar, is_new_unit = path.has_assembly not in scalars, path.unit not in units
        for names, is_new in ((kernels, is_new_scalar), (lanes, is_new_unit)):
            checkers = (VALUES, LEAKS) if is_new else (LEAKS,)
            yield from (Task(each, name, path.title) for name in names for each in checkers)
        if has_large_product(binaries) and path is others[0]:
            yield from (Task(x, name, path.title) for name in _ON_LIMBS for x in (VALUES, LEAKS))
        if is_new_scalar:
            yield Task(VALUES, CHAIN, path.title)
        for index, task in enumerate(extension.tasks):
            if is_new_unit or index == 0 or task.checker == VALUES:
                yield task._replace(build=path.title)
        scalars.add(path.has_assembly)
        units.add(path.unit)


def _private(binaries: Binaries) -> list[str]:
    """Return the C functions behind a dispatching library's lane functions."""
    endings = {"_plain", *(each.suffix for each in binaries.vectors)}
    names = (name for lanes in LANE_COUNTS for name in lane_contracts(binaries.plan, lanes))
    return [name + ending for name in names for ending in endings]


def _failures(checker: str, done: dict[Task, Findings], functions: list[str]) -> list[Failure]:
    """Return one failure for each function and claim, whatever order the tasks ended in."""
    others = (
        *EVERY_KERNEL,
        CHAIN,
        FORMULA_CHAIN,
        SUPPORTED,
        DISPATCH,
        WINDOWS,
        WINDOWS_BODIES,
    )
    rank = {name: index for index, name in enumerate([*functions, *others])}
    first: dict[tuple[str, str], Failure] = {}
    for task in sorted(done, key=lambda task: (task.checker != checker, rank[task.subject], task)):
        for concerned, failure in done[task].failures:
            if concerned == checker:
                places = {"": "", DISPATCH: "", WINDOWS: "on Windows, "}
                place = places.get(task.build, f"on {task.build}, ")
                placed = replace(failure, detail=place + failure.detail)
                first.setdefault((failure.function, failure.claim), placed)
    return list(first.values())


def run_checkers(
    folder: Path,
    command: str | None,
    flags: Sequence[str],
    emulate: bool,
    extension: Extension | None,
) -> CheckReport:
    started = time.monotonic()
    manifest, compiler = read_manifest(folder), host_compiler(command)
    functions, extension = _functions(manifest.plan), extension or Extension()
    request, kernels = manifest.request, tuple(x for x in functions if x in manifest.kernels)
    queries = [] if isinstance(manifest.plan, BarePlan) else [SUPPORTED]

    def report(*checkers: CheckerReport, stack: Mapping[str, int] = {}) -> CheckReport:
        seconds = round(time.monotonic() - started, 2)
        return CheckReport(manifest.name, manifest.target, checkers, seconds, dict(stack))

    with temporary_folder() as workdir:
        try:
            binaries = build_binaries(
                folder,
                manifest,
                workdir,
                compiler,
                flags=flags,
                emulate=emulate,
                support=extension.support,
            )
            if extension.wants_host_equivalent and not (binaries.native or emulate):
                equivalent = build_host_equivalent(manifest, workdir)
                binaries = replace(binaries, host_equivalent=equivalent)
            builds = _builds(folder, manifest, binaries, workdir)
            binaries = builds.pop("")
        except HostError:
            raise
        except CheckError as error:
            unbuilt = (
                "not run",
                str(compiler),
                0,
                0,
                (Failure("library", "It builds.", str(error)),),
            )
            return report(*(CheckerReport(name, *unbuilt) for name in (VALUES, ABI, LEAKS)))
        lanes = tuple(lane_functions(binaries))
        functions += lanes
        of_formulas = formula_functions(manifest)
        symbols = [*functions, *queries, *extension.functions]
        symbols += (*of_formulas, *private_symbols(manifest))
        symbols += (name + request.assembly_suffix for name in kernels if request.dispatch)
        symbols += [*EVERY_KERNEL, USES_VECTOR_FORM] * (LARGE_PRODUCT in manifest.kernels)
        private = _private(binaries) if request.dispatches_lanes else ()
        in_objects = list(
            check_objects(
                binaries, symbols, extension.imports, dispatches=request.dispatch, private=private
            )
        )
        in_objects += check_weak_symbols(binaries)
        hooks = build_hooks(workdir)
        job = Job(binaries, request.features, hooks, extension, kernels, lanes, builds)
        tasks = [*_tasks(functions, queries), *extension.tasks, *formula_tasks(manifest, binaries)]
        job = replace(job, folder=folder.absolute(), formula_functions=frozenset(of_formulas))
        if request.formulas:
            tasks += [Task(ABI, WINDOWS_BODIES, WINDOWS)] * (WINDOWS in builds)
        tasks += (Task(ABI, build, build) for build in (DISPATCH, WINDOWS) if build in builds)
        tasks += _path_tasks(binaries, kernels, extension) if request.dispatch else ()
        if DISPATCH in builds and has_large_product(builds[DISPATCH]):
            tasks[:0] = (Task(VALUES, kernel, DISPATCH) for kernel in EVERY_KERNEL)
        done = run_tasks(job, tasks, workdir, min(cores(), _MOST_WORKERS))
    if in_objects or any(each.failures for task, each in done.items() if task.build != WINDOWS):
        # The entries call the same kernels, and would show their faults again.
        done = {task: each for task, each in done.items() if task.build != WINDOWS}

    subjects = [*functions, *of_formulas, *(task.subject for task in extension.tasks)]
    private_kernels = set(lanes) - request.contracts.keys()

    def gather(name: str, runs: tuple[str, ...], earlier: Sequence[Failure] = ()) -> CheckerReport:
        native = name == VALUES and binaries.native is not None
        tasks = [task for task in done if task.checker in runs]
        return CheckerReport(
            name,
            mode="native" if native else "emulated",
            compiler=str(compiler) if native else binaries.image_compiler,
            functions=sum(
                task.subject not in (CHAIN, FORMULA_CHAIN) and not task.build for task in tasks
            ),
            cases=sum(done[task].cases for task in tasks),
            failures=(*earlier, *_failures(name, done, subjects)),
        )

    return report(
        gather(VALUES, (VALUES,)),
        gather(ABI, (ABI, LEAKS), in_objects),
        gather(LEAKS, (LEAKS,)),
        stack={
            function: peak + large_excess(manifest.kernels, function)
            for function, peak in peak_stacks(done, manifest.name, kernels).items()
            if function not in private_kernels
        },
    )
