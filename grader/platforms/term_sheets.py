"""What the platforms' sheets of a whole term have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence

from grader.model.normalization import normalize_heading
from grader.model.text import format_points
from grader.platforms.grade_sheets import TermColumn, TermGrades, left_out_warnings
from grader.sheets.writer import escape_formula

TERM_SHEET = "term-upload.csv"
TOTAL_ID = "total"  # of the column with the term's total
NOTHING_FINAL = f"There is no {TERM_SHEET}, because no student who can be identified has a final grade."


def unique_ids(ids: Mapping[str, str]) -> dict[str, str]:
    """Return the students' ids on the platform, by key, without those that are empty or that two students share."""
    uses = Counter(each.casefold() for each in ids.values())
    return {key: each for key, each in ids.items() if each and uses[each.casefold()] == 1}


def select_final(
    columns: Sequence[TermColumn], grades: Sequence[TermGrades], platform: str, warnings: list[str]
) -> tuple[list[TermColumn], list[TermGrades]]:
    """Return columns and students among which every cell is final, and warn of the final grades that this leaves out.

    Neither importer can skip a cell: an empty one clears the live grade, and an exported one may be out of date. So
    each gap costs its row or its column. The columns with the most gaps go, for as long as that saves the most grades.
    """
    final = {
        column.id: {each.key for each in grades if column.id in each.scores or column.id in each.excused}
        for column in columns
    }
    fullest_first = sorted(final, key=lambda column_id: -len(final[column_id]))
    complete = {each.key for each in grades}
    kept_columns: list[str] = []
    kept_students: set[str] = set()
    for count, column_id in enumerate(fullest_first, 1):
        complete = complete & final[column_id]
        if complete and count * len(complete) >= len(kept_columns) * len(kept_students):
            kept_columns, kept_students = fullest_first[:count], complete

    reason = f"a grade that is not final, because {platform} would clear it"
    lost_columns = [key for key, students in final.items() if students and key not in kept_columns]
    warnings += left_out_warnings(TERM_SHEET, f"the columns with {reason}", lost_columns)
    if kept_columns:
        lost_students = [each.key for each in grades if each.key not in kept_students]
        warnings += left_out_warnings(TERM_SHEET, f"the students with {reason}", lost_students)
    return (
        [column for column in columns if column.id in kept_columns],
        [each for each in grades if each.key in kept_students],
    )


def headings(columns: Sequence[TermColumn]) -> dict[str, str]:
    """Return each column's heading by its id: the title, after the id if two columns have the same title."""
    uses = Counter(normalize_heading(column.title) for column in columns)
    return {
        column.id: escape_formula(
            column.title if uses[normalize_heading(column.title)] == 1 else f"{column.id}: {column.title}"
        )
        for column in columns
    }


def grade_cell(grades: TermGrades, column: TermColumn, excused: str) -> str:
    """Return a student's final grade in a column, or the platform's text for `excused` work."""
    return excused if column.id in grades.excused else format_points(grades.scores[column.id])


def student_name(grades: TermGrades) -> str:
    """Return the name that helps a teacher to check a row: the roster's, or else the student's key."""
    return (grades.member.person.name if grades.member else "") or grades.key
