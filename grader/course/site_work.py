"""What was handed in on the course's site, as the submissions of a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.gradebook.class_store import ClassStore, StoredSubmission
from grader.gradebook.database import Database, Table
from grader.gradebook.site_records import Fix, Pairing, Upload
from grader.gradebook.tables import read_records
from grader.intake.course_roster import CourseRoster
from grader.model.attempts import SITE, Attempt
from grader.model.people import Person
from grader.model.policy import Policy
from grader.storage.digests import digest

Teams = Mapping[str, tuple[str, ...]]  # by student, all members of their team


class SiteIntake(NamedTuple):
    submissions: list[StoredSubmission]  # from the site and from downloads
    fixes: Mapping[str, Fix] = {}  # by the id of the attempt
    version: str = ""


@dataclass(frozen=True)
class SiteWork:
    """One assignment's uploads, teams and fixes."""

    database: Database
    assignment: str
    policy: Policy
    roster: CourseRoster | None

    def version(self) -> str:
        """Return a digest that changes with all that `read` adds to a class; empty if that is nothing."""
        revision = self.database.revision([Table.HAND_INS, Table.FIXES], self.assignment)
        return digest({}, revision, sorted(self.teams().items())) if revision else ""

    def teams(self) -> Teams:
        """Return the roster's teams, and the pairs that other students have agreed on."""
        if not self.roster:
            return {}
        stored = ClassStore(self.database, self.assignment).read_class()
        listed = self.roster.teams(self.assignment, stored.info.teams if stored else {}, self.policy.partners)
        teams = {member: team for team in listed if len(team) > 1 for member in team}
        pairings = read_records(self.database, Table.PAIRS, self.assignment, Pairing) if self.policy.partners else {}
        for student, pairing in pairings.items():
            pair = self.roster.current_id(student), self.roster.current_id(pairing.partner)
            if pairing.is_accepted and teams.keys().isdisjoint(pair):
                teams |= dict.fromkeys(pair, pair)
        return teams

    def read(self, earlier: Sequence[StoredSubmission]) -> SiteIntake:
        """Return the `earlier` submissions with each hand-in of the site, credited to its student's present team."""
        with self.database.snapshot():
            if not (version := self.version()):
                return SiteIntake(list(earlier))
            uploads = read_records(self.database, Table.HAND_INS, self.assignment, Upload).values()
            fixes = read_records(self.database, Table.FIXES, self.assignment, Fix)
            teams = self.teams()

        submissions = {each.attempt.id: each for each in earlier}
        last_arrival = max((each.attempt.arrival for each in earlier), default=-1)
        for upload in sorted(uploads, key=lambda each: each.number):
            if known := submissions.get(upload.attempt_id):
                arrival = known.attempt.arrival
            else:
                arrival = last_arrival = last_arrival + 1
            student = self.roster.current_id(upload.student) if self.roster else upload.student
            owners = tuple(Person(each, ids=(each,)) for each in teams.get(student, [student]))
            attempt = Attempt(owners, time=upload.time, platform=SITE, arrival=arrival, id=upload.attempt_id)
            submissions[attempt.id] = StoredSubmission(attempt, upload.work, upload.notes)
        return SiteIntake(list(submissions.values()), fixes, version)
