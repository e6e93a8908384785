"""The column that lets one sheet of marks or dates serve several assignments."""

import re
from itertools import compress

from grader.model.normalization import normalize_text
from grader.model.text import clip, pluralize
from grader.sheets import tables
from grader.sheets.tables import SheetRow, Table

NAME = "assignment"
SYNONYMS = (
    *("assignment id", "assignment name", "assignment title", "homework", "hw", "assessment"),
    *("project", "problem set", "pset", "coursework"),
)
_NUMBERED_ASSIGNMENT = re.compile(r"(assignment|homework|hw|lab|project|problem set|pset|exercise|task)\W*\d.*")


def filter_rows(table: Table, rows: list[SheetRow], assignment: str, title: str, warnings: list[str]) -> list[SheetRow]:
    """Return those `rows` of the table that are for the assignment with this id or title, and warn of the others.

    Raise AuthorError if only some rows name an assignment, or if the column may hold something else.
    """
    if not any(row.cells[NAME] for row in rows):
        return rows
    _validate_column(table, assignment, title)

    def is_for_this_assignment(row: SheetRow) -> bool:
        """Compare the row's `assignment` cell with the id and the title. Raise ValueError if it is empty."""
        key = _name_key(row.cells[NAME])
        if not key:
            raise ValueError(f"This row names no assignment. Write `{assignment}`, or the one that it is for.")
        return key in (_name_key(assignment), _name_key(title))

    matches = tables.parse_each(rows, is_for_this_assignment)
    others = [row.cells[NAME] for row, is_match in zip(rows, matches, strict=True) if not is_match]
    if others:
        skipped = f"{pluralize(len(others), 'row')} of {table.sheet.path}"
        names = clip(", ".join(dict.fromkeys(others)), 200)
        warnings.append(f"Left out {skipped} for other assignments than `{assignment}`: {names}")
    return list(compress(rows, matches))


def _validate_column(table: Table, assignment: str, title: str) -> None:
    """Raise AuthorError unless the heading or a cell shows that the `assignment` column really names assignments.

    A column like `Project` may hold students' topics, and then no row must be left out.
    """
    sheet, column = table.sheet, table.columns[NAME]
    if sheet.headings[column].startswith(NAME):
        return
    for name in {row.cells[NAME] for row in table.records} - {""}:
        is_own = _name_key(name) in (_name_key(assignment), _name_key(title))
        is_sibling = bool(_letters(name)) and _letters(name) in (_letters(assignment), _letters(title))
        if is_own or is_sibling or _NUMBERED_ASSIGNMENT.fullmatch(normalize_text(name)):
            return
    raise sheet.header_error(
        f"No row's `{sheet.header[column].strip()}` is `{assignment}`. "
        f"If that column names assignments, rename it to `{NAME}`. If not, give it a heading like `note`."
    )


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, normalize_text(name)))


def _name_key(name: str) -> tuple[str, ...]:
    """Return the form in which assignments' names are compared: `HW 01` is `hw1`, but `lab 1.1` is not `lab11`."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", normalize_text(name)))
