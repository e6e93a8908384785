"""Finds the students of a course whose work may not be missing, because an upload that matches nobody may be theirs."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from grader import platforms
from grader.intake.matching import name_words, names_agree
from grader.intake.partners import group_key, has_team, record_doubt
from grader.intake.roster import Roster, name_keys
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id, normalize_text
from grader.model.people import NO_ROW, Person, RosterEntry
from grader.model.students import Student
from grader.platforms.canvas import Canvas

_MAX_STRANGERS = 100  # that are compared with each student who has no work
_MIN_ID_LENGTH = 4  # at which one typing error leaves an id recognizable
# Names like `hw1_final` and `Team 3`, and Canvas's for anonymous work.
_NOBODYS_NAME = re.compile(
    r"(?:[\W\d_]|hw|homework|assignment|project|proj|lab|pset|submission|solution|main|code|src|final|copy|new|folder"
    r"|untitled|archive|default|team|group|anon)+"
)


def record_doubts(students: Sequence[Student], roster: Roster) -> None:
    """Record a doubt for each enrolled student who has no work, but whom an upload may mean, or mean a partner of."""
    uploaders = [each for each in students if each.uploader]
    strangers = [each for each in uploaders if not each.member]
    dropped = [each for each in uploaders if each.is_dropped]
    has_many_strangers = len(strangers) > min(max(1, len(uploaders) - len(strangers)), _MAX_STRANGERS)
    members = [(each.member, each) for each in students if each.member and each.member.course_id]
    teams = group_pairs((group_key(member), each) for member, each in members)

    for member, student in members:
        if student.attempts or student.doubt or member.is_dropped:
            continue
        if has_many_strangers:
            record_doubt(student, "many uploads match nobody on the roster")
            continue
        team = teams[group_key(member)] if roster.has_teams and has_team(member) else []
        suspects = [each for each in dropped if _is_namesake(each, member)]
        if team and not any(each.attempts for each in team):
            # The roster no longer says whose partner somebody was who has left it.
            suspects += [each for each in dropped if each.member and not each.member.group]
            suspects += strangers if len(team) == 1 else []
        else:
            team = [student]
        rows = [each.member for each in team if each.member]
        suspects += [each for each in strangers if any(may_be_same(each, row, roster) for row in rows)]
        if keys := list(dict.fromkeys(each.person.key for each in suspects)):
            record_doubt(student, f"the upload of {' or '.join(keys)} may be theirs")


def may_be_same(stranger: Student, member: RosterEntry, roster: Roster) -> bool:
    """Return whether an uploader who matches nobody may be the member: by name, by id, or for lack of either."""
    person, platform = stranger.person, stranger.attempts[0].platform
    words = {normalize_id(word) for text in (person.key, *person.ids) for word in (text, *re.split(r"[\W_]+", text))}
    own_ids = {normalize_id(each).partition("@")[0] for each in (member.course_id, *member.person.ids)}
    label = normalize_text(person.name or person.key)
    if words & own_ids or (_NOBODYS_NAME.fullmatch(label) and re.search(r"[a-z]{2}", label)):
        return True

    has_name = " " in member.person.name or member.person.name not in ("", *member.person.ids)
    if person.name and person.has_numeric_id and platforms.gradebook_named(platform):
        # Nobody types a platform's numbers, so a similar one means nothing.
        if _has_number(member, platform, roster):
            return names_agree(person, member)
        return not has_name or _shares_name(person, member)
    if person.name and has_name:
        return _shares_name(person, member)
    return _shares_name(person, member) or any(_is_mistyped(own, word) for own in own_ids for word in words)


def _has_number(member: RosterEntry, platform: str, roster: Roster) -> bool:
    """Whether the roster has the platform's own number for the member."""
    if platform == Canvas.name:
        return bool(member.canvas_id)
    return roster.platform is not None and roster.platform.name == platform and member.row != NO_ROW


def _is_namesake(student: Student, member: RosterEntry) -> bool:
    return student.member is not None and bool(name_keys(student.member.person.name) & name_keys(member.person.name))


def _shares_name(person: Person, member: RosterEntry) -> bool:
    """Whether a word of the member's name is one of the person's, or starts or ends a name that is run together."""
    theirs = name_words(re.sub(r"[_.@\d]", " ", person.name or person.key))
    own = name_words(member.person.name)
    if " " in person.name:
        return not set(own).isdisjoint(theirs)
    affixes = tuple(word for word in own if len(word) > 2)
    return names_agree(Person(person.key, "".join(theirs)), member) or any(
        word in own or word.startswith(affixes) or word.endswith(affixes) for word in theirs
    )


def _is_mistyped(own_id: str, text: str) -> bool:
    """Whether `text` is the id with one character added, left out or changed, or with two neighbours swapped."""
    pairs = enumerate(zip_longest(own_id, text))
    start = next((index for index, (one, other) in pairs if one != other), 0)
    own, typed = own_id[start:], text[start:]
    is_swap = own[:2] == typed[:2][::-1] and own[2:] == typed[2:]
    return len(own_id) >= _MIN_ID_LENGTH and (is_swap or own[1:] in (typed, typed[1:]) or own == typed[1:])
