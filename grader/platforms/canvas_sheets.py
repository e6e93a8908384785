"""The sheets that Canvas's gradebook imports."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction

from grader.model.normalization import normalize_heading, normalize_id, normalize_text
from grader.model.people import Person
from grader.model.scheme import Scheme
from grader.model.text import list_names
from grader.platforms import grade_sheets, term_sheets
from grader.platforms.grade_sheets import TermColumn, TermGrades, Upload, UploadGrade
from grader.platforms.term_sheets import TERM_SHEET, TOTAL_ID
from grader.sheets.sheet import Sheet
from grader.sheets.writer import encode_csv, escape_formula, points_cell

FULL_SHEET = "canvas.csv"
UPLOAD_SHEET = "canvas-upload.csv"
# In the order that the importer requires.
_IDENTIFYING = (
    "student",
    "lastname",
    "firstname",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
)

_NEW_HEADINGS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_EXCUSED = "EX"
_TOTAL_COUNTS = (
    "Canvas counts `{}` as one more assignment. After the import, edit that assignment, "
    'and tick "Do not count this assignment towards the final grade".'
)


def fill_sheet(sheet: Sheet, heading: str | None, scheme: Scheme, grades: Sequence[UploadGrade]) -> Upload:
    """Enter one assignment's grades into the exported gradebook. Raise UsageError if its column is unclear."""
    found = _find_columns(sheet, [heading] if heading else [scheme.title, scheme.id])
    if len(found) > 1 or (heading and not found):
        raise grade_sheets.unclear_column_error(sheet, heading or scheme.title)

    warnings: list[str] = []
    maximum_rows = _maximum_rows(sheet)
    if found:
        [column] = found
        for row in maximum_rows.values():
            grade_sheets.check_maximum(row[column], scheme.points, warnings)
        cells = {}
    else:
        warnings.append(
            f"The sheet has no column `{scheme.title}`, so Canvas will make a new assignment. --column names another."
        )
        column = len(sheet.headings)
        sheet = deepcopy(sheet)
        sheet.header.append(escape_formula(scheme.title))
        cells = dict.fromkeys(maximum_rows, scheme.points)

    scores = grade_sheets.scores_to_enter(sheet, column, grades, warnings)
    cells |= {member.row: score for member, score in scores.items()}
    full = grade_sheets.with_scores(sheet, column, cells, grade_sheets.guess_decimal_mark(sheet))
    # The importer takes any cell that differs from the live gradebook, even an empty one, for a change.
    identifying = _IdentifyingColumns(sheet)
    changes = [[*identifying.headings, full.header[column]]]
    changes += [[*identifying.cells(index), full.rows[index][column]] for index in sorted(cells)]
    sheets = {FULL_SHEET: full.to_csv(), UPLOAD_SHEET: _encode_like(sheet, changes)}
    return Upload(sheets, tuple(warnings), UPLOAD_SHEET, len(scores))


def new_sheet(title: str, grades: Sequence[UploadGrade]) -> Upload:
    """Build one assignment's sheet, with a row for each student whose Canvas id is known."""
    headings = [*_NEW_HEADINGS, escape_formula(title)]
    rows = []
    unknown = []
    roster_has_canvas_ids = _roster_has_canvas_ids(grades)
    for grade in grades:
        person = grade.person
        is_partner = grade.member is not None and person is grade.member.person
        if grade.member and (listed := normalize_id(grade.member.canvas_id)).isdecimal():
            rows.append([*_new_row(grade.member.person.name or person.name, listed), points_cell(grade.score)])
        elif _is_uploader(person) or (is_partner and roster_has_canvas_ids and person.has_numeric_id):
            rows.append([*_new_row(person.name, person.ids[0]), points_cell(grade.score)])
        else:
            unknown.append((grade.member and grade.member.course_id) or person.key)

    warnings = grade_sheets.left_out_warnings(UPLOAD_SHEET, "those whose Canvas id is not known", unknown)
    graded = [row for row in rows if row[-1]]
    sheets = {FULL_SHEET: encode_csv([headings, *rows]), UPLOAD_SHEET: encode_csv([headings, *graded])}
    return Upload(sheets, tuple(warnings), UPLOAD_SHEET, len(graded))


def term_sheet(sheet: Sheet | None, columns: Sequence[TermColumn], grades: Sequence[TermGrades]) -> Upload:
    """Build one sheet of the term's final grades. `sheet` is the exported gradebook, if it is the course's roster."""
    warnings: list[str] = []
    ids = term_sheets.unique_ids({each.key: _canvas_id(each, sheet) for each in grades})
    reason = "those who are not in Canvas's sheet" if sheet else "those whose Canvas id is not known"
    warnings += grade_sheets.left_out_warnings(TERM_SHEET, reason, [each.key for each in grades if each.key not in ids])
    grades = [each for each in grades if each.key in ids]

    existing: dict[str, int] = {}
    if sheet:
        columns, existing = _match_columns(sheet, columns, warnings)
    columns, grades = term_sheets.select_final(columns, grades, "Canvas", warnings)
    if not grades:
        return Upload(warnings=tuple(warnings), advice=(term_sheets.NOTHING_FINAL,))

    if sheet:
        data, left_alone = _exported_term_sheet(sheet, columns, existing, grades, warnings)
    else:
        data, left_alone = _new_term_sheet(columns, grades, ids), 0
    advice = tuple(_TOTAL_COUNTS.format(column.title) for column in columns if column.id == TOTAL_ID)
    return Upload({TERM_SHEET: data}, tuple(warnings), TERM_SHEET, len(columns) * len(grades) - left_alone, advice)


class _IdentifyingColumns:
    """The columns of an exported gradebook that say whose a row is."""

    def __init__(self, sheet: Sheet) -> None:
        headings = sheet.headings
        self._rows = sheet.rows
        self._indices = [headings.index(title) for title in _IDENTIFYING if title in headings]
        self._id_index = headings.index("id")
        self.headings = [sheet.header[index] for index in self._indices]

    def cells(self, row_index: int) -> list[str]:
        """Return a row's identifying cells, in the importer's order."""
        row = dict(enumerate(self._rows[row_index]))
        row[self._id_index] = normalize_id(row.get(self._id_index, ""))
        return [escape_formula(row.get(index, "")) for index in self._indices]


def _find_columns(sheet: Sheet, names: Iterable[str]) -> list[int]:
    """Return the indices of the columns that have one of these names, with or without Canvas's ` (123)` after it."""
    wanted = set(map(normalize_heading, names))
    found = []
    for index, title in enumerate(sheet.headings):
        without_id = re.sub(r" \(\d+\)$", "", title)
        if title not in _IDENTIFYING and (title in wanted or without_id in wanted):
            found.append(index)
    return found


def _maximum_rows(sheet: Sheet) -> dict[int, list[str]]:
    """Return the sheet's "Points Possible" rows by their index."""
    return {where.line - 1: row for where, row in sheet.body() if "points possible" in map(normalize_text, row)}


def _encode_like(sheet: Sheet, rows: list[list[str]]) -> bytes:
    """Return the rows as CSV, with the exported sheet's encoding and delimiter."""
    delimiter = ";" if sheet.delimiter == ";" else ","  # The importer knows no others.
    return replace(sheet, rows=rows, header_index=0, delimiter=delimiter).to_csv()


def _new_row(name: str, canvas_id: str) -> list[str]:
    """Return the cells under `_NEW_HEADINGS`."""
    return [escape_formula(name), canvas_id, "", "", ""]


def _canvas_id(grades: TermGrades, sheet: Sheet | None) -> str:
    """Return the student's Canvas id, or "" if it is not known. With Canvas's sheet, only their row gives it."""
    listed = normalize_id(grades.member.canvas_id) if grades.member else ""
    if sheet or listed:
        return listed if listed.isdecimal() else ""
    return grades.uploader.ids[0] if grades.uploader and _is_uploader(grades.uploader) else ""


def _match_columns(
    sheet: Sheet, columns: Sequence[TermColumn], warnings: list[str]
) -> tuple[list[TermColumn], dict[str, int]]:
    """Return the columns whose place in the sheet is clear, and by id the index of each that the sheet has already."""
    # The total's id is the grader's own word, and a teacher's `Total` is something else.
    found = {
        column.id: _find_columns(sheet, [column.title] if column.id == TOTAL_ID else [column.title, column.id])
        for column in columns
    }
    claims = Counter(index for indices in found.values() for index in indices)
    unclear = [key for key, indices in found.items() if sum(claims[index] for index in indices) > 1]
    reason = "the assignments whose column is not clear, because a title or an id is used twice"
    warnings += grade_sheets.left_out_warnings(TERM_SHEET, reason, unclear)
    existing = {key: indices[0] for key, indices in found.items() if indices and key not in unclear}
    return [column for column in columns if column.id not in unclear], existing


def _exported_term_sheet(
    sheet: Sheet,
    columns: Sequence[TermColumn],
    existing: dict[str, int],
    grades: Sequence[TermGrades],
    warnings: list[str],
) -> tuple[bytes, int]:
    """Return the term's sheet in the exported gradebook's form, and the number of cells that keep their word."""
    identifying = _IdentifyingColumns(sheet)
    mark = grade_sheets.guess_decimal_mark(sheet)
    titles = term_sheets.headings(columns)
    header = [sheet.header[existing[each.id]] if each.id in existing else titles[each.id] for each in columns]
    rows = [[*identifying.headings, *map(escape_formula, header)]]

    if new := [column.id for column in columns if column.id not in existing]:
        names = ", ".join(f"`{titles[key]}`" for key in new)
        warnings.append(f"Canvas will make a new assignment for each column that its sheet lacks: {names}.")
        # An empty cell in this row keeps the assignment's maximum.
        maxima = [column.points if column.id in new else None for column in columns]
        rows.append(_maximum_row(len(identifying.headings), maxima, mark))
    for row in _maximum_rows(sheet).values():
        for column in columns:
            if column.id in existing:
                grade_sheets.check_maximum(row[existing[column.id]], column.points, warnings, column.id)

    left_alone = 0
    by_row = {each.member.row: each for each in grades if each.member}
    for index, each in sorted(by_row.items()):
        row = identifying.cells(index)
        words = {name: grade_sheets.word_in(sheet.rows[index], position) for name, position in existing.items()}
        disputed = [name for name, word in words.items() if word.upper() == _EXCUSED and name not in each.excused]
        if disputed:
            warnings.append(
                f"Canvas excuses {each.key} from {list_names(disputed)}, but their total counts that, so the upload "
                "has no total for them. Add the exception `excused`, or remove `EX` in Canvas."
            )
        for column in columns:
            is_disputed = disputed and column.id == term_sheets.TOTAL_ID
            cell = "" if is_disputed else term_sheets.grade_cell(each, column, _EXCUSED).replace(".", mark)
            word = words.get(column.id, "")
            if word and word.upper() != cell:
                warnings.append(f"The cell of {each.key} in {column.id} says `{word}`, so it was left alone.")
                cell = escape_formula(word)
                left_alone += 1
            row.append(cell)
        rows.append(row)
    return _encode_like(sheet, rows), left_alone


def _new_term_sheet(columns: Sequence[TermColumn], grades: Sequence[TermGrades], ids: dict[str, str]) -> bytes:
    """Return the term's sheet for a course whose roster is not Canvas's. `ids` has each student's Canvas id."""
    rows = [
        [*_NEW_HEADINGS, *term_sheets.headings(columns).values()],
        _maximum_row(len(_NEW_HEADINGS), [column.points for column in columns], "."),
    ]
    for each in grades:
        cells = [term_sheets.grade_cell(each, column, _EXCUSED) for column in columns]
        rows.append([*_new_row(term_sheets.student_name(each), ids[each.key]), *cells])
    return encode_csv(rows)


def _maximum_row(identifying_count: int, maxima: Iterable[Fraction | None], mark: str) -> list[str]:
    """Return a "Points Possible" row. `mark` is the decimal mark."""
    padding = [""] * (identifying_count - 1)
    return ["Points Possible", *padding, *(points_cell(maximum).replace(".", mark) for maximum in maxima)]


def _is_uploader(person: Person) -> bool:
    """Whether the person's id comes from a file that Canvas named, outside anonymous grading."""
    return person.has_numeric_id and person.key == f"{person.name}_{person.ids[0]}" and person.name != "anon"


def _roster_has_canvas_ids(grades: Sequence[UploadGrade]) -> bool:
    """Whether the roster's first id is Canvas's. The importer would take any other number for somebody else's."""
    pairs = [(grade.person, grade.member.person) for grade in grades if grade.member and _is_uploader(grade.person)]
    return bool(pairs) and all(uploader.ids[:1] == listed.ids[:1] for uploader, listed in pairs)
