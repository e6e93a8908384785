"""Builds the list of a class's students from its submissions and a roster."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from grader.intake.doubts import record_doubts
from grader.intake.matching import RosterMatcher
from grader.intake.partners import PartnerCredit
from grader.intake.roster import Roster, has_exact_id
from grader.model.attempts import FOLDER, SITE, Attempt
from grader.model.grouping import group_pairs
from grader.model.people import NO_ROW, Person
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import pluralize


def enrol(attempts: Sequence[Attempt], roster: Roster | None, policy: Policy, warnings: list[str]) -> list[Student]:
    """Return everybody who owns an attempt or is on the roster, sorted by key. Add what staff should check.

    A student keeps only the attempts that may count under `policy`. One of a course gets the roster's id as their key.
    """
    uploaders: list[Student] = []
    matcher = None
    warnings += roster.warnings if roster else []
    for platform, its_attempts in sorted(group_pairs((each.platform, each) for each in attempts).items(), reverse=True):
        owners = _find_owners(its_attempts, roster, warnings)
        people = {person for each in owners.values() for person in each}
        matcher = RosterMatcher(roster, platform, people, warnings) if roster else None
        uploaders += _find_uploaders(owners, matcher)
    students = _merge_uploaders(uploaders)

    for student in students:
        _apply_attempt_limit(policy, student)
    if roster:
        found = {student.member for student in students}
        students += [Student(member.person, member) for member in roster.members if member not in found]
    _use_course_ids(students)

    credit = PartnerCredit(students, roster, matcher, warnings)
    credit.apply()
    if any(each.member and each.member.course_id for each in students):  # A course's outputs have no row for a team.
        students = [each for each in students if each.member or each not in credit.team_uploads]
    for student in students:
        if student.is_dropped:
            student.remarks.append("dropped")
        elif roster and not student.member:
            student.remarks.append("not on the roster")
            warnings.append(f"{student.person.key} is not on the roster.")
    students = [each for each in students if each.attempts or each.is_enrolled]
    if roster:
        record_doubts(students, roster)
    return sorted(students, key=lambda student: student.sort_key)


def _find_owners(
    attempts: list[Attempt], roster: Roster | None, warnings: list[str]
) -> dict[Attempt, tuple[Person, ...]]:
    """Return the owners of one platform's attempts, with each team that its sheet lists replaced by the members."""
    if not roster or not roster.platform or roster.platform.name != attempts[0].platform:
        return {attempt: attempt.owners for attempt in attempts}
    members = [member for member in roster.members if member.row != NO_ROW]
    one_for_each = list({attempt.owners: attempt for attempt in attempts}.values())  # as in a single download
    credited = roster.platform.credit_teams(one_for_each, roster.sheet, members, warnings)
    owners = {before.owners: after.owners for before, after in zip(one_for_each, credited, strict=True)}
    return {attempt: owners[attempt.owners] for attempt in attempts}


def _find_uploaders(owners: Mapping[Attempt, Iterable[Person]], matcher: RosterMatcher | None) -> list[Student]:
    """Return a student for each person who owns an attempt, with the row of the roster that they may be."""
    students: dict[str, Student] = {}
    for attempt, people in owners.items():
        for person in people:
            students.setdefault(person.key, Student(person, uploader=person)).attempts.append(attempt)
    for student in students.values():
        student.member = matcher.find(student.person) if matcher else None
    return list(students.values())


def _merge_uploaders(uploaders: list[Student]) -> list[Student]:
    """Make one student of those who have the same row of the roster, or the same key, in different downloads.

    Two people of one download are never merged: the better match gets the row.
    """
    students = []
    by_identity = group_pairs((each.member or each.person.key, each) for each in uploaders)
    for best, *others in (sorted(same, key=_match_quality, reverse=True) for same in by_identity.values()):
        students.append(best)
        for other in others:
            if {each.arrival for each in other.attempts}.isdisjoint(each.arrival for each in best.attempts):
                best.attempts += other.attempts
            else:
                other.member = None
                students.append(other)
    return students


def _match_quality(student: Student) -> tuple[bool, bool, bool]:
    """Rank an uploader as the match for their row: a platform's, then the same key, then an id with the same zeros."""
    person, member = student.person, student.member
    is_from_platform = student.attempts[0].platform not in (FOLDER, SITE)
    if not member:
        return is_from_platform, False, False
    return is_from_platform, person.key == member.person.key, any(has_exact_id(member, each) for each in person.ids)


def _apply_attempt_limit(policy: Policy, student: Student) -> None:
    """Drop the student's attempts that cannot count under the policy, and add a remark about extra ones."""
    attempts = student.attempts = sorted(student.attempts, key=lambda attempt: (attempt.version, attempt.arrival))
    latest = max(attempt.arrival for attempt in attempts)
    if attempts[0].version:
        student.versions = tuple(attempt.version for attempt in attempts)
        student.attempts = policy.counted(attempts)
        if policy.attempts and len(attempts) > policy.attempts:
            student.remarks.append(f"{pluralize(len(attempts), 'attempt')} of {policy.attempts}; later ones ignored")
    elif (count := sum(each.arrival == latest and not each.version for each in attempts)) > 1:
        student.remarks.append(f"in {count} submissions; the best counts")


def _use_course_ids(students: list[Student]) -> None:
    """Give each student of a course the roster's id as their key. A stranger who has that key gets another."""
    taken = {student.member.course_id for student in students if student.member}
    for student in students:
        if student.member and student.member.course_id:
            student.person = replace(student.person, key=student.member.course_id)
        elif student.person.key in taken:
            student.person = replace(student.person, key=f"{student.person.key} (unmatched)")
