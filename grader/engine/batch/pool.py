"""What the two kinds of worker have in common."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from grader.engine.cache.results import Records, ResultCache
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.submission import Submission

Notify = Callable[[str], None]
NEWS_INTERVAL = 0.25  # seconds


class LevelUnavailable(UsageError):
    """A worker cannot confine code at the run's level, so the run stops."""


class GradingTask(NamedTuple):
    submission: Submission
    kept: Records


class ProgressUpdate(NamedTuple):
    """Of a task that is still running."""

    done: int  # cases
    records: Records  # since the last news


@dataclass
class TaskProgress:
    """How far a task has got."""

    memory: ResultCache
    told: set[str]  # the names of the records that the other end has
    done: int = 0

    def note(self, done: int, total: int) -> None:
        self.done = done

    def position(self) -> tuple[int, int]:
        """Return a value that changes whenever there is news."""
        return self.done, len(self.memory.used)

    def news(self) -> ProgressUpdate:
        new = {name: record for name, record in self.memory.used.copy().items() if name not in self.told}
        self.told.update(new)
        return ProgressUpdate(self.done, new)


class TaskResult(NamedTuple):
    result: Result
    records: Records  # all that it used


class WorkerPool(NamedTuple):
    submit: Callable[
        [GradingTask, Callable[[ProgressUpdate], None]], "Future[TaskResult]"
    ]  # Another thread passes the news on.
    capacity: Callable[[], int]  # how many submissions it can grade at once, which changes as workers come and go
    spread: Callable[[int], None]  # Only so many tasks are left, and they may use the idle cores.
