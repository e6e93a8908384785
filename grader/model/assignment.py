"""An assignment, as its author wrote it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from grader.model.errors import Problem, Where
from grader.model.observation import Outcome
from grader.model.text import clip
from grader.model.values import Kind, Ref, Signature, show

BUNDLE_FOLDER = "public_cases"  # in a student bundle, what `testcases/<id>` is in a course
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
    relative: float = 0.0

    def accepts(self, expected: float, got: float) -> bool:
        return math.isclose(expected, got, rel_tol=self.relative, abs_tol=self.absolute)


EXACT = Tolerance()
DEFAULT_TOLERANCE = Tolerance(1e-9, 1e-9)


@dataclass(frozen=True, slots=True)
class Step:
    """One call, or (without a signature) one run of the program, and what is expected of it."""

    where: Where
    signature: Signature | None = None
    receiver: str = ""  # the `s` of `s.push`
    args: Mapping[str, Any] = field(default_factory=dict)  # in the signature's order
    bind: str = ""
    stdin: str = ""
    argv: tuple[str, ...] = ()
    returns: tuple[Any, ...] = ()  # the one expected value, or nothing: None is a value
    tolerance: Tolerance = DEFAULT_TOLERANCE
    raises: str = ""
    stdout: str | None = None
    exit_code: int | None = None
    must_fail: bool = False  # with any exit status but 0
    unchanged: tuple[str, ...] = ()
    writes: Mapping[str, str | None] = field(default_factory=dict)  # None: for the checker to judge
    check: str = ""
    hint: str = ""  # replaces the case's hint when this step fails
    oracle: bool = False  # expect what the reference gives
    asks_reference: bool = False  # the checker wants to see what the reference gives
    reference: Outcome | None = None

    @property
    def title(self) -> str:
        return self.signature.name if self.signature else "the program"

    @property
    def acts_in_place(self) -> bool:
        """Whether what the reference does to the arguments is the expected answer."""
        return self.oracle and self.signature is not None and self.signature.returns.kind is Kind.NONE

    @property
    def watched(self) -> tuple[str, ...]:
        """The arguments whose values after the call are needed."""
        return tuple(
            name
            for name, declared in (self.signature.parameters if self.signature else ())
            if declared.kind not in (Kind.OBJECT, Kind.INPUT)
            and (name in self.unchanged or self.acts_in_place or isinstance(self.args[name], Ref))
        )

    def describe(self, length: int = 1200) -> str:
        """The step as a student would type it."""
        if self.signature is None:
            command = "the program" + "".join(f" {show(word, length)}" for word in self.argv)
            return f"{command} with input {show(self.stdin, length)}" if self.stdin else command
        name = self.signature.name
        name = f"{self.receiver}.{name.partition('.')[2]}" if self.receiver else name
        call = f"{name}({', '.join(show(value, length) for value in self.args.values())})"
        call += f" with input {show(self.stdin, length)}" if self.stdin else ""
        return f"{self.bind} = {call}" if self.bind else call


class Generate(NamedTuple):
    where: Where
    using: str
    cases: int
    seed: int
    options: Mapping[str, Any]
    valid: str = ""


@dataclass(frozen=True, slots=True)
class Case:
    """An entry of `tests`. With `generate` it is the pattern of several cases, until the engine expands it."""

    where: Where
    name: str
    steps: tuple[Step, ...]
    limits: Limits
    hint: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    generate: Generate | None = None

    @property
    def title(self) -> str:
        return self.name or clip("; ".join(step.describe(60) for step in self.steps[:4]), 90)


class RuleKind(StrEnum):
    RECURSIVE = "recursive"
    NOT_RECURSIVE = "not_recursive"
    FORBID = "forbid"
    REQUIRE = "require"
    IMPORTS = "imports"
    MAX_LINES = "max_lines"
    FILES = "files"
    HEADER = "header"


class Rule(NamedTuple):
    kind: RuleKind
    names: tuple[str, ...] = ()
    number: int = 0  # `max_lines`, or `at_most` beside `forbid`
    except_in: tuple[str, ...] = ()
    language: str = ""


class Worth(StrEnum):
    """What a group does to the grade. The values are the YAML keys."""

    POINTS = "points"
    PENALTY = "penalty"
    BONUS = "bonus"
    NOTE = "note"


@dataclass(frozen=True)
class Group:
    where: Where
    name: str
    hidden: bool
    worth: Worth
    amount: Fraction
    limits: Limits
    cases: tuple[Case, ...] = ()
    all_or_nothing: bool = False
    rule: Rule | None = None
    manual: str = ""
    evidence: str = ""
    hint: str = ""


class Entry(NamedTuple):
    """Where a submission in one language starts."""

    language: str
    name: str  # a file, or a Java class
    build: str = ""  # for any other language: a shell command, and the words that run the program
    run: tuple[str, ...] = ()

    @property
    def file(self) -> str:
        return f"{self.name.replace('.', '/')}.java" if self.language == "java" and not self.run else self.name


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

    def is_late(self, time: datetime | None) -> bool:
        return bool(time and self.due and (time - self.due).total_seconds() > self.grace)

    def penalty(self, time: datetime | None, flagged: bool, points: Fraction) -> Fraction:
        """Work that is only flagged as late, with no time, gets the least penalty."""
        periods = int(flagged or self.is_late(time))
        if periods and time and self.due and self.per:
            periods = math.ceil((time - self.due).total_seconds() / self.per)
        return min(periods * self.cost.of(points), self.most.of(points))


class HandIn(NamedTuple):
    """What `grader check` holds an archive to."""

    names: tuple[str, ...]
    files: tuple[str, ...]
    layout: Mapping[str, str]  # where the entry lies, by language


class Frozen(NamedTuple):
    """What a student bundle knows of the parts that it lacks."""

    id: str
    hidden_points: Fraction
    manual_points: Fraction  # of hidden.yaml
    generated: list[list[dict[str, Any]]]
    answers: Mapping[str, list[Outcome | None]]


@dataclass(frozen=True)
class Assignment:
    id: str
    folder: Path
    title: str
    entries: tuple[Entry, ...]
    api: Mapping[str, Signature]
    limits: Limits
    groups: tuple[Group, ...]
    files: tuple[str, ...] = ()
    setup: str = ""
    lenient: bool = True
    cut_at: str = ""
    packages: tuple[str, ...] = ()
    handin: HandIn = field(default_factory=lambda: HandIn((), (), {}))
    mutant_floor: Fraction = Fraction(90)  # per cent
    frozen: Frozen | None = None
    policy: Policy = field(default_factory=Policy)
    warnings: tuple[Problem, ...] = ()  # about what is accepted, but has no effect
    code_time: float = CODE_TIME
    code: object = field(default=None, compare=False, repr=False)  # for `AuthorCode.of`

    @property
    def points(self) -> Fraction:
        """Automatic and manual together."""
        return sum((group.amount for group in self.groups if group.worth is Worth.POINTS), Fraction(0))

    @property
    def automatic_points(self) -> Fraction:
        return sum((g.amount for g in self.groups if g.worth is Worth.POINTS and not g.manual), Fraction(0))

    @property
    def course(self) -> Path:
        return self.folder.parent.parent

    @property
    def reference(self) -> Path:
        return self.course / "reference" / self.id

    @property
    def template(self) -> Path:
        return self.course / "student_template" / self.id

    def data_files(self) -> dict[str, bytes]:
        """What lies in each case's working folder, by name."""
        return {Path(name).name: (self.folder / name).read_bytes() for name in self.files}
