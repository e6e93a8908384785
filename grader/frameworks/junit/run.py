"""One suite's run on one slot."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from grader.frameworks.framework import SuiteRun
from grader.frameworks.junit import allow_list, audit, classfiles, data_files, discovery, order, selection
from grader.frameworks.junit.build import Prepared
from grader.frameworks.junit.client import Answer, Exchange, Launcher
from grader.frameworks.junit.info import JUnitInfo
from grader.frameworks.junit.order import Address
from grader.frameworks.junit.reports import Reports, wanted_by_line
from grader.languages.java.jvm_pool import Jvms
from grader.model.assignment import Limits, RunSettings
from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import CollectedSuite, Suite, Test, TestOutcome, TestStatus
from grader.protocol import replies

_TIME_FOR_VARIANTS = 10  # times a test's limit, for running all the variants of a course's test to list them
_TIME_FOR_AUDIT = 10  # times a test's limit
_MAX_EXTRAS = 1000
_EXTRA = "This failure is of a further variant{}, which only your code gives the tests."
_TOO_MANY_EXTRAS = f"With your code, this test has over {_MAX_EXTRAS:,} more variants than with a right solution."


class JUnitRun(SuiteRun):
    """A student's tests have a JVM for each solution, in which they could otherwise count their runs."""

    def __init__(
        self,
        suite: Suite,
        prepared: Prepared,
        conditions: RunSettings,
        jvms: Jvms,
        slot: int,
        launcher: Launcher,
        are_students: bool,
    ) -> None:
        self._suite = suite
        self._prepared = prepared
        self._limits = conditions.limits
        self._are_students = are_students
        self._info = suite.info_as(JUnitInfo)
        if self._info:
            self._wanted = self._info.wanted
        else:
            self._wanted = {} if are_students else wanted_by_line(prepared)
        self._reports = Reports(prepared, self._wanted)
        self._exchange = Exchange(prepared, self._reports, jvms, slot, launcher, conditions.hidden)
        if are_students:
            self.close()

    def close(self) -> None:
        self._exchange.end_jvm()

    def collect(self) -> CollectedSuite:
        prepared = self._prepared
        numbers = prepared.tests.lost if self._are_students else range(len(prepared.tests.errors))
        errors = [self._reports.uncompiled(number, []) for number in numbers]
        if self._are_students and (found := allow_list.forbidden_in_tests(classfiles.read_all(prepared.tests.classes))):
            return CollectedSuite(
                errors=(TestOutcome(TestStatus.FAILED, message=f"Tests may not do this here: {found}."),)
            )
        try:
            is_selected = selection.matcher(self._suite.select)
        except ValueError as error:
            return CollectedSuite(errors=(TestOutcome(TestStatus.FAILED, error="UsageError", message=f"{error}."),))
        every, answers = self._list()
        errors += [answer.outcome for answer in answers if answer.outcome.status is TestStatus.FAILED]
        tests = [test for test in discovery.by_line(every) if is_selected(test.id)]
        with_tests = {Address.of(test).root.partition("$")[0] for test in every}
        helpers = [name for name in prepared.tests.classes if "$" not in name and name not in with_tests]
        info = replace(
            audit.learn(prepared),
            roots=list(prepared.roots),
            wanted=self._wanted,
            helpers=helpers,
            order=order.rows(every),
        )
        used = {*prepared.sources, *data_files.settings(self._suite.files, self._suite.paths).values()}
        return CollectedSuite(tuple(tests), tuple(errors), info, frozenset(used))

    def _list(self) -> tuple[list[Test], list[Answer]]:
        """Return the tests in JUnit's order, and the answer for each class.

        A test that several classes lead to is run through its own, so that a fault in another does not fail it.
        """
        compiled = self._prepared.tests
        answers, listed = [], []
        for root in discovery.classes_to_ask(compiled, self._suite.paths):
            for framework in self._prepared.program["frameworks"]:
                whole = Test(root, Location(compiled.files[root], 1), uses=(str(framework), root, ""))
                answers.append(self._ask("list", whole, self._limits))
                listed.append(list(self._described(answers[-1], whole)))
        found: dict[tuple[str, str], tuple[Test, bool]] = {}
        # A class that leads to the tests of several files says in which order they run.
        for tests in sorted(listed, key=lambda tests: len({test.file for test, _, _ in tests}) < 2):
            for test, makes_variants, is_own in tests:
                framework, _, selector = Address.of(test)
                if (framework, selector) not in found or is_own:
                    found[framework, selector] = test, makes_variants
        every = [each for test, makes_variants in found.values() for each in self._variants(test, makes_variants)]
        if not self._prepared.is_reusable:  # Listing has shared a JVM, which no test may.
            self.close()
        return discovery.with_own_ids(every), answers

    def _described(self, answer: Answer, asked: Test) -> Iterator[tuple[Test, bool, bool]]:
        """Yield each test of an answer, whether it makes variants, and whether it is of the class that was asked."""
        address = Address.of(asked)
        for row in answer.items("tests"):
            with suppress(*replies.PARSE_ERRORS, AttributeError):
                test = discovery.test_of(row, address, self._prepared.tests)
                yield test, row["makes_variants"], row["class"] == address.root

    def _variants(self, test: Test, makes_variants: bool) -> list[Test]:
        """If running it shows none, it stays one test, which will show why."""
        if not makes_variants:
            return [test]
        limits = self._limits._replace(time=self._limits.time * (1 if self._are_students else _TIME_FOR_VARIANTS))
        return [variant for variant, _, _ in self._described(self._ask("variants", test, limits), test)] or [test]

    def _ask(self, op: str, test: Test, limits: Limits) -> Answer:
        return self._exchange.ask({"op": op, **order.request(Address.of(test), ())}, test, limits)

    @cached_property
    def _order(self) -> order.Order:
        return self._info.order if self._info else order.rows(self._list()[0])

    def run(self, test: Test) -> TestOutcome:
        prepared = self._prepared
        if not prepared.own_classes:  # Even a test that needs none of them must then earn nothing.
            return TestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.MISSING))
        outcome, answers = self._run_with_extras(test, self._limits, None)
        if not any(map(audit.needs_rerun, answers)):
            prepared.history.unsuspected.add((test.id, test.after))
        read = [path for answer in answers for key in ("read_by_code", "read_by_tests") for path in answer.items(key)]
        listed = [path for answer in answers for path in answer.items("listed")]
        return replace(
            outcome,
            uses=tuple(Address.of(test)),
            used_files=data_files.files_at(read, prepared.data),
            listed_folders=data_files.folders_at(listed, prepared.data),
        )

    def audit(self, test: Test) -> TestOutcome:
        """Screen the code. If the test has reached an `equals` or a data file in it, run it again under watch."""
        prepared, info = self._prepared, self._info or audit.learn(self._prepared)
        if found := prepared.history.screening(lambda: audit.screen(prepared, info)):
            return TestOutcome(TestStatus.FAILED, message=found)
        if (test.id, test.after) in prepared.history.unsuspected:
            return TestOutcome(TestStatus.PASSED)
        limits = self._limits._replace(time=self._limits.time * _TIME_FOR_AUDIT)
        outcome, answers = self._run_with_extras(test, limits, info.stateful)
        return audit.judge(test, outcome, answers, prepared.data, is_reference=not self._info)

    def _run_with_extras(
        self, test: Test, limits: Limits, stateful: list[str] | None
    ) -> tuple[TestOutcome, list[Answer]]:
        """Run a test and then, while nothing fails, the variants that only this code has and that count towards it."""
        answers = [self._run_after_earlier(test, Address.of(test), limits, stateful)]
        outcome = answers[0].outcome
        if outcome.status is not TestStatus.PASSED or not self._info:
            return outcome, answers
        pending = order.first_extras(test, self._order, self._suite.counted, selection.matcher(self._suite.select))
        extras = 0
        while pending:
            address = pending.pop()
            answers.append(answer := self._run_after_earlier(test, address, limits, stateful))
            if answer.report.get("status") == "absent":
                continue
            if answer.outcome.status is TestStatus.FAILED:
                explanations = (*answer.outcome.explanations, _EXTRA.format(f" {address.numbers}".rstrip()))
                return replace(answer.outcome, explanations=explanations), answers
            if (extras := extras + 1) > _MAX_EXTRAS:
                return TestOutcome(TestStatus.FAILED, message=_TOO_MANY_EXTRAS), answers
            if address.numbers:
                pending.append(address.following())
        return outcome, answers

    def _run_after_earlier(self, test: Test, address: Address, limits: Limits, stateful: list[str] | None) -> Answer:
        """An earlier test that ends the JVM or goes over a limit is left out, here and for all later tests."""
        earlier = order.earlier(test, self._order) if test.after else []
        fatal = self._prepared.history.fatal[test.after]
        while True:
            earlier = [each for each in earlier if each.selector not in fatal]
            request = {"op": "run", "stateful": stateful, **order.request(address, earlier)}
            answer = self._exchange.ask(request, test, limits)
            if all(each.selector != answer.ended_in for each in earlier):
                return answer
            fatal.add(answer.ended_in)
