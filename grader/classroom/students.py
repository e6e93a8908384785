"""Who gets a row, and which attempts may count for them."""

from collections import Counter
from dataclasses import dataclass, field

from grader.classroom.downloads import Attempt, Download, Person
from grader.classroom.roster import Member, Roster, squeezed
from grader.model.assignment import Policy
from grader.model.text import count


@dataclass(eq=False)
class Student:
    person: Person
    member: Member | None = None
    attempts: list[Attempt] = field(default_factory=list)  # The best of them counts.
    remarks: list[str] = field(default_factory=list)


def enrol(download: Download, roster: Roster | None, policy: Policy, warnings: list[str]) -> list[Student]:
    students: dict[object, Student] = {}
    names = Counter(squeezed(person.name) for person in {each for a in download.attempts for each in a.owners})

    # Moodle's ids are made for each assignment, and mean nothing to any other list.
    has_ids = download.platform != "Moodle" or bool(roster and roster.platform == "Moodle")

    def student_for(person: Person) -> Student:
        known_as = person if has_ids else Person(person.name, person.name)
        member = (
            roster.find(known_as, namesakes=bool(person.name) and names[squeezed(person.name)] > 1) if roster else None
        )
        if member in students and students[member].person.key != person.key:  # Two people are never made one.
            member = None
        return students.setdefault(member or person.key, Student(person, member))

    for attempt in download.attempts:
        for owner in attempt.owners:
            student_for(owner).attempts.append(attempt)
    for student in students.values():
        _apply(policy, student)
        if roster and not student.member:
            student.remarks.append("not on the roster")
            warnings.append(f"{student.person.key} is not on the roster.")
    handed_in = {student for student in students.values() if student.attempts}
    for member in roster.members if roster else ():
        students.setdefault(member, Student(member.person, member))
    by_id = {each.casefold(): student for student in students.values() for each in student.person.ids}
    teams: dict[str, list[Student]] = {}
    for student in students.values():
        if student.member and (team := squeezed(student.member.group)):
            teams.setdefault(team, []).append(student)

    def named(text: str) -> Student | None:
        member = roster.find(Person(text, ids=(text,))) if roster else None
        return students[member] if member else by_id.get(text)

    for student, attempt in [(each, attempt) for each in students.values() for attempt in each.attempts]:
        partners = list(teams.get(squeezed(student.person.name), ()))  # Canvas names a group's files after the group.
        partners += _partners(
            student, {each: named(each) for each in attempt.partners} if len(attempt.owners) == 1 else {}, warnings
        )
        for partner in dict.fromkeys(partners):
            if partner not in handed_in:
                partner.attempts.append(attempt)
                partner.remarks.append(f"handed in by {student.person.key}")
            elif all(own.partners != attempt.partners for own in partner.attempts):
                partner.remarks.append(f"named as a partner by {student.person.key}")
                warnings.append(
                    f"{student.person.key} names {partner.person.key}, whose own upload was graded instead."
                )
    return sorted(students.values(), key=lambda student: (student.person.key.casefold(), student.person.key))


def _partners(uploader: Student, named: dict[str, Student | None], warnings: list[str]) -> list[Student]:
    found = [each for each in named.values() if each]
    if len(named) < 2 or (uploader in found and len(found) == len(named)):
        return found if len(named) > 1 else []
    uploader.remarks.append("partner not credited")
    advice = "Neither is their own id." if len(found) == len(named) else "A --roster with those ids credits both."
    warnings.append(f"{uploader.person.key} names {' and '.join(named)}. {advice}")
    return []


def _apply(policy: Policy, student: Student) -> None:
    attempts = sorted(student.attempts, key=lambda attempt: attempt.version)
    made = len(attempts) if attempts[0].version else attempts[0].earlier + 1
    if attempts[0].version:
        allowed = attempts[: policy.attempts]
        student.attempts = {"last": allowed[-1:], "first": allowed[:1], "best": allowed}[policy.counts]
    elif attempts[1:]:
        student.remarks.append(f"in {len(attempts)} submissions; the best counts")
    if policy.attempts and made > policy.attempts:
        outcome = "later ones ignored" if attempts[0].version else "the download has only the latest"
        student.remarks.append(f"{count(made, 'attempt')} of {policy.attempts}; {outcome}")
