"""The sandboxes and runs that one runner keeps for tests."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from grader.languages.language import Language
from grader.languages.python.source import as_utf8
from grader.languages.python.suites.plain import PlainRun
from grader.languages.python.suites.proxied import ProxyRun
from grader.languages.python.suites.run import PytestRun
from grader.languages.python.suites.sandbox import open_plain_sandbox, open_proxied_sandbox, open_solutions_sandbox
from grader.languages.python.suites.solutions import Solution
from grader.languages.python.suites.subject import Submitted
from grader.languages.suites import SuiteRun
from grader.model.assignment import Assignment, Conditions, Entry, Limits
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.sandbox import Lane, Sandbox

_AUDIT_LANES = 250  # An audit's instance of the code outlives a case, so it cannot use the case's own lane.
Opener = Callable[[Assignment, Sandbox], Sandbox]


class _Kept(NamedTuple):
    suite: Suite
    conditions: Conditions
    run: SuiteRun


class Testing:
    """Opens sandboxes for tests beside the submissions' `sandbox`. They have its level, and are interrupted with it."""

    def __init__(self, assignment: Assignment, entry: Entry, language: Language, sandbox: Sandbox) -> None:
        self._assignment = assignment
        self._entry = entry
        self._language = language
        self._submissions = sandbox
        self._lock = threading.Lock()
        self._sandboxes: dict[Opener, Sandbox] = {}
        self._runs: dict[int, _Kept] = {}  # by lane

    def suite_run(self, suite: Suite, subject: Submitted, conditions: Conditions, lane: int) -> SuiteRun:
        """Return a run of a course's suite. It is kept for the next test on this lane."""
        kept = self._runs.get(lane)
        if kept and kept.suite is suite and kept.conditions == conditions:
            return kept.run
        self._end_run(lane)
        plain = PlainRun(suite, subject, conditions, self._lane(open_plain_sandbox, lane), lane)

        def start_proxied(limits: Limits) -> ProxyRun:
            test_lane = self._lane(open_proxied_sandbox, lane)
            return ProxyRun(suite, subject, conditions, limits, test_lane, _AUDIT_LANES + lane)

        run = PytestRun(suite, conditions.limits, plain, start_proxied, shares_processes=not subject.has_snapshot)
        self._runs[lane] = _Kept(suite, conditions, run)
        return run

    def solution_run(
        self, tests: Suite, solution: Submission, path: str, conditions: Conditions, lane: int
    ) -> SuiteRun:
        self._end_run(lane)
        sources = {name: as_utf8(data) for name, data in tests.files.items() if name.endswith(".py")}
        tests = replace(tests, files={**tests.files, **sources})
        with self._lock:
            sandbox = self._sandbox(open_solutions_sandbox)
            subject = Solution(solution, path, tests, self._assignment, self._entry, self._language, sandbox)
        run = ProxyRun(tests, subject, conditions, conditions.limits, self._lane(open_proxied_sandbox, lane), lane)
        self._runs[lane] = _Kept(tests, conditions, run)
        return run

    def _lane(self, opener: Opener, number: int) -> Lane:
        with self._lock:
            return self._sandbox(opener).lane(number)

    def _sandbox(self, opener: Opener) -> Sandbox:
        if opener not in self._sandboxes:
            self._sandboxes[opener] = opener(self._assignment, self._submissions)
            self._sandboxes[opener].level()
        return self._sandboxes[opener]

    def _end_run(self, lane: int) -> None:
        if kept := self._runs.pop(lane, None):
            kept.run.close()

    def end_runs(self) -> None:
        with ExitStack() as closing:
            for lane in list(self._runs):
                closing.callback(self._end_run, lane)

    def close(self) -> None:
        with ExitStack() as closing:
            for sandbox in self._sandboxes.values():
                closing.callback(sandbox.close)
            self.end_runs()
