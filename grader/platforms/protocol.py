"""What a platform's module provides: its file names, and its grade sheet if it takes one."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Protocol

from grader.model.attempts import Attempt
from grader.model.people import RosterEntry
from grader.model.scheme import Scheme
from grader.platforms.feedback import FeedbackLayout, Recipient
from grader.platforms.grade_sheets import TermColumn, TermGrades, Upload, UploadGrade
from grader.sheets.sheet import Sheet


class Platform(Protocol):
    """A system from which a class's submissions are downloaded."""

    name: str

    def recognizes(self, entry: Path) -> bool:
        """Whether this file or folder has a name that the platform gives."""

    def is_download(self, entries: list[Path]) -> bool:
        """Whether these entries, taken together, are the platform's download. By default, one name is enough."""
        return any(map(self.recognizes, entries))

    def list_attempts(self, entries: list[Path], known_ids: Collection[str]) -> list[Attempt]:
        """Return the attempts in a download, skipping stray entries. `known_ids` are those on the roster."""


class GradebookPlatform(Platform, Protocol):
    """A platform that takes grades as a sheet, and feedback as a zip file."""

    has_private_ids: bool  # Its numbers for students mean nothing to any other list.
    has_late_policy: bool  # It can take a penalty of its own off an imported grade.
    sheet_names: tuple[str, ...]  # of the files that it writes

    def is_sheet(self, headings: list[str], rows: list[list[str]]) -> bool:
        """Whether the platform exported a sheet with these headings and these rows below them."""

    def parse_roster(self, sheet: Sheet) -> list[RosterEntry]:
        """Return the students in its sheet."""

    def credit_teams(
        self, attempts: list[Attempt], sheet: Sheet, members: list[RosterEntry], warnings: list[str]
    ) -> list[Attempt]:
        """Return its download's attempts, with each team that the sheet lists replaced by the team's members."""
        return attempts  # That suits a platform which names a team's files after one of its members.

    def fill_sheet(self, sheet: Sheet, heading: str | None, scheme: Scheme, grades: Sequence[UploadGrade]) -> Upload:
        """Put the grades into the teacher's own sheet. Raise UsageError if `heading`, from --column, is unclear."""

    def new_sheet(self, title: str, grades: Sequence[UploadGrade]) -> Upload:
        """Make a sheet for its download when the teacher gave none, if the platform accepts such a sheet."""

    def term_sheet(self, sheet: Sheet | None, columns: Sequence[TermColumn], grades: Sequence[TermGrades]) -> Upload:
        """Make one sheet of the term's grades, or none if nothing is final. `sheet` is its own, if it is the roster."""

    def feedback_layout(self, recipients: Sequence[Recipient], sheet: Sheet | None) -> FeedbackLayout:
        """Say where each page goes in its zip file of feedback. `sheet` is its own, if the class has one.

        Pass the whole class, with those whose pages are held back: the others' uploads show who is in a team.
        """
