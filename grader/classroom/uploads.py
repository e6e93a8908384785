"""The sheets that a teacher uploads to the platform's gradebook."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from grader.classroom import roster as rosters
from grader.classroom.roster import Roster
from grader.classroom.sheets import as_text, table
from grader.classroom.students import Student
from grader.model.assignment import Assignment
from grader.model.result import Result
from grader.model.text import count, points


@dataclass(frozen=True)
class Upload:
    """What to write and to tell the teacher. It is empty if the platform takes no sheet."""

    sheets: Mapping[str, bytes] = field(default_factory=dict)  # by file name
    warnings: tuple[str, ...] = ()
    to_upload: str = ""  # the name of the sheet that goes to the platform
    grade_count: int = 0
    advice: tuple[str, ...] = ()

    def lines(self, paths: Mapping[str, Path]) -> list[str]:
        """Return the lines to print, given the path at which each sheet was written."""
        if not self.to_upload:
            return []
        return [f"To upload: {paths[self.to_upload]}, with {count(self.grade_count, 'grade')}.", *self.advice]


class Uploader:
    """Turns results into an `Upload`. Make it before grading, so that a wrong --column is reported at once."""

    def __init__(self, assignment: Assignment, roster: Roster | None, column: str | None, part: str) -> None:
        """`column` is the value of --column, and `part` that of --upload: "total" or "automatic"."""
        self._assignment = assignment
        self._roster = roster
        self._part = part
        self._column = rosters.grade_column(roster, assignment, column) if roster and roster.platform else None

    def prepare(self, platform: str, results: Mapping[Student, Result]) -> Upload:
        """Take the download's platform and each student's result, with marks applied."""
        grades: dict[Student, Fraction] = {}
        advice: tuple[str, ...] = ()
        for student, result in results.items():
            grade = result.total if self._part == "total" else result.automatic_total
            if grade is not None:
                grades[student] = grade
            elif not result.withheld:
                advice = ("The others await marks; --upload automatic fills in the automatic part alone.",)

        roster, title, most = self._roster, self._assignment.title, self._assignment.points
        if roster and roster.platform:
            cells = {student.member: grade for student, grade in grades.items() if student.member}
            warnings = rosters.cautions(roster, self._column, most, cells)
            if self._column is None:
                warnings.append(
                    f"The sheet has no column `{title}`, so Canvas will make a new assignment. --column names another."
                )
            name = f"{roster.platform.lower()}.csv"
            data = rosters.filled(roster, self._column, title, most, cells).encoded()
            return Upload({name: data}, tuple(warnings), name, len(cells), advice)
        if platform == "Canvas":
            known = [student for student in results if student.person.ids[0].isdigit()]
            rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(title)]]
            for student in known:
                cell = points(grades[student]) if student in grades else ""
                rows.append([as_text(student.person.name), student.person.ids[0], "", "", "", cell])
            return Upload({"canvas.csv": table(rows)}, (), "canvas.csv", len(grades.keys() & set(known)), advice)
        return Upload()
