"""The kind for `doctests`: examples in a text file, or in the docstrings of a Python file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from grader.groups.context import Digests, ParseContext, PlanContext, RunContext
from grader.groups.doctests.giveaways import warn_of_giveaways
from grader.groups.doctests.parser import parse_doctest_files
from grader.groups.kind import (
    BundleParts,
    Case,
    CaseOutcome,
    Exportable,
    GroupKind,
    GroupNeeds,
    GroupSyntax,
    LoadedGroup,
    Verifiable,
)
from grader.judge.doctests import judge, passes
from grader.model.assignment import Assignment, Group, RunSettings
from grader.model.doctests import Doctest
from grader.model.observation import Answer, Observation
from grader.model.verify_checks import VerifyCheck
from grader.parsing.nodes import Node
from grader.protocol.instance import Instance


@dataclass(frozen=True)
class DoctestsKind(GroupKind[Doctest], Exportable[Doctest], Verifiable[Doctest]):
    syntax = GroupSyntax("doctests")

    needs: GroupNeeds
    doctests: tuple[Doctest, ...] = ()
    excerpts: Mapping[str, str] = field(default_factory=dict)  # what students may see of each file, by its path

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Read the examples in the files that `doctests` names."""
        doctests, excerpts = parse_doctest_files(fields["doctests"], group, ctx)
        settings = RunSettings(group.limits, hidden=group.hidden)
        needs = GroupNeeds(call_settings=(settings,), files=tuple(excerpts), files_hold_cases=True)
        return cls(needs, doctests, excerpts)

    def cases(self, group: LoadedGroup, ctx: PlanContext) -> list[Case[Doctest]]:
        """List a case for each doctest, with equal shares of the points."""
        share = Fraction(1, len(self.doctests))
        return [
            self.make_case(doctest, group, f"{group.number}.{position}", share, ctx.assignment)
            for position, doctest in enumerate(self.doctests)
        ]

    def make_case(
        self, doctest: Doctest, group: LoadedGroup, key: str, share: Fraction, assignment: Assignment
    ) -> Case[Doctest]:
        """Return the case that runs one doctest, for `share` of the group's points."""
        case = Case(self, group, key, doctest.name, doctest.where, doctest.limits, share, doctest)
        return replace(case, hints=(doctest.hint,), setup_key=(doctest.files, assignment.setup_before(None)))

    def run(self, case: Case[Doctest], ctx: RunContext) -> CaseOutcome:
        """Run a doctest's examples in a fresh instance of the student's code, and judge them."""
        built = ctx.built
        with built.runner.start(RunSettings(case.limits, case.spec.files, case.group.hidden), ctx.slot) as instance:
            early_failure = instance.prepare(built.assignment.setup_before(None))
            observation = instance.finish(early_failure or _run_examples(case.spec, instance))
        judgement = judge(case.spec, observation, case.limits, built.crash_explainer)
        return CaseOutcome(judgement, observation.cpu_seconds, is_stuck=observation.is_stuck)

    def cache_key(self, case: Case[Doctest], digests: Digests) -> tuple[object, ...]:
        """Return the examples, with the doctest's name and line numbers, as a failure's message shows those."""
        doctest = case.spec
        # The path depends on where the course lies, which changes no outcome.
        examples = [example._replace(where=example.where._replace(file="")) for example in doctest.examples]
        return examples, doctest.name, doctest.file, doctest.files, doctest.is_docstring

    def bundle_parts(self, cases: Sequence[Case[Doctest]]) -> BundleParts:
        return BundleParts(contents=self.excerpts)

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[Doctest]], answers: Mapping[str, Answer]
    ) -> Iterator[VerifyCheck]:
        """Warn of each example whose source gives its answer away."""
        return warn_of_giveaways([case.spec for case in cases])


def _run_examples(doctest: Doctest, instance: Instance) -> Observation:
    """Run the examples in order, up to the first that fails."""
    outcomes = []
    for example in doctest.examples:
        outcome = instance.execute(example.source, as_main=not doctest.is_docstring)
        outcomes.append(outcome)
        if not passes(example, outcome):
            break
    return Observation(tuple(outcomes))
