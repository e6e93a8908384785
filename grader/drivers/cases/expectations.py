"""What a step may expect. They are checked in the order in which they stand here."""

from dataclasses import dataclass
from typing import Any, get_args

from grader.model.assignment import Tolerance
from grader.model.matches import TextMatch


@dataclass(frozen=True, slots=True)
class Raises:
    name: str
    message: TextMatch | None = None


@dataclass(frozen=True, slots=True)
class Returns:
    value: Any
    tolerance: Tolerance


@dataclass(frozen=True, slots=True)
class Unchanged:
    argument: str


@dataclass(frozen=True, slots=True)
class Leaves:
    """What an argument must be after the call."""

    argument: str
    value: Any
    tolerance: Tolerance


@dataclass(frozen=True, slots=True)
class Prints:
    match: TextMatch


@dataclass(frozen=True, slots=True)
class Complains:
    """What standard error must hold."""

    match: TextMatch


@dataclass(frozen=True, slots=True)
class Writes:
    file: str
    match: TextMatch | None  # None: it must exist, for a checker to read


@dataclass(frozen=True, slots=True)
class Exits:
    code: int | None  # None: any but 0


@dataclass(frozen=True, slots=True)
class Oracle:
    """Stands for the expectations that the reference's outcome gives."""

    tolerance: Tolerance
    arguments: tuple[str, ...] = ()  # that a function without a result must leave as the reference does


@dataclass(frozen=True, slots=True)
class Checker:
    name: str
    takes_reference: bool = False


Expectation = Raises | Returns | Unchanged | Leaves | Prints | Complains | Writes | Exits | Oracle | Checker
_ORDER = {kind: position for position, kind in enumerate(get_args(Expectation))}


def in_order(expectations: list[Expectation]) -> tuple[Expectation, ...]:
    return tuple(sorted(expectations, key=lambda each: _ORDER[type(each)]))
