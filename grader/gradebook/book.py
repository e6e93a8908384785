"""What staff have entered about one assignment: marks, rubrics, extensions. Field names are the disk format."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.database import current_user, now
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id
from grader.model.people import WorksheetStatus
from grader.model.result import ZERO, LineComment, RubricLine
from grader.model.scheme import Item, Scale


class OverriddenScore(NamedTuple):
    """The score that the grader gave, at the time when a person overrode it."""

    score: Fraction | None  # None if the grader had failed


@dataclass(frozen=True)
class Mark:
    """A score and a comment that a person gave one student for one item."""

    score: Fraction
    comment: str
    scale: Scale | None  # None if a book of format 1 left no record of it
    work: tuple[str, ...] = ()  # digests of the submissions that it was given for; empty if nothing was handed in
    replaced: OverriddenScore | None = None  # None for a manual mark, and until the work has been graded
    lines: tuple[int, ...] = ()  # the ids of the rubric's lines that apply
    adjustment: Fraction = ZERO  # what the marker added to those
    time: datetime | None = None
    held: tuple[str, ...] = ()  # the ids of the held cases that it settles
    accepted: tuple[str, ...] = ()  # those of them that a decision accepts
    awaits_grading: bool = False  # Its sheet named no held case, so it is for those that this run finds.
    author: str = ""  # the login of whoever gave it; empty if an older release did not record that

    def signed(self) -> "Mark":
        """Return the mark with the current time and user."""
        return replace(self, time=now(), author=current_user())

    def is_valid_for(self, item: Item) -> bool:
        """Return whether the item still has the scale on which the mark was given, and the score is in its range."""
        return self.scale == item.scale and item.minimum <= self.score <= item.maximum


class RubricEntry(NamedTuple):
    """A line of a rubric, with the id by which marks refer to it."""

    id: int
    points: Fraction
    text: str
    written: RubricLine | None  # as the YAML had it last; None for one that was added while marking


@dataclass
class Rubric:
    adds_up: bool = False  # Its lines count up from 0, and not down from the maximum.
    lines: list[RubricEntry] = field(default_factory=list)
    last_id: int = 0

    def line(self, line_id: int) -> RubricEntry | None:
        return next((line for line in self.lines if line.id == line_id), None)


class EventValue(NamedTuple):
    """The state before or after a `MarkEvent`: a mark, a comment on code, or a rubric's line."""

    mark: Mark | None = None
    comment: LineComment | None = None
    line: RubricEntry | None = None
    unscored_comment: str = ""


class MarkEvent(NamedTuple):
    """One entry of the history, with enough to undo it."""

    number: int
    time: datetime
    student: str  # empty for a rubric's line
    item: str  # empty for a comment on code
    before: EventValue
    after: EventValue
    id: str  # The marking page chooses its own, so that a change that arrives twice is made once.
    author: str = ""


class AppliedRow(NamedTuple):
    """A row of a marks sheet that has been entered, stored so that giving the sheet again changes nothing."""

    sheet: str
    score: Fraction | None  # None took a mark back.
    comment: str
    maximum: Fraction | None  # of the item at that time
    held: tuple[str, ...] = ()  # the ids of the held cases that it named


class SubmissionTimes(NamedTuple):
    """When a student handed in, according to --times. A naive time is in the assignment's zone."""

    times: tuple[datetime, ...]  # oldest first
    work: tuple[str, ...]  # the `upload_key` of each submission that they were given for
    versions: tuple[int, ...] = ()  # of those attempts, where the download has every attempt
    corrected: tuple[datetime, ...] = ()  # the latest times that this work had before, which an old sheet still has


@dataclass
class StudentRecord:
    """What the book holds about one student. The dictionaries are keyed by the item's name."""

    ids: tuple[str, ...] = ()  # these stay the same when the student's name changes
    former_keys: list[str] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    applied: dict[str, list[AppliedRow]] = field(default_factory=dict)  # oldest first
    line_comments: list[LineComment] = field(default_factory=list)
    due: datetime | None = None  # an extension; in the assignment's zone if it is naive
    submitted: SubmissionTimes | None = None
    unscored_comments: dict[str, str] = field(default_factory=dict)  # Each waits for its item to get a mark.
    versions: dict[str, str] = field(default_factory=dict)  # the id of the last change to each item
    submitted_before: tuple[SubmissionTimes, ...] = ()  # for their other submissions, which a course keeps
    statuses: tuple[tuple[str, WorksheetStatus], ...] = ()  # from Moodle, each after the digest of its work
    set_aside: tuple[tuple[str, Mark], ...] = ()  # marks, each after its item, for work that the student has lost

    @property
    def all_times(self) -> tuple[SubmissionTimes, ...]:
        """Every entry from --times that still holds, in the order in which they were given."""
        return (*self.submitted_before, self.submitted) if self.submitted else ()

    @property
    def is_blank(self) -> bool:
        """Whether staff have entered nothing about the student."""
        return self == StudentRecord(self.ids, self.former_keys, statuses=self.statuses)

    def value(self, item: str) -> EventValue:
        """Return the student's mark for the item, or else the comment that still lacks a score."""
        return EventValue(self.marks.get(item), unscored_comment=self.unscored_comments.get(item, ""))


@dataclass
class Gradebook:
    assignment: str
    students: dict[str, StudentRecord] = field(default_factory=dict)  # by key; those who have left stay
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # by the item's name
    history: list[MarkEvent] = field(default_factory=list)  # the latest changes, oldest first

    def log_event(self, student: str, item: str, before: EventValue, after: EventValue, event_id: str = "") -> None:
        """Append a change that has already been made to the history. Its id defaults to its number."""
        number = self.history[-1].number + 1 if self.history else 1
        event = MarkEvent(number, now(), student, item, before, after, event_id or str(number), current_user())
        self.history.append(event)
        if student and item:
            self.students[student].versions[item] = event.id

    def rubric(self, item: str) -> Rubric:
        """Return the rubric of the item with this name, or an empty one."""
        return self.rubrics.get(item, Rubric())

    def find_event(self, event_id: str) -> MarkEvent | None:
        return next((event for event in self.history if event.id == event_id), None)

    def enrol(self, ids_by_key: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
        """Give each current student a record, and store their stable ids in it.

        A student whose key is new takes over the record of an absent key, if a shared id links the two unambiguously.
        So does one with a blank record, by an id like `key:OLD`, which names the other outright. Return those
        students' old keys by their new ones.
        """
        absent = self.students.keys() - ids_by_key.keys()
        absent_by_id = group_pairs(
            (_normalize_id(each), key) for key in absent for each in (*self.students[key].ids, f"key:{key}")
        )

        claimants: dict[str, list[str]] = {}
        for key, ids in ids_by_key.items():
            if key in self.students:
                ids = tuple(each for each in ids if each.startswith("key:"))
            old_keys = {old for each in ids for old in absent_by_id.get(_normalize_id(each), ())}
            if len(old_keys) == 1 and self.students.get(key, StudentRecord()).is_blank:
                claimants.setdefault(old_keys.pop(), []).append(key)
        renamed = {keys[0]: old for old, keys in claimants.items() if len(keys) == 1}

        for key, ids in ids_by_key.items():
            if key in renamed:
                self.students[key] = self.students.pop(renamed[key])
                self.students[key].former_keys.append(renamed[key])
            self.students.setdefault(key, StudentRecord()).ids = ids
        return renamed


def _normalize_id(stable_id: str) -> str:
    """Return a `source:id` in a form for comparing, since a spreadsheet turns `roster:00123` into `roster:123`."""
    source, _, value = stable_id.partition(":")
    return f"{source}:{normalize_id(value)}"
