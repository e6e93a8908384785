"""The list of a class, which may be the teacher's own Canvas or Moodle sheet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from grader.classroom import sheets
from grader.classroom.downloads import Person
from grader.classroom.sheets import Sheet, heading, plain
from grader.model.assignment import Assignment
from grader.model.errors import AuthorError, Problem, UsageError, suggest
from grader.model.text import points

# In the order in which they are taken as a student's key.
_IDS = (
    *("id", "student id", "canvas user id", "eid", "ut eid", "sid", "sis user id", "sis login id", "login id", "login"),
    *("username", "andrew id", "id number", "email", "e mail", "email address", "identifier"),
)
_NAMES = ("name", "full name", "student name", "student", "first name", "last name", "surname")
_GROUPS = ("group", "group name", "team")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_PARTICIPANT = re.compile(r"[^\d@]{6,}?\s?(\d+)")


@dataclass(frozen=True, eq=False)
class Member:
    person: Person
    row: int
    group: str = ""


def _is_moodle(cells: list[str], below: list[str]) -> bool:
    """Its headings are translated, but its rows start with a word and a number, and have a maximum grade."""
    if cells[:1] == ["identifier"]:
        return True
    has_maximum = any(re.fullmatch(r"\d+[.,]\d\d", cell) for cell in below)
    return (
        len(cells) == len(below) > 4
        and all(cells)
        and has_maximum
        and bool(_PARTICIPANT.fullmatch(below[0]))
        and not _PARTICIPANT.fullmatch(cells[0])
    )


class Roster:
    def __init__(self, path: Path) -> None:
        self.sheet = sheet = sheets.read(
            path,
            lambda cells, below: bool({*_IDS, *_NAMES} & set(cells)) or _is_moodle(cells, below),
            "a column such as `student`, `id`, `email` or `name`",
        )
        heads, body = sheet.headings, sheet.body()
        is_canvas = {"student", "id", "section"} <= set(heads)
        self.platform = "Canvas" if is_canvas else "Moodle" if body and _is_moodle(heads, body[0][1]) else ""
        self.members: list[Member] = []
        seen: dict[str, int] = {}
        for where, row in body:
            cells = dict(zip(heads, map(str.strip, row), strict=False))
            if person := self._person(cells, row):
                if seen.setdefault(plain(person.key), where.line) != where.line:
                    text = f"`{person.key}` is on row {seen[plain(person.key)]} too. Remove one, or add an `id` column."
                    raise AuthorError([Problem(where, text)])
                self.members.append(Member(person, where.line - 1, next(filter(None, map(cells.get, _GROUPS)), "")))
        self._by_id: dict[str, list[Member]] = {}
        self._by_name: dict[str, list[Member]] = {}
        for member in self.members:
            for each in {*map(_id, member.person.ids)}:
                self._by_id.setdefault(each, []).append(member)
            for each in {squeezed(member.person.name), squeezed(" ".join(reversed(member.person.name.split(","))))}:
                self._by_name.setdefault(each, []).append(member)

    def _person(self, cells: dict[str, str], row: list[str]) -> Person | None:
        ids = [cells[name] for name in _IDS if cells.get(name)]
        name = next(filter(None, map(cells.get, _NAMES[:4])), "") or " ".join(filter(None, map(cells.get, _NAMES[4:])))
        if self.platform == "Moodle":
            found = re.search(r"\d+$", row[0].strip())
            return found and Person(
                f"{row[1]}_{found[0]}", row[1], (found[0], *(cell for cell in row[2:4] if "@" in cell))
            )
        if self.platform == "Canvas":  # Rows without an id are its own, like "Points Possible".
            return Person(f"{squeezed(name)}_{ids[0]}", name, tuple(ids)) if ids else None
        if cells.get("student") and (not ids or name != cells["student"] or " " not in name):
            ids.insert(0, cells["student"])
        return Person((ids or [name])[0], name, tuple(ids)) if ids or name else None

    @property
    def ids(self) -> set[str]:
        return set(self._by_id)

    def find(self, person: Person, namesakes: bool = False) -> Member | None:
        """By id. A name counts only if it is unique, and nothing says that this is somebody else."""
        for each in (*person.ids, person.key):
            if matches := self._by_id.get(_id(each)):
                first = [member for member in matches if _id(member.person.ids[0]) == _id(each)] or matches
                return first[0] if len(first) == 1 else None
        logins = [
            member for each in person.ids if "@" in each for member in self._by_id.get(_id(each.partition("@")[0]), ())
        ]
        if len(logins) == 1 and not any("@" in each for each in logins[0].person.ids):
            return logins[0]
        numbered = bool(self.platform) and any(each.isdigit() for each in person.ids[:1])
        matches = self._by_name.get(squeezed(person.name or person.key), [])
        return matches[0] if len(matches) == 1 and not numbered and not namesakes else None


def _id(text: str) -> str:
    """A spreadsheet drops leading zeros, and may add `.0`."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", plain(text))


def squeezed(name: str) -> str:
    """A name as Canvas writes it into file names."""
    return "".join(filter(str.isalnum, plain(name)))


def grade_column(roster: Roster, assignment: Assignment, chosen: str | None) -> int | None:
    """None if a Canvas sheet has no column for this assignment yet."""
    sheet, heads = roster.sheet, roster.sheet.headings
    titles = [re.sub(r" \(\d+\)$", "", each) for each in heads]
    wanted = (
        {heading(chosen)}
        if chosen
        else {"grade"}
        if roster.platform == "Moodle"
        else {heading(assignment.title), heading(assignment.id)}
    )
    found = [index for index, pair in enumerate(zip(heads, titles, strict=True)) if wanted & set(pair)]
    if not found and not chosen and roster.platform == "Moodle":  # The grade is left of the maximum, which all share.
        columns = list(zip(*(row for _, row in sheet.body()), strict=False))
        found = [
            at - 1
            for at, cells in enumerate(columns)
            if len(set(cells)) == 1 and re.fullmatch(r"\d+[.,]\d\d", cells[0])
        ][-1:]
    if len(found) > 1 or (not found and (chosen or roster.platform == "Moodle")):
        advice = suggest(chosen or assignment.title, sheet.rows[sheet.top])
        raise UsageError(
            f"It is not clear which column of {sheet.path} takes the grade. Name it with --column. {advice}"
        )
    return found[0] if found else None


def cautions(roster: Roster, column: int | None, most: Fraction, grades: Mapping[Member, Fraction]) -> list[str]:
    """What the teacher should know before uploading."""
    if column is None:
        return []
    body = [row for _, row in roster.sheet.body()]
    stated = (
        [row[column] for row in body if plain(row[0]) == "points possible"]
        if roster.platform == "Canvas"
        else body[0][column + 1 : column + 2]
    )
    said = [
        f"The sheet's maximum is {each}, but the grades are out of {points(most)}. Change it before you upload."
        for each in stated
        if _NUMBER.fullmatch(each) and Fraction(each.replace(",", ".")) != most
    ]
    kept = [member for member in grades if _holds_a_word(roster.sheet.rows[member.row], column)]
    return said + [
        f"The cell of {each.person.key} says `{roster.sheet.rows[each.row][column]}`, so it was left alone."
        for each in kept
    ]


def _holds_a_word(row: list[str], column: int) -> bool:
    """Such as EX, for a student who is excused."""
    return any(map(str.isalpha, "".join(row[column : column + 1])))


def filled(roster: Roster, column: int | None, title: str, most: Fraction, grades: Mapping[Member, Fraction]) -> Sheet:
    """The sheet with these grades. Every other cell, and the order, stay as they were."""
    sheet = replace(roster.sheet, rows=[list(row) for row in roster.sheet.rows])
    cells = {member.row: grade for member, grade in grades.items()}
    if column is None:
        column = len(sheet.rows[sheet.top])
        sheet.rows[sheet.top].append(title)
        cells |= {where.line - 1: most for where, row in roster.sheet.body() if plain(row[0]) == "points possible"}
    commas = sheet.delimiter == ";" or any(re.fullmatch(r"\d+,\d\d", cell) for row in sheet.rows for cell in row)
    for where, _ in roster.sheet.body():
        row = sheet.rows[where.line - 1]
        row += [""] * (column + 1 - len(row))
        if where.line - 1 in cells and not _holds_a_word(row, column):
            row[column] = points(cells[where.line - 1]).replace(".", "," if commas else ".")
    return sheet
