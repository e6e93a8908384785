"""Crediting an assignment's submissions to students, and giving each student a record in the book."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.course.roster_source import RosterChoice
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo
from grader.gradebook.database import Database
from grader.intake.partners import NO_TEAM
from grader.intake.roster import Roster
from grader.intake.students import enrol
from grader.model.attempts import Attempt
from grader.model.policy import Policy
from grader.model.students import Student
from grader.platforms.canvas import Canvas


@dataclass(frozen=True)
class ClassRoster:
    """The roster by which one assignment's submissions are credited."""

    choice: RosterChoice  # its --roster
    roster: Roster | None  # that one, or the course's, or both joined
    enrolment: str = ""  # the digest of the course's roster; empty outside a course

    def enrol(self, attempts: Sequence[Attempt], policy: Policy, warnings: list[str]) -> list[Student]:
        """Return the class's students. Where facts can change which attempt counts, each keeps all of theirs."""
        keeps_all = self.enrolment or policy.closes is not None
        return enrol(attempts, self.roster, Policy(counts="best") if keeps_all else policy, warnings)

    @property
    def sheet(self) -> Roster | None:
        """The roster to keep a copy of: a --roster, or the course's if grades are filled into it."""
        return self.choice.roster or (self.roster if self.roster and self.roster.platform else None)

    def record(
        self, info: ClassInfo, students: Collection[Student], work: Mapping[Attempt, str], database: Database
    ) -> ClassInfo:
        """Store a copy of the roster, and return `info` with all that later commands need to know of it."""
        sheet = self.sheet
        uploads = {each.person.key: tuple(work[one] for one in each.attempts) for each in students if each.attempts}
        return info._replace(
            roster=database.write_blob(sheet.data) if sheet else "",
            roster_path=str(self.choice.path or (sheet.sheet.path if sheet else "")),
            roster_work=uploads | dict(self.choice.work) if self.choice.roster else {},
            is_course_roster=not self.choice.roster,
            enrolment=self.enrolment,
            teams=self.teams_to_keep(students),
        )

    def teams_to_keep(self, students: Collection[Student]) -> dict[str, str]:
        """Return each student's team in a course, even if it is "", so that later teams do not change this work.

        None is kept while a warning asks what the roster's groups are, as the answer must have an effect.
        """
        teams = {each.course_id: each.group for each in self.roster.members if each.course_id} if self.roster else {}
        is_named_so = (self.roster and self.roster.has_teams) or not any(teams.values())
        return teams if is_named_so and not any(each.doubt == NO_TEAM for each in students) else {}


def enrol_in_book(book: Gradebook, students: Collection[Student]) -> list[str]:
    """Enrol the students in the book. Return a message for each whose marks followed them to a new key."""
    renamed = book.enrol({student.person.key: _stable_ids(student) for student in students})
    return [
        f"{old} and {new} have the same id, so the marks of {old} have moved to {new}."
        for new, old in renamed.items()
        if book.students[new].marks
    ]


def _stable_ids(student: Student) -> tuple[str, ...]:
    """Return the student's ids that survive a change of name, like `roster:11` and `Canvas:11`.

    Each names its source, because a platform's number 11 and a roster's number 11 may be different people. A student
    of a course also has the keys that they would have without it.
    """
    member, uploader = student.member, student.uploader
    listed = member.person if member else None
    ids = [f"roster:{member.course_id or listed.ids[0]}"] if member and listed and listed.ids else []
    own = [each for each in student.attempts if uploader in each.owners] or student.attempts
    if uploader and uploader is not listed and uploader.ids:
        ids.append(f"{own[0].platform}:{uploader.ids[0]}")
    if member and listed and member.course_id:
        owners = [each.owners[0] for each in own if uploader and len(each.owners) == 1]
        keys = {person.key for person in (uploader, listed, *owners) if person}
        keys.update(each for each in listed.ids[1:] if each != member.canvas_id)  # with their former course ids
        ids += [f"{Canvas.name}:{member.canvas_id}"] if member.canvas_id else []
        ids += sorted(f"key:{key}" for key in keys)
    return tuple(dict.fromkeys(ids))
