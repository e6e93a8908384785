"""What the grader and the worker send each other.

Messages are pickled. That is safe because only the grader and the course's staff write them: a student's result is
plain data by the time that it gets here.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from grader.model.errors import Location

# Each reply starts with this. Anything else is the stack dump of a worker that ran out of time, or crashed.
REPLY_MARK = b"\0"
MAX_DETAIL_LENGTH = 500  # characters, in one item of evidence


class HookFailure(NamedTuple):
    """The assignment's code raised an exception."""

    text: str
    where: Location | None  # relative to the assignment's folder

    @property
    def place(self) -> str:
        """Words like " at checks.py:3"; empty if the line is unknown."""
        return f" at {self.where}" if self.where else ""


class Parameters(NamedTuple):
    names: tuple[str, ...]
    required: tuple[str, ...]


class StepInputs(NamedTuple):
    """What a step gives to student code, as an allowance sees and changes it."""

    name: str
    args: Mapping[str, Any]
    stdin: str
    argv: tuple[str, ...]


class CallRequest(NamedTuple):
    """Evidence asks for a call of the student's function."""

    where: Location | None
    name: str
    args: Any  # in the form of `model.wire`


class ScriptRequest(NamedTuple):
    """Evidence asks for a script to be run beside the submission."""

    where: Location | None
    source: str
    stdin: str
