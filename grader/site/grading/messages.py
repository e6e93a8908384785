"""What the server and its grading process tell each other, as lines of JSON. All that must last is in the gradebook."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.site.commands import CommandResult

EVERY_ASSIGNMENT = ""  # in place of an id


class GradingSettings(NamedTuple):
    """The arguments of `grader serve` that are about grading."""

    course: str  # its folder
    isolation: str = "auto"
    jobs: int | None = None
    cluster: str | None = None
    allow_unencrypted: bool = False


class RegradeOrder(NamedTuple):
    """From the server. An empty line in its place only says that the gradebook has changed."""

    assignment: str
    fresh: bool = False  # Run every case, whatever is cached.
    author: str = ""


class Report(NamedTuple):
    """To the server, whenever a part of it changes."""

    problems: Mapping[str, str] = {}  # why the grading of an assignment is paused
    running: tuple[str, ...] = ()  # the assignments whose class is being graded, or is to be regraded
    runs: Mapping[str, CommandResult] = {}  # each assignment's last `grader class`
    graded: tuple[tuple[str, int], ...] = ()  # the assignment and number of each upload that has just got its result
