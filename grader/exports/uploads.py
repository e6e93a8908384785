"""Turning a class's results into the sheets that a teacher uploads to the platform's gradebook."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from grader import platforms
from grader.gradebook.class_results import ClassInfo
from grader.intake.roster import Roster
from grader.model.people import NO_ROW
from grader.model.result import Result
from grader.model.students import Student
from grader.platforms.canvas import Canvas
from grader.platforms.grade_sheets import Upload, UploadGrade

_AWAITING_MARKS = "The others still need marks; --upload automatic fills in the automatic part alone."
_HELD = "A student with a held case gets no grade in it until that is accepted or rejected."
_OPEN_QUESTION = "A student whose total is held, or needs a new mark, gets no grade in it until that is settled."
_EXCUSED = "An excused student gets no grade in it. Excuse them in {} too."
_CHARGED_TWICE = (
    "{} takes its own late policy off these grades, which have `late` taken off already. "
    "Switch off one of the two, or late work is charged twice."
)


def prepare_upload(info: ClassInfo, roster: Roster | None, results: Mapping[Student, Result]) -> Upload:
    """Return the sheets to upload for these marked results, with advice. Raise UsageError for a wrong --column.

    The roster is filled in if it is a platform's grade sheet. Otherwise the download's platform may make a new one.
    """
    grades = [
        _upload_grade(student, result.total if info.upload == "total" else result.automatic_total, roster)
        for student, result in results.items()
        if not student.is_dropped
    ]
    upload = Upload()
    if roster and (platform := roster.platform):
        upload = platform.fill_sheet(roster.sheet, info.column, info.scheme, grades)
    elif platform := platforms.gradebook_named(_platform_name(info, results)):
        upload = platform.new_sheet(info.column or info.scheme.title, grades)
    if not platform or not upload.sheets:
        given = {"--column": info.column, "--upload": info.upload != "total"}
        reason = "is not used, because --roster is not a sheet from Canvas or Moodle."
        return replace(upload, warnings=tuple(f"{flag} {reason}" for flag, value in given.items() if value))

    lacks_marks = any(result.total is None and result.automatic_total is not None for result in results.values())
    applies = {
        _AWAITING_MARKS: lacks_marks and info.upload == "total",
        _OPEN_QUESTION: any(result.needs_new_mark for result in results.values()),
        _HELD: any(result.held and result.total is None for result in results.values()),
        _EXCUSED.format(platform.name): any(result.is_excused for result in results.values()),
        _CHARGED_TWICE.format(platform.name): platform.has_late_policy and info.scheme.policy.has_penalty,
    }
    return replace(upload, advice=(*(text for text in applies if applies[text]), *upload.advice))


def _platform_name(info: ClassInfo, students: Iterable[Student]) -> str:
    """Return the download's platform if it takes grades, or else Canvas if the roster has its ids."""
    has_canvas_ids = any(each.member and each.member.canvas_id for each in students)
    return Canvas.name if has_canvas_ids and not platforms.gradebook_named(info.platform) else info.platform


def _upload_grade(student: Student, score: Fraction | None, roster: Roster | None) -> UploadGrade:
    """Return a student's grade, with the names that the download and the roster's sheet have for them."""
    member = student.member
    person = student.uploader or (member.person if member else student.person)
    is_unlisted = roster and member and member.row == NO_ROW
    return UploadGrade(person, None if is_unlisted else member, score)
