"""The --extensions sheet: students' own due dates."""

import re
from collections.abc import Sequence
from datetime import datetime

from grader.gradebook.book import Gradebook
from grader.model.errors import AuthorError, Problem
from grader.model.policy import Policy
from grader.sheets.dated_rows import DateColumn, DatedRow
from grader.sheets.dates import format_time

LAYOUT = DateColumn(
    (
        *("due", "new due date", "extended due date", "new due", "new deadline", "extended to", "extended until"),
        *("due date", "due at", "deadline", "until", "extension", "date"),
    ),
    needs_time=False,
    conflicting=re.compile(
        r"(?!original|old|previous|request).*\b(due|deadline|extension|extended|until|new|revised)\b"
    ),
)


def enter(rows: Sequence[DatedRow], book: Gradebook, policy: Policy) -> list[str]:
    """Store each row's due date in the book, and return a message for each extension that this changes.

    Raise AuthorError, and store nothing, if a date is before `due` or a student has two different ones.
    """

    def in_utc(due: datetime | None) -> datetime | None:
        return policy.to_utc(due) if due else None

    found: dict[str, datetime | None] = {}
    problems = []
    for where, key, due in rows:
        if due and policy.due and policy.to_utc(due) < policy.due:
            text = f"{format_time(due)} is before the assignment is due, at {format_time(policy.due)}. Correct it."
            problems.append(Problem(where, text))
        elif in_utc(found.setdefault(key, due)) != in_utc(due):
            problems.append(Problem(where, f"`{key}` has another date above. Remove one."))
    if problems:
        raise AuthorError(problems)

    lines = []
    for key, due in found.items():
        record = book.students[key]
        if record.due and in_utc(record.due) != in_utc(due):
            lines.append(f"Changed the extension of {key} from {format_time(record.due)} to {format_time(due)}.")
        record.due = due
    return lines
