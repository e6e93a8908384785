"""Canvas: the names in its download of submissions, and the students in its exported gradebook."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.normalization import compact_name, normalize_id
from grader.model.people import Person, RosterEntry
from grader.model.scheme import Scheme
from grader.platforms import canvas_feedback, canvas_sheets
from grader.platforms.feedback import FeedbackLayout, Recipient
from grader.platforms.grade_sheets import TermColumn, TermGrades, Upload, UploadGrade
from grader.platforms.protocol import GradebookPlatform
from grader.sheets.columns import RosterColumns
from grader.sheets.sheet import Sheet
from grader.submission.paths import ARCHIVE_SUFFIXES, is_source

_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)_(?P<number>\d+)_(?P<file>.+)")
# A lookahead, so that it finds every place at which the ids could start.
_IDS = re.compile(r"(?=_(?P<user>[1-9]\d*)_(?:(?P<number>[1-9]\d*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))$)")
# What Canvas puts before the extensions of a name that the student has used before.
_CLASH_SUFFIX = re.compile(
    r"(?<=.)-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.[A-Za-z][A-Za-z0-9]*)*\.[^.]+$|$)"
)
_MAX_SEARCH_BYTES = 2**20  # that are searched in each file for the name of another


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
    sheet_names = (canvas_sheets.FULL_SHEET, canvas_sheets.UPLOAD_SHEET)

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
            attempts.append(Attempt((owner,), _name_parts(attachments), late=late, serial=attachments[-1].number))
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
        return canvas_sheets.fill_sheet(sheet, heading, scheme, grades)

    def new_sheet(self, title: str, grades: Sequence[UploadGrade]) -> Upload:
        """Build a sheet that Canvas can import, with a row for each student whose Canvas id is known."""
        return canvas_sheets.new_sheet(title, grades)

    def term_sheet(self, sheet: Sheet | None, columns: Sequence[TermColumn], grades: Sequence[TermGrades]) -> Upload:
        """Build one sheet of the term's final grades, under the exported gradebook's headings if there is one."""
        return canvas_sheets.term_sheet(sheet, columns, grades)

    def feedback_layout(self, recipients: Sequence[Recipient], sheet: Sheet | None) -> FeedbackLayout:
        """Name each page after a file that the student handed in, as "Re-upload submissions" requires."""
        return canvas_feedback.lay_out(recipients, has_canvas_names=sheet is not None)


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
