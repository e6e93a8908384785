"""The column that lets one sheet of marks or dates serve several assignments."""

import re

from grader.model.errors import AuthorError, Problem
from grader.model.normalization import normalize_text
from grader.model.scheme import Scheme
from grader.model.text import clip, pluralize
from grader.sheets.tables import MAX_ERRORS, SheetRow, Table

NAME = "assignment"
SYNONYMS = (
    *("assignment id", "assignment name", "assignment title", "homework", "hw", "assessment"),
    *("project", "problem set", "pset", "coursework"),
)


def filter_rows(table: Table, rows: list[SheetRow], scheme: Scheme, warnings: list[str]) -> list[SheetRow]:
    """Return those `rows` of the table that name the assignment by its id or title, and warn of the others.

    Raise AuthorError if only some rows name an assignment, or if the column may hold something else.
    """
    if not any(row.cells[NAME] for row in rows):
        return rows
    own_names = {_name_key(scheme.id), _name_key(scheme.title)}
    sheet, column = table.sheet, table.columns[NAME]
    is_named = any(_name_key(row.cells[NAME]) in own_names for row in table.records)
    if not is_named and not sheet.headings[column].startswith(NAME):  # `Project` may hold students' topics.
        raise sheet.header_error(
            f"No row's `{sheet.header[column].strip()}` is `{scheme.id}`. "
            f"If that column names assignments, rename it to `{NAME}`. If not, give it a heading like `note`."
        )
    advice = f"This row names no assignment. Write `{scheme.id}`, or the one that it is for."
    if problems := [Problem(row.where, advice) for row in rows if not _name_key(row.cells[NAME])]:
        raise AuthorError(problems[:MAX_ERRORS])

    if others := [row.cells[NAME] for row in rows if _name_key(row.cells[NAME]) not in own_names]:
        skipped = f"{pluralize(len(others), 'row')} of {sheet.path}"
        names = clip(", ".join(dict.fromkeys(others)), 200)
        warnings.append(f"Left out {skipped} for other assignments than `{scheme.id}`: {names}")
    return [row for row in rows if _name_key(row.cells[NAME]) in own_names]


def is_same_name(first: str, second: str) -> bool:
    """Return whether two spellings name one assignment."""
    return _name_key(first) == _name_key(second)


def _name_key(name: str) -> tuple[str, ...]:
    """Return the form in which assignments' names are compared: `HW 01` is `hw1`, but `lab 1.1` is not `lab11`."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", normalize_text(name)))
