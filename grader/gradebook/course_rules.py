"""What a course adds to one assignment's policy: exceptions, the bank of free days, and zeros for missing work."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.late_bank import LateBank


class StudentExceptions(NamedTuple):
    """What the exceptions change for one student in one assignment. It has no reason, which students must not see."""

    due: datetime | None = None
    extra_attempts: int = 0
    is_excused: bool = False
    total: Fraction | None = None
    lacks_due: bool = False  # They have an extension, but the assignment has no `due` to add it to.

    @property
    def replaces_grade(self) -> bool:
        """Whether the student's work has no effect on their grade."""
        return self.is_excused or self.total is not None


@dataclass(frozen=True)
class CourseRules:
    terms: Mapping[str, StudentExceptions]  # by the student's key, for those who have an exception
    bank: LateBank
    now: datetime  # Missing work is 0 if it was due before this.
