"""What a step may expect. They are checked in the order in which they stand here."""

from typing import Any, NamedTuple, get_args

from grader.model.assignment import Tolerance
from grader.model.dialogues import Turn
from grader.model.matches import TextMatch


class Raises(NamedTuple):
    name: str
    message: TextMatch | None = None


class Returns(NamedTuple):
    value: Any
    tolerance: Tolerance


class Unchanged(NamedTuple):
    argument: str


class Leaves(NamedTuple):
    """What an argument must be after the call."""

    argument: str
    value: Any
    tolerance: Tolerance


class Converses(NamedTuple):
    turns: tuple[Turn, ...]


class Prints(NamedTuple):
    match: TextMatch


class PrintsError(NamedTuple):
    """What standard error must hold."""

    match: TextMatch


class Writes(NamedTuple):
    file: str
    match: TextMatch | None  # None: it must exist, for a checker to read


class Exits(NamedTuple):
    code: int | None  # None: any but 0


class Frees(NamedTuple):
    """The program must leak no memory."""


class Oracle(NamedTuple):
    """Stands for the expectations that the reference's outcome gives."""

    tolerance: Tolerance
    arguments: tuple[str, ...] = ()  # that a function without a result must leave as the reference does


class Checker(NamedTuple):
    name: str
    takes_reference: bool = False


Expectation = (
    Raises | Returns | Unchanged | Leaves | Converses | Prints | PrintsError | Writes | Exits | Oracle | Checker | Frees
)
_ORDER = {kind: position for position, kind in enumerate(get_args(Expectation))}


def sort_expectations(expectations: list[Expectation]) -> tuple[Expectation, ...]:
    return tuple(sorted(expectations, key=lambda each: _ORDER[type(each)]))
