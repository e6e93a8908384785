"""What the platforms that take a grade sheet have in common."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from grader.model.errors import UsageError, suggest
from grader.model.people import Person, RosterEntry
from grader.model.text import clip, format_points, pluralize
from grader.sheets.sheet import Sheet, parse_number


@dataclass(frozen=True)
class UploadGrade:
    person: Person
    member: RosterEntry | None
    score: Fraction | None  # None until it is final


@dataclass(frozen=True)
class TermColumn:
    """An assignment, or the term's total, in the sheet that has the whole term."""

    id: str
    title: str
    points: Fraction


@dataclass(frozen=True)
class TermGrades:
    """One student's row in the sheet that has the whole term."""

    key: str
    uploader: Person | None  # as a download from the platform names them
    member: RosterEntry | None  # on the course's roster
    scores: Mapping[str, Fraction]  # those that are final, by the column's id
    excused: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Upload:
    """What to write and to tell the teacher. It has no sheets if the platform takes none."""

    sheets: Mapping[str, bytes] = field(default_factory=dict)  # by file name
    warnings: tuple[str, ...] = ()
    to_upload: str = ""  # the name of the sheet that goes to the platform
    grade_count: int = 0
    advice: tuple[str, ...] = ()

    def lines(self, paths: Mapping[str, Path]) -> list[str]:
        """Return the lines to print, given the path at which each sheet was written."""
        if not self.to_upload:
            return list(self.advice)
        return [f"To upload: {paths[self.to_upload]}, with {pluralize(self.grade_count, 'grade')}.", *self.advice]


def unclear_column_error(sheet: Sheet, wanted: str) -> UsageError:
    """Return the error for a sheet in which no column, or several, match the heading `wanted`."""
    advice = suggest(wanted, sheet.header)
    return UsageError(f"It is not clear which column of {sheet.path} takes the grade. Name it with --column. {advice}")


def check_maximum(stated: str, out_of: Fraction, warnings: list[str], assignment: str = "") -> None:
    """Warn if the cell `stated` gives another maximum than the assignment's. Name that if the sheet has several."""
    if parse_number(stated) not in (None, out_of):
        subject = f"The sheet's maximum for {assignment}" if assignment else "The sheet's maximum"
        warnings.append(
            f"{subject} is {stated}, but the grades are out of {format_points(out_of)}. Change it before you upload."
        )


def left_out_warnings(sheet_name: str, description: str, names: Sequence[str]) -> list[str]:
    """Return one warning that a sheet lacks these students or assignments, or none if there are none."""
    return [f"{sheet_name} leaves out {description}: {clip(', '.join(names), 200)}"] if names else []


def word_in(row: Sequence[str], column: int) -> str:
    """Return the cell's text if it is a word, like EX for excused, and "" if it is a number or empty."""
    cell = row[column].strip() if column < len(row) else ""
    return cell if any(character.isalpha() for character in cell) and parse_number(cell) is None else ""


def scores_to_enter(
    sheet: Sheet, column: int, grades: Sequence[UploadGrade], warnings: list[str]
) -> dict[RosterEntry, Fraction]:
    """Return the final scores of the students in the sheet, except where a cell holds a word, like EX for excused."""
    scores = {}
    for grade in grades:
        if grade.member is None or grade.score is None:
            continue
        if word := word_in(sheet.rows[grade.member.row], column):
            warnings.append(f"The cell of {grade.member.person.key} says `{word}`, so it was left alone.")
        else:
            scores[grade.member] = grade.score
    return scores


def guess_decimal_mark(sheet: Sheet) -> str:
    """Guess the decimal mark of the site that exported the sheet."""
    has_commas = any(re.fullmatch(r"\d+,\d\d", cell) for row in sheet.rows for cell in row)
    return "," if has_commas or sheet.delimiter == ";" else "."


def with_scores(sheet: Sheet, column: int, scores: Mapping[int, Fraction], mark: str) -> Sheet:
    """Return a copy of the sheet with `scores`, which are by row, in `column`. `mark` is the decimal mark."""
    rows = [list(row) for row in sheet.rows]
    for where, _ in sheet.body():
        row = rows[where.line - 1]
        row += [""] * (column + 1 - len(row))
    for index, score in scores.items():
        rows[index][column] = format_points(score).replace(".", mark)
    return replace(sheet, rows=rows)
