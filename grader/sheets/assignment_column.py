"""The column that lets one sheet of marks or dates serve several assignments."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from grader.model.errors import AuthorError, Location, Problem
from grader.model.normalization import normalize_text
from grader.model.text import clip, pluralize
from grader.sheets import tables
from grader.sheets.tables import Table, TableRow

NAME = "assignment"
SYNONYMS = (
    *("assignment id", "assignment name", "assignment title", "homework", "hw", "assessment"),
    *("project", "problem set", "pset", "coursework"),
)
_NUMBERED_ASSIGNMENT = re.compile(r"(assignment|homework|hw|lab|project|problem set|pset|exercise|task)\W*\d.*")


class Selection(NamedTuple):
    records: list[TableRow]
    warnings: list[str]  # about the records that were left out


def select(table: Table, records: Sequence[TableRow], assignment: str, title: str) -> Selection:
    """Return those of the table's `records` that are for the assignment with this id or title.

    Raise AuthorError if only some records name theirs, or if the column may hold something else.
    """
    if not any(record.cells[NAME] for record in records):
        return Selection(list(records), [])
    _check_heading(table, assignment, title)

    def is_own(record: TableRow) -> bool:
        if not (key := _name_key(record.cells[NAME])):
            raise ValueError(f"This row names no assignment. Write `{assignment}`, or the one that it is for.")
        return key in (_name_key(assignment), _name_key(title))

    own, others = [], []
    for record, matches in zip(records, tables.parse_each(records, is_own), strict=True):
        if matches:
            own.append(record)
        else:
            others.append(record.cells[NAME])
    if not others:
        return Selection(own, [])
    rows = f"{pluralize(len(others), 'row')} of {records[0].where.file}"
    names = clip(", ".join(dict.fromkeys(others)), 200)
    return Selection(own, [f"Left out {rows} for other assignments than `{assignment}`: {names}"])


def _check_heading(table: Table, assignment: str, title: str) -> None:
    """Raise AuthorError unless the heading or a cell shows that the column names assignments.

    A column like `Project` may hold students' topics, and then no row must be left out.
    """
    sheet, column = table.sheet, table.columns[NAME]
    if sheet.headings[column].startswith(NAME):
        return
    for name in {record.cells[NAME] for record in table.records} - {""}:
        is_own = _name_key(name) in (_name_key(assignment), _name_key(title))
        is_sibling = bool(_letters(name)) and _letters(name) in (_letters(assignment), _letters(title))
        if is_own or is_sibling or _NUMBERED_ASSIGNMENT.fullmatch(normalize_text(name)):
            return
    text = (
        f"No row's `{sheet.header[column].strip()}` is `{assignment}`. "
        f"If that column names assignments, head it `{NAME}`. If not, give it a heading like `note`."
    )
    raise AuthorError([Problem(Location(str(sheet.path), sheet.header_index + 1), text)])


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, normalize_text(name)))


def _name_key(name: str) -> tuple[str, ...]:
    """Return the form in which assignments' names are compared: `HW 01` is `hw1`, but `lab 1.1` is not `lab11`."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", normalize_text(name)))
