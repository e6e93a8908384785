"""A course, as `course.yaml` describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import Problem
from grader.model.policy import NEVER, Policy

COURSE_FILE = "course.yaml"
OUT = "out"
_ASSIGNMENT_FILES = "testcases/*/assignment.yaml"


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
    titles: Mapping[str, str] = field(default_factory=dict)  # each assignment's, by id
    staff: Path | None = None
    url: str = ""  # where its site is reached, without a slash at the end
    sso_header: str = ""  # in which the school's proxy names who has signed in

    @property
    def out(self) -> Path:
        """The folder for the gradebook, the term's files, and a subfolder for each assignment."""
        return self.folder / OUT

    @property
    def assignments_by_due(self) -> list[str]:
        """The assignments' ids by their due dates. Those without one come last."""
        return sorted(self.policies, key=lambda name: (self.policies[name].due or NEVER, name))

    @property
    def sheets(self) -> dict[str, Path]:
        """The sheets that it names, by their keys in course.yaml."""
        paths = {"roster": self.roster, "exceptions": self.exceptions, "staff": self.staff}
        return {key: path for key, path in paths.items() if path}

    @property
    def settings_files(self) -> list[Path]:
        """The files that say who takes part, and under which policies."""
        return [self.folder / COURSE_FILE, *self.sheets.values(), *sorted(self.folder.glob(_ASSIGNMENT_FILES))]
