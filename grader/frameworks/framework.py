"""The interface of a test framework: `Framework` opens a `SuiteRunner`, which makes a `SuiteRun` for each suite."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from grader.languages import Runner
from grader.model.assignment import RunSettings
from grader.model.submission import Submission
from grader.model.suites import CollectedSuite, ReferenceInfo, Suite, Test, TestOutcome


class SuiteRun(ABC):
    """One suite and the code that it tests, on one slot."""

    @abstractmethod
    def collect(self) -> CollectedSuite:
        """Load the suite and list its tests, without running them."""

    @abstractmethod
    def run(self, test: Test) -> TestOutcome:
        """Run a test on a fresh instance of the code. No test leaves anything behind for the next.

        The earlier tests that `test.after` names run first. Whether they pass does not matter.
        """

    def audit(self, test: Test) -> TestOutcome | None:
        """Check a test that has earned points in a way that the code cannot forge. None if there is no such way."""
        return None

    @abstractmethod
    def close(self) -> None: ...


class SuiteRunner(ABC):
    """Runs suites on the submission that a language's `Runner` built last. Each slot may have a thread of its own."""

    @abstractmethod
    def suite_run(self, suite: Suite, settings: RunSettings, slot: int) -> SuiteRun:
        """Return a run of the course's tests on the submission. The caller need not close it."""

    def solution_run(self, tests: Suite, solution: Submission, path: str, settings: RunSettings, slot: int) -> SuiteRun:
        """Return a run of a student's tests on the solution whose entry is at `path`. Needs `Feature.STUDENT_TESTS`."""
        raise NotImplementedError

    @abstractmethod
    def reset(self) -> None:
        """Drop all that belongs to the current submission. This is called before the next one is built."""

    def close(self) -> None:
        self.reset()


class Framework(ABC):
    """A way of writing tests, such as pytest. Each is listed in `grader.frameworks.FRAMEWORKS`."""

    name: str
    suffix: str  # of its test files
    test_patterns: tuple[str, ...]  # that find the test files in a folder
    setup_files: tuple[str, ...] = ()  # the names of files that fit those patterns, but hold no tests
    what_a_test_is: str  # for the author of a file without tests
    info_type: type[ReferenceInfo] = ReferenceInfo  # what it records while it collects a suite on the reference
    distributions: tuple[str, ...] = ()  # of Python, which it needs
    debian_packages: tuple[str, ...] = ()
    has_optional_audit = True  # A group can switch the audit off, with `same_process`.
    compiles_all_sources = False  # It compiles every file with its suffix that a suite is given, used or not.
    needs_entry = True  # If not, tests of other files run even if the entry is missing, or does not build.
    # For `grader doctor`, by title: the name and text of a file whose first test passes on `Language.sample`, and
    # whose second fails.
    samples: ClassVar[Mapping[str, tuple[str, str]]] = {}

    @abstractmethod
    def open(self, runner: Runner) -> SuiteRunner:
        """Return what runs this framework's suites on the submissions that `runner` builds."""
