"""What the course's site stores in the gradebook. Field names are the disk format.

A record names a student by the id that they had in the course when it was written.
"""

from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from grader.model.attempts import SITE
from grader.model.result import Result
from grader.storage.digests import digest


class Upload(NamedTuple):
    """Files that a student sent, to hand in or to have checked. Its key is its number."""

    assignment: str
    number: int  # from 1 in each assignment
    student: str
    time: datetime  # at which the last byte came
    work: str  # the digest of its files
    size: int  # of its files, in bytes
    notes: tuple[str, ...] = ()  # from reading them
    is_check: bool = False

    @property
    def attempt_id(self) -> str:
        return f"{SITE}-{self.number}"

    @property
    def receipt(self) -> str:
        """A code by which staff can find it, and which also identifies its files."""
        return f"{self.assignment}-{self.number}-{digest({}, self.student, self.work)[:8]}"


class Outcome(NamedTuple):
    """What the site's queue made of an upload. Its key is the upload's number."""

    result: str  # its digest
    is_free: bool  # It costs no attempt.
    tests_visibility: str = "visible"  # as in `ClassInfo`


def costs_no_attempt(result: Result) -> bool:
    return result.withheld or result.is_unbuilt


class Pairing(NamedTuple):
    """A student's choice of a partner. Its key is that student."""

    partner: str
    is_accepted: bool = False


class Fix(NamedTuple):
    """A copy of a submission that staff have corrected, for a charge. Its key is the id of the attempt."""

    work: str  # the digest of the corrected files
    charge: Fraction
    reason: str
    diff: tuple[str, ...]
    author: str


class ReleasedFeedback(NamedTuple):
    """The final result that a student sees on the site. Its key is that student."""

    result: str  # the digest of their view of it
    total: Fraction | None  # None if they are excused
    points: Fraction


class Reply(NamedTuple):
    author: str
    time: datetime
    text: str


class Request(NamedTuple):
    """A student's request for a regrade, or a flag on their work, which only staff see."""

    student: str
    author: str
    time: datetime
    text: str
    item: str = ""  # to regrade; empty for a flag
    reply: Reply | None = None  # that settled it


class Grant(NamedTuple):
    """An exception that an instructor gave on the site, like a row of the course's sheet. Its key is a number."""

    student: str
    assignment: str
    change: str
    reason: str
    author: str


class Link(NamedTuple):
    """A token that signs somebody in. Its key is the token's hash."""

    account: str
    email: str  # that the account had then. A link that went to another address may be somebody else's.
    time: datetime
    is_mailed: bool = False
