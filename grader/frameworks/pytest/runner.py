"""The `SuiteRunner` of pytest: it owns the tests' sandboxes, and the open run of each slot."""

import threading
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from grader.frameworks.framework import SuiteRun, SuiteRunner
from grader.frameworks.pytest.audit import AuditedRun
from grader.frameworks.pytest.code import BuiltProgram, PythonCode
from grader.frameworks.pytest.processes import ForkingRun
from grader.frameworks.pytest.proxied import ProxyRun
from grader.frameworks.pytest.sandbox import Opener, open_solutions_sandbox
from grader.frameworks.pytest.solutions import SolutionCode
from grader.languages import Runner
from grader.languages.command.runner import CommandRunner
from grader.languages.python.runner import PythonRunner
from grader.languages.python.source import as_utf8
from grader.model.assignment import RunSettings
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.sandbox import Sandbox, Slot


class PytestRunner(SuiteRunner):
    """Opens sandboxes for tests beside that of the submissions. They have its level, and are interrupted with it."""

    def __init__(self, runner: Runner) -> None:
        assert isinstance(runner, PythonRunner | CommandRunner)
        self._runner = runner
        self._lock = threading.Lock()
        self._sandboxes: dict[Opener, Sandbox] = {}
        self._runs: dict[int, ForkingRun] = {}  # by slot

    def suite_run(self, suite: Suite, settings: RunSettings, slot: int) -> SuiteRun:
        """Return a run of a course's suite. It is reused for the next test on this slot."""
        current = self._runs.get(slot)
        if current and current.suite is suite and current.settings == settings:
            return current
        self._end_run(slot)
        runner = self._runner
        tested = PythonCode(runner) if isinstance(runner, PythonRunner) else BuiltProgram(runner, settings.hidden)
        self._runs[slot] = AuditedRun(suite, tested, settings, partial(self._slot, slot), slot)
        return self._runs[slot]

    def solution_run(self, tests: Suite, solution: Submission, path: str, settings: RunSettings, slot: int) -> SuiteRun:
        self._end_run(slot)
        assert isinstance(self._runner, PythonRunner)
        sources = {name: as_utf8(data) for name, data in tests.files.items() if name.endswith(".py")}
        tests = replace(tests, files={**tests.files, **sources})
        with self._lock:
            tested = SolutionCode(solution, path, tests, self._runner, self._sandbox(open_solutions_sandbox))
        self._runs[slot] = ProxyRun(tests, tested, settings, partial(self._slot, slot), slot, factor=1)
        return self._runs[slot]

    def _slot(self, number: int, opener: Opener) -> Slot:
        """Return a slot of the sandbox that `opener` opens."""
        with self._lock:
            return self._sandbox(opener).slot(number)

    def _sandbox(self, opener: Opener) -> Sandbox:
        """Return the sandbox that `opener` opens, opening it on first use. The caller holds the lock."""
        if opener not in self._sandboxes:
            self._sandboxes[opener] = opener(self._runner.assignment, self._runner.sandbox)
            self._sandboxes[opener].level()  # This starts it.
        return self._sandboxes[opener]

    def _end_run(self, slot: int) -> None:
        """Close the run that is open on this slot, if any."""
        if current := self._runs.pop(slot, None):
            current.close()

    def reset(self) -> None:
        with ExitStack() as closing:
            for slot in list(self._runs):
                closing.callback(self._end_run, slot)

    def close(self) -> None:
        with ExitStack() as closing:
            for sandbox in self._sandboxes.values():
                closing.callback(sandbox.close)
            self.reset()
