"""Running a suite on the reference, which alone decides what its tests are."""

from dataclasses import asdict, fields, replace
from typing import Any, NamedTuple

from grader.frameworks.framework import Framework, SuiteRun
from grader.groups.context import BuiltSubmission, Values
from grader.groups.suites import files
from grader.groups.suites.verdicts import explain_failure
from grader.model.assignment import Group, RunSettings
from grader.model.errors import AuthorError, Location, Problem, ReferenceFails
from grader.model.suites import After, CollectedSuite, ReferenceInfo, Suite, Test, TestOutcome, TestStatus
from grader.model.text import clip

MAX_TESTS = 10_000
_MAX_FAILURES = 10
_MAX_REASON_LENGTH = 160


class Listing(NamedTuple):
    """The tests of one suite, and the files that they use. It is stored as JSON, in bundles and in the cache."""

    paths: tuple[str, ...]
    files: tuple[str, ...]  # that the suite opened
    info: ReferenceInfo
    tests: tuple[Test, ...]  # that pass on the reference
    skipped: tuple[Test, ...]
    listed_folders: tuple[str, ...] = ()  # whose entries it looked through; "." is the assignment's folder

    def to_json(self) -> Values:
        data: dict[str, Any] = {"paths": list(self.paths), "files": list(self.files), "knowledge": asdict(self.info)}
        data |= {"tests": list(map(_test_to_json, self.tests)), "skipped": list(map(_test_to_json, self.skipped))}
        return data | {"listed_folders": list(self.listed_folders)}

    @classmethod
    def from_json(cls, data: Values, framework: Framework) -> "Listing":
        """Return the listing that `to_json` stored, with its `info` in the framework's own type."""
        names = {field.name for field in fields(framework.info_type)}
        info = framework.info_type(**{name: value for name, value in data["knowledge"].items() if name in names})
        tests, skipped = (tuple(map(_test_from_json, data[key])) for key in ("tests", "skipped"))
        folders = tuple(data.get("listed_folders", ()))
        return cls(tuple(data["paths"]), tuple(data["files"]), info, tests, skipped, folders)


def _test_to_json(test: Test) -> Values:
    return test._asdict() | {"where": list(test.where), "uses": list(test.uses or ()), "after": test.after.value}


def _test_from_json(data: Values) -> Test:
    test = Test(**data)
    return test._replace(where=Location(*test.where), uses=tuple(data["uses"]), after=After(test.after))


def _collect(
    run: SuiteRun, framework: Framework, suite: Suite, group: Group, reference: BuiltSubmission
) -> CollectedSuite:
    """Return the suite's tests, without running them. Raises `AuthorError` if it cannot be imported, or has none."""
    collection = run.collect()
    if collection.errors:
        first = Location(suite.paths[0], 1)
        problems = [
            _author_problem("The suite cannot be loaded", each, first, group, reference) for each in collection.errors
        ]
        raise AuthorError(problems)
    if not collection.tests and not collection.skipped_files:
        if suite.select:
            raise AuthorError([Problem(group.where, f"No test fits `select: {suite.select}`.")])
        where = Location(str(reference.assignment.folder / suite.paths[0]), 1)
        raise AuthorError([Problem(where, f"This file has no tests. {framework.what_a_test_is}")])
    if len(collection.tests) > MAX_TESTS:
        raise AuthorError([Problem(group.where, f"This suite has over {MAX_TESTS:,} tests. Use `select`.")])
    return collection


def list_tests(framework: Framework, suite: Suite, group: Group, reference: BuiltSubmission) -> Listing:
    """Run and audit each test on the reference. Raises `AuthorError`, or `ReferenceFails` if a test fails."""
    run = reference.suite_runner(framework).suite_run(suite, RunSettings(group.limits, hidden=group.hidden), 0)
    collection = _collect(run, framework, suite, group, reference)
    used, listed = set(collection.used_files), set(collection.listed_folders)
    passed: dict[Test, float | None] = {}  # with any score that each has set
    failures = []
    lasting_skips = 0  # Each has cost a run of all the tests before it.
    skipped = [Test(file, Location(file, 1)) for file in collection.skipped_files]
    for collected in collection.tests:
        test, outcome = _find_dependencies(run, collected, retries_skips=lasting_skips < _MAX_FAILURES)
        if outcome.status is TestStatus.SKIPPED:
            lasting_skips += 1
        used |= outcome.used_files
        listed |= outcome.listed_folders
        if outcome.status is TestStatus.PASSED:
            passed[test._replace(uses=outcome.uses)] = outcome.score
        elif outcome.status is TestStatus.FAILED:
            failures.append(
                _author_problem(f"`{test.name}` fails on the reference", outcome, test.where, group, reference)
            )
        else:
            skipped.append(test)
        if len(failures) == _MAX_FAILURES:
            text = f"After {_MAX_FAILURES} failures, the rest of the suite was not tried."
            raise ReferenceFails([*failures, Problem(group.where, text)])
    if failures:
        raise ReferenceFails(failures)
    if not passed:
        raise AuthorError([Problem(group.where, "Every test of this suite is skipped on the reference.")])

    passed = _order_stateful_tests(run, passed)
    tests = tuple(passed)
    if not suite.same_process:
        tests = tuple(_with_audit(run, test, score, group, reference) for test, score in passed.items())
    needed = files.needed_files({*used, *suite.paths}, suite.files)
    return Listing(suite.paths, tuple(needed), collection.info, tests, tuple(skipped), tuple(sorted(listed)))


def _find_dependencies(run: SuiteRun, test: Test, retries_skips: bool) -> tuple[Test, TestOutcome]:
    """Run a test alone and, if it does not pass, after the earlier tests of its file or of its suite.

    Return the test with `after` set to the first of these that passes, and that outcome; or else its outcome alone.
    """
    alone = run.run(test)
    if alone.status is TestStatus.FAILED or (alone.status is TestStatus.SKIPPED and retries_skips):
        for after in (After.FILE, After.SUITE):
            outcome = run.run(test._replace(after=after))
            if outcome.status is TestStatus.PASSED:
                return test._replace(after=after), outcome
    return test, alone


def _order_stateful_tests(run: SuiteRun, passed: dict[Test, float | None]) -> dict[Test, float | None]:
    """Return `passed`, with all tests of a class or file run in order if any builds on earlier ones.

    Such tests share state. One that empties it also passes alone, but then checks nothing.
    """
    stateful = {test.parent for test in passed if test.after}
    ordered: dict[Test, float | None] = {}
    for test, score in passed.items():
        in_order = test._replace(after=After.FILE)
        outcome = run.run(in_order) if test.parent in stateful and not test.after else None
        if outcome and outcome.status is TestStatus.PASSED:
            ordered[in_order._replace(uses=outcome.uses)] = outcome.score
        else:
            ordered[test] = score
    return ordered


def _with_audit(run: SuiteRun, test: Test, score: float | None, group: Group, reference: BuiltSubmission) -> Test:
    """Audit a test on the reference. Return it with the operations that it needs, or with `why_unaudited`."""
    outcome = run.audit(test)
    if outcome is None:
        return test
    if outcome.leftover:  # Code that writes nothing would pass by it.
        what = f"`{test.name}` cannot be graded"
        text = f"The reference writes {outcome.leftover}, which the tests have too. Remove the tests' copy."
        raise AuthorError([_author_problem(what, replace(outcome, message=text), test.where, group, reference)])
    if outcome.status is not TestStatus.PASSED:
        reason = explain_failure(outcome, group.limits, reference).feedback.reason.partition("\n")[0]
        return test._replace(why_unaudited=clip(reason, _MAX_REASON_LENGTH))
    if outcome.score != score:
        return test._replace(why_unaudited="The test sets another score there.")
    return test._replace(uses=outcome.uses or test.uses)


def _author_problem(
    what: str, outcome: TestOutcome, otherwise: Location, group: Group, reference: BuiltSubmission
) -> Problem:
    """Return the author's error for a failure on the reference, at its statement or else at `otherwise`."""
    where = outcome.statements[-1].where if outcome.statements else otherwise
    where = where._replace(file=str(reference.assignment.folder / where.file))
    if outcome.error == "UsageError":  # about `select`, or the settings
        return Problem(group.where, f"{what}: {outcome.message}")
    if outcome.error and not (outcome.code.raised or outcome.missing):
        reason = f"{outcome.error}: {outcome.message}"
        if outcome.error == "ModuleNotFoundError":
            reason += ". Put it in the reference or beside the tests, or list its package under `packages`."
    else:
        reason = explain_failure(outcome, group.limits, reference).feedback._replace(call="").message
    return Problem(where, f"{what}: " + reason.replace("\n", "\n    "))
