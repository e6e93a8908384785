"""What an assignment's checkers receive and return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    """The inputs and results of one call, or one run of the program. `returned` has the type that `api` declares."""

    data: Path
    args: Mapping[str, Any] = field(default_factory=dict)
    returned: Any = None
    stdin: str = ""
    argv: tuple[str, ...] = ()
    stdout: str = ""
    exit_code: int | None = None
    files: Mapping[str, str] = field(default_factory=dict)
    stderr: str = ""
    problem: str = ""  # why there is no result; always empty for a checker
    raised: str = ""  # the class of the exception, in a step with `raises`
    message: str = ""  # that exception's


@dataclass(frozen=True)
class Fault:
    """A checker's reason, for when plain text is not enough.

    `cause` names the kind of mistake without the details, so that like failures are shown once. `at` is the index of
    the returned list's item that breaks a rule; reports mark the step to it. `expected` is the text that should have
    been printed; reports show the difference. `credit`, from 0 to 1, is the share of its points that the case earns all
    the same. `hint` replaces the case's hint, and is shown for a hidden case too.
    """

    reason: str
    cause: str = ""
    at: int | None = None
    expected: str | None = None
    credit: float = 0
    hint: str | None = None


class CheckerFailed(Exception):
    """A checker or an allowance crashed, or returned an invalid value."""
