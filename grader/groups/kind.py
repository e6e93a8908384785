"""`GroupKind`, which every kind of group implements, and the optional protocols, which callers find by `isinstance`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext, RunContext
from grader.model.assignment import (
    Allowance,
    Assignment,
    Group,
    Limits,
    ManualItem,
    RunSettings,
    ScoringMode,
    bundle_key,
)
from grader.model.errors import Location
from grader.model.hints import Hint
from grader.model.observation import Answer, Observation
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.submission import Submission
from grader.model.verify_checks import VerifyCheck
from grader.parsing.nodes import Node

Spec = TypeVar("Spec")  # a kind's own description of one case


class GroupSyntax(NamedTuple):
    """The YAML that a kind of group accepts."""

    key: str  # that selects the kind
    extra_keys: tuple[str, ...] = ()  # that only this kind accepts
    scoring_modes: tuple[ScoringMode, ...] = (ScoringMode.POINTS, ScoringMode.PENALTY, ScoringMode.BONUS)
    points_optional: bool = False  # Without `points`, `cases` gives its cases a copy of the group that has them.
    template_may_pass: bool = False  # `verify` lets the starter code earn its points.


class GroupNeeds(NamedTuple):
    """What one group needs in order to be graded. It is known as soon as the YAML is parsed."""

    entry: bool = True  # If false, the cases run even if the entry is missing or does not build.
    runs_code: bool = True  # The cases run student code.
    test_framework: bool = False  # The cases run in the language's own test framework.
    limits: tuple[Limits, ...] = ()  # of the cases, where they may differ from the group's
    call_settings: tuple[RunSettings, ...] = ()  # under which the cases load the code, to call it
    packages: tuple[str, ...] = ()  # Python distributions, which a platform's bundle must carry
    programs: tuple[str, ...] = ()  # besides the language's own
    files: tuple[str, ...] = ()  # that the YAML names, by path in the assignment's folder
    files_hold_cases: bool = False  # Each of `files` holds cases, and a public group hands it out whole.
    faulty_solutions: tuple[str, ...] = ()  # by name. A student bundle has none, so cannot award the group's points.
    manual: ManualItem | None = None  # if a person gives the points


@dataclass(frozen=True, eq=False, slots=True)
class Case(Generic[Spec]):
    """One thing that gets a verdict."""

    kind: "GroupKind[Spec]"  # that runs it: the group's kind, except for a doctest under `tests`
    group: "LoadedGroup"
    key: str  # unique in the assignment, and the same whichever cases are selected
    name: str
    where: Location
    limits: Limits
    share: Fraction  # of its group's points
    spec: Spec
    points_per_weight: Fraction = Fraction(0)  # what one unit of `Judgement.extra` is worth
    hints: tuple[Hint, ...] = ()  # that replace the group's hint, in order of preference
    step_hints: tuple[Hint, ...] = ()  # by the index of the step that fails; preferred to `hints`
    setup_key: tuple[object, ...] | None = None  # equal for cases that load the code and call `setup` alike
    needs_answer: bool = False  # from the reference, so its kind is `UsesReference`
    labels: tuple[str | int, ...] = ()  # that identify it in its group, where `name` may repeat or is derived

    @property
    def bundle_key(self) -> str:
        """The key under which a student bundle stores the reference's answer to this case."""
        return bundle_key(self.group.name, *(self.labels or [self.name]))

    def hint_for(self, judgement: Judgement) -> str:
        """Return the most specific of the author's hints that fits this failure, or "" if none does."""
        hints = self.hints or (self.group.hint,)
        if self.step_hints:
            hints = (self.step_hints[judgement.feedback.step], *hints)
        for hint in hints:
            if text := next((hint[key] for key in judgement.hint_keys if key in hint), ""):
                return text
        return ""


@dataclass(frozen=True)
class CaseOutcome:
    """What running a case showed, before it is scored."""

    judgement: Judgement
    cpu_seconds: float = 0.0
    observation: Observation | None = None  # of a failed case, for allowances and diagnosis
    allowed_by: tuple[frozenset[Allowance], ...] = ()  # each smallest set of allowances with which it passes
    notes: tuple[str, ...] = ()  # for the result as a whole, even if the case is hidden
    is_stuck: bool = False  # Loading the code or calling `setup` went over a limit.
    hold_if_allowed: Feedback | None = None  # why the pass that allowances give it must be held, if it must

    @classmethod
    def pending(cls, item: ManualItem) -> Self:
        """Return the outcome of a manual item that nobody has marked yet."""
        return cls(Judgement(Verdict.PENDING, Feedback(item.task)))

    def with_feedback(self, feedback: Feedback) -> Self:
        """Return a copy with another message, and the same verdict."""
        return replace(self, judgement=replace(self.judgement, feedback=feedback))


class BundleParts(NamedTuple):
    """What a student bundle must hold for a public group, besides its YAML. Paths are in the assignment's folder."""

    files: tuple[str, ...] = ()  # to copy whole
    functions: tuple[str, ...] = ()  # of checks.py
    contents: Mapping[str, str | bytes] = {}  # by path, with what is hidden cut out


@runtime_checkable
class GroupKind(Protocol[Spec]):
    """A kind of group, such as `tests` or `lint`. An instance is the parsed content of one group, and is picklable."""

    syntax: ClassVar[GroupSyntax]
    needs: GroupNeeds

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Parse the kind's own YAML keys. Add mistakes to `ctx.problems`, or raise `YamlError`."""

    def cases(self, group: "LoadedGroup", ctx: PlanContext) -> list[Case[Any]]:
        """List the group's cases, without any student's code; by default it is one case. May raise `AuthorError`."""
        return [Case(group.kind, group, str(group.number), group.name, group.where, group.limits, Fraction(1), None)]

    def run(self, case: Case[Spec], ctx: RunContext) -> CaseOutcome:
        """Run one case on a submission, and judge it. Each slot may call this from a thread of its own."""

    def cache_key(self, case: Case[Spec], digests: Digests) -> tuple[object, ...]:
        """Return all that the outcome depends on, besides the submission, the limits and the assignment's settings.

        A regrade reuses the cached outcome while these values stay the same.
        """


AnyKind = GroupKind[Any]
LoadedGroup = Group[AnyKind]  # for code that uses `Group.kind`, which is only an `object` to the layers below
LoadedAssignment = Assignment[AnyKind]


@runtime_checkable
class UsesReference(Protocol[Spec]):
    """A kind whose cases may take their expected values from the reference solution."""

    def answer(self, case: Case[Spec], reference: BuiltSubmission, slot: int) -> Answer:
        """Run the case on the reference, and return what it did. Raise `ReferenceFails` if it fails the case."""

    def public_answer(self, case: Case[Spec], answer: Answer) -> Answer:
        """Return the part of the reference's answer that a student bundle needs to judge the case."""


@runtime_checkable
class Auditing(Protocol[Spec]):
    """A kind whose cases share a process with student code, which could forge a pass."""

    def audit(self, case: Case[Spec], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
        """Return the outcome if a second, isolated run confirms its points, and otherwise a held one."""


@runtime_checkable
class Allowing(Protocol[Spec]):
    """A kind to whose cases the assignment's allowances apply."""

    def apply_allowances(self, case: Case[Spec], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
        """Return a failed case's outcome with `allowed_by` filled in, running it again where its inputs change."""


@runtime_checkable
class Diagnosing(Protocol[Spec]):
    """A kind that can explain a failure better by running part of the case again."""

    def diagnose(self, case: Case[Spec], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
        """Return a failed case's outcome with better advice, and the same verdict."""


@runtime_checkable
class Shrinking(Protocol[Spec]):
    """A kind that can show a failure on a smaller input."""

    def can_shrink(self, case: Case[Spec], outcome: CaseOutcome) -> bool:
        """Return whether this is a failure on an input that `shrink` can vary."""

    def shrink(
        self, case: Case[Spec], outcome: CaseOutcome, built: BuiltSubmission, reference: Callable[[], BuiltSubmission]
    ) -> CaseOutcome:
        """Return the outcome with the feedback for the smallest input that fails alike, and the same verdict."""


@runtime_checkable
class Exportable(Protocol[Spec]):
    """A kind whose public groups need files or checkers in a student bundle."""

    def bundle_parts(self, cases: Sequence[Case[Spec]]) -> BundleParts:
        """Return what a student bundle needs to run these, the group's public cases."""


@runtime_checkable
class Verifiable(Protocol[Spec]):
    """A kind that adds checks of its own to `grader verify`."""

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[Spec]], answers: Mapping[str, Answer]
    ) -> Iterator[VerifyCheck]:
        """Check all of the assignment's cases of this kind together, without running any."""


@runtime_checkable
class GradesOtherFiles(Protocol):
    """A kind that grades files handed in beside the code, such as the student's own tests, and not the code."""

    patterns: tuple[str, ...]  # of the names of those files

    def graded_files(self, submission: Submission) -> tuple[str, ...]:
        """Return the paths of the files that it grades, none of which may be taken for the entry."""

    def why_unverifiable(self, reference: Submission) -> str:
        """Return why `verify` cannot expect the reference to pass the group, or "" if it can."""
