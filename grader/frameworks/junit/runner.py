"""Making the runs of JUnit suites, with the compiler and the JVMs of a `JavaRunner`."""

import threading

from grader.frameworks.framework import SuiteRun, SuiteRunner
from grader.frameworks.junit.build import BuiltSuite, build_suite
from grader.frameworks.junit.client import HarnessClient
from grader.frameworks.junit.run import JUnitRun
from grader.languages import Runner
from grader.languages.java.runner import JavaCode, JavaRunner
from grader.model.assignment import RunSettings
from grader.model.errors import GraderError
from grader.model.submission import Submission
from grader.model.suites import Suite
from grader.storage.digests import digest


class JUnitRunner(SuiteRunner):
    def __init__(self, java: Runner) -> None:
        assert isinstance(java, JavaRunner)
        self._java = java
        self._lock = threading.Lock()
        self._solutions: dict[str, JavaCode] = {}  # by a digest of their files
        self._built: dict[object, BuiltSuite] = {}  # by the files of each suite, and any solution that it runs on

    def reset(self) -> None:
        self._built.clear()

    def suite_run(self, suite: Suite, settings: RunSettings, slot: int) -> SuiteRun:
        return self._make_run(suite, suite, self._java.code, settings, slot)

    def solution_run(self, tests: Suite, solution: Submission, path: str, settings: RunSettings, slot: int) -> SuiteRun:
        name = digest(solution.files)
        with self._lock:
            if name not in self._solutions:
                self._solutions[name] = self._build_solution(solution, path)
        return self._make_run((name, digest(tests.files, tests.paths)), tests, self._solutions[name], settings, slot)

    def _build_solution(self, solution: Submission, path: str) -> JavaCode:
        """Compile a solution, and leave its source out of every folder that a student's tests can read."""
        code, build = self._java.compile(solution, path)
        if build.problem:
            raise GraderError(f"A solution that the tests should run on cannot be built. {build.problem}")
        files = {name: data for name, data in code.files.items() if not name.lower().endswith(".java")}
        on_class_path = {name: data for name, data in code.resources.items() if not name.lower().endswith(".java")}
        return code._replace(files=files, resources=on_class_path, is_solution=True)

    def _make_run(self, key: object, suite: Suite, code: JavaCode, settings: RunSettings, slot: int) -> SuiteRun:
        """Return a run of the suite on `code`. The suite is compiled only once for each `key`."""
        with self._lock:
            if key not in self._built:
                self._built[key] = build_suite(self._java, suite, code)
            built = self._built[key]
        client = HarnessClient(built, self._java, slot, settings.hidden)
        return JUnitRun(suite, built, client, settings.limits)
