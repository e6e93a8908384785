"""What `grader verify` finds out about an assignment."""

from enum import Enum
from typing import NamedTuple


class CheckStatus(Enum):
    PASSED = "✓"
    WARNING = "!"
    FAILED = "✗"


class VerifyCheck(NamedTuple):
    """One line of the report of `grader verify`."""

    status: CheckStatus
    text: str
    detail: str = ""


def pass_unless(text: str, fault: str) -> VerifyCheck:
    """Return a check of the statement `text`. It has failed if `fault`, its detail, is not empty."""
    return VerifyCheck(CheckStatus.FAILED if fault else CheckStatus.PASSED, text, fault)
