"""Where submissions are graded: on threads here, or on the workers of a Dask cluster."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.classroom.store import digest, grader_digest
from grader.engine import Grader, Suite
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.sandbox import folders
from grader.sandbox.cores import keep_to_one_core

Submit = Callable[[Submission], "Future[Result]"]


class _Graders:
    """One for each thread that asks, kept warm from one submission to the next."""

    def __init__(self, make: Callable[[], Grader]) -> None:
        self._make = make
        self.by_thread: dict[int, Grader] = {}

    def grade(self, submission: Submission, suite: Suite) -> Result:
        if (thread := threading.get_ident()) not in self.by_thread:
            self.by_thread[thread] = self._make()
        try:
            return self.by_thread[thread].grade(submission, suite, evidence=True)
        except BaseException:
            self.by_thread.pop(thread).close()
            raise

    def close(self) -> None:
        while self.by_thread:
            self.by_thread.popitem()[1].close()


@contextmanager
def local(
    make: Callable[[], Grader], suite: Suite, jobs: int, lanes: int
) -> Iterator[tuple[Submit, Callable[[], int]]]:
    """Threads are enough, as the work is done by the processes that they wait for."""
    graders, pool = _Graders(make), ThreadPoolExecutor(jobs, initializer=keep_to_one_core if lanes == 1 else None)
    running: set[Future[Result]] = set()

    def submit(submission: Submission) -> "Future[Result]":
        running.add(future := pool.submit(graders.grade, submission, suite))
        future.add_done_callback(running.discard)
        return future

    try:
        yield submit, lambda: jobs
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while running:
            for grader in list(graders.by_thread.values()):
                grader.builder.cancel()
            time.sleep(0.01)
        graders.close()


@dataclass(frozen=True)
class Parcel:
    """All that a worker needs, as it shares no file system with us."""

    files: Mapping[str, bytes]  # of the course
    suite: Suite
    level: str
    grader: str
    name: str


_UNPACKED: dict[str, tuple[folders.Root, Suite, _Graders]] = {}  # on a worker, by the name of the parcel
_UNPACKING = threading.Lock()


def _grade_there(parcel: Parcel, submission: Submission) -> Result:
    with _UNPACKING:
        if parcel.name not in _UNPACKED:
            if parcel.grader != grader_digest():
                raise GraderError("A worker has another version of the grader, or of Python.")
            root = folders.Root()
            folders.fill(str(root.path), parcel.files)
            assignment = replace(
                parcel.suite.assignment, folder=Path(root.path, "testcases", parcel.suite.assignment.id)
            )
            graders = _Graders(lambda: Grader(assignment, parcel.level, lanes=1))
            _UNPACKED[parcel.name] = root, replace(parcel.suite, assignment=assignment), graders
    _, suite, graders = _UNPACKED[parcel.name]
    return graders.grade(submission, suite)


def _release(name: str) -> None:
    if name in _UNPACKED:
        root, _, graders = _UNPACKED.pop(name)
        graders.close()
        root.close()


@contextmanager
def cluster(
    address: str, files: Mapping[str, bytes], suite: Suite, level: str
) -> Iterator[tuple[Submit, Callable[[], int]]]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--cluster needs Dask. Install the grader with its extra: pip install '.[cluster]'") from None
    try:
        client: Any = Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    parcel = Parcel(files, suite, level, grader_digest(), digest({}, client.id))
    with client:
        # The result of a task, rather than scattered data, so that it is made again if its worker dies.
        shared, executor = client.submit(replace, parcel, pure=False), client.get_executor(pure=False)
        try:
            yield (
                (lambda submission: executor.submit(_grade_there, shared, submission)),
                lambda: sum(client.nthreads().values()) or 1,
            )
        finally:
            executor.shutdown(wait=False)
            with suppress(Exception):  # A worker that is gone has nothing to release.
                client.run(_release, parcel.name, on_error="ignore")
