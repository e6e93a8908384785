"""What runs on a worker of a Dask cluster."""

import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.engine import Grader, Plan
from grader.engine.batch.pool import (
    NEWS_INTERVAL,
    GradingTask,
    LevelUnavailable,
    ProgressUpdate,
    TaskProgress,
    TaskResult,
)
from grader.engine.batch.worker import OPTIONS
from grader.engine.cache.results import Keys, ResultCache
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.storage.digests import grader_digest


@dataclass(frozen=True, repr=False)  # Dask logs the arguments of a task that fails.
class ClusterJob:
    """All that a worker needs, as it shares no file system with us."""

    files: Mapping[str, bytes]  # of the course
    plan: Plan
    keys: Keys
    level: str
    grader: str
    name: str  # also the topic of the events that announce its news


class _Unpacked:
    """A job on this worker. It has a grader for each thread that asks, kept warm from one submission to the next."""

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
        self.trails: dict[int, TaskProgress] = {}  # by the number of each task that is running

    def grade(self, number: int, task: GradingTask, announce: Callable[[], None]) -> TaskResult:
        if (thread := threading.get_ident()) not in self._graders:
            self._graders[thread] = self._new_grader()
        grader = self._graders[thread]
        grader.slots.widen(self._slots)
        memory = ResultCache(self._job.keys, task.kept, self._plan.assignment.allowances)
        trail = self.trails[number] = TaskProgress(memory, set(task.kept))
        try:
            with _announcing(trail, announce):
                return TaskResult(
                    grader.grade(task.submission, self._plan, OPTIONS, trail.note, cache=memory), memory.used
                )
        except BaseException:
            self._graders.pop(thread).close()
            raise
        finally:
            self.trails.pop(number, None)

    def _new_grader(self) -> Grader:
        grader = Grader(self._plan.assignment, self._job.level, slots=1)
        try:
            grader.builder.level()
        except UsageError as error:
            raise LevelUnavailable(
                f"A worker on {socket.gethostname()} cannot confine student code. {error} Run the workers on Linux "
                "5.13 or newer: `grader doctor` there shows the level to give with --isolation."
            ) from None
        return grader

    def widen(self, slots: int) -> None:
        self._slots = slots
        for grader in self._graders.copy().values():
            grader.slots.widen(slots)

    def close(self) -> None:
        while self._graders:
            self._graders.popitem()[1].close()
        self._root.close()


@contextmanager
def _announcing(trail: TaskProgress, announce: Callable[[], None]) -> Iterator[None]:
    is_over = threading.Event()

    def announce_now_and_then() -> None:
        announced = None  # The first news says that it has started.
        while not is_over.wait(NEWS_INTERVAL):
            if (position := trail.position()) != announced:
                announced = position
                announce()

    threading.Thread(target=announce_now_and_then, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


_UNPACKED: dict[str, _Unpacked] = {}  # by the name of the job
_UNPACKING = threading.Lock()


def grade(job: ClusterJob, number: int, task: GradingTask) -> TaskResult:
    """Grade a submission. The scheduler logs events, so one says only where `take_news` will find something."""
    from distributed import get_worker

    worker: Any = get_worker()
    with _UNPACKING:
        if job.name not in _UNPACKED:
            _UNPACKED[job.name] = _Unpacked(job)
    return _UNPACKED[job.name].grade(number, task, lambda: worker.log_event(job.name, [number, worker.address]))


def take_news(name: str, number: int) -> ProgressUpdate | None:
    """Return what a task has found since the last call, or None if it has ended."""
    trail = _UNPACKED[name].trails.get(number) if name in _UNPACKED else None
    return trail.news() if trail else None


def widen(name: str, slots: Mapping[str, int], dask_worker: Any) -> bool:
    """`slots` is by the address of each worker. False if this one has not got the job yet."""
    if name in _UNPACKED:
        _UNPACKED[name].widen(slots[dask_worker.address])
    return name in _UNPACKED


def release(name: str) -> None:
    if name in _UNPACKED:
        _UNPACKED.pop(name).close()
