"""The driver for `doctests`: examples in a text file, or in the docstrings of a Python file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self

from grader.groups.context import BuiltSubmission, Checks, Digests, ParseContext, PlanContext
from grader.groups.kind import BundleNeeds, Case, CaseOutcome, GroupKind
from grader.model.assignment import Assignment, Group, RunSettings
from grader.model.doctests import Doctest
from grader.model.observation import Answer
from grader.model.result import Judgement
from grader.model.verify_checks import VerifyCheck
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class DoctestsKind(GroupKind[Doctest]):
    """Its modules are imported on first use, as the doctest module is slow to load."""

    key = "doctests"
    has_cases_in_files = True

    doctests: tuple[Doctest, ...] = ()
    excerpts: Mapping[str, str] = field(default_factory=dict)  # what students may see of each file, by its path

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        from grader.groups.doctests.reading import read_files

        return cls(*read_files(fields[cls.key], group, reader))

    def cases(self, group: Group, planner: PlanContext) -> list[Case[Doctest]]:
        share = Fraction(1, len(self.doctests))
        return [
            Case(group, f"{group.number}.{position}", doctest.name, doctest.where, doctest.limits, share, doctest)
            for position, doctest in enumerate(self.doctests)
        ]

    def call_conditions(self, group: Group) -> Iterable[RunSettings]:
        return [RunSettings(group.limits, hidden=group.hidden)]

    def run(self, case: Case[Doctest], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        from grader.groups.doctests.running import attempt

        return attempt(case, program, slot)

    def depends_on(self, case: Case[Doctest], digests: Digests) -> tuple[object, ...]:
        """A failure's message has the doctest's name and lines."""
        doctest = case.spec
        examples = [(example.where.line, *example[1:]) for example in doctest.examples]
        return examples, doctest.name, doctest.file, doctest.files, doctest.is_docstring

    def prelude(self, case: Case[Doctest], assignment: Assignment) -> tuple[object, ...]:
        return case.spec.files, assignment.setup_before(None)

    def hint(self, case: Case[Doctest], judgement: Judgement) -> str:
        return case.spec.hint.text_for(judgement.hint_keys)

    def bundle_needs(self, cases: Sequence[Case[Doctest]]) -> BundleNeeds:
        return BundleNeeds(contents=self.excerpts)

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[Doctest]], answers: Mapping[str, Answer], checks: Checks
    ) -> Iterator[VerifyCheck]:
        from grader.groups.doctests.giveaways import claims

        return claims([case.spec for case in cases])
