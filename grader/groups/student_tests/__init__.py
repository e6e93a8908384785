"""The driver for `student_tests`: a student's own tests earn points for the faulty solutions that they catch."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Self

from grader.frameworks.framework import Framework
from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext
from grader.groups.kind import Case, CaseOutcome, GroupKind
from grader.languages import Feature
from grader.model.assignment import Group, ScoringMode
from grader.model.errors import suggest
from grader.model.observation import Answer
from grader.model.result import Judgement
from grader.model.submission import Submission
from grader.parsing.nodes import Node


class Fault(NamedTuple):
    solution: Submission
    hint: str
    reference: Submission


@dataclass(frozen=True)
class StudentTestsKind(GroupKind[Fault | None]):
    """Each faulty solution is a case. A student bundle has none, and there one case tries the student's own code."""

    key = "student_tests"
    other_keys = ("against",)
    worths = (ScoringMode.POINTS, ScoringMode.BONUS)
    grades_the_code = False
    is_suite = True

    patterns: tuple[str, ...]
    against: tuple[str, ...]  # the names of the faulty solutions
    framework: Framework

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        node = fields[cls.key]
        reader.require(Feature.STUDENT_TESTS, node, "Students' tests")
        if not node.words():
            raise node.error('`student_tests` is empty. Give the name of the file, or a pattern like "test_*.py".')
        return cls(node.words(), _against(fields, reader) if reader.has_staff_files else (), reader.framework(node))

    def cases(self, group: Group, planner: PlanContext) -> list[Case[Fault | None]]:
        from grader.groups.student_tests.faults import read_faults

        if planner.assignment.bundle_data:
            name = "Your tests pass on your own code"
            return [Case(group, str(group.number), name, group.where, group.limits, Fraction(0), None)]
        faults = read_faults(self.against, group, planner)
        share = Fraction(1, len(faults))
        return [
            Case(
                group, f"{group.number}.{number}", f"faulty solution {number}", group.where, group.limits, share, fault
            )
            for number, fault in enumerate(faults, 1)
        ]

    def run(self, case: Case[Fault | None], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        from grader.groups.student_tests.judging import judge

        return judge(case, program, slot)

    def depends_on(self, case: Case[Fault | None], digests: Digests) -> tuple[object, ...]:
        solutions = (case.spec.solution, case.spec.reference) if case.spec else ()
        return self.patterns, case.name, case.group.limits.timeouts, *solutions

    def hint(self, case: Case[Fault | None], judgement: Judgement) -> str:
        return (case.spec.hint if case.spec else "") or super().hint(case, judgement)

    def patterns_besides_code(self) -> tuple[str, ...]:
        return self.patterns

    def files_besides_code(self, submission: Submission) -> tuple[str, ...]:
        settings = [path for path in submission.files if f"/{path}".endswith("/conftest.py")]
        return (*self._test_files(submission), *settings)

    def _test_files(self, submission: Submission) -> tuple[str, ...]:
        """Return them in all their versions."""
        from grader.groups.student_tests.locating import find_tests

        return tuple(find_tests(submission.files, self.patterns, self.framework.suffix))

    def lacks(self, reference: Submission) -> str:
        if self._test_files(reference):
            return ""
        return f"It has no {' or '.join(self.patterns)}, so nothing shows that every faulty solution can be caught."

    def faulty_solutions(self) -> Iterable[str]:
        return self.against

    def packages(self) -> Iterable[str]:
        return self.framework.distributions

    def points_outside_bundle(self, group: Group) -> Fraction:
        return group.amount


def _against(fields: dict[str, Node], reader: ParseContext) -> tuple[str, ...]:
    from grader.submission import faulty

    present = [folder.name for folder in faulty.folders(reader.assignment)]
    if not present:
        folder = reader.assignment.reference / "faulty"
        raise fields["student_tests"].error(f"There is no faulty solution to catch. Put some in {folder}.")
    if "against" not in fields:
        return tuple(present)
    if not fields["against"].one_or_more():
        raise fields["against"].error("`against` is empty. Name faulty solutions, or remove it to use them all.")
    for item in fields["against"].one_or_more():
        if item.word() not in present:
            reader.problems.add(
                item.where, f"There is no faulty solution `{item.word()}`. {suggest(item.word(), present)}"
            )
    return tuple(dict.fromkeys(fields["against"].words()))
