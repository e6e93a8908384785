"""Running a suite on the reference, which alone decides what its tests are."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.drivers.context import Program, Values
from grader.drivers.suites import files
from grader.drivers.suites.judging import explain
from grader.model.assignment import Conditions, Group
from grader.model.errors import AuthorError, Problem, ReferenceFails, Where
from grader.model.suites import Status, Suite, Test, TestOutcome

MOST_TESTS = 10_000
_MOST_FAILURES = 10


class Listing(NamedTuple):
    """It is kept as plain data, in student bundles and in the cache."""

    paths: tuple[str, ...]
    files: tuple[str, ...]
    knowledge: dict[str, Any]
    tests: tuple[Test, ...]  # that pass on the reference
    skipped: tuple[Test, ...]

    def as_data(self) -> Values:
        data: dict[str, Any] = {"paths": list(self.paths), "files": list(self.files), "knowledge": self.knowledge}
        return data | {"tests": list(map(_as_data, self.tests)), "skipped": list(map(_as_data, self.skipped))}

    @classmethod
    def of_data(cls, data: Values) -> "Listing":
        tests, skipped = (tuple(map(_of_data, data[key])) for key in ("tests", "skipped"))
        return cls(tuple(data["paths"]), tuple(data["files"]), data["knowledge"], tests, skipped)


def _as_data(test: Test) -> Values:
    return test._asdict() | {"where": list(test.where), "uses": list(test.uses or ())}


def _of_data(data: Values) -> Test:
    return Test(**data)._replace(where=Where(*data["where"]), uses=tuple(data["uses"]))


def list_tests(suite: Suite, group: Group, reference: Program) -> Listing:
    """Raises `AuthorError` for a suite that cannot be imported, and `ReferenceFails` if a test fails."""
    folder = reference.assignment.folder
    run = reference.runner.suite_run(suite, Conditions(group.limits, hidden=group.hidden), 0)
    collection = run.collect()
    if collection.errors:
        first = Where(suite.paths[0], 1)
        problems = [_problem("The suite cannot be loaded", each, first, group, reference) for each in collection.errors]
        raise AuthorError(problems)
    if not collection.tests and not collection.skipped_files:
        raise AuthorError([_no_tests(suite, group, folder, reference.language.framework.what_a_test_is)])
    if len(collection.tests) > MOST_TESTS:
        raise AuthorError([Problem(group.where, f"This suite has over {MOST_TESTS:,} tests. Use `select`.")])

    used = set(collection.used_files)
    passed, failed = [], []
    skipped = [Test(file, Where(file, 1)) for file in collection.skipped_files]
    for test in collection.tests:
        outcome = run.run(test)
        used |= outcome.used_files
        if outcome.status is Status.PASSED:
            passed.append(test._replace(uses=outcome.uses))
        elif outcome.status is Status.SKIPPED:
            skipped.append(test)
        else:
            failed.append((test, outcome))
        if len(failed) == _MOST_FAILURES:
            break
    if failed:
        raise ReferenceFails(_failures(failed, suite, group, reference))
    if not passed:
        raise AuthorError([Problem(group.where, "Every test of this suite is skipped on the reference.")])
    needed = files.needed({*used, *suite.paths}, suite.files)
    return Listing(suite.paths, tuple(needed), dict(collection.knowledge), tuple(passed), tuple(skipped))


def _failures(
    failed: list[tuple[Test, TestOutcome]], suite: Suite, group: Group, reference: Program
) -> Iterator[Problem]:
    """Each is tried in the reference's own process, to tell whether that is all that it needs."""
    beside = replace(suite, same_process=True)
    for test, outcome in failed:
        run = reference.runner.suite_run(beside, Conditions(group.limits, hidden=group.hidden), 0)
        what = f"`{test.name}` fails on the reference"
        problem = _problem(what, outcome, test.where, group, reference)
        can_differ = reference.language.framework.is_split and not (suite.same_process or outcome.needs)
        if can_differ and run.run(test).status is Status.PASSED:
            problem = problem._replace(text=f"{problem.text}\n    It passes if its group has `same_process: true`.")
        yield problem
    if len(failed) == _MOST_FAILURES:
        yield Problem(group.where, f"After {_MOST_FAILURES} failures, the rest of the suite was not tried.")


def _no_tests(suite: Suite, group: Group, folder: Path, advice: str) -> Problem:
    if suite.select:
        return Problem(group.where, f"No test fits `select: {suite.select}`.")
    return Problem(Where(str(folder / suite.paths[0]), 1), f"This file has no tests. {advice}")


def _problem(what: str, outcome: TestOutcome, otherwise: Where, group: Group, reference: Program) -> Problem:
    where = outcome.statements[-1].where if outcome.statements else otherwise
    where = where._replace(file=str(reference.assignment.folder / where.file))
    if outcome.error == "UsageError":  # about `select`, or the settings
        return Problem(group.where, f"{what}: {outcome.message}")
    if outcome.needs:
        return Problem(where, f"{what}. {outcome.needs}, so its group needs `same_process: true`.")
    if outcome.error and not (outcome.code.raised or outcome.missing):
        reason = f"{outcome.error}: {outcome.message}"
        if outcome.error == "ModuleNotFoundError":
            reason += ". Put it in the reference or beside the tests, or list its package under `packages`."
    else:
        reason = explain(outcome, group.limits, reference).feedback._replace(call="").message
    return Problem(where, f"{what}: " + reason.replace("\n", "\n    "))
