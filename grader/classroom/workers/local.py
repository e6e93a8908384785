"""Grading in worker processes on this machine."""

import pickle
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from grader.classroom.workers import starting
from grader.classroom.workers.pool import Pool
from grader.classroom.workers.serving import Job
from grader.classroom.workers.starting import Connection
from grader.model.errors import GraderError
from grader.model.result import Result
from grader.model.submission import Submission


class _Workers:
    def __init__(self, job: Job, count: int) -> None:
        self._job = pickle.dumps(job)
        self._all: list[Connection] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._is_closing = False
        self._add(count)

    def _add(self, count: int) -> None:
        for connection in starting.take(count):
            self._all.append(connection)
            with suppress(OSError):  # Its first submission will find that it has ended.
                _send(connection, self._job)
            self._idle.put(connection)

    def grade(self, submission: Submission) -> Result:
        """Up to `count` threads may call this at once."""
        connection = self._idle.get()
        try:
            _send(connection, pickle.dumps(submission))
            reply = pickle.load(connection.replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            if not self._is_closing:
                self._add(1)
            raise GraderError("The process that was grading it ended. The machine may be short of memory.") from None
        self._idle.put(connection)
        if not isinstance(reply, Result):
            raise GraderError(reply)
        return reply

    def hang_up(self) -> list[Connection]:
        self._is_closing = True
        for connection in self._all:
            connection.hang_up()
        return self._all


def _send(connection: Connection, message: bytes) -> None:
    connection.requests.write(message)
    connection.requests.flush()


@contextmanager
def pool(job: Job, count: int) -> Iterator[Pool]:
    workers = _Workers(job, count)
    executor = ThreadPoolExecutor(count)  # Each thread waits for one worker.
    try:
        yield Pool(lambda submission: executor.submit(workers.grade, submission), lambda: count)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        workers.hang_up()
        executor.shutdown()
        starting.wait_for(workers.hang_up())
