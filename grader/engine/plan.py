"""The plan: the list of an assignment's cases, which is made once for all submissions."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from grader.engine.builder import Builder
from grader.groups.context import PlanContext, Values
from grader.groups.kind import Case, LoadedAssignment, LoadedGroup
from grader.model.assignment import BundleData, ScoringMode
from grader.model.errors import AuthorError, Problem, UsageError, merge_errors, suggest
from grader.model.observation import Answer
from grader.visibility.results import VISIBLE, latest_visibility


class Plan(NamedTuple):
    """The cases to run, with what the generators and the reference have given for them."""

    assignment: LoadedAssignment
    cases: tuple[Case[Any], ...]  # in the order of their groups
    answers: Mapping[str, Answer] = {}  # the reference's, by the key of each case
    generated: Mapping[str, list[Values]] = {}  # what the generators gave, for a student bundle
    notes: tuple[str, ...] = ()
    unseen: tuple[Fraction, Fraction] | None = None  # the automatic and the manual points that are hidden, if left out
    warnings: tuple[Problem, ...] = ()  # for staff: what shows only once the generators have run
    tests_visibility: str = VISIBLE  # the latest that a suite's tests name for their results

    @property
    def groups(self) -> list[LoadedGroup]:
        """The groups that have cases in this plan, in order."""
        return [next(cases).group for _, cases in groupby(self.cases, key=lambda case: case.group.number)]

    def cases_of(self, group: LoadedGroup) -> list[Case[Any]]:
        """Return a group's cases. A public suite's hidden cases come last, and have a hidden copy of the group."""
        return [case for case in self.cases if case.group.number == group.number]

    def with_cases(self, cases: Iterable[Case[Any]]) -> "Plan":
        """Return the same plan with only these cases."""
        return self._replace(cases=tuple(cases))

    def answer_for(self, case: Case[Any]) -> Answer:
        """Return the reference's answer to a case, which is empty if the case needs none."""
        return self.answers.get(case.key, ())

    def matching(self, *texts: str, hidden_names: bool = True) -> "Plan":
        """Return the plan of the cases that have one of `texts` in their own or their group's name.

        Without `hidden_names`, a hidden case matches only by its group. Raise `UsageError` if a text matches nothing.
        """

        def matches(case: Case[Any], text: str) -> bool:
            names = (case.group.name, case.name) if hidden_names or not case.group.hidden else (case.group.name,)
            return any(text.casefold() in name.casefold() for name in names)

        for text in texts:
            if not any(matches(case, text) for case in self.cases):
                advice = suggest(text, [group.name for group in self.groups])
                raise UsageError(f"No group or case has `{text}` in its name. {advice}")
        cases = tuple(case for case in self.cases if any(matches(case, text) for text in texts))
        note = f"Only cases that match `{'` or `'.join(texts)}` were run: this is not the whole grade."
        return self._replace(cases=cases, notes=(note,))


def make_plan(assignment: LoadedAssignment, builder: Builder | None = None) -> Plan:
    """List the cases of every group. Raise `AuthorError` with all that is wrong.

    If that needs the reference, it is run by `builder`, or else by one of its own.
    """
    return _make_plan(assignment, assignment.groups, builder)


def make_public_plan(assignment: LoadedAssignment, builder: Builder | None = None) -> Plan:
    """Return the plan of the public cases, which knows how many points it leaves out."""
    if assignment.bundle_data:
        return make_plan(assignment, builder)
    # A hidden group that takes its points from its tests' weights must be listed, to know them.
    groups = [each for each in assignment.groups if not each.hidden or each.is_weighed]
    return public_part(_make_plan(assignment, groups, builder))


def public_part(plan: Plan) -> Plan:
    """Return the plan without its hidden cases, but with the points that those stand for."""
    groups = plan.assignment.groups
    automatic = manual = Fraction(0)
    for group in groups:
        if group.scoring_mode is not ScoringMode.POINTS:
            continue
        if not group.hidden:  # A public suite may have hidden tests.
            automatic += group.amount * sum(case.share for case in plan.cases_of(group) if case.group.hidden)
        elif group.manual:
            manual += group.amount
        else:
            automatic += group.amount
    return plan._replace(
        assignment=replace(plan.assignment, groups=tuple(group for group in groups if not group.hidden)),
        cases=tuple(case for case in plan.cases if not case.group.hidden),
        unseen=(automatic, manual),
    )


def check_held_back(plan: Plan) -> None:
    """Raise `AuthorError` if the score of public cases would tell the results that `hidden_results` holds back."""
    mixed = [group for group in plan.groups if not group.hidden and plan.cases_of(group)[-1].group.hidden]
    text = "With `all_or_nothing`, the public score shows how the hidden tests went. Give those their own group."
    problems = [Problem(group.where, text) for group in mixed if group.all_or_nothing]
    if problems and plan.assignment.policy.hidden_results != VISIBLE:
        raise AuthorError(problems)


def resolve_points(assignment: LoadedAssignment) -> LoadedAssignment:
    """Return the assignment with the points filled in for the groups that take theirs from their tests' weights."""
    if not any(group.is_weighed for group in assignment.groups):
        return assignment
    return make_plan(assignment).assignment


def _make_plan(assignment: LoadedAssignment, groups: Iterable[LoadedGroup], builder: Builder | None) -> Plan:
    """List the cases of `groups`. The plan's assignment gets the points and the visibility that they reveal."""
    if builder is None:
        with closing(Builder(assignment, "auto", private=())) as own_builder:
            return _make_plan(assignment, groups, own_builder)
    ctx = PlanContext(assignment, builder)
    cases: list[Case[Any]] = []
    errors: list[AuthorError] = []
    for group in groups:
        try:
            cases += group.kind.cases(group, ctx)
        except AuthorError as error:
            errors.append(error)
    if errors:
        raise merge_errors(errors)
    amounts = {case.group.number: case.group.amount for case in cases}
    resolved = [
        replace(each, amount=amounts.get(each.number, each.amount), is_weighed=False) for each in assignment.groups
    ]
    hidden_results = latest_visibility([assignment.policy.hidden_results, *ctx.visibilities])
    assignment = replace(
        assignment, groups=tuple(resolved), policy=assignment.policy._replace(hidden_results=hidden_results)
    )
    plan = Plan(assignment, tuple(cases), generated=ctx.generated, warnings=tuple(sorted(ctx.warnings)))
    plan = plan._replace(tests_visibility=latest_visibility(ctx.visibilities))
    if bundle := assignment.bundle_data:
        return plan._replace(
            answers=_bundled_answers(bundle, cases), unseen=(bundle.hidden_points, bundle.manual_points)
        )
    return plan


def _bundled_answers(bundle: BundleData, cases: Iterable[Case[Any]]) -> Mapping[str, Answer]:
    """Return the reference's answers that a student bundle stores, by `Case.key`."""
    if bundle.is_positional:
        return bundle.answers
    return {case.key: bundle.answers[case.bundle_key] for case in cases if case.bundle_key in bundle.answers}
