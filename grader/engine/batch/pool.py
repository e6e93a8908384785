"""The interface and the messages that local workers and a cluster's have in common."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from grader.engine import Grader, GradingOptions, Plan
from grader.engine.cache.results import CacheKeys, Records, ResultCache
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.submission import Submission

Notify = Callable[[str], None]
GRADING_OPTIONS = GradingOptions(evidence=True)
UPDATE_INTERVAL = 0.25  # seconds


class LevelUnavailable(UsageError):
    """A worker cannot confine code at the run's level, so the run stops."""


class GradingTask(NamedTuple):
    """A submission to grade, with its records from the result cache."""

    submission: Submission
    cached: Records


class ProgressUpdate(NamedTuple):
    """What a running task has done so far."""

    done: int  # cases
    records: Records  # those that are new since the last update


class TaskResult(NamedTuple):
    result: Result
    records: Records  # all that it used


class RunningTask:
    """A task in its worker. One thread runs it, while another asks for its progress."""

    def __init__(self, task: GradingTask, plan: Plan, keys: CacheKeys) -> None:
        self._submission = task.submission
        self._plan = plan
        self._cache = ResultCache(keys, task.cached, plan.assignment.allowances)
        self._sent = set(task.cached)  # the names of the records that the main process has
        self._done = 0  # cases

    def run(self, grader: Grader) -> TaskResult:
        result = grader.grade(self._submission, self._plan, GRADING_OPTIONS, self._set_done, cache=self._cache)
        return TaskResult(result, self._cache.used)

    def _set_done(self, done: int, total: int) -> None:
        self._done = done

    def version(self) -> tuple[int, int]:
        """Return a value that changes whenever a case ends or a record is added."""
        return self._done, len(self._cache.used)

    def take_update(self) -> ProgressUpdate:
        """Return the number of finished cases, and the records that no earlier update had."""
        new = {name: record for name, record in self._cache.used.copy().items() if name not in self._sent}
        self._sent.update(new)
        return ProgressUpdate(self._done, new)


class WorkerPool(NamedTuple):
    # The callback is called in another thread.
    submit: Callable[[GradingTask, Callable[[ProgressUpdate], None]], "Future[TaskResult]"]
    capacity: Callable[[], int]  # how many submissions it can grade at once, which changes as workers come and go
    share_idle_cores: Callable[[int], None]  # among the last tasks, whose number it is given
