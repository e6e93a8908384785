"""The plain run: each test under real pytest, in a fresh process that holds the real code."""

import re
import time
from dataclasses import replace
from typing import NamedTuple

from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.code import SubmittedCode
from grader.frameworks.pytest.imported_suite import ImportedSuite
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.frameworks.pytest.processes import COLLECTED, ImportFailed, SuiteLauncher, SuiteProcess
from grader.model.assignment import Limits, RunSettings
from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import After, CollectedSuite, Statement, Suite, Test, TestStatus
from grader.protocol import replies
from grader.sandbox import Launch, Process, Slot

_ASKS_TIME_USED = b'{"time_used":null}'
_NOTICEABLE_WAIT = 0.05  # seconds
_TIME_FOR_EXTRAS = 10  # times a test's limit, for all the variants that only this code has
_CALL = re.compile(r"(\w+)\(")


class _Mode(NamedTuple):
    """How a test process departs from pytest. A test is first tried in one that does not."""

    is_lenient: bool = False
    discounts_time: bool = False


class PlainRun:
    """Runs a suite's tests on `slot` of the plain runs' sandbox. `code_slot` is for loading the code on its own."""

    def __init__(self, suite: Suite, tested: SubmittedCode, settings: RunSettings, slot: Slot, code_slot: int) -> None:
        self._suite = suite
        self._tested = tested
        self._settings = settings
        self._code_slot = code_slot
        self._launcher = SuiteLauncher(suite, tested, slot)
        self._tests: SuiteProcess | None = None
        self._mode = _Mode()  # of that process
        self._imports: dict[_Mode, ImportedSuite] = {}  # the last in each mode

    def close(self) -> None:
        tests, self._tests = self._tests, None
        if tests:
            tests.close()

    def collect(self) -> CollectedSuite:
        """Import the suite strictly and return its tests, with the modules of the code recorded in `info`."""
        imported = self._imported(_Mode())
        return imported.collection._replace(info=replace(imported.info, modules=self._launcher.modules))

    def run(self, test: Test) -> PytestOutcome:
        """Run one test in a fresh fork, leniently if the suite does not import otherwise, and return its outcome."""
        try:
            mode = _Mode(is_lenient=self._needs_leniency(test))
            outcome = self._run_with_extras(test, mode)
        except BaseException:
            self.close()
            raise
        if outcome.code.stop and not outcome.statements:
            outcome = replace(outcome, statements=self._definition(test))
        notes = self._tested.notes if mode.is_lenient or outcome.was_lenient else ()
        return replace(outcome, notes=notes, subject=self._last_called(test, outcome))

    def _needs_leniency(self, test: Test) -> bool:
        """Return whether a strict import of the suite loses this test. The reference gets no leniency."""
        if not self._suite.info:
            return False
        if self._tested.hangs_on_import:  # Finding that out again would take another time limit.
            return True
        strict = self._imported(_Mode())
        return not strict.collected_id(test) and bool(strict.collection.errors or strict.collection.skipped_files)

    def _run_with_extras(self, test: Test, mode: _Mode) -> PytestOutcome:
        """Run the test and, if it passes, the variants of it that the reference does not have."""
        imported = self._imported(mode)
        if not (collected_id := imported.collected_id(test)):
            return imported.why_missing(test)
        limits = test.limits(self._settings.limits)
        outcome = self._run_despite_load(collected_id, test.after, limits, mode)
        if outcome.status is not TestStatus.PASSED:
            return outcome
        time_left = limits.time * _TIME_FOR_EXTRAS
        for extra_id in imported.extras(test):
            started = time.monotonic()
            extra = self._run_despite_load(extra_id, test.after, limits, mode)
            if extra.status is TestStatus.FAILED:
                return extra
            time_left -= time.monotonic() - started - extra.waited
            if time_left < 0:
                return PytestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.TIME))
        return outcome

    def _run_despite_load(self, test_id: str, after: After, limits: Limits, mode: _Mode) -> PytestOutcome:
        """Run a test, and again if a busy machine may have set off its own timers."""
        outcome = self._run_once(test_id, after, limits, mode)
        may_have_lost = (outcome.status is TestStatus.FAILED or outcome.score is not None) and not outcome.code.stop
        if may_have_lost and outcome.waited > _NOTICEABLE_WAIT and self._launcher.may_measure_time:
            return self._run_once(test_id, after, limits, mode._replace(discounts_time=True))
        return outcome

    def _run_once(self, test_id: str, after: After, limits: Limits, mode: _Mode) -> PytestOutcome:
        """Run a test in one fork, after the earlier tests that it builds on, and return its outcome and times."""
        if not (tests := self._get_process(mode)):
            return self._imports[mode].errors[""]
        for each, following in tests.imported.sequence(test_id, after):
            if tests.is_ready:
                tests.begin(limits)
            else:
                tests.process.clear_output()
                tests.restart_clock(limits)
            started = time.monotonic()
            tests.request(each, following)
            outcome = _make_outcome(tests.process, _receive(tests.process))
            if outcome.is_last:
                break
        elapsed = time.monotonic() - started - tests.process.slept
        exceeded, cpu_seconds = tests.end()
        code = replace(outcome.code, stop=exceeded, raised=None) if exceeded else outcome.code
        status = TestStatus.FAILED if code.stop else outcome.status
        return replace(outcome, status=status, code=code, cpu_seconds=cpu_seconds, waited=elapsed - cpu_seconds)

    def _imported(self, mode: _Mode) -> ImportedSuite:
        """Return the tests that the suite's import gives in this mode, starting a test process if need be."""
        if mode not in self._imports:
            self._get_process(mode)
        return self._imports[mode]

    def _get_process(self, mode: _Mode) -> SuiteProcess | None:
        """Return a test process that can run a test, or None if the import fails; `_imports` then says why."""
        if self._tests and self._tests.is_ready and self._mode == mode:
            return self._tests
        self.close()
        launch = Launch(("plain", ""), preloaded=True, reserves_addresses=self._tested.reserves_addresses)
        setup = self._tested.plain_setup(self._settings, self._code_slot)._asdict()
        process = self._launcher.start(launch, self._settings.limits, setup, **mode._asdict())
        try:
            line = _receive(process)
            if not line or not line.startswith(COLLECTED):
                raise ImportFailed(_make_outcome(process, line))
            self._tests, self._mode = SuiteProcess(self._suite, self._launcher.slot, process, line), mode
            self._imports[mode] = self._tests.imported
        except ImportFailed as failed:
            self._imports[mode] = ImportedSuite.failed(self._suite, failed.outcome)
        finally:
            if not self._tests:
                process.close()
        return self._tests

    def _source_lines(self, file: str) -> list[str]:
        return self._suite.files.get(file, b"").decode(errors="replace").splitlines()

    def _definition(self, test: Test) -> tuple[Statement, ...]:
        """Return the test's `def` line, to show when its process was ended and left no traceback."""
        file, first = test.where
        for number, line in enumerate(self._source_lines(file)[first - 1 :], first):
            if line.lstrip().startswith(("def ", "async def ")):
                return (Statement(Location(file, number), line.strip()),)
        return ()

    def _last_called(self, test: Test, outcome: PytestOutcome) -> str:
        """Return the name of the student's function that the test's source calls last before it failed, or ""."""
        if not outcome.statements:
            return ""
        where = outcome.statements[0].where
        lines = []
        if where.file == test.where.file:
            lines = self._source_lines(where.file)[test.where.line - 1 : where.line - 1]
        lines += [statement.source for statement in outcome.statements]
        called = (name for line in reversed(lines) for name in _CALL.findall(line))
        return next((name for name in called if name in self._tested.functions), "")


def _receive(process: Process) -> bytes | None:
    """Return the test process's next line, or None if it ends. Answer its questions about time used meanwhile."""
    while (line := process.receive()) == _ASKS_TIME_USED:
        exceeded, cpu_seconds = process.check_limits()
        if exceeded:
            return None
        process.send(b"%f" % (cpu_seconds + process.slept))
    return line


def _make_outcome(process: Process, line: bytes | None) -> PytestOutcome:
    """Return the outcome for a test process's report `line`, or for its end if there is none, with its output."""
    if line is None:
        outcome = PytestOutcome(TestStatus.FAILED, replies.outcome_of_exit(process.stop()), is_last=True)
    else:
        outcome = outcomes.parse_report(line)
    if outcome is outcomes.GARBLED:  # The code may still be running.
        process.stop()
    if raised := outcome.code.raised:
        process.raise_if_machine_error(f"{raised.names[0]}: {raised.text}")
    return replace(outcome, code=outcomes.with_output(outcome.code, process.read_output()))
