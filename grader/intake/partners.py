"""Credits a team's upload to all its members."""

from collections.abc import Collection

from grader.intake.matching import RosterMatcher
from grader.intake.roster import Roster
from grader.intake.team_names import find_team_name
from grader.model.attempts import SITE, Attempt
from grader.model.grouping import group_pairs
from grader.model.normalization import compact_name, normalize_id
from grader.model.people import Person, RosterEntry
from grader.model.students import Student
from grader.model.text import clip

NO_TEAM = "their group may be no team"
_MAX_TEAM_SIZE = 4  # under a heading that does not say `team`

# What a roster's column of groups may say of a student who works alone, without its punctuation.
_NO_GROUP = {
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


class PartnerCredit:
    """Credits an attempt to the partners whom its file names, or the roster's groups, give."""

    def __init__(
        self, students: list[Student], roster: Roster | None, matcher: RosterMatcher | None, warnings: list[str]
    ) -> None:
        """Index the students by id and by group, and parse the team names of their attempts."""
        self._students = students
        self._matcher = matcher
        # The site has named all the owners of its uploads.
        downloaded = {
            student: tuple(each for each in student.attempts if each.platform != SITE) for student in students
        }
        self._own = {student: attempts for student, attempts in downloaded.items() if attempts}
        self.team_uploads: set[Student] = set()  # the uploaders who are named after a group, and credited to it
        self._roster = roster
        self._warnings = warnings
        self._by_member = {student.member: student for student in students}
        self._by_id = {each.casefold(): student for student in students for each in student.person.ids}
        known_ids = self._by_id.keys() | (roster.ids if roster else set())
        attempts = [attempt for student in students for attempt in student.attempts]
        self._team_names = {attempt: find_team_name(attempt, known_ids) for attempt in attempts}
        # By the letters and digits of a group's name, as a file's name has them, and then by the name without spaces.
        self._groups: dict[str, dict[str, list[Student]]] = {}
        for student in students:
            if student.member and compact_name(name := group_key(student.member)):
                self._groups.setdefault(compact_name(name), {}).setdefault(name, []).append(student)

    def apply(self) -> None:
        """Give each upload to the uploader's partners, unless they made one too, and warn where that is unclear."""
        for uploader, attempt in ((student, each) for student, own in self._own.items() for each in own):
            group = self._group_named_by(uploader)
            for partner in dict.fromkeys([*group, *self._partners_named_in(attempt, uploader)]):
                if partner is uploader:
                    continue
                if partner not in self._own or self._took_turns([uploader, partner]):
                    _share_attempt(attempt, uploader, partner)
                    self.team_uploads.update([uploader] if partner in group else [])
                elif all(self._team_names[own].ids != self._team_names[attempt].ids for own in partner.attempts):
                    partner.remarks.append(f"named as a partner by {uploader.person.key}")
                    self._warnings.append(
                        f"{uploader.person.key} names {partner.person.key}, whose own upload was graded instead."
                    )
        self._credit_groups()
        if words := sorted({word for team in self._team_names.values() for word in team.left_out}):
            listed = ", ".join(f"`{word}`" for word in words)
            self._warnings.append(
                f"These words in files' names were not taken for partners' ids: {listed}. "
                "If one is an id, give a --roster that has it."
            )

    def _took_turns(self, uploaders: Collection[Student]) -> bool:
        """Whether each download has at most one of these partners' uploads, so that they are one series of attempts."""
        attempts = [(each.arrival, student, each) for student in uploaders for each in self._own[student]]
        uploads = group_pairs(((arrival, student), each) for arrival, student, each in attempts)
        distinct = {tuple(each) for each in uploads.values()}  # A download may name both partners as the owners.
        has_versions = any(each.version for _, _, each in attempts)  # Those count each student's uploads separately.
        return len(distinct) == len({arrival for arrival, _ in uploads}) and not has_versions

    def _credit_groups(self) -> None:
        """Give a group's only upload, or series of them, to all its members. Of several, none is known to be theirs."""
        groups = [each for key, alike in self._groups.items() if key not in _NO_GROUP for each in alike.values()]
        shared: dict[
            Student, dict[Attempt, Student]
        ] = {}  # by member, the group's work that they lack, and whose it is
        upload_counts = []
        for members in groups:
            uploaders = list({self._own[each]: each for each in reversed(members) if each in self._own}.values())
            upload_counts += [len(uploaders)] if uploaders and len(members) > 1 else []
            if len(uploaders) > 1 and not self._took_turns(uploaders):
                self._warn_of_several_uploads([each for each in members if not each.attempts], len(uploaders))
                continue
            for member in members:
                arrivals = {each.arrival for each in member.attempts}
                lacking = {each: one for one in uploaders for each in self._own[one] if each.arrival not in arrivals}
                shared |= {member: lacking} if lacking else {}
        if not shared:
            return

        without_work = [partner for partner in shared if not partner.attempts]
        names = clip(", ".join(partner.person.key for partner in without_work), 300)
        if doubt := self._doubt_about_teams(groups, upload_counts, names):
            self._warnings += [doubt] if without_work else []
            for partner in without_work:
                record_doubt(partner, NO_TEAM)
            return
        if not (self._roster and self._roster.has_teams):
            self._warnings.append(
                f"These handed in nothing, and got their group's only upload: {names}. "
                "If the groups are tutorial groups, rename that column to `tutorial`, and otherwise to `team`."
            )
        for partner, lacking in shared.items():
            for attempt, uploader in lacking.items():
                _share_attempt(attempt, uploader, partner)

    def _doubt_about_teams(self, groups: list[list[Student]], upload_counts: list[int], names: str) -> str:
        """Return a warning if the groups may not have worked together, so that `names` get no upload; else ""."""
        assert self._roster
        with_several = sum(count > 1 for count in upload_counts)
        if self._roster.has_teams:
            if not self._roster.may_work_alone or 2 * with_several < len(upload_counts):
                return ""
            return (
                "In many teams several members handed in, so this may be individual work. These did not get their "
                f"team's only upload: {names}. In the roster, rename `team` to `team ID` for each team assignment."
            )
        is_large = any(len(members) > _MAX_TEAM_SIZE for members in groups)
        if not is_large and not with_several:
            return ""
        sign = f"more than {_MAX_TEAM_SIZE} members" if is_large else "several uploads"
        return (
            f"The roster's groups may be tutorial groups, as one has {sign}. So these did not get their "
            f"group's only upload: {names}. If the groups hand in together, rename that column to `team`."
        )

    def _warn_of_several_uploads(self, without_work: list[Student], upload_count: int) -> None:
        """Warn that these students get none of their group's uploads, because it has more than one."""
        if not without_work:
            return
        for student in without_work:
            record_doubt(student, "their group has several uploads")
        names = ", ".join(student.person.key for student in without_work)
        self._warnings.append(
            f"The group of {names} has {upload_count} uploads, so none was credited. "
            "If one is theirs, copy it under their name."
        )

    def _group_named_by(self, uploader: Student) -> list[Student]:
        """Return the members of the group that the uploader's files are named after."""
        groups = self._groups.get(compact_name(uploader.person.name), {})
        # "Team 1.1" and "Team 11" look alike in a file's name, so only the uploader's own row can tell them apart.
        for members in groups.values():
            if len(groups) == 1 or uploader in members:
                return members
        if groups:
            self._warnings.append(f"{uploader.person.key} could be {' or '.join(groups)}, so neither was credited.")
        return []

    def _partners_named_in(self, attempt: Attempt, uploader: Student) -> list[Student]:
        """Return the students whose ids are in a file's name, if all are known and the uploader is among them."""
        ids = list(dict.fromkeys(self._team_names[attempt].ids))
        if len(attempt.owners) > 1 or len(ids) < 2:
            return []
        found = [student for each in ids if (student := self._student_with_id(each))]
        if len(found) < len(ids):
            advice = "A --roster with those ids credits both."
        elif uploader not in found:
            advice = "Neither is their own id."
        else:
            return found
        uploader.remarks.append("partner not credited")
        for student in found:
            if not student.attempts:
                student.doubt = f"the upload of {uploader.person.key} names them"
        self._warnings.append(f"{uploader.person.key} names {' and '.join(ids)}. {advice}")
        return []

    def _student_with_id(self, text: str) -> Student | None:
        """Return the student who has this id, or None if it is unknown or ambiguous."""
        if self._matcher and self._matcher.is_ambiguous(text, Person(text)):
            return None
        member = self._roster.find(Person(text, ids=(text,))) if self._roster else None
        return self._by_member[member] if member else self._by_id.get(text)


def group_key(member: RosterEntry) -> str:
    """Return the member's group in a form for comparing, in which `Team 1.` is `team1`, and `2.0` is `2`."""
    return normalize_id(member.group).replace(" ", "").rstrip(".")


def has_team(member: RosterEntry) -> bool:
    """Whether the member's cell in the roster's column of groups names one."""
    return compact_name(group_key(member)) not in ("", *_NO_GROUP)


def record_doubt(student: Student, doubt: str) -> None:
    """Note why a student who has no work may have some after all."""
    student.doubt = doubt
    student.remarks.append(doubt)


def _share_attempt(attempt: Attempt, uploader: Student, partner: Student) -> None:
    """Add the uploader's attempt to the partner's, with a remark that says who handed it in."""
    partner.attempts += [] if attempt in partner.attempts else [attempt]
    partner.versions = uploader.versions
    remark = f"{'also ' if partner.uploader else ''}handed in by {uploader.person.key}"
    if remark not in partner.remarks:
        partner.remarks.append(remark)
