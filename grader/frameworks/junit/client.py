"""One request to the harness in a JVM, and its answer."""

import json
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from grader.frameworks.junit.build import Prepared
from grader.frameworks.junit.reports import Reports
from grader.languages.java.instances import check_threads
from grader.languages.java.jvm_pool import Jvms, time_to_try, with_jvm
from grader.model.assignment import Limits
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import Test, TestOutcome, TestStatus
from grader.protocol import replies
from grader.sandbox import Launch, Process

_GARBLED = TestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.GARBLED))
_GO_ON = b'{"op":"return"}'
Launcher = Callable[[Limits, bool], Launch]  # It is told whether to leave out the optimising compiler.


class Answer(NamedTuple):
    outcome: TestOutcome
    report: Mapping[str, Any]  # empty if the harness has sent none
    ended_in: str  # the selector of an earlier test that the JVM did not get past

    def items(self, key: str) -> list[Any]:
        found = self.report.get(key)
        return found if isinstance(found, list) else []


class Exchange:
    """Asks on one slot, with fresh classes for each request."""

    def __init__(
        self, prepared: Prepared, reports: Reports, jvms: Jvms, slot: int, launcher: Launcher, hidden: bool
    ) -> None:
        self._prepared = prepared
        self._reports = reports
        self._jvms = jvms
        self._slot = slot
        self._launcher = launcher
        self._hidden = hidden

    def end_jvm(self) -> None:
        self._jvms.end(self._slot)

    def ask(self, request: Mapping[str, Any], test: Test, limits: Limits) -> Answer:
        """Return the answer. Each earlier test that the request names has `limits` to itself."""
        if not self._jvms.have_long_cases:
            answer = self._ask_once(request, test, limits._replace(time=time_to_try(limits)), is_quick=True)
            if answer.outcome.code.stop not in (Stop.TIME, Stop.WALL):
                return answer
            self._jvms.have_long_cases = True
        return self._ask_once(request, test, limits, is_quick=False)

    def _ask_once(self, request: Mapping[str, Any], test: Test, limits: Limits, is_quick: bool) -> Answer:
        token = secrets.token_hex(16)
        prepared, launch = self._prepared, self._launcher(limits, is_quick)
        is_reusable = False
        try:
            process = self._jvms.fresh(self._slot, launch, limits, prepared.files, self._hidden, prepared.program)
            message, earlier_test = json.dumps({**request, "token": token}).encode(), ""
            while True:
                process.restart_clock(with_jvm(limits))
                process.send(message)
                line = process.receive()
                report = _report(line, token)
                if "earlier_test" not in report:
                    break
                message, earlier_test = _GO_ON, str(report["earlier_test"])
                process.clear_output()
            outcome = self._outcome(process, line, report, test)
            is_sound = not outcome.code.stop or outcome.code.stop is Stop.MISSING
            is_clean = is_sound and report.get("is_clean") is True and not report.get("may_break_jvm")
            is_reusable = is_clean and (prepared.is_reusable or request["op"] != "run")
        finally:
            self._jvms.release(self._slot, is_reusable)
        return Answer(outcome, report, earlier_test)

    def _outcome(self, process: Process, line: bytes | None, report: Mapping[str, Any], test: Test) -> TestOutcome:
        if report:
            try:
                outcome = self._reports.outcome(report, test)
            except (*replies.PARSE_ERRORS, AttributeError):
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


def _report(line: bytes | None, token: str) -> Mapping[str, Any]:
    """Empty unless the harness has sent it."""
    with suppress(*replies.PARSE_ERRORS):
        report: dict[str, Any] = json.loads(line or b"")
        if report["token"] == token:
            return report
    return {}
