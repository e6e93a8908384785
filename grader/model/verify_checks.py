"""What `grader verify` finds out about an assignment."""

from enum import Enum
from typing import NamedTuple


class Standing(Enum):
    HOLDS = "✓"
    WARNING = "!"
    FAILS = "✗"


class VerifyCheck(NamedTuple):
    standing: Standing
    text: str
    detail: str = ""


def claim(text: str, fault: str) -> VerifyCheck:
    """A claim that holds unless there is a `fault`."""
    return VerifyCheck(Standing.FAILS if fault else Standing.HOLDS, text, fault)
