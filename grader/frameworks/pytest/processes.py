"""The grader's end of a test process, which imports a suite once and runs its tests in forks."""

import json
import re
import time
from abc import abstractmethod
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.frameworks.framework import SuiteRun
from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.code import CodeUnderTest
from grader.frameworks.pytest.imported_suite import ImportedSuite
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.frameworks.pytest.sandbox import GetSlot
from grader.languages.files import with_provided
from grader.languages.python.forking_process import ForkingProcess, with_extra_process
from grader.languages.python.harness.suite_requests import SUBMISSION_FOLDER, Modules, Setup, SuiteRequest
from grader.model.assignment import Limits, RunSettings
from grader.model.suites import After, Suite, TestStatus
from grader.protocol import replies
from grader.sandbox import Launch, Process, Slot

_COLLECTED = b'{"collected":'  # starts the line that lists the tests
_PYTEST_MEMORY = 64 * 2**20  # bytes that pytest itself needs
_PYTEST_TIME = 0.25  # seconds for pytest's work on one test
_TIME_TO_IMPORT = 10.0  # seconds, besides the limit of the code
_GRADESCOPE_PATH = re.compile(rb"(?<![\w./])/autograder(/source)?\b")
_TIMING = re.compile(rb"time\(|perf_counter|monotonic|timeit|timeout|alarm|setitimer|\.join\(\d|\.wait\(\d")


class Mode(NamedTuple):
    """How a test process departs from pytest. `SuiteRequest` describes the fields."""

    is_lenient: bool = False
    discounts_time: bool = False


class ForkingRun(SuiteRun):
    """A run whose test process imports the suite once, and then runs each test in a fork.

    `get_slot` gives the slot of that process. Any other process for the code under test is on `code_slot`.
    """

    def __init__(
        self, suite: Suite, tested: CodeUnderTest, settings: RunSettings, get_slot: GetSlot, code_slot: int
    ) -> None:
        self.suite = suite
        self.settings = settings
        self._tested = tested
        self._get_slot = get_slot
        self._code_slot = code_slot
        self._info = suite.info_as(PytestInfo)
        self._modules = self._info.modules if self._info else _modules_under_test(tested, suite)
        # A copy of the solution beside the tests must not be what they test, or read.
        copies = set() if tested.is_solution else {file for _, file in self._modules.values()}
        self._files = {name: data for name, data in suite.files.items() if name not in copies}
        self._process: Process | None = None
        self._forking: ForkingProcess | None = None
        self._imported = ImportedSuite(suite, {})  # by the last process
        self._is_ready = False  # That process can begin a fresh test.
        self._test_started = 0.0

    @abstractmethod
    def _receive(self, process: Process) -> bytes | None:
        """Serve the test process until it sends its list of tests or a report. Return that, or None if it ends."""

    def close(self) -> None:
        self._close_process()

    def _close_process(self) -> None:
        process, self._process, self._forking, self._is_ready = self._process, None, None, False
        if process:
            process.close()

    @property
    def _may_measure_time(self) -> bool:
        """Whether the suite's source mentions a clock, an alarm or a timeout."""
        return any(_TIMING.search(data) for name, data in self._files.items() if name.endswith(".py"))

    def _start_process(self, slot: Slot, launch: Launch, limits: Limits, setup: Setup, mode: Mode) -> None:
        """Replace the test process with a new one, and set `_imported` to its tests or to why it has none."""
        self._close_process()
        tested = self._tested
        own = _relocate_gradescope_paths(self._files, slot)
        request = SuiteRequest(
            paths=list(self.suite.paths),
            select=self.suite.select,
            suite_files=list(own),
            modules=self._modules,
            entry=tested.entry,
            submitted=tested.submitted,
            autograder_files=[name for name in tested.student_files if name not in own] if own != self._files else [],
            is_listing=not self._info,
            **mode._asdict(),
        )
        limits = with_extra_process(_with_pytest(limits))._replace(time=limits.time + _TIME_TO_IMPORT)
        self._process = process = slot.start(launch, limits, with_provided(tested.files, own).files)
        process.send(json.dumps([request, setup]).encode())
        if failure := self._read_tests(process, slot):
            self._close_process()
            self._imported = ImportedSuite(self.suite, {}, failure)
        self._is_ready = not failure

    def _read_tests(self, process: Process, slot: Slot) -> PytestOutcome | None:
        """Wait until a new test process has listed the tests and forked. Return its failure if it does not."""
        line = self._receive(process)
        if not line or not line.startswith(_COLLECTED):
            return self._make_outcome(process, line)
        try:
            members = json.loads(line)
            self._imported = ImportedSuite(self.suite, members)
        except replies.PARSE_ERRORS:
            return outcomes.GARBLED
        self._forking = ForkingProcess(slot, process) if members.get("forks") else None
        return self._make_outcome(process, None) if self._forking and not self._forking.is_ready else None

    def _run_in_fork(self, test_id: str, after: After, limits: Limits, **members: object) -> PytestOutcome:
        """Run a test after those that it builds on, with further `members` in each request. The fork stays alive."""
        assert self._process
        for each, following in self._imported.sequence(test_id, after):
            self._begin_test(self._process, limits)
            self._process.send(json.dumps({"run": each, "next": following, **members}).encode())
            outcome = self._make_outcome(self._process, self._receive(self._process))
            if outcome.is_last:
                break
        return outcome

    def _begin_test(self, process: Process, limits: Limits) -> None:
        """Discard the test process's earlier output, and start its clock under a test's limits."""
        if self._forking and self._is_ready:
            self._forking.begin_case(_with_pytest(limits))
        else:
            process.clear_output()
            (self._forking or process).restart_clock(_with_pytest(limits))
        self._is_ready = False
        self._test_started = time.monotonic()

    def _make_outcome(self, process: Process, line: bytes | None) -> PytestOutcome:
        """Return the outcome for the test process's report `line`, or for its end if there is none, with its output."""
        if line is None:
            outcome = PytestOutcome(TestStatus.FAILED, replies.outcome_of_exit(process.stop()), is_last=True)
        else:
            outcome = outcomes.parse_report(line)
        if outcome is outcomes.GARBLED:  # The code may still be running.
            process.stop()
        if raised := outcome.code.raised:
            process.raise_if_machine_error(f"{raised.names[0]}: {raised.text}")
        return replace(outcome, code=outcomes.with_output(outcome.code, process.read_output()))

    def _end_fork(self, outcome: PytestOutcome) -> PytestOutcome:
        """End the fork that has run a test. Return its `outcome` with its times, and any limit that it has passed."""
        assert self._process
        elapsed = time.monotonic() - self._test_started - self._process.slept
        if self._forking:
            exceeded, cpu_seconds = self._forking.end_case()
            self._is_ready = self._forking.is_ready
        else:
            exceeded, _, cpu_seconds = self._process.stop()
        code = replace(outcome.code, stop=exceeded, raised=None) if exceeded else outcome.code
        return replace(outcome.with_code(code), cpu_seconds=cpu_seconds, waited=elapsed - cpu_seconds)


def _relocate_gradescope_paths(files: dict[str, bytes], slot: Slot) -> dict[str, bytes]:
    """Return a suite's files, with paths in the slot's scratch folder in place of /autograder."""

    def scratch_path_for(found: re.Match[bytes]) -> bytes:
        folder = "work" if found[1] else PurePosixPath(SUBMISSION_FOLDER).parent
        return (slot.scratch / folder).as_posix().encode()

    return files | {name: _GRADESCOPE_PATH.sub(scratch_path_for, files[name]) for name in files if name.endswith(".py")}


def _with_pytest(limits: Limits) -> Limits:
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
