"""A sheet of students' own due dates."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from grader.classroom import dates, sheets
from grader.classroom.book import Book
from grader.model.assignment import Policy
from grader.model.errors import AuthorError, Problem

_COLUMNS = ("student", "due")


def enter(path: Path, book: Book, policy: Policy, find_student: Callable[[str], str]) -> list[str]:
    """Enter the sheet in the book, or raise AuthorError and enter nothing. Return a line for each changed extension."""
    lines = []
    for key, due in _read(path, policy, find_student).items():
        record = book.students[key]
        if record.due and record.due != due:
            lines.append(f"Changed the extension of {key} from {describe(record.due)} to {describe(due)}.")
        record.due = due
    return lines


def describe(due: datetime | None) -> str:
    return due.isoformat(" ", "minutes") if due else "none"


def _read(path: Path, policy: Policy, find_student: Callable[[str], str]) -> dict[str, datetime | None]:
    sheet = sheets.read(path, lambda cells, _: set(_COLUMNS) <= set(cells), "the columns student and due")
    found: dict[str, datetime | None] = {}
    problems = []
    for where, row in sheet.body():
        cells = dict(zip(sheet.headings, row, strict=False))
        name, text = (cells[column].strip() for column in _COLUMNS)
        if not text:
            continue
        try:
            if any(cell.strip() for cell in row[len(sheet.headings) :]):
                raise ValueError('A comma may have split a cell. Put a name or a date that has one in "quotes".')
            due = _due(text, policy)
            if found.setdefault(find_student(name), due) != due:
                raise ValueError(f"`{name}` has another date above. Remove one.")
        except ValueError as error:
            problems.append(Problem(where, str(error)))
    if problems:
        raise AuthorError(problems)
    return found


def _due(text: str, policy: Policy) -> datetime | None:
    if sheets.plain(text) == "none":
        return None
    due = dates.parse(text, policy.due)
    if policy.due and due < policy.due:
        raise ValueError(f"{describe(due)} is before the assignment is due, at {describe(policy.due)}. Correct it.")
    return due
