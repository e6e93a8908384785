"""A course, as `course.yaml` describes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import Problem
from grader.model.policy import Policy

COURSE_FILE = "course.yaml"
OUT = "out"


class Category(NamedTuple):
    """Assignments whose mean percentage is one part of the term's total."""

    name: str
    assignments: tuple[str, ...]  # their ids
    weight: Fraction  # in percent
    drop_lowest: int = 0


@dataclass(frozen=True)
class Course:
    folder: Path  # as the user named it, for messages
    title: str
    policies: Mapping[str, Policy]  # each assignment's, by id, with the keys that it takes from the course
    roster: Path | None = None
    exceptions: Path | None = None
    free_days: int = 0  # each student's bank for the term
    categories: tuple[Category, ...] = ()
    warnings: tuple[Problem, ...] = ()

    @property
    def out(self) -> Path:
        """The folder for the gradebook, the term's files, and a subfolder for each assignment."""
        return self.folder / OUT
