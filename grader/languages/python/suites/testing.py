"""The sandboxes and runs that one runner keeps for tests."""

import threading
from pathlib import Path

from grader.languages.language import Language
from grader.languages.packages import package_paths
from grader.languages.python.environment import needs, stage_packages
from grader.languages.python.suites.run import PytestRun
from grader.languages.python.suites.sandbox import open_sandbox
from grader.languages.python.suites.solutions import Solution
from grader.languages.python.suites.subject import Subject
from grader.model.assignment import Assignment, Conditions, Entry
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.sandbox import Sandbox


class Testing:
    """`sandbox` is that of the submissions. The others have its level, and are interrupted with it."""

    def __init__(self, assignment: Assignment, entry: Entry, language: Language, sandbox: Sandbox) -> None:
        self._assignment = assignment
        self._entry = entry
        self._language = language
        self._submissions = sandbox
        self._lock = threading.Lock()
        self._for_tests: dict[Path | None, Sandbox] = {}  # by the stage that each may read
        self._for_solutions: Sandbox | None = None
        self._runs: dict[int, PytestRun] = {}  # by lane

    def suite_run(self, suite: Suite, subject: Subject, conditions: Conditions, lane: int) -> PytestRun:
        """It is kept for the next test on this lane."""
        run = self._runs.get(lane)
        if not run or run.suite is not suite or run.conditions != conditions:
            run = self._new_run(suite, subject, conditions, lane)
        return run

    def solution_run(
        self, tests: Suite, solution: Submission, path: str, conditions: Conditions, lane: int
    ) -> PytestRun:
        with self._lock:
            if not self._for_solutions:
                packages = package_paths(self._assignment.packages)
                self._for_solutions = Sandbox(needs(packages, serves_stand_ins=True), self._submissions.isolation())
                self._adopt(self._for_solutions)
                stage_packages(packages, self._for_solutions.stage)
                self._for_solutions.level()
            subject = Solution(solution, path, self._assignment, self._entry, self._language, self._for_solutions)
        return self._new_run(tests, subject, conditions, lane)

    def _new_run(self, suite: Suite, subject: Subject, conditions: Conditions, lane: int) -> PytestRun:
        if lane in self._runs:
            self._runs.pop(lane).close()
        stage = self._submissions.stage if suite.same_process else None
        with self._lock:
            if stage not in self._for_tests:
                self._for_tests[stage] = open_sandbox(self._assignment, self._submissions.isolation(), stage)
                self._adopt(self._for_tests[stage])
            test_lane = self._for_tests[stage].lane(lane)
        self._runs[lane] = PytestRun(suite, subject, conditions, test_lane, lane)
        return self._runs[lane]

    def _adopt(self, sandbox: Sandbox) -> None:
        sandbox.cancelled = self._submissions.cancelled

    def end_runs(self) -> None:
        while self._runs:
            self._runs.popitem()[1].close()

    def close(self) -> None:
        try:
            self.end_runs()
        finally:
            for sandbox in filter(None, [*self._for_tests.values(), self._for_solutions]):
                sandbox.close()
