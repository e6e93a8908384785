"""What `grader verify` finds out about an assignment."""

from enum import Enum
from typing import NamedTuple


class CheckStatus(Enum):
    PASSED = "✓"
    WARNING = "!"
    FAILED = "✗"


class VerifyCheck(NamedTuple):
    status: CheckStatus
    text: str
    detail: str = ""


def pass_unless(text: str, fault: str) -> VerifyCheck:
    """A claim that holds unless there is a `fault`."""
    return VerifyCheck(CheckStatus.FAILED if fault else CheckStatus.PASSED, text, fault)
