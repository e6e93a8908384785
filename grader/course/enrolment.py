"""Crediting an assignment's submissions to students, and giving each student a record in the book."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.course.roster_source import RosterChoice
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo
from grader.gradebook.database import Database
from grader.intake.roster import Roster
from grader.intake.students import enrol
from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.policy import Policy
from grader.model.students import Student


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
            teams=_teams_that_shared(students) if self.enrolment else {},
        )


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
    ids = []
    listed, uploader = student.member.person if student.member else None, student.uploader
    if listed and listed.ids:
        ids.append(f"roster:{listed.ids[0]}")
    if uploader and uploader is not listed and uploader.ids:
        own = next((each for each in student.attempts if uploader in each.owners), student.attempts[0])
        ids.append(f"{own.platform}:{uploader.ids[0]}")
    if student.member and student.member.course_id:
        owners = [each.owners[0] for each in student.attempts if uploader and len(each.owners) == 1]
        ids += sorted({f"key:{person.key}" for person in (uploader, listed, *owners) if person})
    return tuple(ids)


def _teams_that_shared(students: Collection[Student]) -> dict[str, str]:
    """Return the team of each student whose team has a member with another's upload."""
    teams = group_pairs((each.member.group, each) for each in students if each.member and each.member.group)
    return {
        student.person.key: team
        for team, members in teams.items()
        if any(each.attempts and not each.uploader for each in members)
        for student in members
    }
