"""Grading in worker processes on this machine."""

import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue

from grader.engine.batch import launcher
from grader.engine.batch.launcher import WorkerConnection
from grader.engine.batch.pool import GradingTask, ProgressUpdate, TaskResult, WorkerPool
from grader.engine.batch.worker import WorkerConfig
from grader.model.errors import GraderError


class _Workers:
    def __init__(self, job: WorkerConfig, count: int) -> None:
        self._job = pickle.dumps(job)
        self._all: list[WorkerConnection] = []
        self._idle: SimpleQueue[WorkerConnection] = SimpleQueue()
        self._busy: list[WorkerConnection] = []
        self._sending = threading.Lock()
        self._is_closing = False
        self._add(count)

    def _add(self, count: int) -> None:
        for connection in launcher.take(count):
            self._all.append(connection)
            with suppress(OSError):  # Its first submission will find that it has ended.
                _send(connection, self._job)
            self._idle.put(connection)

    def grade(self, task: GradingTask, tell: Callable[[ProgressUpdate], None]) -> TaskResult:
        """Up to `count` threads may call this at once."""
        connection = self._idle.get()
        try:
            with self._sending:
                self._busy.append(connection)
                _send(connection, pickle.dumps(task))
            while isinstance(reply := pickle.load(connection.replies), ProgressUpdate):
                tell(reply)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            if not self._is_closing:
                self._add(1)
            raise GraderError("The process that was grading it ended. The machine may be short of memory.") from None
        finally:
            with self._sending:
                self._busy.remove(connection)
        self._idle.put(connection)
        if not isinstance(reply, TaskResult):
            raise GraderError(reply)
        return reply

    def spread(self, slots: int, task_count: int) -> None:
        """Share the slots out, once each of the last tasks has its worker."""
        with self._sending, suppress(OSError):
            if len(self._busy) == task_count:
                for number, connection in enumerate(self._busy):
                    _send(connection, pickle.dumps(len(range(number, slots, task_count))))

    def hang_up(self) -> list[WorkerConnection]:
        self._is_closing = True
        for connection in self._all:
            connection.hang_up()
        return self._all


def _send(connection: WorkerConnection, message: bytes) -> None:
    connection.requests.write(message)
    connection.requests.flush()


@contextmanager
def pool(job: WorkerConfig, count: int, slots: int) -> Iterator[WorkerPool]:
    """`slots` is for all the workers together."""
    workers = _Workers(job, count)
    executor = ThreadPoolExecutor(count)  # Each thread waits for one worker.
    try:
        yield WorkerPool(
            lambda *given: executor.submit(workers.grade, *given), lambda: count, partial(workers.spread, slots)
        )
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        workers.hang_up()
        executor.shutdown()
        launcher.wait_for(workers.hang_up())
