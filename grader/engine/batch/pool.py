"""The interface and the messages that local workers and a cluster's have in common."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from grader.engine.cache.results import Records, ResultCache
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.submission import Submission

Notify = Callable[[str], None]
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


@dataclass
class TaskProgress:
    """Tracks a running task in its worker, to make `ProgressUpdate`s."""

    cache: ResultCache
    sent: set[str]  # the names of the records that the main process has
    done: int = 0

    def on_progress(self, done: int, total: int) -> None:
        self.done = done

    def version(self) -> tuple[int, int]:
        """Return a value that changes whenever a case ends or a record is added."""
        return self.done, len(self.cache.used)

    def take_update(self) -> ProgressUpdate:
        """Return the number of finished cases, and the records that no earlier update had."""
        new = {name: record for name, record in self.cache.used.copy().items() if name not in self.sent}
        self.sent.update(new)
        return ProgressUpdate(self.done, new)


class TaskResult(NamedTuple):
    result: Result
    records: Records  # all that it used


class WorkerPool(NamedTuple):
    # The callback is called in another thread.
    submit: Callable[[GradingTask, Callable[[ProgressUpdate], None]], "Future[TaskResult]"]
    capacity: Callable[[], int]  # how many submissions it can grade at once, which changes as workers come and go
    share_idle_cores: Callable[[int], None]  # among the last tasks, whose number it is given
