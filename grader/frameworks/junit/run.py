"""Collecting, running and auditing one JUnit suite on one slot."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from grader.frameworks.framework import SuiteRun
from grader.frameworks.junit import allow_list, audit, data_files, discovery, order, selection
from grader.frameworks.junit.build import BuiltSuite
from grader.frameworks.junit.client import HarnessClient, HarnessResponse
from grader.frameworks.junit.info import JUnitInfo
from grader.frameworks.junit.order import JUnitAddress
from grader.frameworks.junit.reports import ReportParser
from grader.languages.java.symbols import top_level_class
from grader.model.assignment import Limits
from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import CollectedSuite, Suite, Test, TestOutcome, TestStatus
from grader.protocol import replies

_TIME_FOR_VARIANTS = 10  # times a test's limit, for running all the variants of a course's test to list them
_TIME_FOR_AUDIT = 10  # times a test's limit
_MAX_EXTRAS = 1000
_EXTRA = "This failure is of a further variant{}, which only your code gives the tests."
_TOO_MANY_EXTRAS = f"With your code, this test has over {_MAX_EXTRAS:,} more variants than with a right solution."


class _Listed(NamedTuple):
    test: Test
    makes_variants: bool  # Only running it shows its variants.
    is_in_root: bool  # It is of the class that was listed, not of one which that leads to.


class JUnitRun(SuiteRun):
    def __init__(self, suite: Suite, built: BuiltSuite, client: HarnessClient, limits: Limits) -> None:
        self._suite = suite
        self._built = built
        self._client = client
        self._limits = limits
        self._info = suite.info_as(JUnitInfo)
        if built.is_student_suite:  # In a JVM that several solutions shared, the tests could count their runs.
            client.end_jvm()

    def close(self) -> None:
        self._client.end_jvm()

    def collect(self) -> CollectedSuite:
        """List the selected tests by file and line, with the suite's errors and what later runs must know."""
        built = self._built
        numbers = built.tests.lost if built.is_student_suite else range(len(built.tests.errors))
        errors = [ReportParser(built).uncompiled(number, []) for number in numbers]
        if built.is_student_suite:
            forbidden = allow_list.forbidden_in_tests(built.tests.symbols)
            if forbidden:
                message = f"Tests may not do this here: {forbidden}."
                return CollectedSuite(errors=(TestOutcome(TestStatus.FAILED, message=message),))
        try:
            is_selected = selection.matcher(self._suite.select)
        except ValueError as error:
            return CollectedSuite(errors=(TestOutcome(TestStatus.FAILED, error="UsageError", message=f"{error}."),))
        every, responses = self._list()
        errors += [response.outcome for response in responses if response.outcome.status is TestStatus.FAILED]
        tests = sorted((test for test in every if is_selected(test.id)), key=lambda test: (test.file, test.where))
        with_tests = {top_level_class(JUnitAddress.of(test).root) for test in every}
        info = replace(
            audit.record_reference(built),
            roots=list(built.roots),
            wanted=built.expected_uses,
            helpers=[name for name in built.tests.classes if "$" not in name and name not in with_tests],
            order=order.rows(every),
        )
        used = {*built.sources, *data_files.settings(self._suite.files, self._suite.paths).values()}
        return CollectedSuite(tuple(tests), tuple(errors), info, frozenset(used))

    def _list(self) -> tuple[list[Test], list[HarnessResponse]]:
        """Return the tests in JUnit's order, and the harness's reply for each class.

        A test that several classes lead to is run through its own, so that a fault in another does not fail it.
        """
        compiled = self._built.tests
        responses, by_class = [], []
        for root in discovery.classes_to_ask(compiled, self._suite.paths):
            for framework in self._built.program.frameworks or ():
                whole = Test(root, Location(compiled.files[root], 1), uses=(str(framework), root, ""))
                responses.append(self._ask("list", whole, self._limits))
                by_class.append(self._parse_listing(responses[-1], whole))
        # A class that leads to the tests of several files says in which order they run, so it comes first.
        by_class.sort(key=lambda listing: len({each.test.file for each in listing}) < 2)
        found: dict[tuple[str, str], _Listed] = {}
        for listed in chain.from_iterable(by_class):
            address = JUnitAddress.of(listed.test)
            key = address.framework, address.selector
            if key not in found or listed.is_in_root:
                found[key] = listed
        every = []
        for listed in found.values():
            every += self._list_variants(listed.test) if listed.makes_variants else [listed.test]
        if not self._built.is_reusable:  # Listing has shared a JVM, which no test may.
            self.close()
        return discovery.with_unique_ids(every), responses

    def _parse_listing(self, response: HarnessResponse, asked: Test) -> list[_Listed]:
        """Return the tests in the harness's reply about `asked`, skipping malformed rows."""
        address = JUnitAddress.of(asked)
        listing = []
        for row in response.items("tests"):
            with suppress(*replies.PARSE_ERRORS):
                test = discovery.parse_test(row, address, self._built.tests)
                listing.append(_Listed(test, row["makes_variants"], is_in_root=row["class"] == address.root))
        return listing

    def _list_variants(self, test: Test) -> list[Test]:
        """Run a parameterized test or a factory, and return its variants. If it makes none, it stays one test."""
        factor = 1 if self._built.is_student_suite else _TIME_FOR_VARIANTS
        response = self._ask("variants", test, self._limits._replace(time=self._limits.time * factor))
        return [listed.test for listed in self._parse_listing(response, test)] or [test]

    def _ask(self, op: str, test: Test, limits: Limits) -> HarnessResponse:
        """Send the request `op` about one class or test, with no earlier tests."""
        return self._client.ask({"op": op, **order.request(JUnitAddress.of(test), ())}, test, limits)

    @cached_property
    def _order(self) -> order.Order:
        """The suite's tests in JUnit's order: as recorded on the reference, or else listed now."""
        return self._info.order if self._info else order.rows(self._list()[0])

    def run(self, test: Test) -> TestOutcome:
        """Run a test, and record which of the suite's files it has read and whether the audit must run it again."""
        built = self._built
        if not built.own_classes:  # Even a test that needs none of them must then earn nothing.
            return TestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.MISSING))
        outcome, responses = self._run_with_extras(test, self._limits, stateful=None)
        if not any(map(audit.needs_rerun, responses)):
            built.history.unsuspected.add((test.id, test.after))
        read = [
            path for response in responses for key in ("read_by_code", "read_by_tests") for path in response.items(key)
        ]
        listed = [path for response in responses for path in response.items("listed")]
        return replace(
            outcome,
            uses=tuple(JUnitAddress.of(test)),
            used_files=data_files.files_at(read, built.data),
            listed_folders=data_files.folders_at(listed, built.data),
        )

    def audit(self, test: Test) -> TestOutcome:
        """Screen the code. If the test has reached an `equals` or a data file in it, run it again under watch."""
        built = self._built
        info = self._info or audit.record_reference(built)
        if findings := audit.screen(built, info):
            return TestOutcome(TestStatus.FAILED, message=findings)
        if (test.id, test.after) in built.history.unsuspected:
            return TestOutcome(TestStatus.PASSED)
        limits = self._limits._replace(time=self._limits.time * _TIME_FOR_AUDIT)
        outcome, responses = self._run_with_extras(test, limits, info.stateful)
        return audit.judge(test, outcome, responses, built.data, is_reference=not self._info)

    def _run_with_extras(
        self, test: Test, limits: Limits, stateful: list[str] | None
    ) -> tuple[TestOutcome, list[HarnessResponse]]:
        """Run a test and then, while nothing fails, the variants that only this code has and that count towards it.

        `stateful` is None in a plain run. In the audit, it has the reference's classes with fields.
        """
        responses = [self._run_after_earlier(test, JUnitAddress.of(test), limits, stateful)]
        outcome = responses[0].outcome
        if outcome.status is not TestStatus.PASSED or not self._info:
            return outcome, responses
        pending = order.first_extras(test, self._order, self._suite.counted, selection.matcher(self._suite.select))
        extras = 0
        while pending:
            address = pending.pop()
            response = self._run_after_earlier(test, address, limits, stateful)
            responses.append(response)
            if response.report.get("status") == "absent":
                continue
            if response.outcome.status is TestStatus.FAILED:
                explanations = (*response.outcome.explanations, _EXTRA.format(f" {address.numbers}".rstrip()))
                return replace(response.outcome, explanations=explanations), responses
            extras += 1
            if extras > _MAX_EXTRAS:
                return TestOutcome(TestStatus.FAILED, message=_TOO_MANY_EXTRAS), responses
            if address.numbers:
                pending.append(address.following())
        return outcome, responses

    def _run_after_earlier(
        self, test: Test, address: JUnitAddress, limits: Limits, stateful: list[str] | None
    ) -> HarnessResponse:
        """Run the variant at `address` after the tests that `test` builds on.

        An earlier test that ends the JVM or exceeds a limit is left out, here and for all later tests.
        """
        earlier = order.earlier(test, self._order) if test.after else []
        fatal = self._built.history.fatal.setdefault(test.after, set())
        while True:
            earlier = [each for each in earlier if each.selector not in fatal]
            request = {"op": "run", "stateful": stateful, **order.request(address, earlier)}
            response = self._client.ask(request, test, limits)
            if all(each.selector != response.ended_in for each in earlier):
                return response
            fatal.add(response.ended_in)
