"""Canvas: the names in its download of submissions, and its gradebook's CSV."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.normalization import compact_name, normalize_heading, normalize_id, normalize_text
from grader.model.people import Person, RosterEntry
from grader.model.scheme import Scheme
from grader.model.text import clip
from grader.platforms import grade_sheets
from grader.platforms.grade_sheets import Upload, UploadGrade
from grader.platforms.protocol import GradebookPlatform
from grader.sheets.columns import RosterColumns
from grader.sheets.sheet import Sheet
from grader.sheets.writer import encode_csv, escape_formula, points_cell
from grader.submission.paths import ARCHIVE_SUFFIXES, is_source

_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)_(?P<number>\d+)_(?P<file>.+)")
# A lookahead, so that it finds every place at which the ids could start.
_IDS = re.compile(r"(?=_(?P<user>[1-9]\d*)_(?:(?P<number>[1-9]\d*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))$)")
# What Canvas puts before the extensions of a name that the student has used before.
_CLASH_SUFFIX = re.compile(
    r"(?<=.)-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.[A-Za-z][A-Za-z0-9]*)*\.[^.]+$|$)"
)
_MAX_SEARCH_BYTES = 2**20  # that are searched in each file for the name of another

_FULL_SHEET = "canvas.csv"
_UPLOAD_SHEET = "canvas-upload.csv"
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


@dataclass(frozen=True)
class _Attachment:
    user: str
    user_name: str
    number: int  # grows with each upload
    late: bool
    file_name: str
    path: Path


class Canvas(GradebookPlatform):
    name = "Canvas"
    has_private_ids = False
    has_late_policy = True
    sheet_names = (_FULL_SHEET, _UPLOAD_SHEET)

    def recognizes(self, entry: Path) -> bool:
        """Whether the entry is a file with a name like `leeann_123_456_main.py`."""
        return _parse_attachment(entry, ()) is not None

    def is_download(self, entries: list[Path]) -> bool:
        """Whether at least half of the entries have Canvas's names, and no id in them belongs to several names."""
        by_user = _attachments_by_user(entries, ())
        for attachments in by_user.values():
            if len({attachment.user_name for attachment in attachments}) > 1:
                return False  # A number that stands beside several names is a date or the like, not an id.
        recognized = sum(map(len, by_user.values()))
        return recognized > 0 and 2 * recognized >= len(entries)

    def list_attempts(self, entries: list[Path], known_ids: Collection[str]) -> list[Attempt]:
        """Return one attempt for each student, with all their files. It is late if any file is marked so."""
        attempts = []
        for user, attachments in _attachments_by_user(entries, known_ids).items():
            attachments.sort(key=lambda attachment: attachment.number)
            name = attachments[-1].user_name
            owner = Person(f"{name}_{user}", name, (user,))
            late = any(attachment.late for attachment in attachments)
            attempts.append(Attempt((owner,), _name_parts(attachments), late=late))
        return attempts

    def is_sheet(self, headings: list[str], rows: list[list[str]]) -> bool:
        """Whether the headings are those of an exported Canvas gradebook."""
        present = set(headings)
        has_names = "student" in present or {"lastname", "firstname"} <= present
        return has_names and {"id", "section"} <= present

    def parse_roster(self, sheet: Sheet) -> list[RosterEntry]:
        """Return the students of an exported gradebook, each keyed as Canvas names their files: `leeann_123`."""
        columns = RosterColumns(sheet)
        members = []
        for where, row in sheet.body():
            ids = columns.ids(row)
            if not ids:  # Such a row is Canvas's own, like "Points Possible".
                continue
            ids[0] = normalize_id(ids[0])
            name_parts = [columns.cell(row, "lastname"), columns.cell(row, "firstname")]
            name = columns.name(row) or ", ".join(filter(None, name_parts))
            person = Person(f"{compact_name(name)}_{ids[0]}", name, tuple(ids))
            members.append(RosterEntry(person, where.line - 1, columns.group(row), canvas_id=ids[0]))
        return members

    def fill_sheet(self, sheet: Sheet, heading: str | None, scheme: Scheme, grades: Sequence[UploadGrade]) -> Upload:
        """Enter the grades into the exported gradebook. Return it whole, and cut down to what must be uploaded."""
        warnings: list[str] = []
        maximum_rows = {
            where.line - 1: row for where, row in sheet.body() if "points possible" in map(normalize_text, row)
        }
        column = _grade_column(sheet, heading, scheme)
        if column is None:
            warnings.append(
                f"The sheet has no column `{scheme.title}`, so Canvas will make a new assignment. "
                "--column names another."
            )
            column = len(sheet.headings)
            sheet = deepcopy(sheet)
            sheet.header.append(escape_formula(scheme.title))
            cells = dict.fromkeys(maximum_rows, scheme.points)
        else:
            for row in maximum_rows.values():
                grade_sheets.check_maximum(row[column], scheme.points, warnings)
            cells = {}

        scores = grade_sheets.scores_to_enter(sheet, column, grades, warnings)
        cells |= {member.row: score for member, score in scores.items()}
        full = grade_sheets.with_scores(sheet, column, cells, grade_sheets.guess_decimal_mark(sheet))
        sheets = {_FULL_SHEET: full.to_csv(), _UPLOAD_SHEET: _only_changes(full, column, cells).to_csv()}
        return Upload(sheets, tuple(warnings), _UPLOAD_SHEET, len(scores))

    def new_sheet(self, title: str, grades: Sequence[UploadGrade]) -> Upload:
        """Build a sheet that Canvas can import, with a row for each student whose Canvas id is known."""
        headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", escape_formula(title)]
        rows = []
        unknown = []
        roster_has_canvas_ids = _roster_has_canvas_ids(grades)
        for grade in grades:
            person = grade.person
            is_partner = grade.member is not None and person is grade.member.person
            if _is_uploader(person) or (is_partner and roster_has_canvas_ids and person.has_numeric_id):
                rows.append([escape_formula(person.name), person.ids[0], "", "", "", points_cell(grade.score)])
            else:
                unknown.append(person.key)

        warnings = []
        if unknown:
            names = clip(", ".join(unknown), 200)
            warnings.append(f"{_UPLOAD_SHEET} leaves out those whose Canvas id is not known: {names}")
        graded = [row for row in rows if row[-1]]
        sheets = {_FULL_SHEET: encode_csv([headings, *rows]), _UPLOAD_SHEET: encode_csv([headings, *graded])}
        return Upload(sheets, tuple(warnings), _UPLOAD_SHEET, len(graded))


def _parse_attachment(entry: Path, known_ids: Collection[str]) -> _Attachment | None:
    """Parse a file name like `leeann_LATE_123_456_main.py`, or return None if it is not Canvas's."""
    if not entry.is_file():
        return None
    if found := _ANONYMOUS.fullmatch(entry.name):
        return _Attachment(found["user"], "anon", int(found["number"]), bool(found["late"]), found["file"], entry)

    def likelihood(ids: re.Match[str]) -> tuple[bool, int]:
        """Rank numbers in the name that could be the ids: one on the roster wins, and then the longest pair."""
        shorter_id = min(len(ids["user"]), len(ids["number"] or ids["user"]))
        return ids["user"] in known_ids, shorter_id

    found = max(_IDS.finditer(entry.name), key=likelihood, default=None)
    if not found:
        return None
    name, late = re.subn("_(LATE|late)$", "", entry.name[: found.start()])
    number = int(found["number"] or 0)
    return _Attachment(found["user"], name, number, bool(late), found["file"] or found["page"], entry)


def _attachments_by_user(entries: list[Path], known_ids: Collection[str]) -> dict[str, list[_Attachment]]:
    """Parse the entries that have Canvas's names, and group them by the student's Canvas id."""
    parsed = [_parse_attachment(entry, known_ids) for entry in entries]
    return group_pairs((attachment.user, attachment) for attachment in parsed if attachment)


def _name_parts(attachments: list[_Attachment]) -> dict[str, Path]:
    """Return one student's files, given oldest first, by name, without the `-1` that Canvas adds to a resubmission.

    The `-1` of `day-1.txt` may be the student's own, so a file is provided under both names where it can be.
    """
    files = {attachment.file_name: attachment.path for attachment in attachments}
    short_names = {name: _CLASH_SUFFIX.sub("", name, count=1) for name in files}
    uses = Counter(short_names.values())
    has_several_scripts = sum(name.endswith(".py") for name in files) > 1

    parts = {}
    for name, path in files.items():
        short_name = short_names[name]
        if name == short_name:
            parts[name] = path
        elif name.endswith(".py"):
            parts[short_name] = path  # Of two versions of a module, the later one is imported.
            if has_several_scripts:  # A single script is found under any name.
                parts[name] = path
        elif is_source(short_name) or name.lower().endswith(ARCHIVE_SUFFIXES):
            # A build like `gcc *.c` fails on a second copy, so one name must be chosen.
            is_numbered_series = uses[short_name] > 1 and short_name not in files
            if is_numbered_series or _is_mentioned(name, files):
                parts[name] = path
            else:
                parts[short_name] = path
        else:
            parts[name] = path
            if short_name not in files:
                parts[short_name] = path
    return parts


def _is_mentioned(name: str, files: dict[str, Path]) -> bool:
    """Whether another of the student's files, like a Makefile, refers to this name."""
    for other, path in files.items():
        if other != name and not other.lower().endswith(ARCHIVE_SUFFIXES):
            with path.open("rb") as file:
                if name.encode(errors="replace") in file.read(_MAX_SEARCH_BYTES):
                    return True
    return False


def _grade_column(sheet: Sheet, heading: str | None, scheme: Scheme) -> int | None:
    """Return the index of the column with this heading, or else the assignment's; None if one must be added."""
    wanted = set(map(normalize_heading, [heading] if heading else [scheme.title, scheme.id]))
    found = []
    for index, title in enumerate(sheet.headings):
        without_id = re.sub(r" \(\d+\)$", "", title)
        if title not in _IDENTIFYING and (title in wanted or without_id in wanted):
            found.append(index)
    if len(found) > 1 or (heading and not found):
        raise grade_sheets.unclear_column_error(sheet, heading or scheme.title)
    return found[0] if found else None


def _only_changes(sheet: Sheet, column: int, changed_rows: Collection[int]) -> Sheet:
    """Cut the sheet down to the cells that we filled in, and those that say whose they are.

    The importer takes any cell that differs from the live gradebook, even an empty one, for a change.
    """
    headings = sheet.headings
    identifying = [headings.index(title) for title in _IDENTIFYING if title in headings]
    rows = [[sheet.header[index] for index in [*identifying, column]]]
    for row_index in sorted(changed_rows):
        row = list(sheet.rows[row_index])
        row[headings.index("id")] = normalize_id(row[headings.index("id")])
        rows.append([*(escape_formula(row[index]) for index in identifying), row[column]])
    delimiter = ";" if sheet.delimiter == ";" else ","  # The importer knows no others.
    return replace(sheet, rows=rows, header_index=0, delimiter=delimiter)


def _is_uploader(person: Person) -> bool:
    """Whether the person's id comes from a file that Canvas named, outside anonymous grading."""
    return person.has_numeric_id and person.key == f"{person.name}_{person.ids[0]}" and person.name != "anon"


def _roster_has_canvas_ids(grades: Sequence[UploadGrade]) -> bool:
    """Whether the roster's first id is Canvas's. The importer would take any other number for somebody else's."""
    pairs = [(grade.person, grade.member.person) for grade in grades if grade.member and _is_uploader(grade.person)]
    return bool(pairs) and all(uploader.ids[:1] == listed.ids[:1] for uploader, listed in pairs)
