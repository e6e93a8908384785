"""The plain run: each test under real pytest, in a fresh process that holds the real code."""

import re
import time
from dataclasses import replace

from grader.frameworks.pytest.code import SubmittedCode
from grader.frameworks.pytest.imported_suite import ImportedSuite
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.frameworks.pytest.processes import ForkingRun, Mode
from grader.frameworks.pytest.relay import receive_joined
from grader.frameworks.pytest.sandbox import GetSlot, open_plain_sandbox
from grader.model.assignment import Limits, RunSettings
from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import After, CollectedSuite, Statement, Suite, Test, TestStatus
from grader.sandbox import Launch, Process

_ASKS_TIME_USED = b'{"time_used":null}'
_NOTICEABLE_WAIT = 0.05  # seconds
_TIME_FOR_EXTRAS = 10  # times a test's limit, for all the variants that only this code has
_CALL = re.compile(r"(\w+)\(")


class PlainRun(ForkingRun):
    """Runs a suite's tests in a process that imports the code under test too."""

    _tested: SubmittedCode

    def __init__(
        self, suite: Suite, tested: SubmittedCode, settings: RunSettings, get_slot: GetSlot, code_slot: int
    ) -> None:
        super().__init__(suite, tested, settings, get_slot, code_slot)
        self._mode = Mode()  # of the current process
        self._imports: dict[Mode, ImportedSuite] = {}  # the last in each mode

    def collect(self) -> CollectedSuite:
        """Import the suite strictly and return its tests, with the modules of the code recorded in `info`."""
        imported = self._import_once(Mode())
        return imported.collection._replace(info=replace(imported.info, modules=self._modules))

    def run(self, test: Test) -> PytestOutcome:
        """Run one test in a fresh fork, leniently if the suite does not import otherwise, and return its outcome."""
        try:
            mode = Mode(is_lenient=self._needs_leniency(test))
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
        if not self._info:
            return False
        if self._tested.hangs_on_import:  # Finding that out again would take another time limit.
            return True
        strict = self._import_once(Mode())
        return not strict.collected_id(test) and bool(strict.collection.errors or strict.collection.skipped_files)

    def _run_with_extras(self, test: Test, mode: Mode) -> PytestOutcome:
        """Run the test and, if it passes, the variants of it that the reference does not have."""
        imported = self._import_once(mode)
        if not (collected_id := imported.collected_id(test)):
            return imported.why_missing(test)
        limits = test.limits(self.settings.limits)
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

    def _run_despite_load(self, test_id: str, after: After, limits: Limits, mode: Mode) -> PytestOutcome:
        """Run a test, and again if a busy machine may have set off its own timers."""
        outcome = self._run_once(test_id, after, limits, mode)
        may_have_lost = (outcome.status is TestStatus.FAILED or outcome.score is not None) and not outcome.code.stop
        if may_have_lost and outcome.waited > _NOTICEABLE_WAIT and self._may_measure_time:
            return self._run_once(test_id, after, limits, mode._replace(discounts_time=True))
        return outcome

    def _run_once(self, test_id: str, after: After, limits: Limits, mode: Mode) -> PytestOutcome:
        """Run a test in a fresh fork of a process in this mode, which is started if need be."""
        if not self._is_ready or self._mode != mode:
            self._start_in_mode(mode)
        return self._imported.failure or self._end_fork(self._run_in_fork(test_id, after, limits))

    def _import_once(self, mode: Mode) -> ImportedSuite:
        """Return the tests that the suite's import gives in this mode, starting a test process the first time."""
        if mode not in self._imports:
            self._start_in_mode(mode)
        return self._imports[mode]

    def _start_in_mode(self, mode: Mode) -> None:
        """Start a test process that imports the suite in this mode, and record what it lists."""
        launch = Launch(("plain", ""), preloaded=True, reserves_addresses=self._tested.reserves_addresses)
        setup = self._tested.plain_setup(self.settings, self._code_slot)
        self._start_process(self._get_slot(open_plain_sandbox), launch, self.settings.limits, setup, mode)
        self._mode, self._imports[mode] = mode, self._imported

    def _receive(self, process: Process) -> bytes | None:
        """Return the test process's next line, or None if it ends. Answer its questions about time used meanwhile."""
        while (line := receive_joined(process)) == _ASKS_TIME_USED:
            exceeded, cpu_seconds = process.check_limits()
            if exceeded:
                return None
            process.send(b"%f" % (cpu_seconds + process.slept))
        return line

    def _source_lines(self, file: str) -> list[str]:
        return self.suite.files.get(file, b"").decode(errors="replace").splitlines()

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
