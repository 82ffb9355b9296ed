"""Shares tasks among worker processes, and finds out why a worker died."""

import contextlib
import pickle
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

from fieldsmith.errors import stopped
from fieldsmith.runtime.host import signal_name
from fieldsmith.spawn import python_command, python_environment
from fieldsmith.verify.outcomes import describe
from fieldsmith.verify.report import Failure
from fieldsmith.verify.task import RETURNS, Findings, Task
from fieldsmith.verify.watchdog import State, last_call
from fieldsmith.verify.worker import Job

_PROGRAM = "import pathlib, fieldsmith.verify.worker as w; w.serve(pathlib.Path('call'))"
# What code brings on itself. Any other signal comes from outside, or from a limit.
_FAULT_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGABRT")
# On Windows: an access violation, an illegal or privileged instruction, a division by zero,
# a stack overflow, a damaged heap, abort() and a breakpoint.
_FAULT_STATUSES = (
    *(0xC0000005, 0xC000001D, 0xC0000096, 0xC0000094),
    *(0xC00000FD, 0xC0000374, 0xC0000409, 0x80000003),
)


def _is_crash(status: int) -> bool:
    faults = [-each for each in signal.Signals if each.name in _FAULT_SIGNALS]
    return status in (*faults, *_FAULT_STATUSES)


class _Process:
    def __init__(self, job: Job, workdir: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="worker-", dir=workdir))
        with (self._folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                python_command(_PROGRAM),
                cwd=self._folder,
                env=python_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._unsent = pickle.dumps(job)

    def perform(self, task: Task) -> Findings:
        with contextlib.suppress(OSError):  # the worker has died, which the read shows
            self._requests.write(self._unsent + pickle.dumps(task))
            self._requests.flush()
        self._unsent = b""
        try:
            answer: Findings | Exception = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            return Findings(failures=[(task.checker, self._cause_of_death())], fatal=True)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with contextlib.suppress(OSError):
            self._requests.close()

    def _cause_of_death(self) -> Failure:
        """Return the library's failure, or raise HostError if the library is not the cause."""
        status = self._process.wait()
        state, call = last_call(self._folder / "call")
        if state is State.HUNG:
            detail = "it was still running long after it should have finished"
        elif status < 0:
            detail = f"the process was ended by {signal_name(-status)}"
        else:
            log = (self._folder / "log").read_text(encoding="utf-8", errors="replace").strip()
            shown = f"{status:#x}" if status > 255 else status
            detail = f"the process exited with status {shown}\n{log[-2000:]}".strip()
        # On Windows, a process that is killed has an ordinary exit status too.
        has_exited = state is State.RUNNING and status >= 0 and sys.platform != "win32"
        if call and (state is State.HUNG or has_exited or _is_crash(status)):
            return Failure(call.function, RETURNS, detail, describe(call))
        raise stopped(f"a worker of the check stopped, through no fault of the library: {detail}")


def run_tasks(job: Job, tasks: Sequence[Task], workdir: Path, width: int) -> dict[Task, Findings]:
    """Run the tasks in order, `width` at a time. A fatal finding cancels its checker's others."""
    waiting, done = deque(tasks), {}
    idle: list[_Process] = []
    busy: dict[Future[Findings], tuple[_Process, Task]] = {}
    # The processes are killed first, which ends the threads that wait for their answers.
    with ThreadPoolExecutor(width) as threads, contextlib.ExitStack() as cleanup:
        while waiting or busy:
            while waiting and len(busy) < width:
                if not idle:
                    idle.append(_Process(job, workdir))
                    cleanup.callback(idle[0].close)
                process, task = idle.pop(), waiting.popleft()
                busy[threads.submit(process.perform, task)] = process, task
            for finished in wait(busy, return_when=FIRST_COMPLETED).done:
                process, task = busy.pop(finished)
                done[task] = finished.result()
                if done[task].fatal:
                    waiting = deque(each for each in waiting if each.checker != task.checker)
                else:
                    idle.append(process)
    return done
