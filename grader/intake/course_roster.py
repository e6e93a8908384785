"""A course's roster: one id for each student, their sections, and each assignment's teams."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from grader.intake.matching import RosterMatcher
from grader.intake.partners import group_key, has_team
from grader.intake.roster import Roster
from grader.intake.roster_changes import merge_with_known
from grader.model.attempts import FOLDER
from grader.model.errors import AuthorError, Location, Problem, suggest
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id, normalize_text
from grader.model.people import NO_ROW, Person, RosterEntry
from grader.model.text import list_names
from grader.sheets import assignment_column
from grader.sheets.columns import RosterColumns


class CourseRoster:
    """The students who are on the roster now, and those who have dropped the course."""

    def __init__(self, path: Path, assignments: Sequence[str], known: Mapping[str, RosterEntry]) -> None:
        """Read the roster, or raise AuthorError. `known` has everybody who was ever on it, by their course id."""
        roster = Roster(path, is_for_course=True)
        columns = RosterColumns(roster.sheet)
        if roster.platform and roster.platform.has_private_ids:  # Its numbers and statuses are for one assignment.
            if any(each.person.name == roster.sheet.rows[each.row][0].strip() for each in roster.members):
                raise roster.sheet.header_error("This worksheet is for blind marking. A course's roster needs names.")
            members = [RosterEntry(_without_private_id(each.person), each.row) for each in roster.members]
            roster = roster.with_members(members)
            roster.platform = None
        listed = [
            replace(member, section=columns.section(roster.sheet.rows[member.row]), course_id=_course_id(member))
            for member in roster.members
        ]
        _reject_repeated_ids(listed, path)
        self._team_columns = _match_team_columns(roster, columns, assignments)
        self._columns = columns
        self.rows = listed  # as the sheet has them now, without anybody's former ids
        self.roster = roster.with_members(merge_with_known(listed, known))
        self._listed = [member for member in self.roster.members if not member.is_dropped]

    @property
    def enrolled(self) -> list[RosterEntry]:
        """Those who are on the roster now, sorted by their ids."""
        return sorted(self._listed, key=lambda member: (member.course_id.casefold(), member.course_id))

    def find_student(self, text: str) -> str:
        """Return the course id of the student with this id, email address or name. Raise ValueError with advice."""
        if not text:
            raise ValueError("This row names no student. Write one, or remove the row.")
        if member := self.roster.find(Person(text, ids=(text,))):
            return member.course_id
        if holders := self.roster.with_id(text):
            raise ValueError(f"`{text}` could be {' or '.join(each.course_id for each in holders)}. Write which.")
        advice = suggest(text, [member.course_id for member in self._listed])
        raise ValueError(f"There is no student `{text}` on the roster, or there are several of that name. {advice}")

    def current_id(self, course_id: str) -> str:
        """Return the id that a student has in the course now, given one that they had."""
        member = self.roster.with_course_id(course_id)
        return member.course_id if member else course_id

    def teams(self, assignment: str, kept_teams: Mapping[str, str], is_team_work: bool) -> list[tuple[str, ...]]:
        """Return the course ids in each team of an assignment. The column `team` counts only with `is_team_work`."""
        if assignment not in self._team_columns and not (is_team_work and self.roster.has_teams):
            return []
        members = filter(has_team, self.for_assignment(assignment, kept_teams, None, []).members)
        return [tuple(ids) for ids in group_pairs((group_key(each), each.course_id) for each in members).values()]

    def for_assignment(
        self, assignment: str, kept_teams: Mapping[str, str], sheet: Roster | None, warnings: list[str]
    ) -> Roster:
        """Return the roster by which an assignment's work is credited, with that assignment's teams.

        `kept_teams` has each student's team when it was last graded, if it was. Those stay, as the column `team` may
        have moved on to the next project. `sheet` is the platform's own sheet for the assignment, if there is one.
        """
        heading = self._team_columns.get(assignment)
        members = []
        moved = []
        for member in self.roster.members:
            team = _kept_team(member, kept_teams) if kept_teams else member.group
            if heading and not member.is_dropped:
                team = self._columns.cell(self.roster.sheet.rows[member.row], heading)
            elif team != member.group and not member.is_dropped:
                moved.append(member.course_id)
            members.append(replace(member, group=team))
        if moved:
            warnings.append(
                f"`{assignment}` keeps the teams that it was first graded with, although the roster has others now for "
                f"{list_names(moved)}. To change them, give the roster a column `team {assignment}`."
            )

        roster = self.roster.with_members(members)
        roster = _join_sheet(roster, sheet) if sheet else roster
        roster.has_teams = self.roster.has_teams or bool(heading) or any(kept_teams.values())
        roster.may_work_alone = not heading
        return roster


def _kept_team(member: RosterEntry, kept_teams: Mapping[str, str]) -> str:
    """Return the team that is stored under the member's course id, or a former one; "" if they have come since."""
    ids = (member.course_id, *(each for each in member.person.ids if each != member.canvas_id))
    return next((kept_teams[each] for each in ids if each in kept_teams), "")


def _without_private_id(person: Person) -> Person:
    """Return a Moodle participant without their number, so that they have only their name and email addresses."""
    addresses = person.ids[1:]
    return Person(addresses[0] if addresses else person.name, person.name, addresses)


def _course_id(member: RosterEntry) -> str:
    """Return the member's first id, or else their name."""
    return member.person.ids[0] if member.person.ids else member.person.key


def _reject_repeated_ids(members: Sequence[RosterEntry], path: Path) -> None:
    """Raise AuthorError if two rows would get the same course id."""
    first: dict[str, RosterEntry] = {}
    problems = []
    for member in members:
        if (earlier := first.setdefault(normalize_text(member.course_id), member)) is not member:
            text = f"`{member.course_id}` is on row {earlier.row + 1} too. Each student needs an id of their own."
            problems.append(Problem(Location(str(path), member.row + 1), text))
    if problems:
        raise AuthorError(problems)


def _match_team_columns(roster: Roster, columns: RosterColumns, assignments: Sequence[str]) -> dict[str, str]:
    """Return the heading of each column like `team p1` by its assignment. Raise AuthorError if there is no such one."""
    found = {}
    for heading, name in columns.assignment_teams.items():
        matches = [each for each in assignments if assignment_column.is_same_name(each, name)]
        if len(matches) != 1:
            raise roster.sheet.header_error(f"`{heading}` names no assignment. {suggest(name, assignments)}")
        found[matches[0]] = heading
    return found


def _join_sheet(course: Roster, sheet: Roster) -> Roster:
    """Return the platform's sheet as a roster of the course's students, each with their ids from both."""
    assert sheet.platform
    is_private = sheet.platform.has_private_ids
    people = {each: _without_private_id(each.person) if is_private else each.person for each in sheet.members}
    matcher = RosterMatcher(course, FOLDER if is_private else sheet.platform.name, people.values(), [])
    rows = group_pairs((matcher.find(person), row) for row, person in people.items())
    numbers = {normalize_id(row.person.ids[0]) for row in sheet.members}

    members = []
    for member in course.members:
        if len(rows.get(member, ())) == 1:
            [row] = rows[member]
            ids = tuple(dict.fromkeys((*row.person.ids, *member.person.ids)))
            person = replace(row.person, name=member.person.name or row.person.name, ids=ids)
            members.append(replace(member, person=person, row=row.row, status=row.status, canvas_id=row.canvas_id))
        else:  # A school's number must not pass for the platform's.
            ids = tuple(each for each in member.person.ids if normalize_id(each) not in numbers)
            members.append(replace(member, person=replace(member.person, ids=ids), row=NO_ROW))
    joined = sheet.with_members(members)
    joined.warnings = [*course.warnings, *sheet.warnings]
    if absent := [each.course_id for each in members if each.row == NO_ROW and not each.is_dropped]:
        joined.warnings.append(
            f"These are not in {sheet.sheet.path.name}, so it gets no grade of theirs: {list_names(absent)}. "
            "Download it again, or give the course's roster the address or the name that it has for them."
        )
    return joined
