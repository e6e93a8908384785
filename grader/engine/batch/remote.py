"""What runs on a worker of a Dask cluster."""

import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from grader.engine import Grader, Plan
from grader.engine.batch.pool import (
    UPDATE_INTERVAL,
    GradingTask,
    LevelUnavailable,
    ProgressUpdate,
    RunningTask,
    TaskResult,
)
from grader.engine.cache.results import CacheKeys
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.storage.digests import grader_digest


@dataclass(frozen=True, repr=False)  # Dask logs the arguments of a task that fails.
class ClusterJob:
    """All that a worker needs, as it shares no file system with us."""

    files: Mapping[str, bytes]  # of the course
    plan: Plan
    keys: CacheKeys
    level: str
    grader: str  # the digest of the grader's code, which the worker's must equal
    name: str  # also the topic of the events that announce its progress


class _LoadedJob:
    """A job whose course is written to this worker's disk. It reuses one `Grader` for each thread."""

    def __init__(self, job: ClusterJob) -> None:
        if job.grader != grader_digest():
            raise GraderError("A worker has another version of the grader, or of Python.")
        self._job = job
        self._root = folders.TempRoot()
        folders.write_files(str(self._root.path), job.files)
        folder = Path(self._root.path, "testcases", job.plan.assignment.id)
        self._plan = job.plan._replace(assignment=replace(job.plan.assignment, folder=folder))
        self._graders: dict[int, Grader] = {}
        self._slots = 1
        self.running_tasks: dict[int, RunningTask] = {}  # by the number of each task that is running

    def grade(self, number: int, task: GradingTask, announce: Callable[[], None]) -> TaskResult:
        """Grade a task with this thread's `Grader`, calling `announce` whenever there is progress to fetch."""
        if (thread := threading.get_ident()) not in self._graders:
            self._graders[thread] = self._new_grader()
        grader = self._graders[thread]
        grader.slots = self._slots
        running = self.running_tasks[number] = RunningTask(task, self._plan, self._job.keys)
        try:
            with _announce_progress(running, announce):
                return running.run(grader)
        except BaseException:
            self._graders.pop(thread).close()
            raise
        finally:
            self.running_tasks.pop(number, None)

    def _new_grader(self) -> Grader:
        """Return a one-slot `Grader`. Raise LevelUnavailable if this machine lacks the job's isolation level."""
        grader = Grader(self._plan.assignment.with_own_hooks(), self._job.level, slots=1)
        try:
            grader.builder.level()
        except UsageError as error:
            raise LevelUnavailable(
                f"A worker on {socket.gethostname()} cannot confine student code. {error} Run the workers on Linux "
                "5.13 or newer: `grader doctor` there shows the level to give with --isolation."
            ) from None
        return grader

    def widen(self, slots: int) -> None:
        """Let this worker's current and future graders use `slots` slots each."""
        self._slots = slots
        for grader in self._graders.copy().values():
            grader.slots = slots

    def close(self) -> None:
        while self._graders:
            self._graders.popitem()[1].close()
        self._root.close()


@contextmanager
def _announce_progress(running: RunningTask, announce: Callable[[], None]) -> Iterator[None]:
    """While the block runs, call `announce` from a background thread whenever the task has progressed."""
    is_over = threading.Event()

    def poll() -> None:
        announced = None  # The first update says that it has started.
        while not is_over.wait(UPDATE_INTERVAL):
            if (version := running.version()) != announced:
                announced = version
                announce()

    threading.Thread(target=poll, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


_JOBS: dict[str, _LoadedJob] = {}  # by the name of the job
_JOBS_LOCK = threading.Lock()


def grade(job: ClusterJob, number: int, task: GradingTask) -> TaskResult:
    """Grade a submission on this Dask worker, loading the job first if it is new here.

    Progress events carry only the task's number and the worker's address, because the scheduler logs them.
    """
    worker = import_module("distributed").get_worker()
    with _JOBS_LOCK:
        if job.name not in _JOBS:
            _JOBS[job.name] = _LoadedJob(job)
    return _JOBS[job.name].grade(number, task, lambda: worker.log_event(job.name, [number, worker.address]))


def take_update(name: str, number: int) -> ProgressUpdate | None:
    """Return the progress of task `number` of job `name` since the last call, or None if it has ended."""
    running = _JOBS[name].running_tasks.get(number) if name in _JOBS else None
    return running.take_update() if running else None


def widen(name: str, slots: Mapping[str, int], dask_worker: Any) -> bool:
    """Give this worker its entry of `slots`, which is by address. Return False if it has not loaded the job yet."""
    if name in _JOBS:
        _JOBS[name].widen(slots[dask_worker.address])
    return name in _JOBS


def release(name: str) -> None:
    """Close the graders of the job `name` on this worker, and delete its files."""
    if name in _JOBS:
        _JOBS.pop(name).close()
