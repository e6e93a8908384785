"""The list of a class, which may be the teacher's own sheet from a platform."""

import re
from pathlib import Path

from grader.classroom import platforms, sheets
from grader.classroom.columns import Columns, names_a_student
from grader.classroom.people import Member, Person, squeezed
from grader.classroom.sheets import Sheet, plain
from grader.model.errors import AuthorError, Problem, Where

__all__ = ["Member", "Roster"]

_DUE_DATE = re.compile(r"due( date| at)?|deadline|extension")


class Roster:
    def __init__(self, path: Path) -> None:
        self.sheet = sheets.read(path, _is_heading, "a column such as `student`, `id`, `email` or `name`")
        self.data = path.read_bytes()
        self.platform = platforms.of_sheet(self.sheet.headings, [row for _, row in self.sheet.body()])
        self.members = self.platform.members(self.sheet) if self.platform else _members(self.sheet)
        self.warnings = _unused_columns(self.sheet)
        _refuse_duplicates(self.members, path)

        self._by_id: dict[str, list[Member]] = {}
        self._by_name: dict[str, list[Member]] = {}
        for member in self.members:
            for key in {_id_key(each) for each in member.person.ids}:
                self._by_id.setdefault(key, []).append(member)
            for key in _name_keys(member.person.name):
                self._by_name.setdefault(key, []).append(member)

    @property
    def ids(self) -> set[str]:
        return set(self._by_id)

    def find(self, person: Person, namesakes: bool = False) -> Member | None:
        """Look a person up by id, then by the login in their email address, then by name.

        A name counts only if it is unique, here and in the download (which has no `namesakes`).
        """
        for key in map(_id_key, (*person.ids, person.key)):
            if matches := self._by_id.get(key):
                by_first_id = [member for member in matches if _id_key(member.person.ids[0]) == key]
                return _only(by_first_id or matches)
        if member := self._by_login(person):
            return member

        # A platform's sheet lists everybody's number, so another number means another person of that name.
        has_other_number = self.platform and person.ids and person.ids[0].isdigit()
        if namesakes or has_other_number:
            return None
        return _only(self._by_name.get(squeezed(person.name or person.key), []))

    def _by_login(self, person: Person) -> Member | None:
        matches = []
        for address in person.ids:
            if "@" in address:
                login = address.partition("@")[0]
                matches += self._by_id.get(_id_key(login), [])
        member = _only(matches)
        if member and any("@" in each for each in member.person.ids):
            return None  # The roster gives that login another address.
        return member


def _is_heading(cells: list[str], next_row: list[str]) -> bool:
    return any(map(names_a_student, cells)) or platforms.of_sheet(cells, [next_row]) is not None


def _members(sheet: Sheet) -> list[Member]:
    """Read a roster that comes from no platform."""
    columns = Columns(sheet)
    members = []
    for where, row in sheet.body():
        ids = columns.ids(row)
        name = columns.name(row)
        student = columns.cell(row, "student")
        is_full_name = student == name and " " in name
        if student and not (ids and is_full_name):
            ids.insert(0, student)
        if key := ids[0] if ids else name:
            members.append(Member(Person(key, name, tuple(ids)), where.line - 1, columns.group(row)))
    return members


def _unused_columns(sheet: Sheet) -> list[str]:
    """Return a warning for each column that looks as if it had an effect, and has none."""
    columns = Columns(sheet)
    rows = [row for _, row in sheet.body()]
    warnings = []
    for heading, written in zip(sheet.headings, sheet.rows[sheet.top], strict=True):
        subject = f"The column `{written.strip()}` of {sheet.path} is not used"
        if heading in columns.repeating:
            warnings.append(f"{subject} to identify students, because it repeats a value.")
        elif _DUE_DATE.fullmatch(heading) and any(columns.cell(row, heading) for row in rows):
            warnings.append(f"{subject}. Give students' own dates with --extensions.")
    return warnings


def _refuse_duplicates(members: list[Member], path: Path) -> None:
    rows: dict[str, int] = {}
    for member in members:
        first_row = rows.setdefault(plain(member.person.key), member.row)
        if first_row != member.row:
            text = f"`{member.person.key}` is on row {first_row + 1} too. Remove one, or add an `id` column."
            raise AuthorError([Problem(Where(str(path), member.row + 1), text)])


def _only(members: list[Member]) -> Member | None:
    return members[0] if len(members) == 1 else None


def _id_key(text: str) -> str:
    """Return the form in which ids are compared: a spreadsheet drops leading zeros, and may add `.0`."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", plain(text))


def _name_keys(name: str) -> set[str]:
    """Return the forms in which a name is looked up: "Lee, Ann" is also found as "Ann Lee"."""
    first_name_first = " ".join(reversed(name.split(",")))
    return {squeezed(name), squeezed(first_name_first)}
