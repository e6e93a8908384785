"""Grading in worker processes on this machine. With threads, the GIL would serialize a third of each small case.

`multiprocessing` would start them with the working folder on their path, and that may hold students' files.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO, NamedTuple

from grader.engine.batch import worker
from grader.engine.batch.pool import GradingTask, ProgressUpdate, TaskResult, WorkerConfig
from grader.model.errors import GraderError

_WORKER_CODE = "import sys; sys.path[:] = sys.argv[1:]; from grader.engine.batch.worker import main; main()"
# Most classes need these, both in the main process and in each worker.
_IMPORTED_BEFORE_FORK = ("grader.groups.cases", "grader.languages.python.runner", "grader.sandbox.fork_client")
_UNUSED_FORKS: list["Connection"] = []


class Connection(NamedTuple):
    """The pipes to a worker, which ends when `requests` is closed."""

    requests: IO[bytes]
    replies: IO[bytes]
    wait: Callable[[], object]  # for its end

    def disconnect(self) -> None:
        """Tell the worker to cancel its task, and to end."""
        with suppress(OSError):
            self.requests.close()


class LocalPool:
    """A `WorkerPool` of `count` processes, which have `total_slots` slots between them."""

    def __init__(self, config: WorkerConfig, count: int, total_slots: int) -> None:
        self.updates: SimpleQueue[ProgressUpdate] = SimpleQueue()
        self._config, self._count, self._total_slots = config, count, total_slots
        self._executor = ThreadPoolExecutor(count)  # Each thread waits for one worker.
        self._all: list[Connection] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._busy: list[Connection] = []
        self._is_closing = False
        for _ in range(count):
            self._add_worker()

    def _add_worker(self) -> None:
        """Take an unused fork or else start a process, send it the configuration, and mark it idle."""
        connection = _UNUSED_FORKS.pop() if _UNUSED_FORKS else _spawn_worker()
        self._all.append(connection)
        with suppress(OSError):  # Its first submission will find that it has ended.
            worker.send(connection.requests, self._config)
        self._idle.put(connection)

    def submit(self, task: GradingTask) -> Future[TaskResult]:
        return self._executor.submit(self._grade, task)

    def _grade(self, task: GradingTask) -> TaskResult:
        """Run a task on an idle worker, and wait for the result. If the worker dies, replace it and raise an error."""
        connection = self._idle.get()
        self._busy.append(connection)
        try:
            worker.send(connection.requests, task)
            while isinstance(reply := pickle.load(connection.replies), ProgressUpdate):
                self.updates.put(reply)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            if not self._is_closing:
                self._add_worker()
            raise GraderError("The process that was grading it ended. The machine may be short of memory.") from None
        finally:
            self._busy.remove(connection)
        self._idle.put(connection)
        if not isinstance(reply, TaskResult):
            raise GraderError(reply)
        return reply

    def capacity(self) -> int:
        return self._count

    def share_idle_cores(self, task_count: int) -> None:
        """Divide all slots among the busy workers, once each of the last `task_count` tasks has a worker."""
        if len(busy := self._busy.copy()) == task_count:
            for number, connection in enumerate(busy):
                share = len(range(number, self._total_slots, task_count))  # The first ones get the remainder.
                with suppress(OSError):
                    worker.send(connection.requests, share)

    def close(self) -> None:
        self._is_closing = True
        self._executor.shutdown(wait=False, cancel_futures=True)
        for connection in self._all:
            connection.disconnect()
        self._executor.shutdown()
        _end_workers(self._all)


def _end_workers(connections: list[Connection]) -> None:
    """Tell all these workers to end, and wait until they have."""
    for connection in connections:
        connection.disconnect()
        connection.replies.close()
    while connections:
        connections.pop().wait()


def _spawn_worker() -> Connection:
    """Start a worker in a new interpreter, with this process's `sys.path`. Ctrl-C does not reach it."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _WORKER_CODE, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert process.stdin and process.stdout
    return Connection(process.stdin, process.stdout, process.wait)


@contextmanager
def forked_workers(count: int) -> Iterator[None]:
    """Fork `count` workers for a `LocalPool` in this block to take, which saves importing the grader in each.

    A fork inherits open files and held locks, so enter the block before any file is opened or thread started.
    """
    try:
        if hasattr(os, "fork") and threading.active_count() == 1:
            for name in _IMPORTED_BEFORE_FORK:
                import_module(name)
            gc.freeze()  # A collection in a fork would copy every page.
            with suppress(OSError):  # Whoever needs one will report that it does not start.
                for _ in range(count):
                    _UNUSED_FORKS.append(_fork_worker())
        yield
    finally:
        _end_workers(_UNUSED_FORKS)


def _fork_worker() -> Connection:
    """Start a worker as a fork of this process. Ctrl-C does not reach it."""
    if sys.platform == "win32":
        raise OSError("Windows has no fork.")
    (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
    with open(their_requests, "rb") as reader, open(their_replies, "wb") as writer:
        if pid := os.fork():
            return Connection(open(requests, "wb"), open(replies, "rb"), lambda: os.waitpid(pid, 0))
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.close(requests)
            os.close(replies)
            for other in _UNUSED_FORKS:  # Each must notice when the main process is gone.
                other.disconnect()
                other.replies.close()
            worker.serve(reader, writer)
        finally:
            os._exit(0)
