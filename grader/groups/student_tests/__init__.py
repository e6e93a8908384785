"""The kind for `student_tests`: a student's own tests earn points for the faulty solutions that they catch."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from grader.frameworks.framework import Framework
from grader.groups.context import Digests, ParseContext, PlanContext, RunContext
from grader.groups.kind import Case, CaseOutcome, GradesOtherFiles, GroupKind, GroupNeeds, GroupSyntax, LoadedGroup
from grader.groups.student_tests.files import find_tests
from grader.groups.student_tests.verdicts import FaultSpec, judge
from grader.languages import Feature
from grader.model.assignment import Group, ScoringMode
from grader.model.errors import AuthorError, Location, Problem, suggest
from grader.model.hints import OTHERWISE, Hint
from grader.model.submission import Submission
from grader.parsing.nodes import Node
from grader.submission import faulty


@dataclass(frozen=True)
class StudentTestsKind(GroupKind[FaultSpec | None], GradesOtherFiles):
    """Each faulty solution is a case. A student bundle has none, and there one case tries the student's own code."""

    syntax = GroupSyntax("student_tests", ("against",), scoring_modes=(ScoringMode.POINTS, ScoringMode.BONUS))

    needs: GroupNeeds
    patterns: tuple[str, ...]
    framework: Framework

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        node = fields[cls.syntax.key]
        ctx.require(Feature.STUDENT_TESTS, node, "Students' tests")
        if not node.words():
            raise node.error('`student_tests` is empty. Give the name of the file, or a pattern like "test_*.py".')
        against = _parse_against(fields, ctx) if ctx.has_staff_files else ()
        framework = ctx.framework(node)
        needs = GroupNeeds(entry=False, test_framework=True, packages=framework.distributions, faulty_solutions=against)
        return cls(needs, node.words(), framework)

    def cases(self, group: LoadedGroup, ctx: PlanContext) -> list[Case[FaultSpec | None]]:
        if ctx.assignment.bundle_data:
            name = "Your tests pass on your own code"
            return [Case(self, group, str(group.number), name, group.where, group.limits, Fraction(0), None)]
        faults = _read_faults(self.needs.faulty_solutions, group, ctx)
        share = Fraction(1, len(faults))
        cases: list[Case[FaultSpec | None]] = []
        for number, fault in enumerate(faults, 1):
            key, name = f"{group.number}.{number}", f"faulty solution {number}"
            hints = (Hint({OTHERWISE: fault.hint}), group.hint)
            cases.append(Case(self, group, key, name, group.where, group.limits, share, fault, hints=hints))
        return cases

    def run(self, case: Case[FaultSpec | None], ctx: RunContext) -> CaseOutcome:
        return judge(case, self.patterns, self.framework, ctx)

    def cache_key(self, case: Case[FaultSpec | None], digests: Digests) -> tuple[object, ...]:
        solutions = (case.spec.solution, case.spec.reference) if case.spec else ()
        return self.patterns, case.name, case.group.limits.timeouts, *solutions

    def graded_files(self, submission: Submission) -> tuple[str, ...]:
        settings = [path for path in submission.files if f"/{path}".endswith("/conftest.py")]
        return (*self._test_files(submission), *settings)

    def _test_files(self, submission: Submission) -> tuple[str, ...]:
        """Return the paths of the submission's test files, in all their versions."""
        return tuple(find_tests(submission.files, self.patterns, self.framework.suffix))

    def why_unverifiable(self, reference: Submission) -> str:
        if self._test_files(reference):
            return ""
        return f"It has no {' or '.join(self.patterns)}, so nothing shows that every faulty solution can be caught."


def _parse_against(fields: dict[str, Node], ctx: ParseContext) -> tuple[str, ...]:
    """Return the names of the faulty solutions to catch: those under `against`, or else all of them."""
    present = [folder.name for folder in faulty.folders(ctx.assignment)]
    if not present:
        folder = ctx.assignment.reference / "faulty"
        raise fields["student_tests"].error(f"There is no faulty solution to catch. Put some in {folder}.")
    if "against" not in fields:
        return tuple(present)
    if not fields["against"].one_or_more():
        raise fields["against"].error("`against` is empty. Name faulty solutions, or remove it to use them all.")
    for item in fields["against"].one_or_more():
        if item.word() not in present:
            ctx.problems.add(
                item.where, f"There is no faulty solution `{item.word()}`. {suggest(item.word(), present)}"
            )
    return tuple(dict.fromkeys(fields["against"].words()))


def _read_faults(names: Iterable[str], group: Group, ctx: PlanContext) -> list[FaultSpec]:
    """Read the faulty solutions of these names. Raise `AuthorError` for one that any test would catch."""
    reference = ctx.reference(group.where).submission
    faults = []
    problems = []
    for name in names:
        folder = ctx.assignment.reference / "faulty" / name
        solution = faulty.read(ctx.assignment, folder)
        if reason := ctx.why_unusable(solution.submission):
            problems.append(Problem(Location(str(folder)), f"Any test would catch this faulty solution: {reason}"))
        if not solution.hint:
            text = f"It has no {faulty.HINT}, so a student who misses its fault is told nothing about it."
            ctx.warnings.add(Problem(Location(str(folder)), text))
        faults.append(FaultSpec(solution.submission, solution.hint, reference))
    if problems:
        raise AuthorError(problems)
    return faults
