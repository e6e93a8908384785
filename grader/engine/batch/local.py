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
    def __init__(self, config: WorkerConfig, count: int) -> None:
        self._config = pickle.dumps(config)
        self._all: list[WorkerConnection] = []
        self._idle: SimpleQueue[WorkerConnection] = SimpleQueue()
        self._busy: list[WorkerConnection] = []
        self._send_lock = threading.Lock()
        self._is_closing = False
        self._add_workers(count)

    def _add_workers(self, count: int) -> None:
        """Get `count` more workers, send each the configuration, and mark it idle."""
        for connection in launcher.acquire_workers(count):
            self._all.append(connection)
            with suppress(OSError):  # Its first submission will find that it has ended.
                launcher.send(connection.requests, self._config)
            self._idle.put(connection)

    def grade(self, task: GradingTask, on_update: Callable[[ProgressUpdate], None]) -> TaskResult:
        """Run a task on an idle worker, and wait for its result. One thread for each worker may call this at once.

        Raise GraderError if the worker fails. One that has died is replaced.
        """
        connection = self._idle.get()
        try:
            with self._send_lock:
                self._busy.append(connection)
                launcher.send(connection.requests, pickle.dumps(task))
            while isinstance(reply := pickle.load(connection.replies), ProgressUpdate):
                on_update(reply)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            if not self._is_closing:
                self._add_workers(1)
            raise GraderError("The process that was grading it ended. The machine may be short of memory.") from None
        finally:
            with self._send_lock:
                self._busy.remove(connection)
        self._idle.put(connection)
        if not isinstance(reply, TaskResult):
            raise GraderError(reply)
        return reply

    def share_idle_cores(self, slots: int, task_count: int) -> None:
        """Divide `slots` among the busy workers, once each of the last `task_count` tasks has a worker."""
        with self._send_lock, suppress(OSError):
            if len(self._busy) == task_count:
                for number, connection in enumerate(self._busy):
                    share = len(range(number, slots, task_count))  # The first ones get the remainder.
                    launcher.send(connection.requests, pickle.dumps(share))

    def disconnect(self) -> list[WorkerConnection]:
        """Tell every worker to end, and return their connections."""
        self._is_closing = True
        for connection in self._all:
            connection.disconnect()
        return self._all


@contextmanager
def open_pool(config: WorkerConfig, count: int, slots: int) -> Iterator[WorkerPool]:
    """Yield a pool of `count` local workers that have `slots` slots in all, and end them afterwards."""
    workers = _Workers(config, count)
    executor = ThreadPoolExecutor(count)  # Each thread waits for one worker.
    try:
        yield WorkerPool(
            lambda *given: executor.submit(workers.grade, *given),
            lambda: count,
            partial(workers.share_idle_cores, slots),
        )
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        workers.disconnect()
        executor.shutdown()
        launcher.wait_for(workers.disconnect())
