"""The kind for `tests`: cases that are written in YAML."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from grader.groups.cases import allowances, diagnosis, generators, runner, shrinker
from grader.groups.cases.definitions import parse_case
from grader.groups.cases.script import CaseDefinition, Script, ScriptStep
from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext
from grader.groups.kind import (
    Allowing,
    BundleParts,
    Case,
    CaseOutcome,
    Diagnosing,
    Exportable,
    GroupKind,
    GroupNeeds,
    GroupSyntax,
    LoadedGroup,
    Shrinking,
    UsesReference,
    Verifiable,
)
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Group, RunSettings
from grader.model.doctests import Doctest
from grader.model.errors import AuthorError, merge_errors
from grader.model.matches import TextMatch
from grader.model.observation import Answer, StepOutcome
from grader.model.result import Verdict
from grader.model.values import TypeKind
from grader.model.verify_checks import VerifyCheck
from grader.parsing.nodes import Node


@dataclass(frozen=True)
class CasesKind(
    GroupKind[Script],
    UsesReference[Script],
    Allowing[Script],
    Diagnosing[Script],
    Shrinking[Script],
    Exportable[Script],
    Verifiable[Script],
):
    """A group of cases that are written in YAML: calls, runs of the program, and inline doctests."""

    syntax = GroupSyntax("tests")
    run = staticmethod(runner.run_case)
    apply_allowances = staticmethod(allowances.apply_allowances)
    diagnose = staticmethod(diagnosis.diagnose)
    shrink = staticmethod(shrinker.shrink)

    needs: GroupNeeds
    entries: tuple[CaseDefinition | Doctest, ...]

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Parse each entry of `tests`, collecting the errors of all."""
        if not fields["tests"].items():
            raise fields["tests"].error("`tests` is empty. Add a case, or remove the group.")
        entries = []
        for node in fields["tests"].items():
            with ctx.problems.collect():
                entries.append(parse_case(node, group, ctx))
        return cls(_needs(entries, group), tuple(entries))

    def cases(self, group: LoadedGroup, ctx: PlanContext) -> list[Case[Any]]:
        """List the group's cases. Each entry has an equal share of the points, which its generated cases split."""
        share = Fraction(1, len(self.entries))
        name_counts = Counter(entry.name for entry in self.entries)
        cases: list[Case[Any]] = []
        errors = []
        for position, entry in enumerate(self.entries):
            key = f"{group.number}.{position}"
            if isinstance(entry, Doctest):
                from grader.groups.doctests import DoctestsKind  # The doctest module is slow to load.

                cases.append(DoctestsKind(GroupNeeds()).make_case(entry, group, key, share, ctx.assignment))
                continue
            script = entry.script
            has_unique_name = entry.name and name_counts[entry.name] == 1
            case = Case(
                kind=self,
                group=group,
                key=key,
                name=entry.name or script.title,
                where=entry.where,
                limits=entry.limits,
                share=share,
                spec=script,
                hints=(entry.hint,),
                step_hints=tuple(step.hint for step in script.steps),
                setup_key=_setup_key(script, ctx.assignment),
                needs_answer=any(step.expected.needs_answer for step in script.steps),
                labels=(entry.name if has_unique_name else position,),
            )
            try:
                cases += _generated_cases(case, entry, ctx) if entry.generator else [case]
            except AuthorError as error:
                errors.append(error)
        if errors:
            raise merge_errors(errors)
        return cases

    def answer(self, case: Case[Script], reference: BuiltSubmission, slot: int) -> Answer:
        """Run the case on the reference, and return what it did in each step that asks. Raises `ReferenceFails`."""
        return runner.extract_answer(runner.observe(case, reference, slot), case, reference, with_checkers=False)

    def cache_key(self, case: Case[Script], digests: Digests) -> tuple[object, ...]:
        """Return what the case does and expects, what shrinking it uses, and its checker's files."""
        script = case.spec
        has_checker = any(step.expected.checker for step in script.steps)
        origin = script.origin
        for_shrinking = (origin.pattern.cache_key, origin.generator.valid, origin.values) if origin else None
        return script.cache_key, for_shrinking, digests.hook_files if has_checker else None

    def can_shrink(self, case: Case[Script], outcome: CaseOutcome) -> bool:
        """Return whether the case is a generated one that was wrong or crashed, and whose inputs may be varied."""
        origin = case.spec.origin
        if not origin or outcome.judgement.verdict not in (Verdict.WRONG, Verdict.CRASHED):
            return False
        # Without `valid`, nothing says which text a program must cope with.
        return bool(origin.generator.valid) or not case.spec.runs_program

    def bundle_parts(self, cases: Sequence[Case[Script]]) -> BundleParts:
        """Return the files of expected text and the checkers that the group's cases name."""
        checkers = [step.expected.checker for step in _all_steps(self.entries) if step.expected.checker]
        return BundleParts(self.needs.files, tuple(checkers))

    def public_answer(self, case: Case[Script], answer: Answer) -> Answer:
        """Strip the reference's answer down to what each step is judged by, so that a student bundle leaks no more."""
        steps = zip(case.spec.steps, answer, strict=True)
        return tuple(_minimal_outcome(step, outcome) if outcome else None for step, outcome in steps)

    @classmethod
    def verify(
        cls, assignment: Assignment, cases: Sequence[Case[Script]], answers: Mapping[str, Answer]
    ) -> Iterator[VerifyCheck]:
        """Check for unfair prompts, for tolerances that let 0 pass, and for nonsense or constants that earn points."""
        from grader.groups.cases import fake_answers, verify_warnings  # Grading starts sooner without them.

        yield from verify_warnings.check_prompts(assignment, cases, answers)
        yield from verify_warnings.check_tolerances(cases, answers)
        yield from fake_answers.check_fake_answers(assignment, cases, answers)


def _generated_cases(pattern: Case[Script], entry: CaseDefinition, ctx: PlanContext) -> Iterator[Case[Script]]:
    """Yield a copy of the `pattern` case for each set of values that the entry's generator gives."""
    scripts = generators.generate_scripts(entry, pattern.bundle_key, ctx)
    for index, script in enumerate(scripts):
        yield replace(
            pattern,
            key=f"{pattern.key}.{index}",
            name=f"{entry.name} #{index + 1}" if entry.name else script.title,
            share=pattern.share / len(scripts),
            spec=script,
            setup_key=_setup_key(script, ctx.assignment),
            labels=(*pattern.labels, index),
        )


def _needs(entries: Sequence[CaseDefinition | Doctest], group: Group) -> GroupNeeds:
    """Collect the limits, run settings, programs and files that a group's entries need."""
    call_settings = []
    for entry in entries:
        if isinstance(entry, Doctest):
            call_settings.append(RunSettings(entry.limits, entry.files, group.hidden))
        elif not entry.script.runs_program:
            call_settings.append(RunSettings(entry.limits, entry.script.files, group.hidden))
    programs: list[str] = []
    matches = []
    for step in _all_steps(entries):
        expected = step.expected
        programs += step.action.command[:1] if isinstance(step.action, RunProgram) else ()
        programs += ["valgrind"] if expected.memcheck else []
        matches += [expected.message, expected.stdout, expected.stderr, *expected.writes.values()]
        matches += [turn for turn in expected.dialogue if isinstance(turn, TextMatch)]
    return GroupNeeds(
        limits=tuple({entry.limits for entry in entries}),
        call_settings=tuple(call_settings),
        programs=tuple(programs),
        files=tuple(match.file for match in matches if match and match.file),
    )


def _setup_key(script: Script, assignment: Assignment) -> tuple[object, ...] | None:
    """Return what loading the code and calling `setup` depend on, or None for a run of the whole program."""
    return None if script.runs_program else (script.files, assignment.setup_before(script.steps[0].action))


def _all_steps(entries: Sequence[CaseDefinition | Doctest]) -> list[ScriptStep]:
    return [step for entry in entries if isinstance(entry, CaseDefinition) for step in entry.script.steps]


def _minimal_outcome(step: ScriptStep, outcome: StepOutcome) -> StepOutcome:
    """Return only the parts of the reference's outcome that the step compares: its result, or else its effects."""
    if step.expected.checker_takes_reference:  # It may look at all of it.
        return outcome
    if step.action.result_type.kind is not TypeKind.NONE:
        return StepOutcome(outcome.returned)
    stdout = "" if step.expected.stdout else outcome.stdout
    return StepOutcome(stdout=stdout, exit_code=outcome.exit_code, after=outcome.after, files=outcome.files)
