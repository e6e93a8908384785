"""Moodle: the names in its download of submissions, and its offline grading worksheet.

A worksheet's headings are in the site's language, so its columns are found by their order and their contents:
the identifier, the name and further fields (not in blind marking), the status, the group (for teams), the marker,
the grade, the maximum grade, and later the times of the last changes.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader.model.attempts import Attempt
from grader.model.normalization import compact_name, normalize_heading, normalize_text
from grader.model.people import Person, RosterEntry, WorksheetStatus
from grader.model.scheme import Scheme
from grader.model.text import format_points
from grader.platforms import grade_sheets, moodle_feedback, moodle_gradebook
from grader.platforms.feedback import FeedbackLayout, Recipient
from grader.platforms.grade_sheets import TermColumn, TermGrades, Upload, UploadGrade
from grader.platforms.protocol import GradebookPlatform
from grader.sheets.sheet import Sheet, parse_number

# The id is a participant's or a group's. The default group has none.
_ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)", re.DOTALL)
_IDENTIFIER = re.compile(r"(?P<word>[^\d@]+)(?P<id>\d+)")
_TIME_OR_DASH = re.compile(r"-|.*\d:\d\d.*")
_WORD = re.compile(r"[^\W\d]{2,}")
_NOT_IN_FILE_NAMES = re.compile(r"""amp;|[&<>"`|':\\/*?]""")

_STATUS_HEADINGS = ("status", "statut", "estado", "estatus", "estat", "stato", "stav", "tila", "durum", "статус")

_SHEET = "moodle.csv"
_SECOND_UPLOAD = (
    "Moodle skips grades that changed after the worksheet's `Last modified (grade)`. "
    "Before a second upload, download the worksheet again and give it with --roster."
)


class Moodle(GradebookPlatform):
    name = "Moodle"
    has_private_ids = True  # Participants are numbered anew for each assignment.
    has_late_policy = False
    sheet_names = (_SHEET,)

    def recognizes(self, entry: Path) -> bool:
        """Whether the entry has a name like `Ann Lee_7_assignsubmission_file`."""
        return bool(_ENTRY.fullmatch(entry.name))

    def list_attempts(self, entries: list[Path], known_ids: Collection[str]) -> list[Attempt]:
        """Return one attempt for each participant or group that the entries are named after."""
        parts_by_owner: dict[Person, dict[str, Path]] = {}
        for entry in entries:
            found = _ENTRY.fullmatch(entry.name)
            if not found:
                continue
            if found["id"]:
                owner = Person(f"{found['name']}_{found['id']}", found["name"], (found["id"],))
            else:
                owner = Person(found["name"] or entry.name, found["name"])
            parts_by_owner.setdefault(owner, {})[found["file"] or entry.name] = entry
        return [Attempt((owner,), parts) for owner, parts in parts_by_owner.items()]

    def is_sheet(self, headings: list[str], rows: list[list[str]]) -> bool:
        """Whether this is a Moodle grading worksheet: by its first heading or, in other languages, by its contents."""
        if not rows:
            return False
        if headings[:1] == ["identifier"]:
            return True
        if len(headings) < 5 or len(rows[0]) != len(headings) or not all(headings[:5]):
            return False
        identifier = _IDENTIFIER.fullmatch(rows[0][0].strip())
        maximum = _maximum_column(headings, rows)
        if not identifier or maximum is None or _IDENTIFIER.fullmatch(headings[0]):
            return False

        # An ordinary roster may have any one of these signs, in logins like ab12 and a column of years.
        word = identifier["word"]
        starts_with_word = len(word) >= 6 or word.endswith(" ") or not word.isascii()
        maximum_has_decimals = not rows[0][maximum].strip().isdigit()
        has_times = any(_TIME_OR_DASH.fullmatch(cell.strip()) for cell in rows[0][maximum + 1 :])
        return sum([starts_with_word, maximum_has_decimals, has_times]) >= 2

    def parse_roster(self, sheet: Sheet) -> list[RosterEntry]:
        """Return the participants of a worksheet with their statuses, each keyed as Moodle names their folder."""
        blind = _is_blind(sheet)
        fields_end = _grade_column(sheet) or 4
        status_column = _status_column(sheet)
        members = []
        for where, row in sheet.body():
            identifier = row[0].strip()
            found = re.search(r"\d+$", identifier)
            if not found:
                continue
            if blind:
                word = identifier[: found.start()].strip()
                person = Person(f"{word}_{found[0]}", identifier, (found[0],))
            else:
                name = row[1].strip()
                addresses = [cell.strip() for cell in row[2:fields_end] if "@" in cell]
                person = Person(f"{name}_{found[0]}", name, (found[0], *addresses))
            status = None
            if status_column is not None and row[status_column].strip():
                modified = dict(zip(sheet.headings, row, strict=False)).get("last modified (submission)", "")
                status = WorksheetStatus(row[status_column], modified)
            members.append(RosterEntry(person, where.line - 1, status=status))
        return members

    def credit_teams(
        self, attempts: list[Attempt], sheet: Sheet, members: list[RosterEntry], warnings: list[str]
    ) -> list[Attempt]:
        """Give each team's attempt to the members of the worksheet's group that its folder is named after.

        The folder also has the group's id, but that may equal any participant's, so only the name is used.
        """
        folders = Counter(_team_key(attempt.owners[0].name) for attempt in attempts)
        column = _group_column(sheet, folders.keys() - {""})
        if column is None:
            return attempts if _is_blind(sheet) else _unassign_mismatched(attempts, sheet, members, warnings)

        teams: dict[str, dict[str, list[Person]]] = {}  # by the folder's name, then by the group's exact name
        individuals = set()
        for member in members:
            group = "".join(sheet.rows[member.row][column : column + 1])
            teams.setdefault(_team_key(group), {}).setdefault(normalize_text(group), []).append(member.person)
            # Older versions give each member a folder, named "Team A-Ann Lee_7" with the participant's id.
            individuals |= {compact_name(member.person.key), compact_name(group + member.person.key)}

        credited = []
        for attempt in attempts:
            owner = attempt.owners[0]
            key = _team_key(owner.name)
            groups = list(teams.get(key, {}).values())
            if not owner.name or (not groups and compact_name(owner.key) in individuals):  # stray, or one member's
                credited.append(attempt)
            elif len(groups) == 1 and folders[key] == 1:
                credited.append(replace(attempt, owners=tuple(groups[0])))
            else:
                warnings.append(f"{owner.key} does not match exactly one group of the worksheet, so nobody gets it.")
                credited.append(replace(attempt, owners=(Person(owner.key),)))
        return credited

    def fill_sheet(self, sheet: Sheet, heading: str | None, scheme: Scheme, grades: Sequence[UploadGrade]) -> Upload:
        """Enter the grades into the worksheet, capped at its maximum and with its decimal mark."""
        column = _only_column(sheet, normalize_heading(heading)) if heading else _grade_column(sheet)
        if column is None:
            raise grade_sheets.unclear_column_error(sheet, heading or "Grade")
        warnings: list[str] = []
        stated = _stated_maximum(sheet, column)
        grade_sheets.check_maximum(stated, scheme.points, warnings)
        if sheet.headings[column + 1 : column + 2] == ["scale"]:
            warnings.append("This assignment is graded on a scale, so Moodle skips numbers. Set it to points.")

        scores = grade_sheets.scores_to_enter(sheet, column, grades, warnings)
        if (maximum := parse_number(stated)) is not None:
            # A maximum that is too low has its own warning, and must not flatten every grade above it.
            scores = _cap_scores(scores, max(maximum, scheme.points), warnings)

        mark = next((each for each in ",." if each in stated), None) or grade_sheets.guess_decimal_mark(sheet)
        cells = {member.row: score for member, score in scores.items()}
        data = grade_sheets.with_scores(sheet, column, cells, mark).to_csv()
        return Upload({_SHEET: data}, tuple(warnings), _SHEET, len(scores), (_SECOND_UPLOAD,))

    def new_sheet(self, title: str, grades: Sequence[UploadGrade]) -> Upload:
        """Return no sheet, only advice: Moodle accepts only its own worksheet, with the site's headings and times."""
        return Upload(advice=("For a sheet to upload, give Moodle's grading worksheet, unedited, with --roster.",))

    def term_sheet(self, sheet: Sheet | None, columns: Sequence[TermColumn], grades: Sequence[TermGrades]) -> Upload:
        """Build a sheet for the gradebook's CSV import. A worksheet is no use there, as it is one assignment's."""
        return moodle_gradebook.term_sheet(columns, grades)

    def feedback_layout(self, recipients: Sequence[Recipient], sheet: Sheet | None) -> FeedbackLayout:
        """Put each page into a folder with the student's participant number, or with their group's id."""
        folder_names = {_team_key(each.attempt.owners[0].name) for each in recipients if each.attempt} - {""}
        has_groups = sheet is not None and _group_column(sheet, folder_names) is not None
        return moodle_feedback.lay_out(recipients, sheet, has_groups)


def _data_rows(sheet: Sheet) -> list[list[str]]:
    return [row for _, row in sheet.body()]


def _maximum_column(headings: list[str], rows: list[list[str]]) -> int | None:
    """Find the worksheet's `Maximum grade`: the last column with one number in every row, preferably with decimals."""
    participants = [row for row in rows if row and _IDENTIFIER.fullmatch(row[0].strip())]
    candidates = []
    for index in range(2, len(headings)):
        values = {parse_number(row[index]) for row in participants}
        if len(values) == 1 and None not in values:
            has_decimals = not participants[0][index].strip().isdigit()
            candidates.append((has_decimals, index))
    return max(candidates)[1] if candidates else None


def _only_column(sheet: Sheet, heading: str) -> int | None:
    """Return the index of the column with this normalized heading, or None unless there is exactly one."""
    return sheet.headings.index(heading) if sheet.headings.count(heading) == 1 else None


def _grade_column(sheet: Sheet) -> int | None:
    """Find the worksheet's `Grade` column: by its heading or, in other languages, as the one before the maximum."""
    if "grade" in sheet.headings:
        return _only_column(sheet, "grade")
    maximum = _maximum_column(sheet.headings, _data_rows(sheet))
    return None if maximum is None else maximum - 1


def _status_column(sheet: Sheet) -> int | None:
    """Return the index of the worksheet's `Status` column, or None if it has none."""
    if _is_blind(sheet):
        return 1 if len(sheet.headings) > 1 and _grade_column(sheet) != 1 else None
    return next((index for index, title in enumerate(sheet.headings) if title in _STATUS_HEADINGS), None)


def _stated_maximum(sheet: Sheet, grade_column: int) -> str:
    """Return the first number in the column after the grades, or "" if there is none."""
    cells = [row[grade_column + 1].strip() for row in _data_rows(sheet) if grade_column + 1 < len(row)]
    return next((cell for cell in cells if parse_number(cell) is not None), "")


def _is_blind(sheet: Sheet) -> bool:
    """Whether the worksheet is for blind marking: its identifier is followed by the status, and not by a name."""
    headings = sheet.headings
    if len(headings) < 2 or headings[1] == "status":
        return True
    if "name" in headings[1] or "status" in headings:
        return False
    grade_column = _grade_column(sheet)
    if grade_column is None or grade_column > 4:
        return False
    if grade_column <= 2:
        return True

    # Three or four columns fit either kind of worksheet, but a status is shared by many students.
    rows = _data_rows(sheet)
    distinct_values = len({row[1] for row in rows})
    has_addresses = any("@" in cell for row in rows for cell in row[:grade_column])
    return 2 * distinct_values <= len(rows) and not has_addresses


def _team_key(name: str) -> str:
    """Return what is left of a group's name in the name of its folder."""
    return normalize_text(_NOT_IN_FILE_NAMES.sub("", name).replace("_", " "))


def _group_column(sheet: Sheet, folder_names: Collection[str]) -> int | None:
    """Find the column of groups, by its heading or else as the one that has the most of the folders' names."""
    if "group" in sheet.headings:
        return sheet.headings.index("group")
    rows = _data_rows(sheet)
    # The group is directly before the grade, or before the marker. Column 1 is the name or the status.
    grade_column = _grade_column(sheet) or len(sheet.headings)
    matches = {
        index: len({_team_key(row[index]) for row in rows}.intersection(folder_names))
        for index in range(max(2, grade_column - 2), grade_column)
    }
    return max(matches, key=matches.__getitem__) if any(matches.values()) else None


def _unassign_mismatched(
    attempts: list[Attempt], sheet: Sheet, members: list[RosterEntry], warnings: list[str]
) -> list[Attempt]:
    """Detach each attempt from the participant who has its folder's number but another name, and warn.

    Without a column of groups, only its name tells a team's folder from that of the participant with its number.
    """
    by_number = {member.person.ids[0]: member for member in members}
    checked = []
    for attempt in attempts:
        owner = attempt.owners[0]
        member = by_number.get(owner.ids[0]) if owner.ids else None
        # A download made under blind marking has the identifier for a name.
        if member and _names_differ(owner.name, f"{member.person.name} {sheet.rows[member.row][0]}"):
            warnings.append(
                f"{owner.key} has the number of {member.person.name} but another name, so nobody gets it. "
                "Download the worksheet again, and keep its `Group` column."
            )
            attempt = replace(attempt, owners=(Person(owner.key),))
        checked.append(attempt)
    return checked


def _names_differ(folder: str, listed: str) -> bool:
    """Whether two names have no word in common. One word is enough to match, because a surname may change."""
    folder_words = set(_WORD.findall(_team_key(folder)))
    listed_words = set(_WORD.findall(_team_key(listed)))
    return bool(folder_words and listed_words) and folder_words.isdisjoint(listed_words)


def _cap_scores(
    scores: dict[RosterEntry, Fraction], maximum: Fraction, warnings: list[str]
) -> dict[RosterEntry, Fraction]:
    """Limit the scores to `maximum`, with a warning for each that was higher: Moodle would skip it."""
    for member, score in scores.items():
        if score > maximum:
            warnings.append(
                f"{member.person.key} has {format_points(score)}, but Moodle skips a grade above the maximum, "
                f"so it is capped at {format_points(maximum)} in {_SHEET}."
            )
    return {member: min(score, maximum) for member, score in scores.items()}
