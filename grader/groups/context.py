"""What a `GroupKind` is given while it parses its YAML, lists its cases, and runs them."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from grader.frameworks import FRAMEWORKS, SuiteRunners, default_framework
from grader.frameworks.framework import Framework, SuiteRunner
from grader.hooks.client import Hooks
from grader.judge.crashes import CrashExplainer
from grader.languages import Feature, Language, Runner
from grader.model.assignment import YAML_FILES, Assignment, Entry, GeneratorCall
from grader.model.budget import Budget
from grader.model.errors import AuthorError, Location, Problem
from grader.model.observation import Answer
from grader.model.submission import Build, Submission
from grader.parsing.nodes import Node, Problems
from grader.storage.digests import folder_digest

if TYPE_CHECKING:
    from grader.languages.linters import Linters

T = TypeVar("T")
Values = dict[str, Any]  # plain data, such as what a generator gives for one case


class ParseContext(NamedTuple):
    """What `GroupKind.parse` knows of the rest of the assignment."""

    assignment: Assignment  # without its groups
    languages: Mapping[str, Language]
    invalid_api_names: set[str]  # on lines of `api` that have an error
    hooks: Hooks
    problems: Problems

    @property
    def has_staff_files(self) -> bool:
        """False in a student bundle, which has no reference, generators.py or evidence.py."""
        return not self.assignment.bundle_data

    def languages_without(self, feature: Feature) -> list[str]:
        """Return the names of the assignment's languages that lack `feature`."""
        return [name for name, language in self.languages.items() if feature not in language.features]

    def require(self, feature: Feature, node: Node, what: str) -> None:
        """Add an error at `node` for each of the assignment's languages that lacks `feature`, which `what` needs."""
        for language in self.languages_without(feature):
            advice = "Write other cases, or remove it from `entry`."
            self.problems.add(node.where, f"{what} cannot run on the {language} entry. {advice}")

    def framework(self, node: Node) -> Framework:
        """Return the test framework of the assignment's languages. Raise an error at `node` if they differ."""
        languages = {default_framework(language): name for name, language in self.languages.items()}
        if len(languages) > 1:
            both = " and the ".join(languages.values())
            raise node.error(f"The same tests cannot run on both the {both} entry. Make an assignment for each.")
        return next(iter(languages), FRAMEWORKS["pytest"])


class SolutionBuilder(Protocol):
    """Builds the reference and the faulty solutions, for kinds that need them to list their cases."""

    def build_reference(self, needed_at: Location) -> "BuiltSubmission":
        """Build and return the reference. Raise `ReferenceFails`, with the place `needed_at`, if that fails."""

    def why_unusable(self, solution: Submission) -> str:
        """Return why one of the course's solutions cannot be built whole, or "" if it can."""


class PlanContext:
    """What `GroupKind.cases` is given.

    It records all that comes from staff's files, such as generated inputs. A student bundle lacks those files, so there
    it replays what was recorded at export, by the `bundle_key` of its group or case.
    """

    def __init__(self, assignment: Assignment, solutions: SolutionBuilder) -> None:
        self.assignment = assignment
        self.reference = solutions.build_reference
        self.why_unusable = solutions.why_unusable
        self.warnings: set[Problem] = set()
        self.visibilities: set[str] = set()  # that tests are marked with
        self.generated: dict[str, list[Values]] = {}  # the record
        self._bundle_data = assignment.bundle_data
        self._hooks = Hooks.of(assignment)
        self._hooks.restart_generators()
        self._generator_errors: dict[str, AuthorError] = {}  # so that a generator that hangs does so only once
        self._memo: dict[object, Any] = {}

    def memoize(self, key: object, compute: Callable[[], T]) -> T:
        """Call `compute` once for each `key`. Later calls return the same value, or raise the same `AuthorError`."""
        if key not in self._memo:
            try:
                self._memo[key] = compute()
            except AuthorError as error:
                self._memo[key] = error
        value: T | AuthorError = self._memo[key]
        if isinstance(value, AuthorError):
            raise value
        return value

    def generate(self, key: str, request: GeneratorCall) -> list[Values]:
        """Run a generator, or replay its output in a bundle. Return each case's values, or raise `AuthorError`."""
        if request.using in self._generator_errors:
            raise self._generator_errors[request.using]
        try:
            return self._record_or_replay(key, lambda: self._hooks.generate(request))
        except AuthorError as error:
            self._generator_errors[request.using] = error
            raise

    def record(self, key: str, compute: Callable[[], Values]) -> Values:
        """Return the plain data that `compute` gives. In a student bundle, return what it gave at export."""
        (values,) = self._record_or_replay(key, lambda: [compute()])
        return values

    def _record_or_replay(self, key: str, compute: Callable[[], list[Values]]) -> list[Values]:
        """Return what `compute` gives or, in a student bundle, what is stored under `key`. Record it in `generated`."""
        bundle = self._bundle_data
        if not bundle:
            self.generated[key] = compute()
            return self.generated[key]
        stored_key = str(len(self.generated)) if bundle.is_positional else key
        if stored_key not in bundle.generated:
            advice = "This folder is damaged. Get it again from your course."
            raise AuthorError([Problem(Location(str(self.assignment.folder)), advice)])
        self.generated[key] = bundle.generated[stored_key]
        return self.generated[key]


class Digests:
    """Digests of the files that only some cases depend on, for `GroupKind.cache_key`. Each is computed on first use."""

    def __init__(self, assignment: Assignment) -> None:
        self.folder = assignment.folder
        self._assignment = assignment

    @cached_property
    def hook_files(self) -> str:
        """The digest of the assignment's folder without its YAML, as a hook can import or read any file there."""
        return folder_digest(self.folder, without=YAML_FILES)

    @cached_property
    def reference(self) -> str:
        """The digest of the reference solution, in all of the assignment's languages."""
        return " ".join(folder_digest(self._assignment.reference / each.language) for each in self._assignment.entries)


@dataclass(frozen=True, eq=False, repr=False)
class BuiltSubmission:
    """A submission that has been built, with what runs it. It is valid until its runner builds the next one."""

    assignment: Assignment
    entry: Entry
    language: Language
    submission: Submission
    runner: Runner
    build: Build
    hooks: Hooks
    confined: bool  # The sandbox restricts files and the network.
    linters: Callable[[], "Linters"]
    suite_runners: SuiteRunners
    budget: Budget = field(default_factory=Budget)
    _memo: dict[object, Any] = field(default_factory=dict, init=False)
    _memo_lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def memoize(self, key: object, compute: Callable[[], T]) -> T:
        """Call `compute` once for each `key`, and return its value to every case that asks, on whichever slot."""
        with self._memo_lock:
            if key not in self._memo:
                self._memo[key] = compute()
            value: T = self._memo[key]
            return value

    def suite_runner(self, framework: Framework) -> SuiteRunner:
        """Return what runs that framework's suites on this submission."""
        return self.suite_runners.get(framework, self.runner)

    @cached_property
    def crash_explainer(self) -> CrashExplainer:
        """Turns this submission's exceptions, crashes and exceeded limits into feedback."""
        data_files = tuple(PurePath(name).name for name in self.assignment.files)
        command = self.language.typed_command(self.entry)
        return CrashExplainer(self.build, self.language.terms, self.confined, data_files, command)


class RunContext(NamedTuple):
    built: BuiltSubmission
    answer: Answer  # the reference's, if the case has `needs_answer`; otherwise empty
    slot: int  # the sandbox slot, which no other case uses meanwhile
