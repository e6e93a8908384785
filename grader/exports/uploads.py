"""Turning a class's results into the sheets that a teacher uploads to the platform's gradebook."""

from collections.abc import Mapping
from dataclasses import replace

from grader import platforms
from grader.intake.roster import Roster
from grader.model.result import Result
from grader.model.scheme import Scheme
from grader.model.students import Student
from grader.platforms.grade_sheets import Upload, UploadGrade

_AWAITING_MARKS = "The others still need marks; --upload automatic fills in the automatic part alone."
_HELD = "A student with a held case gets no grade in it until that is accepted or rejected."
_OPEN_QUESTION = "A student whose total is held, or needs a new mark, gets no grade in it until that is settled."


class Uploader:
    """Turns results into an `Upload`. Make it before grading, so that a wrong --column is reported at once."""

    def __init__(self, scheme: Scheme, roster: Roster | None, column: str | None, part: str) -> None:
        """`column` is the value of --column, and `part` that of --upload: "total" or "automatic"."""
        self._scheme = scheme
        self._roster = roster
        self._column_name = column
        self._part = part
        self._column = None
        if roster and roster.platform:
            self._column = roster.platform.grade_column(roster.sheet, scheme, column)

    def prepare(self, platform: str, results: Mapping[Student, Result]) -> Upload:
        """Return the sheets to upload, with advice. `platform` is the download's, and the results have their marks."""
        grades = []
        awaiting_marks = False
        for student, result in results.items():
            score = result.total if self._part == "total" else result.automatic_total
            grades.append(UploadGrade(student.person, student.member, score))
            if score is None and result.automatic_total is not None:
                awaiting_marks = True

        upload = self._make_sheets(platform, grades)
        if not upload.sheets:
            given = {"--column": self._column_name, "--upload": self._part != "total"}
            reason = "is not used, because --roster is not a sheet from Canvas or Moodle."
            unused = [f"{flag} {reason}" for flag, value in given.items() if value]
            return replace(upload, warnings=(*upload.warnings, *unused))
        applies = {
            _AWAITING_MARKS: awaiting_marks,
            _OPEN_QUESTION: any(result.needs_new_mark for result in results.values()),
            _HELD: any(result.held for result in results.values()),
        }
        advice = [text for text in applies if applies[text]]
        return replace(upload, advice=(*advice, *upload.advice))

    def _make_sheets(self, platform: str, grades: list[UploadGrade]) -> Upload:
        """Fill in the roster if it is a platform's grade sheet, or else ask the download's platform for a new one."""
        if self._roster and (gradebook := self._roster.platform):
            upload = gradebook.fill_sheet(self._roster.sheet, self._column, self._scheme, grades)
        elif gradebook := platforms.gradebook_named(platform):
            upload = gradebook.new_sheet(self._column_name or self._scheme.title, grades)
        else:
            return Upload()
        if gradebook.has_late_policy and self._scheme.policy.has_penalty:
            advice = (
                f"{gradebook.name} takes its own late policy off these grades, which have `late` taken off already. "
                "Switch off one of the two, or late work is charged twice."
            )
            upload = replace(upload, advice=(*upload.advice, advice))
        return upload
