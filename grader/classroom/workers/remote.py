"""What runs on a worker of a Dask cluster."""

import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.classroom.workers.pool import NEWS_INTERVAL, Done, News, Task, Trail
from grader.classroom.workers.serving import OPTIONS
from grader.engine import Grader, Plan
from grader.engine.memory import Keys, Memory
from grader.model.digests import grader_digest
from grader.model.errors import GraderError
from grader.sandbox import folders


@dataclass(frozen=True)
class Job:
    """All that a worker needs, as it shares no file system with us."""

    files: Mapping[str, bytes]  # of the course
    plan: Plan
    keys: Keys
    level: str
    grader: str
    name: str  # also the topic of its news


class _Unpacked:
    """A job on this worker. It has a grader for each thread that asks, kept warm from one submission to the next."""

    def __init__(self, job: Job) -> None:
        if job.grader != grader_digest():
            raise GraderError("A worker has another version of the grader, or of Python.")
        self._job = job
        self._root = folders.Root()
        folders.fill(str(self._root.path), job.files)
        folder = Path(self._root.path, "testcases", job.plan.assignment.id)
        self._plan = job.plan._replace(assignment=replace(job.plan.assignment, folder=folder))
        self._graders: dict[int, Grader] = {}
        self._lanes = 1

    def grade(self, task: Task, tell: Callable[[News], None]) -> Done:
        if (thread := threading.get_ident()) not in self._graders:
            self._graders[thread] = Grader(self._plan.assignment, self._job.level, lanes=1)
        grader = self._graders[thread]
        grader.lanes.widen(self._lanes)
        memory = Memory(self._job.keys, task.kept, self._plan.assignment.allowances)
        trail = Trail(memory, set(task.kept))
        try:
            with _telling(trail, tell):
                return Done(grader.grade(task.submission, self._plan, OPTIONS, trail.note, memory=memory), memory.used)
        except BaseException:
            self._graders.pop(thread).close()
            raise

    def widen(self, lanes: int) -> None:
        self._lanes = lanes
        for grader in self._graders.copy().values():
            grader.lanes.widen(lanes)

    def close(self) -> None:
        while self._graders:
            self._graders.popitem()[1].close()
        self._root.close()


@contextmanager
def _telling(trail: Trail, tell: Callable[[News], None]) -> Iterator[None]:
    is_over = threading.Event()

    def tell_now_and_then() -> None:
        told = -1  # The first news says that it has started.
        while not is_over.wait(NEWS_INTERVAL):
            news = trail.news()
            if news.records or news.done > told:
                told = news.done
                tell(news)

    threading.Thread(target=tell_now_and_then, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


_UNPACKED: dict[str, _Unpacked] = {}  # by the name of the job
_UNPACKING = threading.Lock()


def grade(job: Job, number: int, task: Task) -> Done:
    """Its news go out as events, each with `number`."""
    from distributed import get_worker

    worker: Any = get_worker()
    with _UNPACKING:
        if job.name not in _UNPACKED:
            _UNPACKED[job.name] = _Unpacked(job)
    return _UNPACKED[job.name].grade(task, lambda news: worker.log_event(job.name, [number, pickle.dumps(news)]))


def widen(name: str, lanes: Mapping[str, int], dask_worker: Any) -> bool:
    """`lanes` is by the address of each worker. False if this one has not got the job yet."""
    if name in _UNPACKED:
        _UNPACKED[name].widen(lanes[dask_worker.address])
    return name in _UNPACKED


def release(name: str) -> None:
    if name in _UNPACKED:
        _UNPACKED.pop(name).close()
