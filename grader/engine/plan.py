"""An assignment's groups → the cases that are run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby
from typing import Any

from grader.drivers.context import Planner, Values
from grader.drivers.driver import Case, driver_of
from grader.model.assignment import Assignment, Group
from grader.model.errors import AuthorError, Problem, UsageError, suggest
from grader.model.observation import Answer


@dataclass(frozen=True)
class Plan:
    assignment: Assignment
    cases: tuple[Case[Any], ...]  # in the order of their groups
    answers: Mapping[str, Answer] = field(default_factory=dict)  # the reference's, by the key of each case
    generated: tuple[list[Values], ...] = ()  # what the generators gave, for a student bundle
    notes: tuple[str, ...] = ()
    unseen: tuple[Fraction, Fraction] | None = None  # the automatic and the manual points of hidden.yaml, if left out
    warnings: tuple[Problem, ...] = ()  # for staff: what shows only once the generators have run

    @property
    def groups(self) -> list[tuple[Group, list[Case[Any]]]]:
        runs = [list(cases) for _, cases in groupby(self.cases, key=lambda case: case.group.number)]
        return [(cases[0].group, cases) for cases in runs]

    def answer_for(self, case: Case[Any]) -> Answer:
        return self.answers.get(case.key, ())

    def matching(self, text: str, hidden_names: bool = True) -> "Plan":
        """The groups and cases that have `text` in their name."""
        wanted = text.casefold()

        def matches(case: Case[Any]) -> bool:
            is_named = hidden_names or not case.group.hidden
            return wanted in case.group.name.casefold() or (is_named and wanted in case.name.casefold())

        cases = tuple(filter(matches, self.cases))
        if not cases:
            advice = suggest(text, [group.name for group, _ in self.groups])
            raise UsageError(f"No group or case has `{text}` in its name. {advice}")
        note = f"Only cases that match `{text}` were run: this is not the whole grade."
        return replace(self, cases=cases, notes=(note,))


def make_plan(assignment: Assignment) -> Plan:
    """List the cases of every group. Raises `AuthorError` with all that is wrong."""
    planner = Planner(assignment)
    cases = []
    problems: list[Problem] = []
    for group in assignment.groups:
        try:
            cases += driver_of(group).cases(group, planner)
        except AuthorError as error:
            problems += error.problems
    if problems:
        raise AuthorError(problems)
    plan = Plan(assignment, tuple(cases), generated=tuple(planner.generated), warnings=tuple(sorted(planner.warnings)))
    if frozen := assignment.frozen:
        return replace(plan, answers=frozen.answers, unseen=(frozen.hidden_points, frozen.manual_points))
    return plan
