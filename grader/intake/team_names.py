"""Partners' ids in file names like Project3_ab123_cd456.zip."""

import re
from collections.abc import Collection
from typing import NamedTuple

from grader.model.attempts import Attempt

_TEAM = re.compile(
    r"(?:project|proj|assignment|homework|hw|lab|pset|p)\d+_([a-z]+\d+[a-z]?(?:_[a-z]+\d+[a-z]?)*)"
    r"(?:_(?:final|fixed|new|updated|revised|resubmit|resubmission|late|copy|old|draft))*"
)
# These have the shape of an id, but number a version, a part or a term.
_LABEL = re.compile(
    r"(?:v|version|revision|attempt|take|draft|final|fixed|update|copy|submission|resubmit"
    r"|part|question|task|exercise|problem|week|group|team|section|python|java|lab)\d{1,2}[a-z]?"
    r"|(?:spring|summer|fall|autumn|winter)\d{2,4}"
)
# These mostly do the same, but their letters may be a student's initials.
_LABEL_OR_ID = re.compile(r"(?:ver|r|rev|try|fix|new|sub|pt|q|ex|sec|py)\d{1,2}[a-z]?")
_COPY_NUMBER_AND_EXTENSION = re.compile(r"(-\d+| \(\d+\))?(\..*)?$")


class TeamName(NamedTuple):
    """What a name like Project3_ab123_cd456 says."""

    ids: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # words like `ex12`, which were taken for labels but may be partners' ids


def parse_team_name(file_name: str, known_ids: Collection[str]) -> TeamName:
    """Return the ids in a name like Project3_ab123_cd456.zip, or none for any other name.

    A word like `v2` is no id, unless it is among the `known_ids`, which are in lower case.
    """
    stem = _COPY_NUMBER_AND_EXTENSION.sub("", file_name, count=1)
    found = _TEAM.fullmatch(stem.lower())
    if not found:
        return TeamName()
    words = [word for word in found[1].split("_") if word in known_ids or not _LABEL.fullmatch(word)]
    unsure = tuple(word for word in words if word not in known_ids and _LABEL_OR_ID.fullmatch(word))
    ids = tuple(word for word in words if word not in unsure)
    return TeamName(ids, unsure if len(words) > 1 else ())  # A single word names no partner.


def find_team_name(attempt: Attempt, known_ids: Collection[str]) -> TeamName:
    """Parse the first name like Project3_ab123_cd456, among the attempt's parts or directly inside one."""
    teams = [parse_team_name(name, known_ids) for name in attempt.names]
    return max(teams, key=lambda team: (bool(team.ids), bool(team.left_out)), default=TeamName())
