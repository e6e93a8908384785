"""A course's sheet of exceptions: own due dates, excused work, totals set by staff, and extra attempts."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from fnmatch import fnmatchcase
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.site_records import Grant
from grader.model.errors import AuthorError, Location, Problem, suggest
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id, normalize_text
from grader.model.people import RosterEntry, section_names
from grader.model.policy import DAY, Policy
from grader.model.text import format_points
from grader.sheets import assignment_column, tables
from grader.sheets.columns import STUDENT_HEADINGS
from grader.sheets.dates import DateParser, format_time
from grader.sheets.sheet import parse_number

ALL = "*"  # in place of an assignment
_GRANTED = "Exceptions granted on the site"
_SYNONYMS = {"student": STUDENT_HEADINGS, "assignment": assignment_column.SYNONYMS, "change": ("exception",)}
_SECTION = re.compile(r"section ?: ?(.+)")
_EXTENSION = re.compile(r"\+? ?(\d{1,4}) ?(d|days?|h|hours?|m|mins?|minutes?|w|weeks?)")
_TOTAL = re.compile(r"total ?= ?(.*)")
_ATTEMPTS = re.compile(r"attempts? ?= ?\+ ?(\d{1,3})")
_FORMULA_ERROR = re.compile(r"#\w+[?!]|err:\d+")
_SECONDS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_MAX_EXTENSION = 366 * DAY
_CHANGES = "Write one like +2d, 2027-03-08 22:00, excused, total=0 or attempts=+1."


class Kind(StrEnum):
    EXTENSION = "extension"
    DATE = "date"
    GRADE = "grade"  # a total, or an excusal
    ATTEMPTS = "attempts"


class _Change(NamedTuple):
    """What one row changes in one assignment."""

    where: Location
    student: str  # their key; empty for a section
    section: str  # normalized; empty for a student
    assignment: str
    kind: Kind
    is_named: bool  # The row names this one assignment, and is no pattern.
    amount: int = 0  # seconds, or attempts
    date: datetime | None = None
    total: Fraction | None = None  # None excuses.

    @property
    def precedence(self) -> tuple[bool, bool]:
        """A student's row beats a section's, and then an id beats a pattern."""
        return bool(self.student), self.is_named


class Exceptions:
    """The sheet's rows, checked against the roster and the assignments."""

    def __init__(
        self,
        path: Path | None,
        members: Sequence[RosterEntry],
        policies: Mapping[str, Policy],
        find_student: Callable[[str], str],
        former_members: Sequence[RosterEntry] = (),
        grants: Mapping[str, Grant] | None = None,
    ) -> None:
        """Read the sheet, if there is one, and the site's `grants`. Raise AuthorError for errors in them.

        `find_student` turns a cell into a key, or raises ValueError. `former_members` are the roster's earlier
        entries, by which a section that has emptied is told from a misspelt one.
        """
        rows, self.warnings = _read_sheet(path) if path else ([], [])
        for number, grant in (grants or {}).items():
            if grant.assignment in (ALL, *policies):  # One for an assignment that is gone must not stop the course.
                rows.append(tables.SheetRow(Location(_GRANTED, int(number)), grant._asdict()))
        self._members = members
        self._policies = policies
        self._find_student = find_student
        sections = (name for member in (*former_members, *members) for name in section_names(member.section))
        self._sections = {normalize_id(name): name for name in sections}
        dates = [row.cells["change"] for row in rows]
        self._parsers = {name: DateParser(policy, dates) for name, policy in policies.items()}

        changes_by_row = tables.parse_each(rows, self._parse_row)
        _reject_repeated_rows(rows, changes_by_row)
        self._changes = [change for changes in changes_by_row for change in changes]
        _reject_contradictions(self._changes, policies)
        self._by_target = group_pairs(((each.assignment, each.student, each.section), each) for each in self._changes)
        self._terms = {name: self._combine_all(name) for name in policies}
        self.warnings += self._early_date_warnings()

    def terms(self, assignment: str) -> dict[str, StudentExceptions]:
        """Return the terms of each student who has an exception in the assignment, by key."""
        return self._terms[assignment]

    def check_totals(self, assignment: str, maximum: Fraction) -> None:
        """Raise AuthorError if a row sets a total in the assignment above `maximum`."""
        text = f"`{assignment}` has only {format_points(maximum)} points. Give the total in points, not in percent."
        changes = [each for each in self._changes if each.assignment == assignment]
        if problems := [Problem(each.where, text) for each in changes if (each.total or 0) > maximum]:
            raise AuthorError(problems)

    def _combine_all(self, assignment: str) -> dict[str, StudentExceptions]:
        found = {member.course_id: self._changes_for(member, assignment) for member in self._members}
        for key, changes in found.items():
            _reject_section_conflict(key, changes)
        return {key: _combine(changes, self._policies[assignment]) for key, changes in found.items() if changes}

    def _changes_for(self, member: RosterEntry, assignment: str) -> list[_Change]:
        """Return the changes to the assignment for the member's sections, and then their own."""
        sections = sorted({normalize_id(name) for name in section_names(member.section)})
        targets = [*(("", section) for section in sections), (member.course_id, "")]
        return [change for target in targets for change in self._by_target.get((assignment, *target), ())]

    def _parse_row(self, row: tables.SheetRow) -> list[_Change]:
        """Return what a row changes in each assignment. Raise ValueError with advice if it is invalid."""
        student, section = self._parse_target(row.cells["student"])
        names, is_named = _match_assignments(row.cells["assignment"], self._policies)
        common = _Change(row.where, student, section, "", Kind.GRADE, is_named)
        changes = [self._parse_change(row.cells["change"], common._replace(assignment=name)) for name in names]
        if self._is_split(row, changes[0]):
            raise ValueError('A comma may have split the change. Put it in "quotes", or start the reason with a word.')
        if changes[0].kind is Kind.EXTENSION and is_named and not self._policies[names[0]].due:
            raise ValueError(f"`{names[0]}` has no `due` to extend. Add one to its assignment.yaml.")
        if changes[0].kind is Kind.ATTEMPTS and not any(self._policies[name].attempts for name in names):
            self.warnings.append(f"{row.where} has no effect, as `{row.cells['assignment']}` has no limit on attempts.")
        return changes

    def _is_split(self, row: tables.SheetRow, change: _Change) -> bool:
        """Return whether the reason may be the end of the change, as in `total=7,5` or `March 8, 18:00`."""
        if not row.cells["reason"][:1].isdigit():
            return False
        try:
            return self._parse_change(f"{row.cells['change']},{row.cells['reason']}", change) != change
        except ValueError:
            return False

    def _parse_target(self, text: str) -> tuple[str, str]:
        """Return the key of the student or the normalized section that a cell names; the other is empty."""
        if not (found := _SECTION.fullmatch(normalize_text(text))):
            return self._find_student(text), ""
        if (section := normalize_id(found[1])) not in self._sections:
            advice = suggest(found[1], sorted(self._sections.values()))
            raise ValueError(f"The roster has no section `{found[1]}`. {advice}")
        return "", section

    def _parse_change(self, written: str, change: _Change) -> _Change:
        """Return `change` with the kind and the value that a cell gives. Raise ValueError with advice."""
        text = normalize_text(written).removeprefix("=").strip('"')  # A spreadsheet takes +2d for a formula.
        if _FORMULA_ERROR.fullmatch(text):
            raise ValueError(f"A spreadsheet has turned this change into `{written}`. Write it without +, like 2d.")
        if text in ("excused", "excuse", "ex"):
            return change
        if found := _TOTAL.fullmatch(text):
            total = parse_number(found[1])
            if total is None or total < 0:
                raise ValueError(f"`{written}` needs a number of points from 0 up, like total=7.5.")
            return change._replace(total=total)
        if found := _ATTEMPTS.fullmatch(text):
            return change._replace(kind=Kind.ATTEMPTS, amount=int(found[1]))
        if found := _EXTENSION.fullmatch(text):
            if (seconds := int(found[1]) * _SECONDS[found[2][0]]) > _MAX_EXTENSION:
                raise ValueError(f"`{written}` is more than a year.")
            return change._replace(kind=Kind.EXTENSION, amount=seconds)
        parser = self._parsers[change.assignment]
        if not parser.is_date(written) and "midnight" not in text:
            raise ValueError(f"`{written}` is not a change. {_CHANGES}" if written else f"Say what changes. {_CHANGES}")
        return change._replace(kind=Kind.DATE, date=parser.parse(written))

    def _early_date_warnings(self) -> list[str]:
        """Warn of each date that is before the one that a student or a section would have without it."""
        members = {member.course_id: member for member in self._members}
        warnings = []
        for change in self._changes:
            if change.date:
                policy = self._policies[change.assignment]
                changes = self._changes_for(members[change.student], change.assignment) if change.student else []
                usual = _combine([each for each in changes if each is not change], policy).due or policy.due
                if usual and policy.to_utc(change.date) < policy.to_utc(usual):
                    who = change.student or f"section {self._sections[change.section]}"
                    warnings.append(
                        f"{change.where} gives {who} less time for `{change.assignment}`: "
                        f"without that row it would be due at {format_time(policy.to_local(usual))}."
                    )
        return warnings


def _read_sheet(path: Path) -> tuple[list[tables.SheetRow], list[str]]:
    """Return the sheet's rows, and the warnings about it."""
    table = tables.read_table(
        path, ("student", "assignment", "change"), ["reason"], prose=["reason", "change"], synonyms=_SYNONYMS
    )
    return table.records, table.warnings


def _match_assignments(text: str, known: Collection[str]) -> tuple[list[str], bool]:
    """Return the assignments that an id or a pattern like `hw*` means, and whether it is an id."""
    if text in known:
        return [text], True
    if not text:
        raise ValueError("This row names no assignment. Write its id, or * for all of them.")
    if set(text) & set("*?["):
        names = [name for name in known if fnmatchcase(normalize_text(name), normalize_text(text))]
        if names:
            return names, False
    elif len(names := [name for name in known if assignment_column.is_same_name(name, text)]) == 1:
        return names, True
    raise ValueError(f"There is no assignment `{text}`. {suggest(text, known)}")


def _name_row(row: Location, seen_from: Location) -> str:
    """Return words for a row, with its file if that is not the one of the row that the message is about."""
    return f"row {row.line}" + (f" of {row.file}" if row.file != seen_from.file else "")


def _reject_repeated_rows(rows: Sequence[tables.SheetRow], changes_by_row: Sequence[Sequence[_Change]]) -> None:
    """Raise AuthorError for a row that repeats another in any spelling, as extensions and attempts would add up."""
    first: dict[tuple[object, ...], Location] = {}
    problems = []
    for (where, cells), changes in zip(rows, changes_by_row, strict=True):
        meaning = normalize_text(cells["reason"]), *(each._replace(where=rows[0].where) for each in changes)
        if (earlier := first.setdefault(meaning, where)) != where:
            problems.append(Problem(where, f"This repeats {_name_row(earlier, where)}. Remove one."))
    if problems:
        raise AuthorError(problems[: tables.MAX_ERRORS])


def _reject_contradictions(changes: Sequence[_Change], policies: Mapping[str, Policy]) -> None:
    """Raise AuthorError if two rows give one student or section different dates, or grades, in one assignment."""

    def value(change: _Change) -> object:
        return policies[change.assignment].to_utc(change.date) if change.date else change.total

    first: dict[tuple[object, ...], _Change] = {}
    problems = []
    for change in changes:
        if change.kind in (Kind.DATE, Kind.GRADE):
            target = change.student, change.section, change.assignment, change.kind, change.is_named
            earlier = first.setdefault(target, change)
            if value(earlier) != value(change):
                row = _name_row(earlier.where, change.where)
                text = f"{row[0].upper()}{row[1:]} gives another {change.kind} for `{change.assignment}`. Remove one."
                problems.append(Problem(change.where, text))
    if problems:
        raise AuthorError(problems[: tables.MAX_ERRORS])


def _reject_section_conflict(student: str, changes: Sequence[_Change]) -> None:
    """Raise AuthorError if two of a student's sections give them different grades."""
    for first, second in pairwise(_winning_grades(changes)):
        if first.total != second.total:
            text = (
                f"Row {first.where.line} gives another grade for `{first.assignment}`, "
                f"and {student} is in both sections. Add a row for that student."
            )
            raise AuthorError([Problem(second.where, text)])


def _winning_grades(changes: Sequence[_Change]) -> list[_Change]:
    """Return the totals and excusals of the highest precedence."""
    grades = [each for each in changes if each.kind is Kind.GRADE]
    highest = max((each.precedence for each in grades), default=None)
    return [each for each in grades if each.precedence == highest]


def _combine(changes: Sequence[_Change], policy: Policy) -> StudentExceptions:
    """Return the terms that one student's changes to an assignment give.

    Extensions add up, on top of the section's date.
    """
    terms = StudentExceptions(extra_attempts=sum(each.amount for each in changes if each.kind is Kind.ATTEMPTS))
    if grades := _winning_grades(changes):
        total = grades[0].total
        terms = terms._replace(is_excused=total is None, total=total)

    dates = [(*each.precedence, policy.to_utc(each.date)) for each in changes if each.date]
    is_own, _, due = max(dates, default=(False, False, None))
    seconds = sum(each.amount for each in changes if each.kind is Kind.EXTENSION)
    if seconds and not is_own and (start := due or policy.due):
        days, rest = divmod(seconds, DAY)
        due = policy.shift(policy.shift(start, days * DAY), rest)
    return terms._replace(due=policy.to_local(due) if due else None, lacks_due=bool(seconds) and not due)
