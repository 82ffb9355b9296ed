"""The process in which library code runs, so that its crashes and hangs end nothing else.

It reads a pickled Job and then Tasks from standard input, and answers each Task with Findings,
or with the exception that kept it from finding any.
"""

import gc
import mmap
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from fieldsmith.errors import CheckError, HostError, host_errors
from fieldsmith.library.large_product import EVERY_KERNEL
from fieldsmith.runtime.binaries import Binaries
from fieldsmith.runtime.calls import Call
from fieldsmith.runtime.loader import load_library
from fieldsmith.verify.dispatch import check_dispatch
from fieldsmith.verify.effort import EMULATED, NATIVE, Effort
from fieldsmith.verify.extension import Extension
from fieldsmith.verify.features import check_supported
from fieldsmith.verify.leaks import LeakChecker
from fieldsmith.verify.report import LEAKS, VALUES, Failure
from fieldsmith.verify.task import DISPATCH, FORMULA_CHAIN, WINDOWS, WINDOWS_BODIES, Findings, Task
from fieldsmith.verify.values import ValueChecker
from fieldsmith.verify.watchdog import Watchdog
from fieldsmith.verify.windows import check_windows

if TYPE_CHECKING:
    from fieldsmith.verify.formulas.checker import FormulaChecker
    from fieldsmith.verify.lanes.checker import LaneChecker

_LOADING_SECONDS = 5
_STACK_BYTES = 16 << 20
_TASK_BYTES = 256 << 20
"""More than a task needs for its emulators."""
_NO_ERROR_DIALOGS = 0x8003


@dataclass(frozen=True)
class Job:
    binaries: Binaries
    features: tuple[str, ...]
    hooks: Path
    extension: Extension | None = None
    kernels: tuple[str, ...] = ()
    """Those that are scalar."""
    lane_functions: Collection[str] = ()
    builds: dict[str, Binaries] = field(default_factory=dict)
    """The same library for the tasks that name another build."""
    folder: Path = Path()
    """The formulas are read from it."""
    formula_functions: Collection[str] = ()


class _Worker:
    def __init__(self, job: Job, watchdog: Watchdog) -> None:
        self._job, self._watchdog = job, watchdog

    @cached_property
    def _values(self) -> ValueChecker:
        binaries = self._job.binaries
        # Loading runs any constructors.
        library = self._watchdog.run(binaries.load, Call("library", {}), _LOADING_SECONDS)
        effort = Effort(binaries.plan, NATIVE if binaries.native else EMULATED)
        return ValueChecker(library, effort, self._watchdog)

    @cached_property
    def _lanes(self) -> "LaneChecker":
        # The prover's reader comes with it, which most libraries need not wait for.
        from fieldsmith.verify.lanes.checker import LaneChecker

        return LaneChecker(self._job.binaries, self._job.hooks, self._watchdog)

    @cached_property
    def _formulas(self) -> "FormulaChecker":
        from fieldsmith.verify.formulas.checker import FormulaChecker

        job = self._job
        return FormulaChecker(job.binaries, job.folder, job.hooks, self._watchdog)

    def perform(self, task: Task) -> Findings:
        job = self._job
        try:
            extension = job.extension
            if extension and extension.perform and task._replace(build="") in extension.tasks:
                return extension.perform(task, job.binaries, job.folder, job.hooks, self._watchdog)
            if task.subject in job.formula_functions or task.subject == FORMULA_CHAIN:
                return self._formulas.check(task)
            if task.subject == WINDOWS_BODIES:
                return self._formulas.check_windows(task)
            if task.subject in job.lane_functions:
                return self._lanes.check(task)
            if task.subject in EVERY_KERNEL:
                from fieldsmith.verify.large_product import check_large_kernel

                return check_large_kernel(job.binaries, task.subject)
            if task.checker == VALUES:
                return self._values.check(task.subject)
            if task.checker == LEAKS:
                return LeakChecker(job.binaries, job.hooks, task.subject, self._watchdog).check()
            dispatches = DISPATCH in job.builds
            if task.subject == WINDOWS:
                suffix = job.binaries.dispatch_suffix * dispatches
                lanes = self._lanes if job.binaries.vectors else None
                return check_windows(job.binaries, job.kernels, suffix, lanes, self._watchdog)
            if task.subject == DISPATCH:
                return check_dispatch(job.binaries, job.kernels, job.features, self._watchdog)
            return check_supported(
                job.binaries, job.features, self._watchdog, dispatches=dispatches
            )
        except HostError:
            raise
        except CheckError as error:
            failure = Failure(task.subject, "It can be called.", str(error))
            return Findings(failures=[(task.checker, failure)], fatal=True)


def _require_memory() -> None:
    """Raise if a task could run out of memory, because the emulator then crashes."""
    gc.collect()  # an emulator is freed only with its reference cycles
    gc.freeze()  # so that the next collection looks only at what the next task made
    mmap.mmap(-1, _TASK_BYTES, access=mmap.ACCESS_COPY).close()


def _answer_all(job: Job, watchdog: Watchdog, requests: BinaryIO, answers: BinaryIO) -> None:
    load_library(job.hooks)  # ours, so a failure to load it is no fault of the library
    builds = {"": job.binaries, **job.builds}
    workers = {key: _Worker(replace(job, binaries=each), watchdog) for key, each in builds.items()}
    while True:
        task = pickle.load(requests)
        _require_memory()
        pickle.dump(workers[task.build].perform(task), answers)
        answers.flush()


@contextmanager
def _last_answer(answers: BinaryIO) -> Iterator[None]:
    """Send the parent any exception, and end the process."""
    try:
        try:
            with host_errors():
                yield
        except HostError as error:
            pickle.dump(error, answers)
        except Exception:
            pickle.dump(RuntimeError(f"in a worker:\n{traceback.format_exc()}"), answers)
        answers.flush()
    finally:
        os._exit(1)


def serve(record: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetErrorMode(_NO_ERROR_DIALOGS)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Whatever the library prints must stay out of the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with _last_answer(answers):
        job, watchdog = pickle.load(sys.stdin.buffer), Watchdog(record)
        # A thread's stack has the size that we ask for, whatever limit the main one has.
        threading.stack_size(_STACK_BYTES)
        arguments = (job, watchdog, sys.stdin.buffer, answers)
        threading.Thread(target=_last_answer(answers)(_answer_all), args=arguments).start()
        watchdog.supervise()
