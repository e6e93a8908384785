"""The `SuiteRunner` of pytest: it owns the tests' sandboxes, and the open run of each slot."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from grader.frameworks.framework import SuiteRun, SuiteRunner
from grader.frameworks.pytest.code import BuiltProgram, PythonCode
from grader.frameworks.pytest.plain import PlainRun
from grader.frameworks.pytest.proxied import ProxyRun
from grader.frameworks.pytest.run import PytestRun
from grader.frameworks.pytest.sandbox import open_plain_sandbox, open_proxied_sandbox, open_solutions_sandbox
from grader.frameworks.pytest.solutions import SolutionCode
from grader.languages import Runner
from grader.languages.command.runner import CommandRunner
from grader.languages.python.runner import PythonRunner
from grader.languages.python.source import as_utf8
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.sandbox import Sandbox, Slot

_AUDIT_SLOTS = 250  # An audit's instance of the code outlives a case, so it cannot use the case's own slot.
Opener = Callable[[Assignment, Sandbox], Sandbox]


class _OpenRun(NamedTuple):
    suite: Suite
    settings: RunSettings
    run: SuiteRun


class PytestRunner(SuiteRunner):
    """Opens sandboxes for tests beside that of the submissions. They have its level, and are interrupted with it."""

    def __init__(self, runner: Runner) -> None:
        assert isinstance(runner, PythonRunner | CommandRunner)
        self._runner = runner
        self._lock = threading.Lock()
        self._sandboxes: dict[Opener, Sandbox] = {}
        self._runs: dict[int, _OpenRun] = {}  # by slot

    def suite_run(self, suite: Suite, settings: RunSettings, slot: int) -> SuiteRun:
        """Return a run of a course's suite. It is reused for the next test on this slot."""
        current = self._runs.get(slot)
        if current and current.suite is suite and current.settings == settings:
            return current.run
        self._end_run(slot)
        runner = self._runner
        tested = PythonCode(runner) if isinstance(runner, PythonRunner) else BuiltProgram(runner, settings.hidden)
        plain = PlainRun(suite, tested, settings, self._slot(open_plain_sandbox, slot), slot)

        def start_proxied(limits: Limits) -> ProxyRun:
            test_slot = self._slot(open_proxied_sandbox, slot)
            return ProxyRun(suite, tested, settings, limits, test_slot, _AUDIT_SLOTS + slot)

        run = PytestRun(suite, settings.limits, plain, start_proxied, shares_processes=not tested.has_snapshot)
        self._runs[slot] = _OpenRun(suite, settings, run)
        return run

    def solution_run(self, tests: Suite, solution: Submission, path: str, settings: RunSettings, slot: int) -> SuiteRun:
        self._end_run(slot)
        assert isinstance(self._runner, PythonRunner)
        sources = {name: as_utf8(data) for name, data in tests.files.items() if name.endswith(".py")}
        tests = replace(tests, files={**tests.files, **sources})
        with self._lock:
            sandbox = self._sandbox(open_solutions_sandbox)
            tested = SolutionCode(solution, path, tests, self._runner, sandbox)
        run = ProxyRun(tests, tested, settings, settings.limits, self._slot(open_proxied_sandbox, slot), slot)
        self._runs[slot] = _OpenRun(tests, settings, run)
        return run

    def _slot(self, opener: Opener, number: int) -> Slot:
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
        if current := self._runs.pop(slot, None):
            current.run.close()

    def reset(self) -> None:
        with ExitStack() as closing:
            for slot in list(self._runs):
                closing.callback(self._end_run, slot)

    def close(self) -> None:
        with ExitStack() as closing:
            for sandbox in self._sandboxes.values():
                closing.callback(sandbox.close)
            self.reset()
