"""A suite's tests → cases, with their shares of the group's points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.frameworks.framework import Framework
from grader.groups.context import PlanContext, Values
from grader.groups.kind import Case, LoadedGroup
from grader.groups.suites import SuiteKind, SuiteTest, cache, files
from grader.groups.suites.listing import Listing
from grader.model.assignment import Group
from grader.model.errors import AuthorError, Location, Problem
from grader.model.suites import ReferenceInfo, Suite, Test
from grader.model.text import pluralize
from grader.model.verify_checks import CheckStatus, VerifyCheck

_ALL_HIDDEN = "Every test of this public group is hidden, so students can run none."
_SWEPT_ALONG = "Some tests of this function are hidden, so all are. To show the others, give them their own function."
_NO_TESTS = Listing((), (), ReferenceInfo(), (), ())


def list_cases(kind: SuiteKind, group: LoadedGroup, ctx: PlanContext) -> list[Case[SuiteTest]]:
    """Return a group's public cases, and then its hidden ones. A student bundle has only the weights of those."""
    assignment = ctx.assignment
    surveyed = {"hidden": {}, "texts": {}} if assignment.bundle_data else ctx.memoize("suites", lambda: _survey(ctx))
    hidden = _listing(surveyed["hidden"], group, kind.framework)

    def public_part() -> Values:
        return _listing(surveyed["public"], group, kind.framework).as_data() | {
            "hidden_weights": [t.weight for t in hidden.tests]
        }

    def place(test: Test) -> Location:
        return Location(str(assignment.folder / test.where.file), test.where.line)

    learnt = public_part() if group.hidden else ctx.record(public_part)
    public = Listing.of_data(learnt, kind.framework)
    tests = (*public.tests, *hidden.tests)
    written = [test.weight for test in public.tests] + learnt.get("hidden_weights", [])
    for test in tests:
        _check_weight(test, place(test))
    weights = [Fraction(each or 0) for each in written]
    if not sum(weights) and (any(written) or group.is_weighed):
        text = "No test of this suite has a weight above 0. Give some one, or none any and the group `points`."
        raise AuthorError([Problem(group.where, text)])
    if group.is_weighed:
        group = replace(group, amount=sum(weights, Fraction(0)), is_weighed=False)
    if not any(written):
        weights = [Fraction(1)] * len(weights)
    warnings = _warnings(tests, (*public.skipped, *hidden.skipped), any(written))
    ctx.warnings.update(Problem(place(test), text) for test, text in warnings)
    if not (public.tests or group.hidden or assignment.bundle_data):
        ctx.warnings.add(Problem(group.where, _ALL_HIDDEN))

    total = sum(weights)
    cases: list[Case[SuiteTest]] = []
    for listing, part in ((public, group), (hidden, replace(group, hidden=True))):
        contents = _contents(ctx, listing, {} if part.hidden else surveyed["texts"])
        counted = tuple(dict.fromkeys(test.id for test in (tests if part.hidden else public.tests)))
        suite = Suite(listing.paths, contents, kind.select, kind.same_process, listing.info, counted)
        has_one_file = len({test.file for test in listing.tests}) == 1
        for test in listing.tests:
            name = test.name if has_one_file else test.id
            limits = test.limits(group.limits)
            key, share, spec = f"{group.number}.{len(cases)}", weights[len(cases)] / total, SuiteTest(suite, test)
            cases.append(Case(kind, part, key, name, place(test), limits, share, spec, group.amount / total))
    return cases


def _survey(ctx: PlanContext) -> Values:
    def run_on_reference() -> Values:
        from grader.groups.suites.survey import survey  # A warm cache needs none of its parsers.

        return survey(ctx)

    surveyed = cache.kept(ctx.assignment, run_on_reference)
    ctx.visibilities.add(surveyed["visibility"])
    for file, line in surveyed["swept_along"]:
        ctx.warnings.add(Problem(Location(str(ctx.assignment.folder / file), line), _SWEPT_ALONG))
    return surveyed


def _listing(by_number: Mapping[str, Values], group: Group, framework: Framework) -> Listing:
    data = by_number.get(str(group.number))
    return Listing.of_data(data, framework) if data else _NO_TESTS


def _contents(ctx: PlanContext, listing: Listing, texts: Mapping[str, str]) -> dict[str, bytes]:
    """Return a listing's files, with `texts` in place of some. Hidden groups share one copy of the folder."""
    whole = ctx.memoize(listing.files, lambda: files.read(ctx.assignment, listing.files))
    return {name: texts[name].encode() if name in texts else data for name, data in whole.items()}


def _check_weight(test: Test, where: Location) -> None:
    try:
        weight = Fraction(test.weight or 0)
    except ValueError:
        weight = Fraction(-1)
    if weight < 0:
        raise AuthorError([Problem(where, f"A weight must be a number from 0 up, but this one is {test.weight}.")])


def _warnings(tests: Sequence[Test], left_out: Sequence[Test], has_weights: bool) -> Iterator[tuple[Test, str]]:
    """One for each kind of thing, at the first test that has it."""
    for file in [test for test in left_out if test.id == test.where.file]:
        yield file, "This whole file is skipped on the reference, and so left out. Does it need a package?"
    if skipped := [test for test in left_out if test.id != test.where.file]:
        yield skipped[0], f"{_these(skipped)} skipped on the reference, and so left out."
    if unweighted := [test for test in tests if has_weights and not test.weight]:
        yield unweighted[0], f"{_these(unweighted)} worth no points, as others have a weight."


def _these(tests: Sequence[Test]) -> str:
    return f"This test and {pluralize(len(tests) - 1, 'other')} are" if len(tests) > 1 else "This test is"


def claims(cases: Sequence[Case[SuiteTest]]) -> Iterator[VerifyCheck]:
    for name in dict.fromkeys(case.group.name for case in cases if case.spec.suite.same_process):
        detail = "Student code can read these tests, and change their verdicts."
        yield VerifyCheck(CheckStatus.WARNING, f"`{name}` runs in the student's process", detail)
    if unaudited := [case for case in cases if case.spec.test.why_unaudited]:
        lines = [f"{case.group.name}: {case.name}: {case.spec.test.why_unaudited}" for case in unaudited]
        text = f"{pluralize(len(unaudited), 'test')} cannot be audited, so a forged pass would go unnoticed"
        yield VerifyCheck(CheckStatus.WARNING, text, "\n".join(lines))
