"""Where chunks run: on threads or in processes."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from fieldsmith.errors import stopped
from fieldsmith.spawn import python_command, python_environment

T = TypeVar("T")
_PROGRAM = "import fieldsmith.search.workers as w; w.serve()"
TICK_SECONDS = 0.5
"""The longest that a caller waits for a chunk before it asks for the width again."""
RESUMES = "the same command resumes the search"


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Future[Any]]
    width: Callable[[], int]
    """Returns how many chunks can run at once now. Raises if the workers can no longer be used."""

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Run one function on a worker, and return its result."""
        future: Future[T] = self.submit(function, *arguments)
        while not wait([future], TICK_SECONDS).done:
            self.width()
        return future.result()


@contextmanager
def _pool(jobs: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def threads(jobs: int) -> Iterator[Workers]:
    """For work that releases the GIL."""
    with _pool(jobs) as pool:
        yield Workers(pool.submit, lambda: jobs)


class _Children:
    """A process for each thread that asks.

    Unlike multiprocessing's, they do not import the caller's main module, can be stopped in
    mid-task, and end by themselves when the parent is killed.
    """

    def __init__(self) -> None:
        self._by_thread: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        child = self._own()
        assert child.stdin
        assert child.stdout
        try:
            child.stdin.write(pickle.dumps((function, arguments)))
            child.stdin.flush()
            answer: T | Exception = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            child.kill()
            raise stopped(
                f"a worker process ended with status {child.wait()}",
                f"if memory ran out, lower --jobs; {RESUMES}",
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        with self._lock:
            self._closed = True
        for child in self._by_thread.values():
            child.kill()

    def reap(self) -> None:
        for child in self._by_thread.values():
            with suppress(OSError), child:
                pass

    def _own(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise CancelledError
            if threading.get_ident() not in self._by_thread:
                self._by_thread[threading.get_ident()] = subprocess.Popen(
                    python_command(_PROGRAM),
                    env=python_environment(),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    # Ctrl-C is for the parent alone. The second option is the one for Windows.
                    process_group=0,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._by_thread[threading.get_ident()]


def serve() -> None:
    """Answer calls until the parent has gone."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = function(*arguments)
            except Exception as error:  # raised again in the parent
                answer = error
            sys.stdout.buffer.write(pickle.dumps(answer))
            sys.stdout.buffer.flush()
    os._exit(0)  # a normal exit would complain of the broken pipe


@contextmanager
def processes(jobs: int) -> Iterator[Workers]:
    children = _Children()
    try:
        with _pool(jobs) as pool:
            try:
                yield Workers(lambda *call: pool.submit(children.call, *call), lambda: jobs)
            finally:
                children.stop()
    finally:
        children.reap()
