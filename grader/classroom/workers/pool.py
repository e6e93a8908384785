"""What the two kinds of worker have in common."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from grader.engine.memory import Records
from grader.model.result import Result
from grader.model.submission import Submission

Notify = Callable[[str], None]


class Task(NamedTuple):
    submission: Submission
    kept: Records


class News(NamedTuple):
    """Of a task that is still running."""

    done: int  # cases
    records: Records  # since the last news


class Done(NamedTuple):
    result: Result
    records: Records  # all that it used


class Pool(NamedTuple):
    submit: Callable[[Task, Callable[[News], None]], "Future[Done]"]  # Another thread passes the news on.
    slots: Callable[[], int]  # how many submissions it can grade at once, which changes as workers come and go
    spread: Callable[[int], None]  # Only so many tasks are left, and they may use the idle cores.
