"""What a driver provides. docs/development.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from grader.groups.context import BuiltSubmission, Checks, Digests, ParseContext, PlanContext
from grader.model.assignment import Allowance, Assignment, Group, Limits, RunSettings, ScoringMode
from grader.model.errors import Location
from grader.model.observation import Answer, Observation
from grader.model.result import Evidence, Judgement, Picture, RubricLine
from grader.model.submission import Submission
from grader.model.verify_checks import VerifyCheck
from grader.parsing.nodes import Node

T = TypeVar("T")


@dataclass(frozen=True, eq=False, slots=True)
class Case(Generic[T]):
    """One thing that gets a verdict. `spec` is the driver's own description of it."""

    group: Group
    key: str  # the same whichever cases are selected
    name: str
    where: Location
    limits: Limits
    share: Fraction  # of its group's points
    spec: T
    own_driver: "GroupKind[T] | None" = None  # for a case of another kind than its group
    points_per_weight: Fraction = Fraction(0)  # what one unit of `Judgement.extra` is worth

    @property
    def driver(self) -> "GroupKind[T]":
        return self.own_driver or kind_of(self.group)


def only_case(group: Group) -> Case[None]:
    """The case of a group that passes or fails as a whole."""
    return Case(group, str(group.number), group.name, group.where, group.limits, Fraction(1), None)


class CaseOutcome(NamedTuple):
    """What running a case showed."""

    judgement: Judgement
    cpu_seconds: float = 0.0
    observation: Observation | None = None  # of a failed case, for the stages that look at it again
    allowed_by: tuple[frozenset[Allowance], ...] = ()  # each set of allowances with which it would pass
    notes: tuple[str, ...] = ()  # for the result as a whole, even if the case is hidden
    is_stuck: bool = False  # Loading or `setup` passed a limit.
    untried: frozenset[Allowance] = frozenset()  # They change the inputs, so need another run.


class BundleNeeds(NamedTuple):
    """What a student bundle must hold for a public group, besides its YAML."""

    files: tuple[str, ...] = ()  # by path in the assignment's folder
    functions: tuple[str, ...] = ()  # in checks.py
    contents: Mapping[str, str | bytes] = {}  # by path too: what students get of a file that may have been cut


class GroupKind(ABC, Generic[T]):
    """One kind of group. An object of a subclass is the content of one group, and must be picklable.

    A kind needs `key`, `read`, `cases` and `run`. The other methods are for what only some kinds can do.
    """

    key: ClassVar[str]  # that makes a group one of this kind
    other_keys: ClassVar[tuple[str, ...]] = ()  # that only a group of this kind may have
    worths: ClassVar[tuple[ScoringMode, ...]] = (ScoringMode.POINTS, ScoringMode.PENALTY, ScoringMode.BONUS)
    is_manual: ClassVar[bool] = False  # A person gives the points.
    runs_code: ClassVar[bool] = True
    grades_the_code: ClassVar[bool] = True  # and not, for example, the student's tests
    grades_style: ClassVar[bool] = False  # Even a template may pass it.
    is_suite: ClassVar[bool] = False  # It runs tests in the language's own framework.
    has_cases_in_files: ClassVar[bool] = False  # Each file that it names holds cases, and students get it whole.
    can_find_points: ClassVar[bool] = False  # `points` may be left out; `cases` then gives its cases a group with them.

    @property
    def needs_entry(self) -> bool:
        """Otherwise it is run even if the entry is missing, or does not build."""
        return self.grades_the_code

    @classmethod
    @abstractmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        """Read the group's own keys. Mistakes go into `reader.problems`, or are raised as `AuthoringError`."""

    @abstractmethod
    def cases(self, group: Group, planner: PlanContext) -> list[Case[T]]:
        """List the cases, without any student's code. May raise `AuthorError`."""

    @abstractmethod
    def run(self, case: Case[T], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        """Judge one case. `answer` is what `self.answer` gave, or empty. Each slot may have a thread of its own."""

    def audit(self, case: Case[T], finding: CaseOutcome, program: BuiltSubmission, slot: int) -> CaseOutcome:
        """Return the finding, or a held one if it claims points that the code could have forged."""
        return finding

    def depends_on(self, case: Case[T], digests: Digests) -> tuple[object, ...] | None:
        """All that the case's finding depends on, besides the submission, its limits and the assignment's settings.

        A class keeps the finding while these values stay the same. With None, the case is run every time.
        """
        return None

    def prelude(self, case: Case[T], assignment: Assignment) -> tuple[object, ...] | None:
        """Equal for cases whose loading and `setup` go the same way. None if it has neither."""
        return None

    def hint(self, case: Case[T], judgement: Judgement) -> str:
        return case.group.hint.text_for(judgement.hint_keys)

    def without_running(self, finding: CaseOutcome) -> CaseOutcome:
        """The finding for a case that cannot be run, where `finding` says why."""
        return finding

    def limits(self, group: Group) -> Iterable[Limits]:
        """All the limits that its cases have."""
        return [group.limits]

    def call_conditions(self, group: Group) -> Iterable[RunSettings]:
        """The conditions under which its cases load the code for calls."""
        return ()

    def needs_answer(self, case: Case[T]) -> bool:
        return False

    def answer(self, case: Case[T], reference: BuiltSubmission, slot: int) -> Answer:
        """What the reference does. Raises `ReferenceFails` if that cannot serve as the answer."""
        raise NotImplementedError

    def try_allowances(
        self, case: Case[T], finding: CaseOutcome, program: BuiltSubmission, answer: Answer
    ) -> CaseOutcome:
        """The finding of a failed case, with `allowed_by` and `untried` filled in. It runs no student code."""
        return finding

    def retry(
        self, case: Case[T], finding: CaseOutcome, program: BuiltSubmission, answer: Answer, slot: int
    ) -> CaseOutcome:
        """The finding, after running the case again for the allowances that are `untried`."""
        return finding

    def diagnose(
        self, case: Case[T], finding: CaseOutcome, program: BuiltSubmission, answer: Answer, slot: int
    ) -> CaseOutcome:
        """The finding of a failed case, with better advice. The verdict stays."""
        return finding

    def can_shrink(self, case: Case[T], finding: CaseOutcome) -> bool:
        return False

    def shrink(
        self, case: Case[T], finding: CaseOutcome, program: BuiltSubmission, reference: Callable[[], BuiltSubmission]
    ) -> CaseOutcome:
        """The same failure, shown on a smaller input. The verdict stays."""
        return finding

    def task(self) -> str:
        """What whoever marks the group should look for."""
        return ""

    def rubric(self) -> tuple[RubricLine, ...]:
        return ()

    def evidence_depends_on(self, digests: Digests) -> tuple[object, ...] | None:
        """As `depends_on`. None if the group has no evidence."""
        return None

    def evidence(
        self, group: Group, submission: Submission, program: BuiltSubmission | None, checks: Checks
    ) -> list[Evidence | Picture]:
        """Facts for whoever marks the group. There is no `program` if the submission cannot be run."""
        return []

    def bundle_needs(self, cases: Sequence[Case[T]]) -> BundleNeeds:
        return BundleNeeds()

    def named_files(self) -> tuple[str, ...]:
        """Return the files of the assignment's folder that the group's YAML names."""
        needs = self.bundle_needs(())
        return (*needs.files, *needs.contents)

    def points_outside_bundle(self, group: Group) -> Fraction:
        """Those of a public group that cannot be tried in a student bundle."""
        return Fraction(0)

    def packages(self) -> Iterable[str]:
        """The distributions that it needs, which a platform's bundle must carry."""
        return ()

    def programs(self) -> Iterable[str]:
        """The programs that it needs besides the language's own."""
        return ()

    def patterns_besides_code(self) -> tuple[str, ...]:
        """What `files_besides_code` looks for."""
        return ()

    def files_besides_code(self, submission: Submission) -> tuple[str, ...]:
        """The paths of a submission that it grades, none of which is to be taken for the entry."""
        return ()

    def lacks(self, reference: Submission) -> str:
        """Why `verify` cannot expect the reference to pass this group, if it cannot."""
        return ""

    def faulty_solutions(self) -> Iterable[str]:
        """The names of those that it uses itself, so that they need not fail any group."""
        return ()

    def public_answer(self, case: Case[T], answer: Answer) -> Answer:
        """No more of the reference's answer than a student bundle needs."""
        return answer

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[T]], answers: Mapping[str, Answer], checks: Checks
    ) -> Iterator[VerifyCheck]:
        """What `grader verify` can tell from all the cases of this kind, without running any."""
        return iter(())


def kind_of(group: Group) -> GroupKind[Any]:
    assert isinstance(group.driver, GroupKind)
    return group.driver
