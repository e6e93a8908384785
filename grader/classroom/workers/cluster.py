"""Grading on the workers of a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.classroom.workers.pool import Done, Notify, Pool, Task
from grader.classroom.workers.serving import OPTIONS
from grader.engine import Grader, Plan
from grader.engine.memory import Keys, Memory
from grader.model.digests import digest, grader_digest
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders


class _Graders:
    """One for each thread that asks, kept warm from one submission to the next."""

    def __init__(self, make: Callable[[], Grader]) -> None:
        self._make = make
        self.by_thread: dict[int, Grader] = {}

    def grade(self, task: Task, plan: Plan, keys: Keys) -> Done:
        if (thread := threading.get_ident()) not in self.by_thread:
            self.by_thread[thread] = self._make()
        memory = Memory(keys, task.kept, plan.assignment.allowances)
        try:
            return Done(self.by_thread[thread].grade(task.submission, plan, OPTIONS, memory=memory), memory.used)
        except BaseException:
            self.by_thread.pop(thread).close()
            raise

    def close(self) -> None:
        while self.by_thread:
            self.by_thread.popitem()[1].close()


@dataclass(frozen=True)
class Job:
    """All that a worker needs, as it shares no file system with us."""

    files: Mapping[str, bytes]  # of the course
    plan: Plan
    keys: Keys
    level: str
    grader: str
    name: str


_UNPACKED: dict[str, tuple[folders.Root, Plan, _Graders]] = {}  # on a worker, by the name of the job
_UNPACKING = threading.Lock()


def _grade_there(job: Job, task: Task) -> Done:
    with _UNPACKING:
        if job.name not in _UNPACKED:
            if job.grader != grader_digest():
                raise GraderError("A worker has another version of the grader, or of Python.")
            root = folders.Root()
            folders.fill(str(root.path), job.files)
            assignment = replace(job.plan.assignment, folder=Path(root.path, "testcases", job.plan.assignment.id))
            graders = _Graders(lambda: Grader(assignment, job.level, lanes=1))
            _UNPACKED[job.name] = root, job.plan._replace(assignment=assignment), graders
    _, plan, graders = _UNPACKED[job.name]
    return graders.grade(task, plan, job.keys)


def _release(name: str) -> None:
    if name in _UNPACKED:
        root, _, graders = _UNPACKED.pop(name)
        graders.close()
        root.close()


@contextmanager
def pool(
    address: str, files: Mapping[str, bytes], plan: Plan, keys: Keys, level: str, notify: Notify
) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--cluster needs Dask. Install the grader with its extra: pip install '.[cluster]'") from None
    try:
        client: Any = Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    job = Job(files, plan, keys, level, grader_digest(), digest({}, client.id))
    with client:
        # The result of a task, rather than scattered data, so that it is made again if its worker dies.
        shared = client.submit(replace, job, pure=False)
        executor = client.get_executor(pure=False)
        had_workers = True

        def slots() -> int:
            nonlocal had_workers
            threads: int = sum(client.nthreads().values())
            # Waiting is right, because a batch system may take long to start the workers.
            if had_workers and not threads:
                notify(
                    f"The scheduler at {address} has no worker, so grading waits for one. "
                    f"Start one with `dask worker {address}`, or press Ctrl-C and run without --cluster."
                )
            had_workers = threads > 0
            return max(threads, 1)

        try:
            yield Pool(lambda task, _: executor.submit(_grade_there, shared, task), slots, lambda _: None)
        finally:
            executor.shutdown(wait=False)
            with suppress(Exception):  # A worker that is gone has nothing to release.
                client.run(_release, job.name, on_error="ignore")
