"""The list of a class, which may be the teacher's own sheet from a platform."""

import copy
import re
from collections.abc import Iterable
from pathlib import Path

from grader import platforms
from grader.model.errors import AuthorError, Location, Problem
from grader.model.grouping import group_pairs
from grader.model.normalization import compact_name, normalize_id, normalize_text
from grader.model.people import NO_ROW, Person, RosterEntry
from grader.sheets import tables
from grader.sheets.columns import FULL_NAMES, RosterColumns, is_student_heading
from grader.sheets.reader import parse_sheet, read_sheet_bytes
from grader.sheets.sheet import Sheet

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
_STRAY_SIGN = re.compile(r"[^\0-\x7f\w\s’·・]")
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)  # a spreadsheet's row of sums
_DUE_DATE = re.compile(r"due( date| at)?|deadline|extension")


class Roster:
    def __init__(self, path: Path, data: bytes | None = None, is_for_course: bool = False) -> None:
        """Parse and index the roster at `path`, or `data` if it is given. Raise AuthorError for invalid rows."""
        self.data = read_sheet_bytes(path) if data is None else data
        wanted = "a column such as `student`, `id`, `email` or `name`"
        self.sheet = parse_sheet(path, self.data, _is_header, wanted, FULL_NAMES)
        self.platform = platforms.detect_sheet(self.sheet.headings, [row for _, row in self.sheet.body()])
        members = self.platform.parse_roster(self.sheet) if self.platform else _parse_members(self.sheet)
        self.warnings = [*self.sheet.warnings, *_unused_column_warnings(self.sheet, not self.platform, is_for_course)]
        self.exported_by = self.platform  # It stays if a course takes only the names and addresses from the sheet.
        self.has_teams = RosterColumns(self.sheet).has_teams
        self.may_work_alone = False  # The teams are for a whole course, and so perhaps not for this assignment.
        _validate_rows(members, self.sheet)
        self._index(members)

    def with_members(self, members: list[RosterEntry]) -> "Roster":
        """Return a copy that has these members."""
        roster = copy.copy(self)
        roster._index(members)
        return roster

    def _index(self, members: list[RosterEntry]) -> None:
        self.members = members
        self._by_id = group_pairs(
            (key, member) for member in self.members for key in set(map(normalize_id, member.person.ids))
        )
        self._by_course_id = {member.course_id: member for member in members}
        self.ids = set(self._by_id)  # every member's, normalized
        self._by_mailbox = group_pairs(
            (normalize_id(each.partition("@")[0]), member)
            for member in members
            for each in member.person.ids
            if "@" in each
        )
        named = self.members
        if self.sheet.is_encoding_guessed:  # A misread name could be somebody else's: `£ania` is `Łania`, not `Ania`.
            named = [member for member in named if not _STRAY_SIGN.search(member.person.name)]
        # In a course, a student's former names are among their ids.
        names = [
            (name, member)
            for member in named
            for name in (member.person.name, *(each for each in member.person.ids if " " in each))
        ]
        self._by_name = group_pairs((key, member) for name, member in names for key in name_keys(name))
        self._by_sortable_name = group_pairs((key, member) for name, member in names for key in _sortable_keys(name))

    def with_id(self, text: str) -> list[RosterEntry]:
        """Return the members who have this id in any column: those with the same leading zeros, if there are any."""
        matches = self._by_id.get(normalize_id(text), [])
        return [member for member in matches if has_exact_id(member, text)] or matches

    def with_course_id(self, text: str) -> RosterEntry | None:
        """Return the member who has, or once had, this id in a course's outputs."""
        return self._by_course_id.get(text) or _only_one(each for each in self.with_id(text) if text in each.person.ids)

    def find(self, person: Person, namesakes: bool = False, surname_first: bool = False) -> RosterEntry | None:
        """Look a person up by id, then by the login in their email address or the roster's, then by name.

        A name counts only if it is unique, here and in the download (which has no `namesakes`). With
        `surname_first`, the person's name may be turned round, as in Canvas.
        """
        for each in (*person.ids, person.key):
            if matches := self.with_id(each):
                by_first_id = [member for member in matches if _main_id(member) == normalize_id(each)]
                return _only_one(by_first_id or matches)
        if member := self._by_login(person):
            return member
        if not person.name and (member := _only_one(self._by_mailbox.get(normalize_id(person.key), ()))):
            return member

        if namesakes:
            return None
        name = compact_name(person.name or person.key)
        named = {*self._by_name.get(name, ()), *(self._by_sortable_name.get(name, ()) if surname_first else ())}
        if self.platform and person.has_numeric_id:
            # A platform's sheet has the number of everybody in it, so another number means another person.
            named = {member for member in named if member.row == NO_ROW}
        return _only_one(named)

    def _by_login(self, person: Person) -> RosterEntry | None:
        """Return the only member whose id is the part before the @ in one of the person's addresses, or None."""
        logins = [normalize_id(address.partition("@")[0]) for address in person.ids if "@" in address]
        member = _only_one([member for login in logins for member in self._by_id.get(login, [])])
        if member and any("@" in each for each in member.person.ids):
            return None  # The roster gives that login another address.
        return member


def has_exact_id(member: RosterEntry, text: str) -> bool:
    """Whether one of the member's ids is `text`, with the same leading zeros."""
    return normalize_text(text) in map(normalize_text, member.person.ids)


def _main_id(member: RosterEntry) -> str:
    return normalize_id(member.course_id or member.person.ids[0])


def _is_header(cells: list[str], next_row: list[str]) -> bool:
    """Whether a row is a roster's header: it has a heading for students, or is that of a platform's sheet."""
    return any(map(is_student_heading, cells)) or platforms.detect_sheet(cells, [next_row]) is not None


def _parse_members(sheet: Sheet) -> list[RosterEntry]:
    """Return the members of a roster that comes from no platform, each keyed by their first id or else their name."""
    columns = RosterColumns(sheet)
    members = []
    for where, row in sheet.body():
        ids = columns.ids(row)
        name = columns.name(row)
        student = columns.cell(row, "student")
        is_full_name = student == name and " " in name
        if student and not (ids and is_full_name):
            ids.insert(0, student)
        key = ids[0] if ids else name
        if key and not (_TOTAL.fullmatch(key) and name in ("", key)):
            person = Person(key, name, tuple(ids))
            canvas_id = columns.cell(row, "canvas user id") or columns.cell(row, "canvas id")
            members.append(RosterEntry(person, where.line - 1, columns.group(row), canvas_id=canvas_id))
    return members


def _unused_column_warnings(sheet: Sheet, is_handmade: bool, is_for_course: bool) -> list[str]:
    """Warn about columns that have no effect. In a platform's sheet, only about those that seem to have one."""
    columns = RosterColumns(sheet)
    everything = set(range(max(map(len, sheet.rows))))
    repeating = {index for index, heading in enumerate(sheet.headings) if heading in columns.repeating}
    dates = {index for index, heading in enumerate(sheet.headings) if _DUE_DATE.fullmatch(heading)}
    warnings = sheet.unused_column_warnings(everything - repeating, "A student's own id cannot be on several rows.")
    place = "in the course's exceptions" if is_for_course else "with --extensions"
    warnings += sheet.unused_column_warnings(everything - dates, f"Give students' own dates {place}.")
    if is_handmade:
        used = columns.used_indices | (columns.course_indices if is_for_course else set())
        gives = "ids, names, teams and sections" if is_for_course else "ids, names and groups"
        warnings += sheet.unused_column_warnings(used | repeating | dates, f"A roster gives {gives}.")
    return warnings


def _validate_rows(members: list[RosterEntry], sheet: Sheet) -> None:
    """Raise AuthorError if a stray quotation mark has swallowed rows, or an id is rounded or on two rows."""
    problems = []
    first_rows: dict[str, int] = {}
    for member in members:
        where = Location(str(sheet.path), member.row + 1)
        person = member.person
        later_lines = [cell.partition("\n")[2] for cell in (person.name, member.group)]
        has_swallowed_rows = "\n" in "".join(person.ids) or sheet.delimiter in "".join(later_lines)
        first_row = first_rows.setdefault(normalize_text(person.key), member.row)
        if has_swallowed_rows and not sheet.tab:
            problems.append(Problem(where, "A quotation mark is not closed on this line, so later rows would be lost."))
        elif person.ids and _ROUNDED_NUMBER.fullmatch(person.ids[0]):
            text = f"A spreadsheet has rounded this id to `{person.ids[0]}`. Give the original file, or an .xlsx one."
            problems.append(Problem(where, text))
        elif first_row != member.row:
            advice = "Remove one, or add an `id` column." if set(person.ids) <= {person.name} else "Remove one."
            problems.append(Problem(where, f"`{person.key}` is on row {first_row + 1} too. {advice}"))
    if problems:
        raise AuthorError(problems[: tables.MAX_ERRORS])


def _only_one(members: Iterable[RosterEntry]) -> RosterEntry | None:
    distinct = set(members)
    return distinct.pop() if len(distinct) == 1 else None


def name_keys(name: str) -> set[str]:
    """Return the forms in which a name is looked up: "Lee, Ann" is also found as "Ann Lee"."""
    first_name_first = " ".join(reversed(name.split(",")))
    return {compact_name(name), compact_name(first_name_first)} - {""}


def _sortable_keys(name: str) -> set[str]:
    """Return the forms that a name may have with its surname first. "Ann de Lee" does not say where that starts."""
    words = [] if "," in name else name.split()
    return {compact_name("".join([*words[start:], *words[:start]])) for start in range(1, len(words))}
