"""How one step of a script failed."""

from fractions import Fraction
from typing import NamedTuple

from grader.model.result import ZERO, Feedback, Verdict


class StepFailure(NamedTuple):
    feedback: Feedback
    verdict: Verdict = Verdict.WRONG
    is_near_miss: bool = False
    credit: Fraction = ZERO
    hint: str | None = None  # in place of the step's
    has_run: bool = True
    replies: int | None = None  # how many of a dialogue's had come, if not all
