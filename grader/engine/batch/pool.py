"""What local workers and a cluster's have in common: the interface, the messages, and the running of a task."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, Protocol

from grader.engine import Grader, GradingOptions, Plan
from grader.engine.cache.results import CacheKeys, Records, ResultCache
from grader.engine.plan import public_part
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.submission import Submission

Notify = Callable[[str], None]
GRADING_OPTIONS = GradingOptions(evidence=True)
_CHECK_OPTIONS = GradingOptions(audit=False)
UPDATE_INTERVAL = 0.25  # seconds


class LevelUnavailable(UsageError):
    """A worker cannot confine code at the run's level, so the run stops."""


class WorkerConfig(NamedTuple):
    plan: Plan
    keys: CacheKeys
    level: str
    slots: int
    private: list[Path]


class GradingTask(NamedTuple):
    key: str  # under which the submission is cached
    submission: Submission
    cached: Records
    is_check: bool = False  # It runs only the public cases, as a student's own check does.


class ProgressUpdate(NamedTuple):
    key: str  # of the task
    done: int  # cases
    records: Records  # those that are new since the last update


class TaskResult(NamedTuple):
    result: Result
    records: Records  # all that it used


class WorkerPool(Protocol):
    updates: SimpleQueue[ProgressUpdate]  # One may come after its task's result.

    def submit(self, task: GradingTask) -> Future[TaskResult]: ...

    def capacity(self) -> int:
        """Return how many submissions it can grade at once, which changes as workers come and go."""

    def share_idle_cores(self, task_count: int) -> None:
        """Divide the cores among the last `task_count` tasks, once each of them has a worker."""

    def close(self) -> None: ...


@dataclass
class _RunningTask:
    key: str
    cache: ResultCache
    reported: set[str]  # the names of the records that the main process has
    done: int = 0  # cases

    def set_done(self, done: int, total: int) -> None:
        """Record how many cases have ended. It is a `ProgressCallback`."""
        self.done = done


class TaskRunner:
    """Grades one task after another with the same `Grader`, while another thread may ask for the progress."""

    def __init__(self, config: WorkerConfig) -> None:
        self.grader = Grader(config.plan.assignment.with_own_hooks(), config.level, config.slots, config.private)
        self._config = config
        self._running: _RunningTask | None = None

    def run(self, task: GradingTask) -> TaskResult:
        """Grade the task's submission, running only the cases that its cached records lack."""
        plan = public_part(self._config.plan) if task.is_check else self._config.plan
        options = _CHECK_OPTIONS if task.is_check else GRADING_OPTIONS
        cache = ResultCache(self._config.keys, task.cached, plan.assignment.allowances)
        self._running = _RunningTask(task.key, cache, set(task.cached))
        try:
            result = self.grader.grade(task.submission, plan, options, self._running.set_done, cache=cache)
        except BaseException:
            self.grader.close()  # The next task starts new sandboxes.
            raise
        finally:
            self._running = None
        return TaskResult(result, cache.used)

    def take_update(self) -> ProgressUpdate | None:
        """Return the running task's progress, with the records that no earlier update had. None if no task runs."""
        if not (running := self._running):
            return None
        new = {name: record for name, record in running.cache.used.copy().items() if name not in running.reported}
        running.reported.update(new)
        return ProgressUpdate(running.key, running.done, new)
