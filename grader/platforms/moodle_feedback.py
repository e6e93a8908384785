"""The zip file that Moodle's "Upload multiple feedback files in a zip" takes.

Moodle goes by the number in a folder's name, and ignores the name before it. For individual work, that is a
participant's number. For work in teams, some versions look it up among the participants and others among the groups,
whose ids may be the same numbers. So a team's page is sent only if its group's id is no other participant's number.
"""

import re
from collections.abc import Sequence

from grader.model.grouping import group_pairs
from grader.model.normalization import compact_name, normalize_text
from grader.model.people import Person
from grader.platforms.feedback import FeedbackLayout, Recipient
from grader.sheets.sheet import Sheet

_GROUP_WORDS = {"group", "team", "gruppe", "groupe", "équipe", "grupo", "equipo", "gruppo", "groep", "grupa", "группа"}
_MAX_NAME_LENGTH = 60
_HOW = (
    'In Moodle, upload the grades first, and then the zip with "Upload multiple feedback files in a zip". '
    "Feedback counts as a change of the grade, after which Moodle skips the rows of an earlier worksheet."
)
_TEAMS = (
    "This looks like work that is handed in by teams, so there is no zip for Moodle: depending on its version, it "
    "could give a team's page to other students. Give the grading worksheet, with all its columns, with --roster."
)
_SHARED = (
    "Students submit in groups, so a team gets one shared page, without lateness notes or free days, if its members' "
    "results are the same. Older versions of Moodle skip these pages: hand them out yourself if it lists none."
)
_CLASHES = "A team gets no page if its folder's number is also that of another participant, who could get it instead."
_UNCHECKED = (
    "Without a roster, a team's folder looks like a student's. Before you confirm the upload, check that Moodle "
    "lists each file for the student in its name, and cancel if students submit in groups."
)
_NO_WORKSHEET = "To reach partners, and students who handed in nothing, give the grading worksheet with --roster."


def lay_out(recipients: Sequence[Recipient], worksheet: Sheet | None, has_groups: bool) -> FeedbackLayout:
    """Return a path for each student whose participant number is known, or for each team if it may be teamwork."""
    if has_groups or _may_be_teams(recipients, worksheet):
        return _lay_out_teams(recipients, worksheet) if worksheet else FeedbackLayout(advice=(_TEAMS,))

    paths = {}
    for each in recipients:
        participant = _participant(each, worksheet)
        if participant and participant.has_numeric_id:
            paths[each.key] = _path(participant)
    applies = {
        _HOW: bool(paths),
        _UNCHECKED: bool(paths) and not any(each.member for each in recipients),
        _NO_WORKSHEET: not worksheet and any(each.key not in paths and not each.is_dropped for each in recipients),
    }
    return FeedbackLayout(paths, tuple(text for text in applies if applies[text]))


def _lay_out_teams(recipients: Sequence[Recipient], worksheet: Sheet) -> FeedbackLayout:
    """Return a path for each of the worksheet's groups whose id can lead to nobody else, in any version of Moodle."""
    numbers = {number for _, row in worksheet.body() for number in re.findall(r"\d+$", row[0].strip())}
    paths = {}
    has_clashes = False
    for folder, team in group_pairs((each.attempt.owners[0], each) for each in recipients if each.attempt).items():
        # The worksheet puts its participants in the place of a group, and of no other folder's owner.
        participants = [each.uploader for each in team if each.uploader]
        if not (folder.has_numeric_id and participants) or any(not each.ids or each == folder for each in participants):
            continue
        if folder.ids[0] in numbers - {each.ids[0] for each in participants}:
            has_clashes = True
        else:
            paths[_path(folder)] = tuple(each.key for each in team)
    applies = {_HOW: bool(paths), _SHARED: bool(paths), _CLASHES: has_clashes, _TEAMS: not (paths or has_clashes)}
    return FeedbackLayout(advice=tuple(text for text in applies if applies[text]), team_paths=paths)


def _path(participant: Person) -> str:
    """Return the page's path. Moodle shows the file's name beside the student who will get it, as a last check."""
    # An underscore in a name would move another number into the id's place. Older versions need the folder's last one.
    name = compact_name(participant.name)[:_MAX_NAME_LENGTH]
    return f"Participant_{participant.ids[0]}_assignsubmission_file_/feedback-{name}.html"


def _participant(recipient: Recipient, worksheet: Sheet | None) -> Person | None:
    """Return the student as Moodle numbers them: by their row of the worksheet, or else by their own folder."""
    if worksheet and recipient.member:
        return recipient.member.person
    return recipient.uploader if recipient.has_own_attempt else None


def _may_be_teams(recipients: Sequence[Recipient], worksheet: Sheet | None) -> bool:
    """Whether students may submit in groups. That is a setting of the assignment, so one sign of it is enough."""
    if worksheet and _GROUP_WORDS.intersection(worksheet.headings):
        return True
    if any(each.attempt and len(each.attempt.owners) > 1 for each in recipients):
        return True

    # A folder is matched to a worksheet by its number and name, and to any other roster by its name alone.
    folders = {owner for each in recipients if each.attempt for owner in each.attempt.owners}
    matched = {
        owner
        for each in recipients
        if each.attempt and each.member and each.has_own_attempt
        for owner in each.attempt.owners
    }
    unmatched = folders - matched
    members = [each.member for each in recipients if each.member]
    if members and unmatched and len(unmatched) >= len(matched):
        return True
    groups = {compact_name(member.group) for member in members} - {""}
    return any(compact_name(owner.name) in groups or _has_group_word(owner.name or owner.key) for owner in unmatched)


def _has_group_word(name: str) -> bool:
    return not _GROUP_WORDS.isdisjoint(re.findall(r"[^\W\d_]+", normalize_text(name)))
