"""What a step may expect. They are checked in the order in which they stand here."""

from typing import Any, NamedTuple, get_args

from grader.model.assignment import Tolerance
from grader.model.matches import TextMatch, Turn


class Raises(NamedTuple):
    """The call must raise this exception."""

    name: str
    message: TextMatch | None = None


class Returns(NamedTuple):
    """The call, or the attribute, must give this value."""

    value: Any
    tolerance: Tolerance


class Unchanged(NamedTuple):
    """The call must not change this argument."""

    argument: str


class Leaves(NamedTuple):
    """After the call, this argument must have this value."""

    argument: str
    value: Any
    tolerance: Tolerance


class Converses(NamedTuple):
    """The program must follow this dialogue."""

    turns: tuple[Turn, ...]


class Prints(NamedTuple):
    """Standard output must match."""

    match: TextMatch


class PrintsError(NamedTuple):
    """Standard error must match."""

    match: TextMatch


class Writes(NamedTuple):
    """The program must write this file."""

    file: str
    match: TextMatch | None  # None: it must exist, for a checker to read


class Exits(NamedTuple):
    """The program must end with this status."""

    code: int | None  # None: any but 0


class Frees(NamedTuple):
    """The program must leak no memory."""


class Oracle(NamedTuple):
    """The step must do what the reference does. `ScriptStep.expectations_given` expands it to other expectations."""

    tolerance: Tolerance
    arguments: tuple[str, ...] = ()  # that a function without a result must leave as the reference does


class Checker(NamedTuple):
    """This function of checks.py must accept the step's run."""

    name: str
    takes_reference: bool = False


Expectation = (
    Raises | Returns | Unchanged | Leaves | Converses | Prints | PrintsError | Writes | Exits | Oracle | Checker | Frees
)
_ORDER = {kind: position for position, kind in enumerate(get_args(Expectation))}


def sort_expectations(expectations: list[Expectation]) -> tuple[Expectation, ...]:
    return tuple(sorted(expectations, key=lambda each: _ORDER[type(each)]))
