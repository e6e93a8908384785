"""An assignment, as its author wrote it."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from grader.model.actions import Action, Call
from grader.model.api import Api, Signature
from grader.model.errors import Location, Problem
from grader.model.hints import Hint
from grader.model.observation import Answer
from grader.model.policy import Policy
from grader.model.result import RubricLine

# The type of `Group.kind`, which `grader.groups` defines. Python 3.11 cannot give a type variable a default.
if TYPE_CHECKING:
    import typing_extensions

    KindT = typing_extensions.TypeVar("KindT", covariant=True, default=object)
else:
    KindT = TypeVar("KindT", covariant=True)

BUNDLE_FOLDER = "public_cases"  # in a student bundle, what `testcases/<id>` is in a course
HIDDEN_FOLDER = "hidden"  # in an assignment's folder, what only hidden cases may use
YAML_FILES = ("assignment.yaml", "public.yaml", "hidden.yaml")
DEFINITION_FILES = (*YAML_FILES, "checks.py", "generators.py", "evidence.py")
DEFAULT_CODE_TIME = 30.0  # seconds for one call of an assignment's own code


class Limits(NamedTuple):
    """The resources that one case may use, and how many time-outs end a group. Sizes are in bytes."""

    time: float = 10.0  # seconds of CPU
    memory: int = 512 * 2**20
    output: int = 2**20
    disk: int = 64 * 2**20
    processes: int = 64
    timeouts: int = 3

    @property
    def wall(self) -> float:
        """The seconds that a case may compute or sleep. Waiting for a busy CPU is not counted."""
        return 2 * self.time + 1


class Tolerance(NamedTuple):
    """How far two floats may differ. It is enough to be within either bound."""

    absolute: float = 0.0
    relative: float = 0.0  # a share of the expected number, as on Kattis

    def accepts(self, expected: float, got: float) -> bool:
        """Return whether `got` is close enough to `expected`. An infinity matches only itself."""
        if math.isinf(expected) or math.isinf(got):
            return expected == got
        return abs(got - expected) <= max(self.absolute, self.relative * abs(expected))


EXACT = Tolerance()
DEFAULT_TOLERANCE = Tolerance(1e-9, 1e-9)


class RunSettings(NamedTuple):
    limits: Limits
    files: Mapping[str, str | bytes] = {}  # for its working folder, besides the assignment's own
    hidden: bool = False  # It will see hidden inputs.
    can_start_over: bool = False  # The caller can repeat all its requests on a new instance.


class GeneratorCall(NamedTuple):
    """The key `generate`: which function of generators.py makes the inputs of how many cases."""

    where: Location
    using: str  # the function's name
    cases: int
    seed: int
    options: Mapping[str, Any]
    valid: str = ""  # the name of the function that says which inputs shrinking may try


class ScoringMode(StrEnum):
    """What a group does to the grade. The values are the YAML keys."""

    POINTS = "points"
    PENALTY = "penalty"
    BONUS = "bonus"
    NOTE = "note"


class ManualItem(NamedTuple):
    """What a person needs to mark a group."""

    task: str  # what to look for
    rubric: tuple[RubricLine, ...] = ()
    evidence: str = ""  # the function in evidence.py that gathers facts for the marker, if any


@dataclass(frozen=True)
class Group(Generic[KindT]):
    """A named set of cases, and what it adds to the grade or takes from it."""

    where: Location
    number: int  # its position, with the public groups first
    name: str
    hidden: bool
    scoring_mode: ScoringMode
    amount: Fraction
    limits: Limits
    kind: KindT  # the parsed content: its `tests`, its `rule`, and so on
    all_or_nothing: bool = False
    hint: Hint = field(default_factory=dict)
    manual: ManualItem | None = None  # if a person gives the points
    requires: tuple[int, ...] = ()  # the numbers of earlier groups, which must pass for this one to count
    is_weighed: bool = False  # Its points are the sum of its cases' weights, which only a plan knows.


class Entry(NamedTuple):
    """The key `entry` for one language: the file or class at which a submission starts."""

    language: str
    name: str  # as written: a file, or a class
    file: str
    build: str = ""  # for an entry with commands: a shell command, and the words that run the program
    run: tuple[str, ...] = ()
    hidden_build: str = ""  # the command of the second build, which only hidden cases use
    hidden_sources: tuple[str, ...] = ()  # that join that build, by their paths from the hidden folder


class Allowance(NamedTuple):
    """A common mistake that the grader works around in every case, and charges for once."""

    where: Location
    name: str
    cost: Fraction
    using: str  # a function in checks.py


class HandInRules(NamedTuple):
    """The key `handin`: the archive names, files and layout that `grader check` requires."""

    names: tuple[str, ...]
    files: tuple[str, ...]
    layout: Mapping[str, str]  # where the entry lies, by language


class BundleData(NamedTuple):
    """What a student bundle stores in place of the hidden groups, the generators and the reference."""

    id: str
    hidden_points: Fraction
    manual_points: Fraction  # of hidden.yaml
    generated: Mapping[str, list[dict[str, Any]]]  # by `bundle_key`, as are the answers
    answers: Mapping[str, Answer]
    own_names: tuple[str, ...] = ()  # as `Language.own_names` gives them
    template: Mapping[str, str] = {}  # as in `Template.digests`
    is_positional: bool = False  # Format 1: `generated` is keyed by order of use, and `answers` by `Case.key`.


def bundle_key(group_name: str, *labels: str | int) -> str:
    """Return the key under which a student bundle stores the data of a public group, or of the case with `labels`."""
    return json.dumps([group_name, *labels])


class LoadToken:
    """The identity of one loading of an assignment. Copies made with `replace` share it, and so share their hooks."""


@dataclass(frozen=True)
class Assignment(Generic[KindT]):
    """An assignment's settings and groups, as loaded from its folder."""

    id: str
    folder: Path
    title: str
    entries: tuple[Entry, ...]
    api: Api
    limits: Limits
    groups: tuple[Group[KindT], ...]
    files: tuple[str, ...] = ()
    provided: str = ""  # a folder inside `folder`
    allowances: tuple[Allowance, ...] = ()
    setup: str = ""
    calls_code: bool = False  # The code is loaded for calls, and not only run as a program.
    has_suites: bool = False  # Tests in a language's own framework use the code, and load it in their own way.
    lenient: bool = True
    cut_at: str = ""
    packages: tuple[str, ...] = ()
    handin: HandInRules = field(default_factory=lambda: HandInRules((), (), {}))
    mutant_floor: Fraction = Fraction(90)  # per cent
    bundle_data: BundleData | None = None  # set only in a student bundle
    policy: Policy = field(default_factory=Policy)
    inherited: Mapping[str, str] = field(default_factory=dict)  # YAML from course.yaml, by a key like `per`
    warnings: tuple[Problem, ...] = ()  # about what is accepted, but has no effect
    code_time: float = DEFAULT_CODE_TIME
    load_token: LoadToken = field(default_factory=LoadToken, compare=False, repr=False)

    @property
    def points(self) -> Fraction:
        """The maximum points, automatic and manual together."""
        return sum((group.amount for group in self.groups if group.scoring_mode is ScoringMode.POINTS), Fraction(0))

    @property
    def automatic_points(self) -> Fraction:
        """The maximum points, without those that a person gives."""
        scored = [group for group in self.groups if group.scoring_mode is ScoringMode.POINTS]
        return sum((group.amount for group in scored if not group.manual), Fraction(0))

    @property
    def course(self) -> Path:
        """The course's folder, which holds `testcases`, `reference` and `student_template`."""
        return self.folder.parent.parent

    @property
    def reference(self) -> Path:
        """The folder of the course's own solution."""
        return self.course / "reference" / self.id

    @property
    def template(self) -> Path:
        """The folder of the students' starter code."""
        return self.course / "student_template" / self.id

    def with_own_hooks(self) -> Self:
        """Return a copy whose hooks run in another process, for a grader that works beside others."""
        return replace(self, load_token=LoadToken())

    def setup_before(self, first: Action | None) -> Signature | None:
        """Return the `setup` function to call before a case's `first` action; None if there is none, or it is that."""
        setup = self.api.functions.get(self.setup)
        return None if isinstance(first, Call) and first.signature == setup else setup

    def is_handed_to_code(self, name: str) -> bool:
        """Return whether student code can read a file, given by its path in the assignment's folder."""
        is_provided = bool(self.provided) and Path(name).is_relative_to(self.provided)
        return is_provided or Path(name) in map(Path, self.files)
