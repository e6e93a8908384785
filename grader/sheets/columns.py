"""Which columns of a roster hold a student's ids, name and group."""

import re

from grader.model.normalization import normalize_text
from grader.sheets.sheet import Sheet

# A row's first id is its key. The order is: these, a school's own id, the logins, a school's own login, the rest.
_NUMBERS = ("id", "student id", "canvas user id", "eid")
_LOGINS = ("sid", "sis user id", "sis login id", "login id", "login", "username")
_OTHER_IDS = ("id number", "email", "e mail", "email address", "identifier")
_COMMON_IDS = (*_NUMBERS, *_LOGINS, *_OTHER_IDS)
_SCHOOL_ID = re.compile(r"(\w+ ){0,2}(id|eid|uid|netid|userid|studentid)")
_NOT_THE_STUDENT = {"group", "team", "partner", "section", "course", "class", "term", "assignment", "submission"}

FULL_NAMES = ("name", "full name", "student name", "student")
_NAME_PARTS = ("first name", "last name", "surname")
STUDENT_HEADINGS = (*_NUMBERS, *_LOGINS, "netid", *_OTHER_IDS, *FULL_NAMES)  # the most reliable first
_GROUPS = ("team", "team name", "group", "group name")  # the most reliable first
_SECTIONS = ("section", "sections", "section name", "section id", "section number", "lab section")
_ASSIGNMENT_TEAM = re.compile(r"team (?!name$|id$|number$)(.+)")


def is_student_heading(heading: str) -> bool:
    """Whether a column with this heading may hold a student's id or name."""
    return heading in (*_COMMON_IDS, *FULL_NAMES, *_NAME_PARTS) or _is_school_id(heading)


def _is_school_id(heading: str) -> bool:
    """Whether this is a school's own word for an id, like "Campus ID" or "NetID"."""
    if heading in _COMMON_IDS or _NOT_THE_STUDENT.intersection(heading.split()):
        return False
    return bool(_SCHOOL_ID.fullmatch(heading))


class RosterColumns:
    """Reads a student's ids, name and group from a row of a roster, by the headings."""

    def __init__(self, sheet: Sheet) -> None:
        """Choose the columns that give ids, in their order of priority, and the column that gives groups."""
        self._index = {heading: index for index, heading in enumerate(sheet.headings)}
        rows = [row for _, row in sheet.body()]
        school_ids = [heading for heading in self._index if _is_school_id(heading)]

        # A column like "Advisor ID" repeats its values. If nothing else names the students, the repeat is an error.
        self.repeating: list[str] = []
        if sum(map(is_student_heading, self._index)) > 1:
            self.repeating = [heading for heading in school_ids if self._has_duplicates(heading, rows)]

        usable = [heading for heading in school_ids if heading not in self.repeating]
        numbers = [heading for heading in usable if heading.endswith(" eid")]
        logins = [heading for heading in usable if heading not in numbers]
        self._id_headings = (*_NUMBERS, *numbers, *_LOGINS, *logins, *_OTHER_IDS)

        filled = [heading for heading in _GROUPS if any(self.cell(row, heading) for row in rows)]
        self._group_heading = filled[0] if filled else "group name"
        self._section_heading = next((heading for heading in _SECTIONS if heading in self._index), "section")
        matches = filter(None, map(_ASSIGNMENT_TEAM.fullmatch, self._index))
        self.assignment_teams = {found[0]: found[1] for found in matches}  # like `p1`, by a heading like `team p1`

    @property
    def has_teams(self) -> bool:
        """Whether the heading says that the groups work together. A `group` may be a tutor's."""
        return self._group_heading.startswith("team")

    @property
    def used_indices(self) -> set[int]:
        """The indices of the columns that give an id, a name or a group."""
        headings = (*self._id_headings, *FULL_NAMES, *_NAME_PARTS, self._group_heading)
        return {self._index[heading] for heading in headings if heading in self._index}

    def cell(self, row: list[str], heading: str) -> str:
        """Return the row's cell under `heading`, or "" if there is no such column."""
        return row[self._index[heading]].strip() if heading in self._index else ""

    def ids(self, row: list[str]) -> list[str]:
        """Return the ids in a row, the student's key first."""
        return self._non_empty_cells(row, self._id_headings)

    def name(self, row: list[str]) -> str:
        """Return the row's full name, or else its first and last name joined."""
        full_names = self._non_empty_cells(row, FULL_NAMES)
        return full_names[0] if full_names else " ".join(self._non_empty_cells(row, _NAME_PARTS))

    def group(self, row: list[str]) -> str:
        """Return the name of the team or group in a row of the roster."""
        return self.cell(row, self._group_heading)

    def section(self, row: list[str]) -> str:
        return self.cell(row, self._section_heading)

    @property
    def course_indices(self) -> set[int]:
        """The indices of the columns that only a course uses: the section, and the teams of single assignments."""
        return {self._index[each] for each in (self._section_heading, *self.assignment_teams) if each in self._index}

    def _non_empty_cells(self, row: list[str], headings: tuple[str, ...]) -> list[str]:
        cells = [self.cell(row, heading) for heading in headings]
        return [cell for cell in cells if cell]

    def _has_duplicates(self, heading: str, rows: list[list[str]]) -> bool:
        """Whether two rows have the same non-empty value under `heading`."""
        values = [normalize_text(cell) for row in rows if (cell := self.cell(row, heading))]
        return len(set(values)) < len(values)
