"""The driver for `tests`: cases that are written in YAML."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from grader.groups import driver_for
from grader.groups.cases import answers, generating, running
from grader.groups.cases.expectations import Checker, Complains, Converses, Expectation, Frees, Prints, Raises, Writes
from grader.groups.cases.reading import read_entry
from grader.groups.cases.script import Entry, Script
from grader.groups.context import BuiltSubmission, Checks, Digests, ParseContext, PlanContext
from grader.groups.kind import BundleNeeds, Case, CaseOutcome, GroupKind
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Group, Limits, RunSettings
from grader.model.dialogues import Expect
from grader.model.doctests import Doctest
from grader.model.errors import AuthorError, Problem
from grader.model.matches import TextMatch
from grader.model.observation import Answer
from grader.model.result import Judgement, Verdict
from grader.model.verify_checks import VerifyCheck
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class CasesKind(GroupKind[Script]):
    """What only a failure or `verify` needs is imported then, to keep a short run short."""

    key = "tests"

    entries: tuple[Entry | Doctest, ...]

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        if not fields["tests"].items():
            raise fields["tests"].error("`tests` is empty. Add a case, or remove the group.")
        entries = []
        for node in fields["tests"].items():
            with reader.problems.collect():
                entries.append(read_entry(node, group, reader))
        return cls(tuple(entries))

    def cases(self, group: Group, planner: PlanContext) -> list[Case[Any]]:
        share = Fraction(1, len(self.entries))
        cases: list[Case[Any]] = []
        problems: list[Problem] = []
        for position, entry in enumerate(self.entries):
            key = f"{group.number}.{position}"
            if isinstance(entry, Doctest):
                doctests = driver_for("doctests")()
                cases.append(Case(group, key, entry.name, entry.where, entry.limits, share, entry, doctests))
                continue
            name = entry.name or entry.script.title
            case = Case(group, key, name, entry.where, entry.limits, share, entry.script)
            if not entry.order:
                cases.append(case)
                continue
            try:
                scripts = generating.scripts(entry, entry.order, planner)
            except AuthorError as error:
                problems += error.problems
                continue
            for index, script in enumerate(scripts):
                name = f"{entry.name} #{index + 1}" if entry.name else script.title
                key = f"{case.key}.{index}"
                cases.append(replace(case, key=key, name=name, share=share / len(scripts), spec=script))
        if problems:
            raise AuthorError(problems)
        return cases

    def limits(self, group: Group) -> Iterable[Limits]:
        return {entry.limits for entry in self.entries}

    def call_conditions(self, group: Group) -> Iterable[RunSettings]:
        for entry in self.entries:
            if isinstance(entry, Doctest):
                yield RunSettings(entry.limits, entry.files, group.hidden)
            elif not entry.script.runs_program:
                yield RunSettings(entry.limits, entry.script.files, group.hidden)

    def needs_answer(self, case: Case[Script]) -> bool:
        return any(step.needs_answer for step in case.spec.steps)

    def answer(self, case: Case[Script], reference: BuiltSubmission, slot: int) -> Answer:
        return answers.ask_reference(case, reference, slot)

    def run(self, case: Case[Script], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        return running.attempt(case, program, answer, slot)

    def depends_on(self, case: Case[Script], digests: Digests) -> tuple[object, ...]:
        script = case.spec
        has_checker = any(step.find(Checker) for step in script.steps)
        origin = script.origin and (script.origin.pattern.essence, script.origin.order.valid, script.origin.values)
        return script.essence, origin, has_checker and digests.own_code

    def prelude(self, case: Case[Script], assignment: Assignment) -> tuple[object, ...] | None:
        if case.spec.runs_program:
            return None
        return case.spec.files, assignment.setup_before(case.spec.steps[0].action)

    def hint(self, case: Case[Script], judgement: Judgement) -> str:
        own = case.spec.steps[judgement.feedback.step].hint
        return own.text_for(judgement.hint_keys) or case.spec.hint.text_for(judgement.hint_keys)

    def try_allowances(
        self, case: Case[Script], finding: CaseOutcome, program: BuiltSubmission, answer: Answer
    ) -> CaseOutcome:
        from grader.groups.cases.allowing import with_allowances

        return with_allowances(case, finding, program, answer)

    def retry(
        self, case: Case[Script], finding: CaseOutcome, program: BuiltSubmission, answer: Answer, slot: int
    ) -> CaseOutcome:
        from grader.groups.cases.allowing import retried

        return retried(case, finding, program, answer, slot)

    def diagnose(
        self, case: Case[Script], finding: CaseOutcome, program: BuiltSubmission, answer: Answer, slot: int
    ) -> CaseOutcome:
        from grader.groups.cases.diagnosis import diagnosed

        return diagnosed(case, finding, program, answer, slot)

    def can_shrink(self, case: Case[Script], finding: CaseOutcome) -> bool:
        origin = case.spec.origin
        if not origin or finding.judgement.verdict not in (Verdict.WRONG, Verdict.CRASHED):
            return False
        # Without `valid`, nothing says which text a program must cope with.
        return bool(origin.order.valid) or not case.spec.runs_program

    def shrink(
        self,
        case: Case[Script],
        finding: CaseOutcome,
        program: BuiltSubmission,
        reference: Callable[[], BuiltSubmission],
    ) -> CaseOutcome:
        from grader.groups.cases.shrinking import shrunk

        return shrunk(case, finding, program, reference)

    def bundle_needs(self, cases: Sequence[Case[Script]]) -> BundleNeeds:
        scripts = [entry.script for entry in self.entries if isinstance(entry, Entry)]
        expectations = [each for script in scripts for step in script.steps for each in step.expectations]
        files = [match.file for each in expectations for match in _text_matches(each) if match and match.file]
        checkers = [each.name for each in expectations if isinstance(each, Checker)]
        return BundleNeeds(tuple(files), tuple(checkers))

    def programs(self) -> Iterable[str]:
        steps = [entry.script.steps[0] for entry in self.entries if isinstance(entry, Entry)]
        own = [step.action.command[0] for step in steps if isinstance(step.action, RunProgram) and step.action.command]
        return [*own, "valgrind"] if any(step.find(Frees) is not None for step in steps) else own

    def public_answer(self, case: Case[Script], answer: Answer) -> Answer:
        return answers.least(case.spec, answer)

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[Script]], answers: Mapping[str, Answer], checks: Checks
    ) -> Iterator[VerifyCheck]:
        from grader.groups.cases import probing, prompts, tolerances

        yield from prompts.claims(assignment, cases, answers)
        yield from tolerances.claims(cases, answers)
        yield from probing.claims(assignment, cases, answers, checks)


def _text_matches(expectation: Expectation) -> list[TextMatch | None]:
    if isinstance(expectation, Raises):
        return [expectation.message]
    if isinstance(expectation, Converses):
        return [turn.match for turn in expectation.turns if isinstance(turn, Expect)]
    return [expectation.match] if isinstance(expectation, Prints | Complains | Writes) else []
