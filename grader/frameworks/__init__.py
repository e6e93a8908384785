"""Test frameworks: listing the tests of a suite, and running one. They build on `languages`."""

import threading
from contextlib import ExitStack

from grader.frameworks.framework import Framework, SuiteRunner
from grader.frameworks.junit import JUnitFramework
from grader.frameworks.pytest import PytestFramework
from grader.languages import Language, Runner, language_of
from grader.languages.packages import installed_versions
from grader.model.assignment import Assignment, Entry

FRAMEWORKS: dict[str, Framework] = {each.name: each for each in (PytestFramework(), JUnitFramework())}


def default_framework(language: Language) -> Framework:
    return FRAMEWORKS[language.framework_name]


def tool_versions(assignment: Assignment, entry: Entry) -> str:
    """Return the versions of all that builds, runs and tests the entry, for use in cache keys."""
    language = language_of(entry)
    distributions = default_framework(language).distributions if assignment.has_suites else ()
    return f"{language.tool_versions(assignment, entry)} {installed_versions(distributions)}"


class SuiteRunners:
    """The `SuiteRunner` of each framework and language runner, opened on first use."""

    def __init__(self) -> None:
        self._opened: dict[tuple[str, Runner], SuiteRunner] = {}
        self._lock = threading.Lock()

    def get(self, framework: Framework, runner: Runner) -> SuiteRunner:
        key = framework.name, runner
        with self._lock:
            if key not in self._opened:
                self._opened[key] = framework.open(runner)
            return self._opened[key]

    def reset(self) -> None:
        """Drop all that they hold of the current submission."""
        for suite_runner in self._opened.values():
            suite_runner.reset()

    def close(self) -> None:
        with ExitStack() as closing:
            while self._opened:
                closing.callback(self._opened.popitem()[1].close)
