"""The zip file that Canvas's "Re-upload submissions" takes.

Canvas splits a file's name at underscores, and takes the first two numbers for a user's id and an attachment's. It
skips the file unless that attachment is in that user's current submission. Otherwise it attaches the file to a
comment, and in a group assignment every member of the group gets that comment.
"""

import re
import unicodedata
from collections.abc import Sequence

from grader.model.grouping import group_pairs
from grader.model.normalization import compact_name
from grader.model.people import Person
from grader.model.text import clip
from grader.platforms.feedback import FeedbackLayout, Recipient

_ANONYMOUS = "anon"  # what a download has for every name under anonymous grading
_HOW = (
    'On the assignment\'s page in Canvas, choose "Re-upload submissions". Each upload adds a new comment. '
    "Canvas lists a page under the name of the student's own file, so tell students to save it as .html."
)
_UNREACHABLE = "Canvas takes a page only for a student who handed in a file there, themselves or with a Canvas group."
_GROUPS = (
    "Canvas shows a group's feedback to all its members, so a group gets one shared page, without lateness notes or "
    "free days, if its members' results are the same. The files of these may be a group's: {}"
)
_UNCHECKED = (
    "Without a roster that has names, a group's files look like one student's. "
    "If this is a group assignment in Canvas, each page goes to that student's whole group."
)


def lay_out(recipients: Sequence[Recipient], has_canvas_names: bool) -> FeedbackLayout:
    """Return a path for each upload: as one student's if only they will see it, and otherwise as a team's."""
    by_attachment = group_pairs((each.attempt.serial, each) for each in recipients if each.attempt)
    by_attachment.pop(0, None)  # Text and links have no attachment.

    paths = {}
    team_paths = {}
    is_unchecked = False
    for attachment, credited in by_attachment.items():
        # Members of a Canvas group who are graded one by one each have the same attachment under their own name.
        uploaders = [(each, each.uploader) for each in credited if each.uploader and each.has_own_attempt]
        enrolled = [pair for pair in uploaders if not pair[0].is_dropped]
        if uploaders and not enrolled:  # Canvas no longer knows the id in the name.
            continue
        assert credited[0].attempt
        # An upload that is named after a team is no student's own.
        recipient, uploader = enrolled[0] if enrolled else (credited[0], credited[0].attempt.owners[0])
        # No name of a student goes into the path, where a number in it would be read as an id.
        prefix = _ANONYMOUS if uploader.name == _ANONYMOUS else "student"
        path = f"{prefix}_{uploader.ids[0]}_{attachment}_feedback.html"
        has_partners = len(credited) > 1
        if len(uploaders) != 1 or _may_be_group(recipient, uploader, is_strict=has_canvas_names or has_partners):
            team_paths[path] = tuple(each.key for each in credited)
        else:
            paths[recipient.key] = path
            is_unchecked |= prefix != _ANONYMOUS and not _listed_words(recipient)

    enrolled_keys = {each.key for each in recipients if not each.is_dropped}
    in_teams = [key for keys in team_paths.values() for key in keys if key in enrolled_keys]
    applies = {
        _HOW: bool(paths or team_paths),
        _GROUPS.format(clip(", ".join(in_teams), 200)): bool(in_teams),
        _UNCHECKED: is_unchecked,
        _UNREACHABLE: len(paths) + len(in_teams) < len(enrolled_keys),
    }
    return FeedbackLayout(paths, tuple(text for text in applies if applies[text]), team_paths)


def _may_be_group(recipient: Recipient, uploader: Person, is_strict: bool) -> bool:
    """Whether the name in the download may be a group's, which Canvas puts before one member's id.

    It is the student's own if it has two words of their name on the roster or, with `is_strict`, exactly its letters.
    """
    if uploader.name == _ANONYMOUS:
        return False
    if (
        recipient.member
        and recipient.member.group
        and compact_name(recipient.member.group) == compact_name(uploader.name)
    ):
        return True
    words = _listed_words(recipient)
    in_download = "".join(_words(uploader.name))
    if is_strict:
        return not words or sorted(in_download) != sorted("".join(words))
    return sum(word in in_download for word in words) < min(len(words), 2)


def _listed_words(recipient: Recipient) -> list[str]:
    """Return the words of the student's name on the roster. A roster with no names may repeat the id there."""
    person = recipient.member.person if recipient.member else None
    return _words(person.name) if person and (" " in person.name or person.name not in person.ids) else []


def _words(name: str) -> list[str]:
    """Return a name's words in lower case, without accents or punctuation."""
    words = map(compact_name, re.split(r"[\s,-]+", name))
    return ["".join(filter(str.isalnum, unicodedata.normalize("NFKD", word))) for word in words if word]
