"""A run through proxies, in which the code cannot reach the tests: for the audit, and for a student's own tests.

The test process imports the tests once, and runs them in forks. Each fork has a fresh instance of the code, which is
first sent all that the import asked of the code. If it answers as before, the import holds for it; otherwise the
tests are imported again.
"""

from contextlib import ExitStack
from dataclasses import replace

from grader.frameworks.pytest.code import CodeUnderTest
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.frameworks.pytest.processes import ForkingRun, Mode
from grader.frameworks.pytest.relay import Relay, Transcript
from grader.frameworks.pytest.sandbox import GetSlot, open_proxied_sandbox
from grader.languages.python.harness.suite_requests import PLAIN_IMPORT, ProxySetup
from grader.model.assignment import Limits, RunSettings
from grader.model.errors import GraderError
from grader.model.observation import Observation, Stop
from grader.model.suites import CollectedSuite, Suite, Test, TestStatus
from grader.protocol.instance import Instance
from grader.sandbox import Launch, Process


class ProxyRun(ForkingRun):
    """Runs a suite's tests in one sandbox and the code in another, under `factor` times the limits."""

    # These are about the code's last instance.
    _instance: Instance
    _relay: Relay

    def __init__(
        self, suite: Suite, code: CodeUnderTest, settings: RunSettings, get_slot: GetSlot, code_slot: int, factor: float
    ) -> None:
        super().__init__(suite, code, settings, get_slot, code_slot)
        self._factor = factor
        self._open_code = ExitStack()  # ends that instance
        self._shared_by: set[str] = set()  # the ids of the tests that have shared it, and the current fork
        self._transcript: Transcript = []  # of the import
        self._transcript_root = ""  # the code's scratch folder, which the transcript may name
        self._is_importing = False

    def close(self) -> None:
        self._shared_by.clear()
        with self._open_code:
            super().close()

    def collect(self) -> CollectedSuite:
        with self._open_code:
            self._start_both(None)
        return self._imported.collection

    def run(self, test: Test) -> PytestOutcome:
        """Run a test in a fresh fork, on a fresh instance of the code."""
        if self._shared_by:
            self._end_both(PytestOutcome(TestStatus.PASSED))
        self._start_both(test)
        return self._end_both(self._run_test(test, self._widen(test.limits(self.settings.limits))))

    def passes_in_shared_processes(self, test: Test) -> bool:
        """Return whether a test passes under its usual limits, in the two processes that the last such call used."""
        if test.id in self._shared_by:  # pytest cannot run a test twice in one process.
            return False
        if not self._shared_by:
            self._start_both(test)
        self._shared_by.add(test.id)
        return self._run_test(test, test.limits(self.settings.limits)).status is TestStatus.PASSED

    def _run_test(self, test: Test, limits: Limits) -> PytestOutcome:
        """Run a test in the current fork, on the current instance of the code."""
        if not (collected_id := self._imported.collected_id(test)):
            return self._imported.why_missing(test)
        outcome = self._run_in_fork(collected_id, test.after, limits, permitted=test.uses if self._info else None)
        objection = self._tested.objection(self._code_slot) if outcome.status is TestStatus.PASSED else ""
        return PytestOutcome(TestStatus.FAILED, message=objection) if objection else outcome

    def _end_both(self, outcome: PytestOutcome) -> PytestOutcome:
        """End the tests' fork and the code's instance. Return `outcome` with any limit that either has passed."""
        self._shared_by.clear()
        with self._open_code:
            if self._is_ready or self._imported.failure:  # No test has begun.
                return outcome
            outcome = self._end_fork(outcome)
            return outcome.with_code(self._instance.finish(Observation((outcome.code,))).outcomes[0])

    def _start_both(self, test: Test | None) -> None:
        """Start a fresh instance of the code for `test`, and a test process unless the last one's import fits it."""
        if self._imported.failure:
            return
        if self._is_ready:
            self._start_code(test)
            if self._relay.root == self._transcript_root and self._relay.repeats(self._transcript):
                return
            self._instance.process.stop()
        self._start_code(test)
        tested = self._tested
        stars, permitted = (self._info.stars, self._info.uses) if self._info else (None, None)
        setup = ProxySetup(stars, permitted, self._relay.root, tested.is_solution, list(tested.packages))
        mode = Mode(is_lenient=True, discounts_time=self._may_measure_time and not tested.is_solution)
        self._transcript, self._transcript_root, self._is_importing = [], self._relay.root, True
        slot, launch = self._get_slot(open_proxied_sandbox), Launch(("proxied", ""), preloaded=True)
        self._start_process(slot, launch, self._widen(self.settings.limits), setup, mode)
        self._is_importing = False

    def _start_code(self, test: Test | None) -> None:
        """Replace the code's instance. It may have loaded the code, unless the test may look at how that is done."""
        self._open_code.close()
        is_imported_plainly = not (test and self._info) or PLAIN_IMPORT in (test.uses or ())
        is_imported_with_tests = PLAIN_IMPORT in (self._info or self._imported.info).uses
        loaded = is_imported_with_tests or (self._tested.is_notebook and is_imported_plainly)
        start = self._tested.start(self.settings, self._widen(self.settings.limits), self._code_slot, loaded)
        self._instance = self._open_code.enter_context(start)
        self._relay = Relay(self._instance.process)

    def _widen(self, limits: Limits) -> Limits:
        """Return the limits with time, memory, output and disk multiplied by this run's factor."""
        memory, output, disk = (int(each * self._factor) for each in (limits.memory, limits.output, limits.disk))
        return limits._replace(time=limits.time * self._factor, memory=memory, output=output, disk=disk)

    def _begin_test(self, process: Process, limits: Limits) -> None:
        """Start the clocks of the test process and of the code's instance, under a test's limits."""
        super()._begin_test(process, limits)
        self._instance.restart_clock(limits)

    def _receive(self, process: Process) -> bytes | None:
        """Relay messages to the code until the test process reports. Those of its import are recorded."""
        return self._relay.carry(process, self._transcript if self._is_importing else None)

    def _make_outcome(self, process: Process, line: bytes | None) -> PytestOutcome:
        """Return the outcome for the test process's report or end. A failure of the code's process overrides it.

        Raise `GraderError` if the test process has ended, and neither the student's code nor their tests can be why.
        """
        outcome = super()._make_outcome(process, line)
        if failure := self._relay.failure:
            return replace(outcome.with_code(replace(failure, stdout=outcome.code.stdout)), is_last=True)
        has_ended = line is None and outcome.code.stop in (Stop.EXITED, Stop.DIED)
        if has_ended and not (self._tested.is_solution or self._relay.has_heard):
            raise GraderError(f"The test process ended with status {outcome.code.detail}. {outcome.code.stderr}")
        return outcome
