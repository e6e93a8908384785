"""The client of TestSession.java, which lists and runs tests in a JVM."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from grader.frameworks.junit.build import BuiltSuite
from grader.frameworks.junit.reports import ReportParser
from grader.languages.java.instances import check_threads
from grader.languages.java.jvm_pool import first_attempt_limits
from grader.languages.java.launcher import with_jvm_overhead
from grader.languages.java.runner import JavaRunner
from grader.model.assignment import Limits
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import Test, TestOutcome, TestStatus
from grader.protocol import replies
from grader.sandbox import Process

_GARBLED = TestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.GARBLED))
_CONTINUE = b'{"op":"continue"}'


class HarnessResponse(NamedTuple):
    outcome: TestOutcome
    report: Mapping[str, Any]  # empty if the harness has sent none
    ended_in: str  # the selector of an earlier test that the JVM did not get past

    def items(self, key: str) -> list[Any]:
        """Return the list that the report has under `key`, or an empty one if it has anything else."""
        found = self.report.get(key)
        return found if isinstance(found, list) else []


class HarnessClient:
    """Sends requests to the JVM of one slot, with freshly loaded classes for each."""

    def __init__(self, built: BuiltSuite, java: JavaRunner, slot: int, hidden: bool) -> None:
        self._built = built
        self._reports = ReportParser(built)
        self._java = java
        self._jvms = java.jvms
        self._slot = slot
        self._hidden = hidden

    def end_jvm(self) -> None:
        """End the slot's JVM, so that the next request starts a new one."""
        self._jvms.end(self._slot)

    def ask(self, request: Mapping[str, Any], test: Test, limits: Limits) -> HarnessResponse:
        """Send a request about `test`, first without the optimising compiler, and again with it if that times out.

        Each earlier test that the request names has `limits` to itself.
        """
        if not self._jvms.have_long_cases:
            response = self._ask_once(request, test, first_attempt_limits(limits), is_quick=True)
            if response.outcome.code.stop not in (Stop.TIME, Stop.WALL):
                return response
            self._jvms.have_long_cases = True
        return self._ask_once(request, test, limits, is_quick=False)

    def _ask_once(self, request: Mapping[str, Any], test: Test, limits: Limits, is_quick: bool) -> HarnessResponse:
        """Send a request to a JVM with a new class loader. Restart the clock when an earlier test starts or ends."""
        token = secrets.token_hex(16)
        built = self._built
        launch = self._java.launcher.for_tests(self._java.sandbox.slot(self._slot).scratch, limits, is_quick)
        is_reusable = False
        try:
            process = self._jvms.acquire(self._slot, launch, limits, built.files, self._hidden, built.program)
            message, earlier_test = json.dumps({**request, "token": token}).encode(), ""
            while True:
                process.restart_clock(with_jvm_overhead(limits))
                process.send(message)
                line = process.receive()
                report = _parse_report(line, token)
                if "earlier_test" not in report:
                    break
                message, earlier_test = _CONTINUE, str(report["earlier_test"])
                process.clear_output()
            outcome = self._outcome(process, line, report, test)
            is_healthy = outcome.code.stop in (None, Stop.MISSING)
            is_clean = is_healthy and report.get("is_clean") is True and not report.get("may_break_jvm")
            is_reusable = is_clean and (built.is_reusable or request["op"] != "run")
        finally:
            self._jvms.release(self._slot, is_reusable)
        return HarnessResponse(outcome, report, earlier_test)

    def _outcome(self, process: Process, line: bytes | None, report: Mapping[str, Any], test: Test) -> TestOutcome:
        """Return a test's outcome from the harness's report or, without one, from how the JVM ended. Add its output."""
        if report:
            try:
                outcome = self._reports.outcome(report, test)
            except replies.PARSE_ERRORS:
                outcome = _GARBLED
        else:
            code = replies.outcome_of_exit(process.stop()) if line is None else replies.parse(line)
            outcome = TestOutcome(TestStatus.FAILED, code) if code.stop else _GARBLED
        exceeded, cpu_seconds = process.check_limits()
        code = replace(outcome.code, stop=exceeded, raised=None, detail="") if exceeded else outcome.code
        check_threads(code)
        code = replies.with_output(code, process.read_output())
        status = TestStatus.FAILED if code.stop else outcome.status
        return replace(outcome, status=status, code=code, cpu_seconds=cpu_seconds)


def _parse_report(line: bytes | None, token: str) -> Mapping[str, Any]:
    """Decode a line of JSON. Return an empty report unless it has the request's token, which student code lacks."""
    with suppress(*replies.PARSE_ERRORS):
        report: dict[str, Any] = json.loads(line or b"")
        if report["token"] == token:
            return report
    return {}
