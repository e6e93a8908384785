"""The grader's end of a test process, which imports a suite once and runs its tests in forks."""

import json
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.code import CodeUnderTest
from grader.frameworks.pytest.imported_suite import ImportedSuite
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.languages.files import with_provided
from grader.languages.python.forking_process import ForkingProcess, with_extra_process
from grader.languages.python.harness.suite_requests import SUBMISSION_FOLDER, Modules, SuiteRequest
from grader.model.assignment import Limits
from grader.model.observation import Stop
from grader.model.suites import Suite, TestStatus
from grader.protocol import replies
from grader.sandbox import Launch, Process, Slot

COLLECTED = b'{"collected":'  # starts the line that lists the tests
_PYTEST_MEMORY = 64 * 2**20  # bytes that pytest itself needs
_PYTEST_TIME = 0.25  # seconds for pytest's work on one test
_TIME_TO_IMPORT = 10.0  # seconds, besides the limit of the code
_GRADESCOPE_PATH = re.compile(rb"(?<![\w./])/autograder(/source)?\b")
_TIMING = re.compile(rb"time\(|perf_counter|monotonic|timeit|timeout|alarm|setitimer|\.join\(\d|\.wait\(\d")


class ImportFailed(Exception):
    """A test process has not got as far as listing the tests."""

    def __init__(self, outcome: PytestOutcome) -> None:
        self.outcome = outcome


class SuiteLauncher:
    """Starts the test processes for one suite and the code that it tests, on a slot of the tests' sandbox."""

    def __init__(self, suite: Suite, tested: CodeUnderTest, slot: Slot) -> None:
        self.slot = slot
        info = suite.info_as(PytestInfo)
        self.modules = info.modules if info else _modules_under_test(tested, suite)
        self._suite = suite
        self._tested = tested
        # A copy of the solution beside the tests must not be what they test, or read.
        copies = set() if tested.is_solution else {file for _, file in self.modules.values()}
        self._files = {name: data for name, data in suite.files.items() if name not in copies}
        sources = [data for name, data in self._files.items() if name.endswith(".py")]
        self.may_measure_time = any(map(_TIMING.search, sources))
        self._has_gradescope_paths = any(map(_GRADESCOPE_PATH.search, sources))

    def start(self, launch: Launch, limits: Limits, setup: Mapping[str, Any], **options: bool) -> Process:
        """Start a process that imports the suite. `options` are the fields of `SuiteRequest` that say how."""
        suite, tested = self._suite, self._tested
        own = self._with_gradescope_paths() if self._has_gradescope_paths else self._files
        request = SuiteRequest(
            paths=list(suite.paths),
            select=suite.select,
            suite_files=list(own),
            modules=self.modules,
            entry=tested.entry,
            submitted=tested.submitted,
            autograder_files=[name for name in tested.student_files if name not in own and self._has_gradescope_paths],
            is_listing=not suite.info,
            **options,
        )
        limits = with_extra_process(with_pytest(limits))._replace(time=limits.time + _TIME_TO_IMPORT)
        process = self.slot.start(launch, limits, with_provided(tested.files, own).files)
        process.send(json.dumps(request._asdict()).encode() + b"\n" + json.dumps(setup).encode())
        return process

    def _with_gradescope_paths(self) -> dict[str, bytes]:
        """Return the suite's files, with paths in the scratch folder in place of /autograder."""

        def relocated(found: re.Match[bytes]) -> bytes:
            folder = "work" if found[1] else PurePosixPath(SUBMISSION_FOLDER).parent
            return (self.slot.scratch / folder).as_posix().encode()

        files = self._files
        return files | {name: _GRADESCOPE_PATH.sub(relocated, files[name]) for name in files if name.endswith(".py")}


class SuiteProcess:
    """A test process that has imported the suite. `line` lists its tests. Making one may raise `ImportFailed`.

    While `is_ready`, it can run tests: call `begin`, then `request` for each, and then `end`.
    """

    def __init__(self, suite: Suite, slot: Slot, process: Process, line: bytes) -> None:
        self.process = process
        self.is_ready = True
        try:
            members = json.loads(line)
            self.imported = ImportedSuite(suite, members)
            forks = members["forks"]
        except replies.PARSE_ERRORS:
            raise ImportFailed(outcomes.GARBLED) from None
        self._forking = ForkingProcess(slot, process) if forks else None
        if self._forking and not self._forking.is_ready:
            raise ImportFailed(PytestOutcome(TestStatus.FAILED, replies.outcome_of_exit(process.stop())))

    def begin(self, limits: Limits) -> None:
        """Start a fresh fork for a test: discard earlier output, and start its clock under these limits."""
        self.is_ready = False
        if self._forking:
            self._forking.begin_case(with_pytest(limits))
        else:
            self.process.clear_output()
            self.restart_clock(limits)

    def restart_clock(self, limits: Limits) -> None:
        (self._forking or self.process).restart_clock(with_pytest(limits))

    def request(self, test_id: str, following: str | None, **members: object) -> None:
        """Ask the process to run a test. If the `following` one builds on it, their shared fixtures stay set up."""
        self.process.send(json.dumps({"run": test_id, "next": following, **members}).encode())

    def end(self) -> tuple[Stop | None, float]:
        """End the fork. Return any limit that it has passed, and its CPU time since the clock last started."""
        if not self._forking:
            exceeded, _, cpu_seconds = self.process.stop()
            return exceeded, cpu_seconds
        ending = self._forking.end_case()
        self.is_ready = self._forking.is_ready
        return ending

    def close(self) -> None:
        self.process.close()


def with_pytest(limits: Limits) -> Limits:
    """Return a test's limits, raised by the memory and time that pytest itself needs."""
    return limits._replace(memory=limits.memory + _PYTEST_MEMORY, time=limits.time + _PYTEST_TIME)


def _modules_under_test(tested: CodeUnderTest, suite: Suite) -> Modules:
    """Return the modules that tests import from the code, without its copies of the suite's own files."""
    if tested.is_solution:
        return tested.modules
    sources = [path.removesuffix(".py") for path in suite.files if path.endswith(".py")]
    names = {part for path in sources for part in path.split("/")} - {"__init__"}
    always = {tested.entry, *tested.provided}
    keep = set()
    for name, (real_name, _) in tested.modules.items():
        if real_name in always or name.partition(".")[0] not in names:
            keep.add(name)
    keep |= {name for name in tested.modules if any(each.startswith(f"{name}.") for each in keep)}  # their packages
    return {name: module for name, module in tested.modules.items() if name in keep and name != "conftest"}
