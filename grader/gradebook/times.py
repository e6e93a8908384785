"""The --times sheet: when students handed in, with a row for each attempt."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from grader.gradebook.book import Gradebook, SubmissionTimes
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
    work_digests: Mapping[str, tuple[str, ...]],
) -> list[str]:
    """Store each student's hand-in times in the book, and return messages for staff.

    `work_digests` has the digests of each student's submissions. Times are tied to those, so they do not cover a
    resubmission. Raise AuthorError, and store nothing, if a student's rows contradict each other or the download.
    """
    versions = {student.person.key: student.versions for student in students}
    given: dict[str, SubmissionTimes | None] = {}
    problems = []
    lines = []
    for key, student_rows in group_pairs((row.student, row) for row in rows).items():
        times = tuple(sorted({row.time for row in student_rows if row.time}, key=policy.to_utc))
        before = book.students[key].submitted
        if not times:
            given[key] = None
        elif not all(row.time for row in student_rows):
            problems.append(Problem(student_rows[-1].where, f"`{key}` has both a time and `none`. Remove one."))
        elif not work_digests.get(key):
            lines.append(f"{student_rows[0].where} has no effect: {key} handed in nothing.")
        elif before and _is_already_stored(before, times, work_digests[key], policy):
            continue  # An old sheet must not date a resubmission back.
        elif versions[key] and len(times) not in (1, len(versions[key])):
            text = f"`{key}` has {pluralize(len(times), 'time')} for {pluralize(len(versions[key]), 'attempt')}."
            problems.append(Problem(student_rows[-1].where, f"{text} Give one for each, or only the latest."))
        else:
            given[key] = SubmissionTimes(times, work_digests[key], versions[key])
    if problems:
        raise AuthorError(problems)

    for key, after in given.items():
        record = book.students[key]
        if record.submitted:
            lines.append(f"Changed the time of {key} from {_format_times(record.submitted)} to {_format_times(after)}.")
        record.submitted = after
    return lines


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
