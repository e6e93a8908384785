"""A sheet of the times at which students handed in, with a row for each attempt."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from grader.gradebook.book import Gradebook, SubmissionTimes
from grader.model.errors import AuthorError, Problem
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
    works: Mapping[str, tuple[str, ...]],
) -> list[str]:
    """Enter the rows in the book, or raise AuthorError and enter nothing. Return a line for what staff should know.

    `works` has the digests of each student's submissions. A time is for that work, so it does not cover a resubmission.
    """
    versions = {student.person.key: student.versions for student in students}
    by_student: dict[str, list[DatedRow]] = {}
    for row in rows:
        by_student.setdefault(row.student, []).append(row)

    given: dict[str, SubmissionTimes | None] = {}
    problems = []
    lines = []
    for key, own in by_student.items():
        times = tuple(sorted({row.time for row in own if row.time}, key=policy.to_utc))
        before = book.students[key].submitted
        if not times:
            given[key] = None
        elif not all(row.time for row in own):
            problems.append(Problem(own[-1].where, f"`{key}` has both a time and `none`. Remove one."))
        elif not works.get(key):
            lines.append(f"{own[0].where} has no effect: {key} handed in nothing.")
        elif before and _repeats(before, times, works[key], policy):
            continue  # An old sheet must not date a resubmission back.
        elif versions[key] and len(times) not in (1, len(versions[key])):
            text = f"`{key}` has {pluralize(len(times), 'time')} for {pluralize(len(versions[key]), 'attempt')}."
            problems.append(Problem(own[-1].where, f"{text} Give one for each, or only the latest."))
        else:
            given[key] = SubmissionTimes(times, works[key], versions[key])
    if problems:
        raise AuthorError(problems)

    for key, after in given.items():
        record = book.students[key]
        if record.submitted:
            lines.append(f"Changed the time of {key} from {_describe(record.submitted)} to {_describe(after)}.")
        record.submitted = after
    return lines


def _repeats(before: SubmissionTimes, times: Sequence[datetime], work: tuple[str, ...], policy: Policy) -> bool:
    """Whether the times are the kept ones, however they are spelled. New work needs a new latest time."""
    old, new = ([policy.to_utc(time) for time in each] for each in (before.times, times))
    return old == new or (old[-1] == new[-1] and not set(work) & set(before.work))


def _describe(submitted: SubmissionTimes | None) -> str:
    return " and ".join(map(format_time, submitted.times)) if submitted else "none"
