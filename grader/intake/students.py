"""Builds the list of a class's students from a download and a roster."""

from grader.intake.matching import RosterMatcher
from grader.intake.partners import PartnerCredit
from grader.intake.roster import Roster, has_exact_id
from grader.model.attempts import Attempt, Download
from grader.model.grouping import group_pairs
from grader.model.people import Person, RosterEntry
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import pluralize


def enrol(download: Download, roster: Roster | None, policy: Policy, warnings: list[str]) -> list[Student]:
    """Return everybody in the download or on the roster, sorted by key. Add to `warnings` what staff should check."""
    attempts = download.attempts
    if roster:
        warnings += roster.warnings
        if roster.platform and roster.platform.name == download.platform:
            attempts = roster.platform.credit_teams(attempts, roster.sheet, roster.members, warnings)

    people = {owner for attempt in attempts for owner in attempt.owners}
    matcher = RosterMatcher(roster, download.platform, people, warnings) if roster else None
    students = _students_with_attempts(attempts, matcher)
    for student in students:
        _apply_attempt_limit(policy, student)
        if roster and not student.member:
            student.remarks.append("not on the roster")
            warnings.append(f"{student.person.key} is not on the roster.")
    if roster:
        found = {student.member for student in students}
        students += [Student(member.person, member) for member in roster.members if member not in found]

    PartnerCredit(students, roster, matcher, warnings).apply()
    return sorted(students, key=lambda student: (student.person.key.casefold(), student.person.key))


def _students_with_attempts(attempts: list[Attempt], matcher: RosterMatcher | None) -> list[Student]:
    """Return a student for each person who owns an attempt, with their row of the roster."""
    students: dict[str, Student] = {}
    for attempt in attempts:
        for owner in attempt.owners:
            students.setdefault(owner.key, Student(owner)).attempts.append(attempt)
    if matcher:
        matches = group_pairs((member, each) for each in students.values() if (member := matcher.find(each.person)))
        for member, candidates in matches.items():  # Two people are never merged into one.
            max(candidates, key=lambda student: _match_quality(student.person, member)).member = member
    return list(students.values())


def _match_quality(person: Person, member: RosterEntry) -> tuple[bool, bool]:
    """Rank a person as the match for a roster's member: the same key is best, and then an id with the same zeros."""
    return person.key == member.person.key, any(has_exact_id(member, each) for each in person.ids)


def _apply_attempt_limit(policy: Policy, student: Student) -> None:
    """Drop the student's attempts that cannot count under the policy, and add a remark about extra ones."""
    attempts = sorted(student.attempts, key=lambda attempt: attempt.version)
    if attempts[0].version:
        student.versions = tuple(attempt.version for attempt in attempts)
        student.attempts = policy.counted(attempts)
        if policy.attempts and len(attempts) > policy.attempts:
            student.remarks.append(f"{pluralize(len(attempts), 'attempt')} of {policy.attempts}; later ones ignored")
    elif len(attempts) > 1:
        student.remarks.append(f"in {len(attempts)} submissions; the best counts")
