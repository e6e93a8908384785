"""A run through proxies, in which the code cannot reach the tests: for the audit, and for a student's own tests.

The test process imports the tests once, and runs them in forks. Each fork has a fresh instance of the code, which is
first sent all that the import asked of the code. If it answers as before, the import holds for it; otherwise the
tests are imported again.
"""

from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from grader.frameworks.framework import SuiteRun
from grader.frameworks.pytest import outcomes
from grader.frameworks.pytest.code import CodeUnderTest
from grader.frameworks.pytest.info import PytestInfo
from grader.frameworks.pytest.outcomes import PytestOutcome
from grader.frameworks.pytest.processes import COLLECTED, ImportFailed, SuiteLauncher, SuiteProcess
from grader.frameworks.pytest.relay import Relay, Transcript
from grader.languages.python.harness.suite_requests import ProxySetup
from grader.model.assignment import Limits, RunSettings
from grader.model.errors import GraderError
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.suites import CollectedSuite, Suite, Test, TestStatus
from grader.protocol import replies
from grader.protocol.instance import Instance
from grader.sandbox import Launch, Process, Slot

_PLAIN_IMPORT = "plain import"  # as in harness/testing/connection.py


class _CodeInstance(NamedTuple):
    """An instance of the code under test."""

    instance: Instance
    relay: Relay
    closing: ExitStack


class ProxyRun(SuiteRun):
    """Runs a suite's tests on `slot` of the test processes' sandbox, and the code on `code_slot` of its own.

    Both processes start, and import, under `import_limits`.
    """

    def __init__(
        self,
        suite: Suite,
        tested: CodeUnderTest,
        settings: RunSettings,
        import_limits: Limits,
        slot: Slot,
        code_slot: int,
    ) -> None:
        self._import_limits = import_limits
        self._suite = suite
        self._tested = tested
        self._settings = settings
        self._code_slot = code_slot
        self._launcher = SuiteLauncher(suite, tested, slot)
        self._tests: SuiteProcess | None = None
        self._transcript = Transcript()  # of that process's import
        self._import_failure: PytestOutcome | None = None
        self._info = suite.info_as(PytestInfo)
        self._import_uses = self._info.uses if self._info else None
        self._code: _CodeInstance | None = None
        self._done: set[str] = set()  # the ids of the tests that have run with that instance

    def close(self) -> None:
        with ExitStack() as closing:
            closing.callback(self._close_code)
            closing.callback(self._close_tests)

    def collect(self) -> CollectedSuite:
        try:
            tests, _ = self._prepare(None)
        except ImportFailed as failed:
            return CollectedSuite(errors=(failed.outcome,))
        self._close_code()
        return tests.imported.collection

    def run(self, test: Test) -> PytestOutcome:
        return self.run_fresh(test, test.limits(self._settings.limits))

    def run_fresh(self, test: Test, limits: Limits) -> PytestOutcome:
        """Run a test in a fresh fork, on a fresh instance of the code."""
        self._end_fork(PytestOutcome(TestStatus.PASSED))
        return self._end_fork(self._run(test, limits))

    def try_in_shared_processes(self, test: Test, limits: Limits) -> PytestOutcome | None:
        """Run a test in the two processes of the last one. Return its outcome if it passes, and otherwise None."""
        if test.id in self._done:  # pytest cannot run a test twice in one process.
            return None
        self._done.add(test.id)
        outcome = self._run(test, limits)
        return outcome if outcome.status is TestStatus.PASSED and not outcome.code.stop else None

    def _run(self, test: Test, limits: Limits) -> PytestOutcome:
        """Run a test, after those that it builds on, in the current two processes or else in new ones."""
        try:
            tests, code = self._prepare(test)
        except ImportFailed as failed:
            return failed.outcome
        if not (collected_id := tests.imported.collected_id(test)):
            return tests.imported.why_missing(test)
        for each, following in tests.imported.sequence(collected_id, test.after):
            if tests.is_ready:
                tests.begin(limits)
            else:
                tests.restart_clock(limits)
            code.instance.restart_clock(limits)
            permitted = test.uses if self._info else None
            tests.request(each, following, permitted=permitted)
            outcome = self._make_outcome(tests.process, code.relay.carry(tests.process), code.relay)
            if outcome.is_last:
                break
        objection = self._tested.objection(self._code_slot) if outcome.status is TestStatus.PASSED else ""
        if objection:
            return PytestOutcome(TestStatus.FAILED, message=objection)
        return outcome

    def _end_fork(self, outcome: PytestOutcome) -> PytestOutcome:
        """End the code's instance and the tests' fork. Return `outcome` with their CPU time and any passed limit."""
        self._done.clear()
        if not (self._code and self._tests) or self._tests.is_ready:
            self._close_code()
            return outcome
        exceeded, cpu_seconds = self._tests.end()
        seen = replace(outcome.code, stop=exceeded, raised=None) if exceeded else outcome.code
        observation = self._code.instance.finish(Observation((seen,)))
        self._close_code()
        seen, cpu_seconds = observation.outcomes[0], max(cpu_seconds, observation.cpu_seconds)
        status = TestStatus.FAILED if seen.stop else outcome.status
        return replace(outcome, status=status, code=seen, cpu_seconds=cpu_seconds)

    def _prepare(self, test: Test | None) -> tuple[SuiteProcess, _CodeInstance]:
        """Return the test process and the code's instance, starting them if need be. Raises `ImportFailed`.

        A fresh instance is first sent the requests of the suite's import. If its replies differ, the suite is imported
        again.
        """
        if self._import_failure:
            raise ImportFailed(self._import_failure)
        if self._tests and self._code:
            return self._tests, self._code
        if self._tests and self._tests.is_ready:
            code = self._start_code(test, self._transcript.unread)
            if code.relay.repeats(self._transcript):
                return self._tests, code
            code.instance.process.stop()
        self.close()
        code = self._start_code(test, b"")
        try:
            self._tests = self._import(code.relay)
        except ImportFailed as failed:
            self._import_failure = failed.outcome
            self._close_code()
            raise
        return self._tests, code

    def _start_code(self, test: Test | None, unread: bytes) -> _CodeInstance:
        """Start a fresh instance of the code for `test`, which first answers the requests in `unread`."""
        uses = test.uses if test and self._info else None
        if self._import_uses and _PLAIN_IMPORT in self._import_uses:
            imports_plainly: bool | None = True
        else:  # Within a test, the import's output may be what is looked at.
            imports_plainly = None if uses is None or _PLAIN_IMPORT in uses else False
        closing = ExitStack()
        start = self._tested.start(self._settings, self._import_limits, self._code_slot, unread, imports_plainly)
        instance = closing.enter_context(start)
        self._code = _CodeInstance(instance, Relay(instance.process), closing)
        return self._code

    def _import(self, relay: Relay) -> SuiteProcess:
        """Start a test process that imports the suite through `relay`, and record the messages.

        Raise `ImportFailed` if it does not get as far as listing the tests.
        """
        info, tests_are_students = self._info, self._tested.is_solution
        stars, permitted = (info.stars, info.uses) if info else (None, None)
        setup = ProxySetup(stars, permitted, relay.root, tests_are_students, list(self._tested.packages))._asdict()
        discounts_time = self._launcher.may_measure_time and not tests_are_students
        launch = Launch(("proxied", ""), preloaded=True)
        process = self._launcher.start(
            launch, self._import_limits, setup, is_lenient=True, discounts_time=discounts_time
        )
        try:
            self._transcript = Transcript(root=relay.root)
            line = relay.carry(process, self._transcript)
            if not line or not line.startswith(COLLECTED) or relay.failure:
                raise ImportFailed(self._make_outcome(process, line, relay))
            tests = SuiteProcess(self._suite, self._launcher.slot, process, line)
        except BaseException:
            process.close()
            raise
        if not info:
            self._import_uses = tests.imported.info.uses
        return tests

    def _make_outcome(self, process: Process, line: bytes | None, relay: Relay) -> PytestOutcome:
        """Return the outcome in the test process's report `line`. A failure of the code's process overrides it."""
        outcome = self._outcome_of_exit(process, relay) if line is None else outcomes.parse_report(line)
        seen = relay.outcome
        if seen.stop:
            return replace(outcome, code=seen, is_last=True)
        if raised := outcome.code.raised:
            process.raise_if_machine_error(f"{raised.names[0]}: {raised.text}")
        return replace(outcome, code=replace(outcome.code, stdout=seen.stdout))

    def _outcome_of_exit(self, process: Process, relay: Relay) -> PytestOutcome:
        """Return the failure for a test process that ended without a report.

        Raise `GraderError` if neither the student's code nor their tests can have caused that.
        """
        ending = process.stop()
        if ending.exceeded or self._tested.is_solution or relay.failure:
            return PytestOutcome(TestStatus.FAILED, replies.outcome_of_exit(ending), is_last=True)
        if relay.has_heard:
            return PytestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.GARBLED), is_last=True)
        complaint = process.read_output()[1].decode(errors="replace")[-1000:]
        raise GraderError(f"The test process ended with status {ending.code}. {complaint}".strip())

    def _close_code(self) -> None:
        code, self._code = self._code, None
        if code:
            code.closing.close()

    def _close_tests(self) -> None:
        tests, self._tests = self._tests, None
        if tests:
            tests.close()
