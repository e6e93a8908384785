"""Tests that are written in a language's own framework, and what running them showed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple, TypeVar

from grader.model.assignment import Limits
from grader.model.errors import Location
from grader.model.observation import StepOutcome


@dataclass(frozen=True)
class ReferenceInfo:
    """What a framework records while it collects a suite on the reference, to run it on other code.

    Each framework has a subclass. Its fields are stored as JSON, in student bundles and in the cache.
    """


Info = TypeVar("Info", bound=ReferenceInfo)


@dataclass(frozen=True, eq=False)
class Suite:
    paths: tuple[str, ...]  # of the test files
    files: Mapping[str, bytes]  # those, and all else that they may need, by path
    select: str = ""
    same_process: bool = False
    info: ReferenceInfo | None = None  # None while it runs on the reference, and for a student's own tests
    counted: tuple[str, ...] = ()  # the ids of the tests that are cases

    def info_as(self, kind: type[Info]) -> Info | None:
        """Return `info`, typed as the subclass that the suite's framework records."""
        assert self.info is None or isinstance(self.info, kind)
        return self.info


class After(StrEnum):
    """Which of the earlier tests a test builds on. They run before it, in its process."""

    NONE = ""
    FILE = "file"
    SUITE = "suite"


class Test(NamedTuple):
    """One test of a suite, as collected on the reference."""

    id: str
    where: Location  # by its path in the suite
    title: str = ""  # the first line of its documentation
    weight: str = ""  # a number, as the suite has it
    time: float = 0  # its own limit, in seconds
    is_secret: bool = False  # The suite says that students must not see it.
    in_place_of_errors: str = ""  # all that a student is to be told of a failure
    uses: tuple[str, ...] | None = None  # what it did with the reference, in the language's terms
    can_set_score: bool = True  # Otherwise it earns its whole weight or nothing.
    after: After = After.NONE
    why_unaudited: str = ""  # how the reference fails its audit, if it does

    def limits(self, of_group: Limits) -> Limits:
        """Return the group's limits, with the test's own time limit if it has one."""
        return of_group._replace(time=self.time or of_group.time)

    @property
    def file(self) -> str:
        """The file that it was collected from. An inherited test is written in another."""
        return self.id.partition("::")[0]

    @property
    def parent(self) -> str:
        """The id of its class, or else its file."""
        return self.id.partition("[")[0].rpartition("::")[0]

    @property
    def name(self) -> str:
        """The id without its file."""
        return self.id.partition("::")[2]


class Statement(NamedTuple):
    where: Location
    source: str

    def quote(self) -> str:
        """Return the statement with its file and line, as feedback shows it."""
        place = f"{self.where.file} line {self.where.line}:"
        if "\n" in self.source:
            return "\n    ".join([place, *self.source.split("\n")])
        return f"{place}    {self.source}"


class TestStatus(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()  # while it ran, perhaps for want of an earlier test
    DISABLED = auto()  # The suite itself says that it does not count.


@dataclass(frozen=True)
class TestOutcome:
    """How a test ended. Of `code`, `missing` and `message`, the first that is set says why it failed."""

    status: TestStatus
    code: StepOutcome = field(default_factory=StepOutcome)  # what the code under test raised, met and printed
    missing: str = ""  # a name that it lacks
    message: str = ""
    error: str = ""  # the class of the test's own exception, unless that is a failed assertion
    statements: tuple[Statement, ...] = ()  # of the suite, at which it failed; the outermost first
    explanations: tuple[str, ...] = ()
    subject: str = ""  # the function that it called last
    score: float | None = None  # that it gave itself, out of its weight
    cpu_seconds: float = 0.0
    notes: tuple[str, ...] = ()  # about the submission
    uses: tuple[str, ...] = ()
    used_files: frozenset[str] = frozenset()  # of the suite
    listed_folders: frozenset[str] = frozenset()  # of the suite, whose entries the test has looked through
    leftover: str = ""  # a file of the suite that the reference writes too


class CollectedSuite(NamedTuple):
    tests: tuple[Test, ...] = ()
    errors: tuple[TestOutcome, ...] = ()
    info: ReferenceInfo = ReferenceInfo()
    used_files: frozenset[str] = frozenset()
    skipped_files: tuple[str, ...] = ()
    listed_folders: frozenset[str] = frozenset()
