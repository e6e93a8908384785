"""Turning a suite's tests into cases, each with its share of the group's points."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.frameworks import tool_versions
from grader.frameworks.framework import Framework
from grader.groups.context import PlanContext, Values
from grader.groups.kind import Case, LoadedGroup
from grader.groups.suites import files
from grader.groups.suites.listing import Listing
from grader.groups.suites.spec import SuiteConfig, SuiteTest
from grader.model.assignment import Group, bundle_key
from grader.model.errors import AuthorError, Location, Problem
from grader.model.suites import ReferenceInfo, Suite, Test
from grader.model.text import pluralize
from grader.model.verify_checks import CheckStatus, VerifyCheck
from grader.storage import cache
from grader.storage.digests import digest, folder_digest, grader_digest

_ALL_HIDDEN = "Every test of this public group is hidden, so students can run none."
_SHARING = "Some tests of this function are hidden, so all are. To show the others, give them their own function."
_NO_TESTS = Listing((), (), ReferenceInfo(), (), ())


def list_cases(config: SuiteConfig, group: LoadedGroup, ctx: PlanContext) -> list[Case[SuiteTest]]:
    """Return a group's public cases, and then its hidden ones. A student bundle has only the weights of those."""
    assignment = ctx.assignment
    found = {"hidden": {}, "texts": {}} if assignment.bundle_data else ctx.memoize("suites", lambda: _discover(ctx))
    hidden = _listing(found["hidden"], group, config.framework)

    def public_listing_as_json() -> Values:
        hidden_weights = [test.weight for test in hidden.tests]
        return _listing(found["public"], group, config.framework).to_json() | {"hidden_weights": hidden_weights}

    def locate_test(test: Test) -> Location:
        return Location(str(assignment.folder / test.where.file), test.where.line)

    recorded = public_listing_as_json() if group.hidden else ctx.record(bundle_key(group.name), public_listing_as_json)
    public = Listing.from_json(recorded, config.framework)
    tests = (*public.tests, *hidden.tests)
    written = [test.weight for test in public.tests] + recorded.get("hidden_weights", [])
    for test in tests:
        _check_weight(test, locate_test(test))
    weights = _parse_weights(written, group)
    total = sum(weights, Fraction(0))
    if group.is_weighed:
        group = replace(group, amount=total, is_weighed=False)
    warnings = _warnings(tests, (*public.skipped, *hidden.skipped), any(written))
    ctx.warnings.update(Problem(locate_test(test), text) for test, text in warnings)
    if not (public.tests or group.hidden or assignment.bundle_data):
        ctx.warnings.add(Problem(group.where, _ALL_HIDDEN))

    cases: list[Case[SuiteTest]] = []
    for listing, part in ((public, group), (hidden, replace(group, hidden=True))):
        contents = _contents(ctx, listing, {} if part.hidden else found["texts"])
        counted = tuple(dict.fromkeys(test.id for test in (tests if part.hidden else public.tests)))
        suite = Suite(listing.paths, contents, config.select, config.same_process, listing.info, counted)
        has_one_file = len({test.file for test in listing.tests}) == 1
        for test in listing.tests:
            case = Case(
                kind=group.kind,
                group=part,
                key=f"{group.number}.{len(cases)}",
                name=test.name if has_one_file else test.id,
                where=locate_test(test),
                limits=test.limits(group.limits),
                share=weights[len(cases)] / total,
                spec=SuiteTest(suite, test),
                points_per_weight=group.amount / total,
            )
            cases.append(case)
    return cases


def _parse_weights(written: Sequence[str], group: Group) -> list[Fraction]:
    """Return each test's weight: as the suite has written it or, if it gives none at all, 1."""
    weights = [Fraction(each or 0) for each in written]
    if not sum(weights) and (any(written) or group.is_weighed):
        text = "No test of this suite has a weight above 0. Give some one, or none any and the group `points`."
        raise AuthorError([Problem(group.where, text)])
    return weights if any(written) else [Fraction(1)] * len(weights)


def _discover(ctx: PlanContext) -> Values:
    """Return what `discover_suites` gives, from the disk cache if possible, and add its warnings to `ctx`.

    It is cached because finding it out takes as long as grading a submission.
    """
    assignment = ctx.assignment
    folders = folder_digest(assignment.folder), folder_digest(assignment.reference)
    versions = [tool_versions(assignment, entry) for entry in assignment.entries]
    key = digest({}, folders, grader_digest(), sys.version, versions)
    found: Values | None = cache.load("suites", key)
    if found is None:
        from grader.groups.suites.discovery import discover_suites  # Its parsers are slow to import.

        found = discover_suites(ctx)
        cache.store("suites", key, found)
    ctx.visibilities.add(found["visibility"])
    for file, line in found["hidden_by_sharing"]:
        ctx.warnings.add(Problem(Location(str(assignment.folder / file), line), _SHARING))
    return found


def _listing(by_number: Mapping[str, Values], group: Group, framework: Framework) -> Listing:
    """Return the group's listing among stored ones, or an empty listing if it has none there."""
    data = by_number.get(str(group.number))
    return Listing.from_json(data, framework) if data else _NO_TESTS


def _contents(ctx: PlanContext, listing: Listing, texts: Mapping[str, str]) -> dict[str, bytes]:
    """Return a listing's files, with `texts` in place of some. Hidden groups share one copy of the folder."""
    whole = ctx.memoize(listing.files, lambda: files.read_files(ctx.assignment, listing.files))
    return {name: texts[name].encode() if name in texts else data for name, data in whole.items()}


def _check_weight(test: Test, where: Location) -> None:
    """Raise `AuthorError` unless the test's weight is empty, or a number from 0 up."""
    try:
        weight = Fraction(test.weight or 0)
    except ValueError:
        weight = Fraction(-1)
    if weight < 0:
        raise AuthorError([Problem(where, f"A weight must be a number from 0 up, but this one is {test.weight}.")])


def _warnings(tests: Sequence[Test], left_out: Sequence[Test], has_weights: bool) -> Iterator[tuple[Test, str]]:
    """Yield warnings about skipped files, skipped tests and tests without a weight, each with a test to point at."""
    for file in [test for test in left_out if test.id == test.where.file]:
        yield file, "This whole file is skipped on the reference, and so left out. Does it need a package?"
    if skipped := [test for test in left_out if test.id != test.where.file]:
        yield skipped[0], f"{_describe_count(skipped)} skipped on the reference, and so left out."
    if unweighted := [test for test in tests if has_weights and not test.weight]:
        yield unweighted[0], f"{_describe_count(unweighted)} worth no points, as others have a weight."


def _describe_count(tests: Sequence[Test]) -> str:
    """Return the start of a warning about these tests: "This test is", or "This test and 2 others are"."""
    return f"This test and {pluralize(len(tests) - 1, 'other')} are" if len(tests) > 1 else "This test is"


def warn_of_unaudited(cases: Sequence[Case[SuiteTest]]) -> Iterator[VerifyCheck]:
    """Yield `verify`'s warnings about the groups and tests whose passes are not audited."""
    for name in dict.fromkeys(case.group.name for case in cases if case.spec.suite.same_process):
        detail = "Student code can read these tests, and change their verdicts."
        yield VerifyCheck(CheckStatus.WARNING, f"`{name}` runs in the student's process", detail)
    if unaudited := [case for case in cases if case.spec.test.why_unaudited]:
        lines = [f"{case.group.name}: {case.name}: {case.spec.test.why_unaudited}" for case in unaudited]
        text = f"{pluralize(len(unaudited), 'test')} cannot be audited, so a forged pass would go unnoticed"
        yield VerifyCheck(CheckStatus.WARNING, text, "\n".join(lines))
