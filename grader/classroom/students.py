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

    def student_for(person: Person) -> Student:
        member = (
            roster.find(person, namesakes=bool(person.name) and names[squeezed(person.name)] > 1) if roster else None
        )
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
    for student in [each for each in students.values() if each in handed_in]:
        for attempt in student.attempts:
            ids = attempt.partners if len(attempt.owners) == 1 else ()
            members = {each: roster and roster.find(Person(each, ids=(each,))) for each in ids}
            named = {each: students[member] if member else by_id.get(each) for each, member in members.items()}
            if len(ids) > 1 and (unknown := [each for each, found in named.items() if not found]):
                student.remarks.append("partner not found")
                warnings.append(
                    f"{student.person.key} names {', '.join(unknown)}. A --roster with those ids credits both."
                )
            team = squeezed(student.person.name)  # Canvas names a group's files after the group.
            in_group = [
                each for each in students.values() if team and each.member and squeezed(each.member.group) == team
            ]
            for partner in {*filter(None, named.values() if len(ids) > 1 else ()), *in_group} - handed_in:
                partner.attempts.append(attempt)
                partner.remarks.append(f"handed in by {student.person.key}")
    return sorted(students.values(), key=lambda student: (student.person.key.casefold(), student.person.key))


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
