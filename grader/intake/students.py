"""Who gets a row, and which attempts may count for them."""

from collections.abc import Iterable
from itertools import product

from grader.intake.matching import Matcher
from grader.intake.roster import Roster, has_exact_id
from grader.model.attempts import Attempt, Download
from grader.model.normalization import compact_name, normalize_text
from grader.model.people import Person, RosterEntry
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import clip, pluralize

_MAX_TEAM_SIZE = 4  # under a heading that does not say `team`

# What a roster's column of groups may say of a student who works alone, without its punctuation.
_NO_GROUP = {
    "",
    "0",
    "na",
    "no",
    "none",
    "null",
    "nogroup",
    "noteam",
    "solo",
    "alone",
    "individual",
    "unassigned",
    "tbd",
}


def enrol(download: Download, roster: Roster | None, policy: Policy, warnings: list[str]) -> list[Student]:
    """Return everybody in the download or on the roster, sorted by key. Add to `warnings` what staff should check."""
    attempts = download.attempts
    if roster:
        warnings += roster.warnings
        if roster.platform and roster.platform.name == download.platform:
            attempts = roster.platform.credit_teams(attempts, roster.sheet, roster.members, warnings)

    people = {owner for attempt in attempts for owner in attempt.owners}
    matcher = Matcher(roster, download.platform, people, warnings) if roster else None
    students = _owners(attempts, matcher)
    for student in students:
        _apply_policy(policy, student)
        if roster and not student.member:
            student.remarks.append("not on the roster")
            warnings.append(f"{student.person.key} is not on the roster.")
    if roster:
        found = {student.member for student in students}
        students += [Student(member.person, member) for member in roster.members if member not in found]

    _Partners(students, roster, matcher, warnings).credit()
    return sorted(students, key=lambda student: (student.person.key.casefold(), student.person.key))


def _owners(attempts: list[Attempt], matcher: Matcher | None) -> list[Student]:
    """Return a student for each person who owns an attempt, with their row of the roster."""
    students: dict[str, Student] = {}
    for attempt in attempts:
        for owner in attempt.owners:
            students.setdefault(owner.key, Student(owner)).attempts.append(attempt)
    if not matcher:
        return list(students.values())

    claims: dict[RosterEntry, list[Student]] = {}
    for student in students.values():
        if member := matcher.find(student.person):
            claims.setdefault(member, []).append(student)
    for member, claimants in claims.items():  # Two people are never merged into one.
        max(claimants, key=lambda student: _closeness(student.person, member)).member = member
    return list(students.values())


def _closeness(person: Person, member: RosterEntry) -> tuple[bool, bool]:
    return person.key == member.person.key, any(has_exact_id(member, each) for each in person.ids)


def _apply_policy(policy: Policy, student: Student) -> None:
    """Keep the attempts that may count, and remark on those past the limit."""
    attempts = sorted(student.attempts, key=lambda attempt: attempt.version)
    if attempts[0].version:
        student.versions = tuple(attempt.version for attempt in attempts)
        student.attempts = policy.counted(attempts)
        if policy.attempts and len(attempts) > policy.attempts:
            student.remarks.append(f"{pluralize(len(attempts), 'attempt')} of {policy.attempts}; later ones ignored")
    elif len(attempts) > 1:
        student.remarks.append(f"in {len(attempts)} submissions; the best counts")


class _Partners:
    """Credits an attempt to the partners whom its file names, or the roster's groups, give."""

    def __init__(
        self, students: list[Student], roster: Roster | None, matcher: Matcher | None, warnings: list[str]
    ) -> None:
        self._students = students
        self._matcher = matcher
        self._roster = roster
        self._warnings = warnings
        self._by_member = {student.member: student for student in students}
        self._by_id = {each.casefold(): student for student in students for each in student.person.ids}
        known_ids = self._by_id.keys() | (roster.ids if roster else set())
        self._team_names = {each: each.team_name(known_ids) for student in students for each in student.attempts}
        self._groups: dict[str, list[Student]] = {}
        for student in students:
            if student.member and (group := compact_name(student.member.group)):
                self._groups.setdefault(group, []).append(student)

    def credit(self) -> None:
        uploads = [(student, attempt) for student in self._students for attempt in student.attempts]
        uploaders = {student for student, _ in uploads}
        for uploader, attempt in uploads:
            partners = [*self._group_of(uploader), *self._named_in(attempt, uploader)]
            for partner in dict.fromkeys(partners):
                if partner not in uploaders:
                    _share(attempt, uploader, partner)
                elif all(self._team_names[own].ids != self._team_names[attempt].ids for own in partner.attempts):
                    partner.remarks.append(f"named as a partner by {uploader.person.key}")
                    self._warnings.append(
                        f"{uploader.person.key} names {partner.person.key}, whose own upload was graded instead."
                    )
        self._credit_groups(uploaders)
        if words := sorted({word for team in self._team_names.values() for word in team.left_out}):
            listed = ", ".join(f"`{word}`" for word in words)
            self._warnings.append(
                f"These words in files' names were not taken for partners' ids: {listed}. "
                "If one is an id, give a --roster that has it."
            )

    def _credit_groups(self, uploaders: set[Student]) -> None:
        """Give a group's only upload to its members who have no work. Of several, none is known to be theirs."""
        groups: dict[str, list[Student]] = {}
        for student in self._students:
            if student.member and compact_name(student.member.group) not in _NO_GROUP:
                groups.setdefault(_group_names([student])[0], []).append(student)

        # Each member without work, with their group's only upload and who made it.
        shared: list[tuple[Student, tuple[tuple[Attempt, ...], Student]]] = []
        has_several_uploads = False
        for members in groups.values():
            uploads = {tuple(member.attempts): member for member in reversed(members) if member in uploaders}
            without_work = [member for member in members if not member.attempts]
            if len(uploads) > 1:
                has_several_uploads = True
                self._warn_of_several_uploads(without_work, len(uploads))
            else:
                shared += product(without_work, uploads.items())
        if not shared:
            return

        names = clip(", ".join(partner.person.key for partner, _ in shared), 300)
        if not (self._roster and self._roster.has_teams):
            is_large = any(len(members) > _MAX_TEAM_SIZE for members in groups.values())
            if is_large or has_several_uploads:
                sign = f"more than {_MAX_TEAM_SIZE} members" if is_large else "several uploads"
                self._warnings.append(
                    f"The roster's groups may be tutorial groups, as one has {sign}. So these did not get their "
                    f"group's only upload: {names}. If the groups hand in together, head that column `team`."
                )
                for partner, _ in shared:
                    partner.remarks.append("their group may be no team")
                return
            self._warnings.append(
                f"These handed in nothing, and got their group's only upload: {names}. "
                "If the groups are tutorial groups, head that column `tutorial`, and otherwise `team`."
            )
        for partner, (attempts, uploader) in shared:
            for attempt in attempts:
                _share(attempt, uploader, partner)

    def _warn_of_several_uploads(self, without_work: list[Student], upload_count: int) -> None:
        if not without_work:
            return
        for student in without_work:
            student.remarks.append("their group has several uploads")
        names = ", ".join(student.person.key for student in without_work)
        self._warnings.append(
            f"The group of {names} has {upload_count} uploads, so none was credited. "
            "If one is theirs, copy it under their name."
        )

    def _group_of(self, uploader: Student) -> list[Student]:
        """Return the members of the group that the uploader's files are named after."""
        members = self._groups.get(compact_name(uploader.person.name), [])
        groups = _group_names(members)
        if len(groups) <= 1:
            return members

        # "Team 1.1" and "Team 11" look alike in a file's name, so only the uploader's own row can tell them apart.
        if uploader in members:
            return [member for member in members if _group_names([member]) == _group_names([uploader])]
        self._warnings.append(f"{uploader.person.key} could be {' or '.join(groups)}, so neither was credited.")
        return []

    def _named_in(self, attempt: Attempt, uploader: Student) -> list[Student]:
        """Return the students whose ids are in a file's name, if all are known and the uploader is among them."""
        ids = list(dict.fromkeys(self._team_names[attempt].ids))
        if len(attempt.owners) > 1 or len(ids) < 2:
            return []
        found = [student for each in ids if (student := self._with_id(each))]
        if len(found) < len(ids):
            advice = "A --roster with those ids credits both."
        elif uploader not in found:
            advice = "Neither is their own id."
        else:
            return found
        uploader.remarks.append("partner not credited")
        self._warnings.append(f"{uploader.person.key} names {' and '.join(ids)}. {advice}")
        return []

    def _with_id(self, text: str) -> Student | None:
        if self._matcher and self._matcher.is_doubtful(text, Person(text)):
            return None
        member = self._roster.find(Person(text, ids=(text,))) if self._roster else None
        return self._by_member[member] if member else self._by_id.get(text)


def _share(attempt: Attempt, uploader: Student, partner: Student) -> None:
    partner.attempts.append(attempt)
    partner.versions = uploader.versions
    if (remark := f"handed in by {uploader.person.key}") not in partner.remarks:
        partner.remarks.append(remark)


def _group_names(students: Iterable[Student]) -> list[str]:
    """Return the names of the students' groups. Spaces and letter case do not make another group."""
    return sorted({normalize_text(student.member.group).replace(" ", "") for student in students if student.member})
