"""The --times sheet: when students handed in, with a row for each attempt."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from grader.gradebook.book import Gradebook, SubmissionTimes
from grader.model.attempts import Attempt
from grader.model.errors import AuthorError, Problem
from grader.model.grouping import group_pairs
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import pluralize
from grader.sheets.dated_rows import DateColumn, DatedRow
from grader.sheets.dates import format_time

LAYOUT = DateColumn(
    (
        *("submitted", "submitted at", "submitted on", "submission date", "date submitted", "handed in"),
        *("timestamp", "created at", "date", "submission time", "time submitted", "time"),
    ),
    needs_time=True,
    conflicting=re.compile(r".*(submi(tted|ssion)|handed in|upload)"),
)


def enter(
    rows: Sequence[DatedRow],
    book: Gradebook,
    policy: Policy,
    students: Sequence[Student],
    work: Mapping[Attempt, str],
    downloaded: Collection[Attempt] = (),
) -> list[str]:
    """Store each student's hand-in times in the book, and return messages for staff.

    `work` has the digest of each attempt. Times are tied to those, so they do not cover a resubmission. `downloaded`
    are the attempts that came with the sheet. Raise AuthorError, and store nothing, if a student's rows contradict
    each other or the download.
    """
    by_key = {student.person.key: student for student in students}
    given: dict[str, SubmissionTimes | None] = {}
    problems = []
    lines = []
    for key, student_rows in group_pairs((row.student, row) for row in rows).items():
        times = tuple(sorted({row.time for row in student_rows if row.time}, key=policy.to_utc))
        student = by_key.get(key)
        dated = tuple(work[each] for each in _dated_attempts(student, times, downloaded)) if student else ()
        if not times:
            given[key] = None
        elif not all(row.time for row in student_rows):
            problems.append(Problem(student_rows[-1].where, f"`{key}` has both a time and `none`. Remove one."))
        elif not student or not dated:
            lines.append(f"{student_rows[0].where} has no effect: {key} handed in nothing.")
        elif any(_is_already_stored(each, times, dated, policy) for each in book.students[key].all_times):
            continue  # An old sheet must not date a resubmission back.
        elif student.versions and len(times) not in (1, len(student.versions)):
            text = f"`{key}` has {pluralize(len(times), 'time')} for {pluralize(len(student.versions), 'attempt')}."
            problems.append(Problem(student_rows[-1].where, f"{text} Give one for each, or only the latest."))
        else:
            given[key] = SubmissionTimes(times, dated, student.versions)
    if problems:
        raise AuthorError(problems)

    for key, after in given.items():
        record = book.students[key]
        others = {work[each] for each in by_key[key].attempts}.difference(after.work) if after else set()
        kept = tuple(each for each in record.all_times if others.issuperset(each.work))
        for before in (each for each in record.all_times if each not in kept):
            lines.append(f"Changed the time of {key} from {_format_times(before)} to {_format_times(after)}.")
        record.submitted, record.submitted_before = after, kept
    return lines


def _dated_attempts(student: Student, times: Sequence[datetime], downloaded: Collection[Attempt]) -> list[Attempt]:
    """Return the attempts that the last of a student's times is for.

    A single time is for the work that came with the sheet. Otherwise it is for their work in the latest download.
    """
    if student.versions:
        return student.attempts
    with_sheet = [each for each in student.attempts if each in downloaded and len(times) == 1]
    latest = max((each.arrival for each in with_sheet or student.attempts), default=0)
    return [each for each in with_sheet or student.attempts if each.arrival == latest]


def _is_already_stored(
    before: SubmissionTimes, times: Sequence[datetime], work: tuple[str, ...], policy: Policy
) -> bool:
    """Return whether `times` are the same instants as those in `before`.

    If the work has been replaced since, an unchanged latest time is enough to count as the same.
    """
    old = [policy.to_utc(time) for time in before.times]
    new = [policy.to_utc(time) for time in times]
    return old == new or (old[-1] == new[-1] and not set(work) & set(before.work))


def _format_times(submitted: SubmissionTimes | None) -> str:
    return " and ".join(map(format_time, submitted.times)) if submitted else "none"
