"""One suite's run on one lane."""

import json
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from grader.languages import replies
from grader.languages.java.instances import check_threads
from grader.languages.java.jvms import Jvms, time_to_try, with_jvm
from grader.languages.java.suites import classfiles, data, listing, screening, selecting
from grader.languages.java.suites.preparing import Prepared
from grader.languages.java.suites.reports import Reports, wanted_by_line
from grader.languages.suites import SuiteRun
from grader.model.assignment import Conditions, Limits
from grader.model.errors import Where
from grader.model.observation import Outcome, Stop
from grader.model.suites import Collection, Status, Suite, Test, TestOutcome
from grader.sandbox import Launch, Process

_TIME_FOR_VARIANTS = 10  # times a test's limit, for running all the variants of a course's test to list them
_GARBLED = TestOutcome(Status.FAILED, Outcome(stop=Stop.GARBLED))
Launcher = Callable[[Limits, bool], Launch]  # It is told whether to leave out the optimising compiler.


class _Answer(NamedTuple):
    outcome: TestOutcome
    tests: list[Any]  # as the harness describes them


class JUnitRun(SuiteRun):
    """A student's tests have a JVM for each solution, in which they could otherwise count their runs."""

    def __init__(
        self,
        suite: Suite,
        prepared: Prepared,
        conditions: Conditions,
        jvms: Jvms,
        lane: int,
        launcher: Launcher,
        are_students: bool,
    ) -> None:
        self._suite = suite
        self._prepared = prepared
        self._conditions = conditions
        self._jvms = jvms
        self._lane = lane
        self._launcher = launcher
        self._are_students = are_students
        self._wanted = (
            suite.knowledge["wanted"] if suite.knowledge else {} if are_students else wanted_by_line(prepared)
        )
        self._reports = Reports(prepared, self._wanted)
        if are_students:
            self.close()

    def close(self) -> None:
        self._jvms.end(self._lane)

    def collect(self) -> Collection:
        prepared = self._prepared
        numbers = prepared.tests.lost if self._are_students else range(len(prepared.tests.errors))
        errors = [self._reports.uncompiled(number, []) for number in numbers]
        if self._are_students and (found := screening.forbidden_in_tests(classfiles.read_all(prepared.tests.classes))):
            return Collection(errors=(TestOutcome(Status.FAILED, message=f"Tests may not do this here: {found}."),))
        try:
            is_selected = selecting.matcher(self._suite.select)
        except ValueError as error:
            return Collection(errors=(TestOutcome(Status.FAILED, error="UsageError", message=f"{error}."),))
        tests = [test for test in listing.in_order(self._list(errors)) if is_selected(test.id)]
        with_tests = {test.uses[1].partition("$")[0] for test in tests if test.uses}
        helpers = [name for name in prepared.tests.classes if "$" not in name and name not in with_tests]
        knowledge = {"roots": list(prepared.roots), "wanted": self._wanted, "helpers": helpers}
        if not prepared.is_reusable:  # Listing has shared a JVM, which no test may.
            self.close()
        used = {*prepared.sources, *data.named(self._suite.files, prepared.sources.values())}
        return Collection(tuple(tests), tuple(errors), knowledge, frozenset(used))

    def _list(self, errors: list[TestOutcome]) -> list[Test]:
        """A test that several classes lead to is run through its own, so that a fault in another does not fail it."""
        compiled = self._prepared.tests
        found: dict[tuple[int, str], tuple[Test, bool]] = {}
        for root in listing.classes_to_ask(compiled, self._suite.paths):
            for framework in self._prepared.program["frameworks"]:
                whole = Test(root, Where(compiled.files[root], 1), uses=(str(framework), root, ""))
                answer = self._ask("list", whole, self._conditions.limits)
                if answer.outcome.status is Status.FAILED:
                    errors.append(answer.outcome)
                for row in answer.tests:
                    with suppress(*replies.NONSENSE, AttributeError):
                        test = listing.test_of(row, framework, root, compiled)
                        if (framework, row["selector"]) not in found or row["class"] == root:
                            found[framework, row["selector"]] = test, row["makes_variants"]
        return [each for test, makes_variants in found.values() for each in self._variants(test, makes_variants)]

    def _variants(self, test: Test, makes_variants: bool) -> list[Test]:
        """If running it shows none, it stays one test, which will show why."""
        if not makes_variants:
            return [test]
        limits = self._conditions.limits
        if not self._are_students:
            limits = limits._replace(time=limits.time * _TIME_FOR_VARIANTS)
        try:
            return [listing.variant_of(test, row) for row in self._ask("variants", test, limits).tests] or [test]
        except replies.NONSENSE:
            return [test]

    def run(self, test: Test) -> TestOutcome:
        outcome = self._ask("run", test, self._conditions.limits).outcome
        return replace(outcome, notes=self._prepared.notes, uses=test.uses or ())

    def _ask(self, op: str, test: Test, limits: Limits) -> _Answer:
        if not self._jvms.have_long_cases:
            answer = self._ask_once(op, test, limits._replace(time=time_to_try(limits)), is_quick=True)
            if answer.outcome.code.stop not in (Stop.TIME, Stop.WALL):
                return answer
            self._jvms.have_long_cases = True
        return self._ask_once(op, test, limits, is_quick=False)

    def _ask_once(self, op: str, test: Test, limits: Limits, is_quick: bool) -> _Answer:
        assert test.uses
        framework, root, selector = test.uses
        token = secrets.token_hex(16)
        request = {"op": op, "framework": int(framework), "class": root, "selector": selector, "token": token}
        prepared, launch = self._prepared, self._launcher(limits, is_quick)
        is_reusable = False
        try:
            process = self._jvms.fresh(
                self._lane, launch, limits, prepared.files, self._conditions.hidden, prepared.program
            )
            process.restart_clock(with_jvm(limits))
            process.send(json.dumps(request).encode())
            line = process.receive()
            report = _report(line, token)
            outcome = self._outcome(process, line, report, test)
            is_sound = not outcome.code.stop or outcome.code.stop is Stop.MISSING
            is_clean = is_sound and report.get("is_clean") is True and not report.get("may_break_jvm")
            is_reusable = is_clean and (prepared.is_reusable or op != "run")
        finally:
            self._jvms.release(self._lane, is_reusable)
        return _Answer(outcome, report["tests"] if isinstance(report.get("tests"), list) else [])

    def _outcome(self, process: Process, line: bytes | None, report: Mapping[str, Any], test: Test) -> TestOutcome:
        if report:
            try:
                outcome = self._reports.outcome(report, test)
            except (*replies.NONSENSE, AttributeError):
                outcome = _GARBLED
        else:
            code = replies.of_ending(process.stop()) if line is None else replies.parse(line)
            outcome = TestOutcome(Status.FAILED, code) if code.stop else _GARBLED
        exceeded, cpu_seconds = process.used()
        code = replace(outcome.code, stop=exceeded, raised=None, detail="") if exceeded else outcome.code
        check_threads(code)
        code = replies.with_output(code, process.printed())
        status = Status.FAILED if code.stop else outcome.status
        return replace(outcome, status=status, code=code, cpu_seconds=cpu_seconds)


def _report(line: bytes | None, token: str) -> Mapping[str, Any]:
    """Empty unless the harness has sent it."""
    with suppress(*replies.NONSENSE):
        report: dict[str, Any] = json.loads(line or b"")
        if report["token"] == token:
            return report
    return {}
