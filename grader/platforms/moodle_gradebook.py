"""The sheet that Moodle's gradebook imports, in which the teacher maps each column by hand."""

from collections.abc import Sequence

from grader.model.people import Person
from grader.platforms import term_sheets
from grader.platforms.grade_sheets import TermColumn, TermGrades, Upload, left_out_warnings
from grader.platforms.term_sheets import TERM_SHEET
from grader.sheets.writer import encode_csv, escape_formula

_NO_GRADE = "-"
_BY_ADDRESS = (
    "In Moodle's gradebook, import it as a CSV file. Map from `Email address` to the email address, "
    "and each column of grades to its grade item."
)
_BY_ID = (
    "In Moodle's gradebook, import it as a CSV file. Map from `ID number` to the ID number or the username, "
    "whichever your roster has, but never to the user id. Map each column of grades to its grade item."
)
_EXCUSED = "The import cannot excuse work, so an excused grade is `-`, which clears it. Exclude it in the gradebook."


def term_sheet(columns: Sequence[TermColumn], grades: Sequence[TermGrades]) -> Upload:
    """Build one sheet of the term's final grades, by email address or by the roster's id, whichever more have."""
    people = {each.key: each.member.person for each in grades if each.member}
    addresses = _usable({key: _address(person) for key, person in people.items()})
    roster_ids = _usable({key: _roster_id(person) for key, person in people.items()})
    if len(addresses) >= len(roster_ids):
        heading, ids, advice = "Email address", addresses, [_BY_ADDRESS]
    else:
        heading, ids, advice = "ID number", roster_ids, [_BY_ID]

    # The importer would give a row with no id to the student of the row above it.
    unknown = [each.key for each in grades if each.key not in ids]
    warnings = left_out_warnings(TERM_SHEET, f"those who have no `{heading}` of their own on the roster", unknown)
    columns, grades = term_sheets.select_final(
        columns, [each for each in grades if each.key in ids], "Moodle", warnings
    )
    if not grades:
        return Upload(warnings=tuple(warnings), advice=(term_sheets.NOTHING_FINAL,))

    rows = [[heading, "Full name", *term_sheets.headings(columns).values()]]
    for each in grades:
        cells = [term_sheets.grade_cell(each, column, _NO_GRADE) for column in columns]
        rows.append([ids[each.key], escape_formula(term_sheets.student_name(each)), *cells])
    if any(column.id in each.excused for each in grades for column in columns):
        advice.append(_EXCUSED)
    return Upload(
        {TERM_SHEET: encode_csv(rows)}, tuple(warnings), TERM_SHEET, len(columns) * len(grades), tuple(advice)
    )


def _address(person: Person) -> str:
    return next((each for each in person.ids if "@" in each), "")


def _roster_id(person: Person) -> str:
    """Return the person's key if it is an id. It may also be a name, an address, or a worksheet's name and number."""
    is_id = person.key in person.ids and "@" not in person.key and " " not in person.key
    return person.key if is_id else ""


def _usable(ids: dict[str, str]) -> dict[str, str]:
    """Keep the ids that name one student and need no escaping. The importer takes `0` for an empty cell."""
    return {key: each for key, each in term_sheets.unique_ids(ids).items() if each == escape_formula(each) != "0"}
