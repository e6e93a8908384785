"""What the two kinds of worker have in common."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from grader.model.result import Result
from grader.model.submission import Submission

Notify = Callable[[str], None]


class Pool(NamedTuple):
    submit: Callable[[Submission], "Future[Result]"]
    slots: Callable[[], int]  # how many submissions it can grade at once, which changes as workers come and go
