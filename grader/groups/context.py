"""What a driver is given: while it reads its YAML, while it lists its cases, and while it runs them."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from grader.frameworks import FRAMEWORKS, SuiteRunners, default_framework
from grader.frameworks.framework import Framework, SuiteRunner
from grader.hooks.client import Hooks
from grader.hooks.messages import StepInputs
from grader.judge.crashes import CrashExplainer
from grader.languages import Feature, Language, Runner
from grader.model.assignment import Assignment, Entry, GeneratorCall
from grader.model.budget import Budget
from grader.model.checkers import Fault, Run
from grader.model.errors import AuthorError, CodeTimeout, Location, Problem
from grader.model.submission import Build, Submission
from grader.parsing.nodes import Node, Problems

if TYPE_CHECKING:
    from grader.languages.linters import Linters

T = TypeVar("T")
Values = dict[str, Any]  # what a generator gives for one case


class ParseContext(NamedTuple):
    assignment: Assignment  # without its groups
    languages: Mapping[str, Language]
    unreadable: set[str]  # names on lines of `api` that have an error
    code: Hooks
    problems: Problems

    @property
    def has_staff_files(self) -> bool:
        """A student bundle has no generators.py or evidence.py."""
        return not self.assignment.bundle_data

    def lacking(self, feature: Feature) -> list[str]:
        """The assignment's languages that do not have `feature`."""
        return [name for name, language in self.languages.items() if feature not in language.features]

    def require(self, feature: Feature, node: Node, what: str) -> None:
        """Note an error at `node` for each language that lacks what it needs."""
        for language in self.lacking(feature):
            advice = "Write other cases, or remove it from `entry`."
            self.problems.add(node.where, f"{what} cannot run on the {language} entry. {advice}")

    def framework(self, node: Node) -> Framework:
        """Return the test framework of the assignment's languages. Raise an error at `node` if they differ."""
        languages = {default_framework(language): name for name, language in self.languages.items()}
        if len(languages) > 1:
            both = " and the ".join(languages.values())
            raise node.error(f"The same tests cannot run on both the {both} entry. Make an assignment for each.")
        return next(iter(languages), FRAMEWORKS["pytest"])


class Solutions(Protocol):
    def reference(self, needed_at: Location) -> "BuiltSubmission":
        """The reference, built. Raises `ReferenceFails`."""

    def why_unusable(self, solution: Submission) -> str:
        """Why one of the course's solutions cannot be built whole, or nothing."""


class PlanContext:
    """Gives what only staff's files can tell or, in a student bundle, what they told when it was exported."""

    def __init__(self, assignment: Assignment, solutions: Solutions) -> None:
        self.assignment = assignment
        self.reference = solutions.reference
        self.why_unusable = solutions.why_unusable
        self.warnings: set[Problem] = set()
        self.visibilities: set[str] = set()  # that tests are marked with
        self.generated: list[list[Values]] = []
        self.has_generators = not assignment.bundle_data  # and a reference, which other inputs would need
        self._frozen = assignment.bundle_data
        self._code = Hooks.of(assignment)
        self._code.restart_generators()
        self._failures: dict[str, AuthorError] = {}  # so that a generator that hangs does so once
        self._kept: dict[object, Any] = {}

    def once(self, key: object, find_out: Callable[[], T]) -> T:
        """Return what `find_out` gave when a group first asked for `key`, or raise the same `AuthorError`."""
        if key not in self._kept:
            try:
                self._kept[key] = find_out()
            except AuthorError as error:
                self._kept[key] = error
        found: T | AuthorError = self._kept[key]
        if isinstance(found, AuthorError):
            raise found
        return found

    def generate(self, order: GeneratorCall) -> list[Values]:
        """The values of each case of `order`. Raises `AuthorError`."""
        if order.using in self._failures:
            raise self._failures[order.using]
        try:
            batch = self._frozen.generated[len(self.generated)] if self._frozen else self._code.generate(order)
        except AuthorError as error:
            self._failures[order.using] = error
            raise
        self.generated.append(batch)
        return batch

    def learn(self, find_out: Callable[[], Values]) -> Values:
        """What `find_out` gives, which must be plain data. It may use the reference."""
        (values,) = self._frozen.generated[len(self.generated)] if self._frozen else [find_out()]
        self.generated.append([values])
        return values


class Digests:
    """Of the files that only some cases depend on. Each is read when it is first asked for."""

    def __init__(self, assignment: Assignment) -> None:
        self.folder = assignment.folder
        self._assignment = assignment

    @cached_property
    def own_code(self) -> str:
        """The assignment's own code can import or read any file of its folder."""
        from grader.storage.digests import folder_digest

        return folder_digest(self.folder, without=("assignment.yaml", "public.yaml", "hidden.yaml"))

    @cached_property
    def reference(self) -> str:
        from grader.storage.digests import folder_digest

        return " ".join(folder_digest(self._assignment.reference / each.language) for each in self._assignment.entries)


class Checks:
    """The assignment's own code, for the slots of one grader.

    Calls that wait behind one that hangs fail with it, or each would take the whole limit in turn.
    """

    def __init__(self, assignment: Assignment) -> None:
        self.code = Hooks.of(assignment)
        self.data = assignment.folder / "data"
        self.api = assignment.api
        self._lock = threading.Lock()
        self._timeout: CodeTimeout | None = None

    def check(self, name: str, run: Run, reference: Run | None) -> Fault | None:
        return self._in_turn(lambda: self.code.check(name, run, reference))

    def adapt(self, name: str, inputs: StepInputs, run: Run | None) -> StepInputs | Run | None:
        return self._in_turn(lambda: self.code.adapt(name, inputs, run))

    def search(self, pattern: str, text: str, flags: int) -> int | None:
        return self._in_turn(lambda: self.code.search(pattern, text, flags))

    def _in_turn(self, call: Callable[[], T]) -> T:
        earlier = self._timeout
        with self._lock:
            if self._timeout and self._timeout is not earlier:
                raise self._timeout
            try:
                return call()
            except CodeTimeout as error:
                self._timeout = error
                raise


@dataclass(frozen=True, eq=False)
class BuiltSubmission:
    """A submission that has been built. It is good until its runner builds the next one."""

    assignment: Assignment
    entry: Entry
    language: Language
    submission: Submission
    runner: Runner
    build: Build
    checks: Checks
    confined: bool
    linters: Callable[[], "Linters"]
    suite_runners: SuiteRunners
    budget: Budget = field(default_factory=Budget)
    _kept: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    _keeping: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def once(self, key: object, find_out: Callable[[], T]) -> T:
        """For what several cases need, on whichever slots."""
        with self._keeping:
            if key not in self._kept:
                self._kept[key] = find_out()
            found: T = self._kept[key]
            return found

    def suite_runner(self, framework: Framework) -> SuiteRunner:
        """Return what runs that framework's suites on this submission."""
        return self.suite_runners.get(framework, self.runner)

    @cached_property
    def accidents(self) -> CrashExplainer:
        names = tuple(PurePath(name).name for name in self.assignment.files)
        return CrashExplainer(
            self.build, self.language.terms, self.confined, names, self.language.typed_command(self.entry)
        )
