"""An assignment, as its author wrote it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from grader.model.actions import Action, Call
from grader.model.api import Api, Signature
from grader.model.errors import Location, Problem
from grader.model.hints import NO_HINT, Hint
from grader.model.observation import Answer
from grader.storage.files import course_files_below

T = TypeVar("T")

BUNDLE_FOLDER = "public_cases"  # in a student bundle, what `testcases/<id>` is in a course
HIDDEN_FOLDER = "hidden"  # in an assignment's folder, what only hidden cases may use
OWN_FILES = ("assignment.yaml", "public.yaml", "hidden.yaml", "checks.py", "generators.py", "evidence.py")
CODE_TIME = 30.0  # seconds for one call of an assignment's own code


class Limits(NamedTuple):
    time: float = 10.0  # seconds of CPU
    memory: int = 512 * 2**20
    output: int = 2**20
    disk: int = 64 * 2**20
    processes: int = 64
    timeouts: int = 3

    @property
    def wall(self) -> float:
        """How long a case may compute or sleep. Waiting for a busy CPU is not counted."""
        return 2 * self.time + 1


class Tolerance(NamedTuple):
    """How far two floats may differ. It is enough to be within either bound."""

    absolute: float = 0.0
    relative: float = 0.0  # a share of the expected number, as on Kattis

    def accepts(self, expected: float, got: float) -> bool:
        if math.isinf(expected) or math.isinf(got):
            return expected == got
        return abs(got - expected) <= max(self.absolute, self.relative * abs(expected))


EXACT = Tolerance()
DEFAULT_TOLERANCE = Tolerance(1e-9, 1e-9)


class RunSettings(NamedTuple):
    """What an instance starts with."""

    limits: Limits
    # For its working folder, besides the assignment's own:
    files: Mapping[str, str | bytes] = {}
    hidden: bool = False  # It will see hidden inputs.
    can_start_over: bool = False  # Its user can do it all again with another instance.


class Generate(NamedTuple):
    """An order for a function in generators.py."""

    where: Location
    using: str
    cases: int
    seed: int
    options: Mapping[str, Any]
    valid: str = ""


class ScoringMode(StrEnum):
    """What a group does to the grade. The values are the YAML keys."""

    POINTS = "points"
    PENALTY = "penalty"
    BONUS = "bonus"
    NOTE = "note"


@dataclass(frozen=True)
class Group:
    where: Location
    number: int  # its position, with the public groups first
    name: str
    hidden: bool
    worth: ScoringMode
    amount: Fraction
    limits: Limits
    all_or_nothing: bool = False
    hint: Hint = NO_HINT
    driver: object = None  # what the group holds; only `grader.groups` knows its types
    manual: bool = False  # A person marks it.
    requires: tuple[int, ...] = ()  # the numbers of earlier groups, which must pass for this one to count
    is_weighed: bool = False  # Its points are the sum of its cases' weights, which only a plan knows.


class Entry(NamedTuple):
    """Where a submission in one language starts."""

    language: str
    name: str  # as written: a file, or a class
    file: str
    build: str = ""  # for an entry with commands: a shell command, and the words that run the program
    run: tuple[str, ...] = ()
    hidden_build: str = ""  # the command of the second build, which only hidden cases use
    hidden_sources: tuple[str, ...] = ()  # that join that build, by their paths from the hidden folder


class Allowance(NamedTuple):
    """A mistake that is worked round, and charged once."""

    where: Location
    name: str
    cost: Fraction
    using: str  # a function in checks.py


class Cost(NamedTuple):
    amount: Fraction
    is_share: bool = False

    def of(self, points: Fraction) -> Fraction:
        return self.amount * points if self.is_share else self.amount


class Policy(NamedTuple):
    attempts: int | None = None
    counts: str = "last"
    due: datetime | None = None
    cost: Cost = Cost(Fraction(0))  # of being late
    per: float = 0  # seconds, each of which or part of which costs that again
    grace: float = 0
    most: Cost = Cost(Fraction(1), is_share=True)
    hidden_results: str = "visible"  # or until when Gradescope keeps them from students
    timezone: str = ""  # an IANA name

    @property
    def zone(self) -> tzinfo | None:
        """The named zone, or else the fixed offset of `due`."""
        if not self.timezone:
            return self.due.tzinfo if self.due else None
        from zoneinfo import ZoneInfo  # Most commands never need it.

        return ZoneInfo(self.timezone)

    @property
    def has_penalty(self) -> bool:
        return bool(self.cost.amount and self.most.amount)

    @property
    def limits_attempts(self) -> bool:
        """Whether an attempt other than the latest may count."""
        return bool(self.attempts) or self.counts != "last"

    @property
    def keys(self) -> list[str]:
        """The keys of assignment.yaml that set it, as messages quote them."""
        given = {"`due`": self.due, "`late`": self.has_penalty, "`attempts`": self.limits_attempts}
        return [key for key, value in given.items() if value]

    @property
    def counts_days(self) -> bool:
        """Whether a change of the clocks can change a penalty."""
        return self.has_penalty and any(map(_is_whole_days, (self.per, self.grace)))

    def counted(self, attempts: Sequence[T]) -> list[T]:
        """Return the attempts, given oldest first, of which the best counts."""
        allowed = list(attempts[: self.attempts])
        return {"last": allowed[-1:], "first": allowed[:1], "best": allowed}[self.counts]

    def to_utc(self, time: datetime) -> datetime:
        """Return the instant of `time`, which is in the policy's zone if it is naive."""
        return time.replace(tzinfo=time.tzinfo or self.zone or UTC).astimezone(UTC)

    def is_late(self, time: datetime) -> bool:
        return bool(self.due and self.to_utc(time) > self._end_of_periods(self.due, self.grace, 1))

    def penalty(self, time: datetime, points: Fraction) -> Fraction:
        """Return what is taken off work of `points` that was handed in at `time`."""
        if not self.due or not self.is_late(time):
            return Fraction(0)
        periods = 1
        if self.per:
            time = self.to_utc(time)
            # The elapsed time gives the count or up to two less, as calendar days differ in length.
            periods = max(1, int((time - self.to_utc(self.due)).total_seconds() // self.per))
            while time > self._end_of_periods(self.due, self.per, periods):
                periods += 1
        return min(periods * self.cost.of(points), self.most.of(points))

    def _end_of_periods(self, start: datetime, seconds: float, count: int) -> datetime:
        """Whole days are calendar days, which end at the same time on the clock."""
        zone = self.zone if _is_whole_days(seconds) else UTC
        return self.to_utc(self.to_utc(start).astimezone(zone) + count * timedelta(seconds=seconds))


def _is_whole_days(seconds: float) -> bool:
    return seconds > 0 and seconds % timedelta(days=1).total_seconds() == 0


class HandIn(NamedTuple):
    """What `grader check` holds an archive to."""

    names: tuple[str, ...]
    files: tuple[str, ...]
    layout: Mapping[str, str]  # where the entry lies, by language


class BundleData(NamedTuple):
    """What a student bundle knows of the parts that it lacks."""

    id: str
    hidden_points: Fraction
    manual_points: Fraction  # of hidden.yaml
    generated: list[list[dict[str, Any]]]
    answers: Mapping[str, Answer]
    own_names: tuple[str, ...] = ()  # as `Language.own_names` gives them
    template: Mapping[str, str] = {}  # as in `Template.digests`


@dataclass(frozen=True)
class Assignment:
    id: str
    folder: Path
    title: str
    entries: tuple[Entry, ...]
    api: Api
    limits: Limits
    groups: tuple[Group, ...]
    files: tuple[str, ...] = ()
    provided: str = ""  # a folder inside `folder`
    allowances: tuple[Allowance, ...] = ()
    setup: str = ""
    calls_code: bool = False  # The code is loaded for calls, and not only run as a program.
    has_suites: bool = False  # Tests in a language's own framework use the code, and load it in their own way.
    lenient: bool = True
    cut_at: str = ""
    packages: tuple[str, ...] = ()
    handin: HandIn = field(default_factory=lambda: HandIn((), (), {}))
    mutant_floor: Fraction = Fraction(90)  # per cent
    frozen: BundleData | None = None
    policy: Policy = field(default_factory=Policy)
    warnings: tuple[Problem, ...] = ()  # about what is accepted, but has no effect
    code_time: float = CODE_TIME
    code: object = field(default=None, compare=False, repr=False)  # for `AuthorCode.of`

    @property
    def points(self) -> Fraction:
        """Automatic and manual together."""
        return sum((group.amount for group in self.groups if group.worth is ScoringMode.POINTS), Fraction(0))

    @property
    def automatic_points(self) -> Fraction:
        return sum((g.amount for g in self.groups if g.worth is ScoringMode.POINTS and not g.manual), Fraction(0))

    @property
    def course(self) -> Path:
        return self.folder.parent.parent

    @property
    def reference(self) -> Path:
        return self.course / "reference" / self.id

    @property
    def template(self) -> Path:
        return self.course / "student_template" / self.id

    @property
    def private_folders(self) -> tuple[Path, ...]:
        """Those whose files must not reach student code under another name, as through a link.

        Each assignment's `hidden` is among them even if it is absent, so no link to an assignment's folder is followed.
        """
        others = [path.parent for path in self.folder.parent.glob("*/assignment.yaml")]
        return self.reference.parent, *(folder / HIDDEN_FOLDER for folder in (self.folder, *others))

    def setup_before(self, first: Action | None) -> Signature | None:
        """The function to call before an instance's `first` action, unless that is a call of it."""
        setup = self.api.functions.get(self.setup)
        return None if isinstance(first, Call) and first.signature == setup else setup

    def is_handed_to_code(self, name: str) -> bool:
        """Whether student code can read a file, which is given by its path in the assignment's folder."""
        is_provided = bool(self.provided) and Path(name).is_relative_to(self.provided)
        return is_provided or Path(name) in map(Path, self.files)

    def data_files(self) -> dict[str, bytes]:
        """What lies in each case's working folder, by name."""
        return {Path(name).name: (self.folder / name).read_bytes() for name in self.files}

    def hidden_sources(self, entry: Entry) -> dict[str, bytes]:
        """Return what an entry's second build adds, by path from a submission's source root."""
        return {name: (self.folder / HIDDEN_FOLDER / name).read_bytes() for name in entry.hidden_sources}

    def provided_files(self) -> dict[str, bytes]:
        """The course's own code and data, by path from a submission's source root."""
        return course_files_below(self.folder / self.provided, self.private_folders) if self.provided else {}
