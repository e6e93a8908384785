"""The driver for `inputs`: a folder of input files, each with the output that it must give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from grader.groups.cases import CasesKind
from grader.groups.cases.expectations import Checker, Expectation, Prints
from grader.groups.cases.script import Script, Step
from grader.groups.cases.steps import read_checker
from grader.groups.context import BuiltSubmission, Digests, ParseContext, PlanContext
from grader.groups.inputs.pairs import Pair, find_pairs
from grader.groups.kind import BundleNeeds, Case, CaseOutcome, GroupKind
from grader.judge.texts import excerpt
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Group, Limits
from grader.model.errors import Location
from grader.model.matches import TextMatch
from grader.model.observation import Answer, StepOutcome
from grader.model.result import Judgement
from grader.model.text import decode, format_size
from grader.parsing import values
from grader.parsing.matches import parse_tolerance
from grader.parsing.nodes import Node, Problems
from grader.parsing.validator import DEFAULT_MATCH

MATCH_OPTIONS = ("ignore_case", "exact_spaces", "tolerance")
_SHOWN_BYTES, _SHOWN_LINES = 1000, 6
_CASES = CasesKind(())


@dataclass(frozen=True)
class InputsKind(GroupKind[Pair]):
    key = "inputs"
    other_keys = ("match", "check", "requires")
    has_cases_in_files = True

    pairs: tuple[Pair, ...]
    match: TextMatch | None  # without its text
    checker: Checker | None

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        checker = read_checker(fields["check"], reader) if "check" in fields else None
        match = None if checker else DEFAULT_MATCH
        if "match" in fields:
            match = _match(fields["match"], reader.problems)
        return cls(tuple(find_pairs(fields[cls.key], reader.assignment, reader.problems)), match, checker)

    def cases(self, group: Group, planner: PlanContext) -> list[Case[Pair]]:
        share = Fraction(1, len(self.pairs))
        folder = planner.assignment.folder
        return [
            Case(
                group,
                f"{group.number}.{index}",
                pair.name,
                Location(str(folder / pair.input)),
                _limits(group, pair),
                share,
                pair,
            )
            for index, pair in enumerate(self.pairs)
        ]

    def limits(self, group: Group) -> Iterable[Limits]:
        """The input and the case's files are copied to the same disk."""
        return [
            _limits(group, pair)._replace(disk=group.limits.disk + 2 * pair.input_size + pair.files_size)
            for pair in self.pairs
        ]

    def run(self, case: Case[Pair], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        scripted, expected = self._as_script(case, program.assignment)
        return _with_input_shown(_CASES.run(scripted, program, expected, slot), case.spec, program.assignment)

    def depends_on(self, case: Case[Pair], digests: Digests) -> tuple[object, ...]:
        from grader.storage.digests import file_digest

        pair = case.spec
        files = [(name, file_digest(digests.folder / name)) for name in (pair.input, pair.answer, *pair.files)]
        return files, pair.settings.argv, self._match_of(pair), self.checker, self.checker and digests.own_code

    def hint(self, case: Case[Pair], judgement: Judgement) -> str:
        return case.spec.settings.hint.text_for(judgement.hint_keys) or super().hint(case, judgement)

    def try_allowances(
        self, case: Case[Pair], finding: CaseOutcome, program: BuiltSubmission, answer: Answer
    ) -> CaseOutcome:
        scripted, expected = self._as_script(case, program.assignment)
        return _CASES.try_allowances(scripted, finding, program, expected)

    def retry(
        self, case: Case[Pair], finding: CaseOutcome, program: BuiltSubmission, answer: Answer, slot: int
    ) -> CaseOutcome:
        scripted, expected = self._as_script(case, program.assignment)
        return _CASES.retry(scripted, finding, program, expected, slot)

    def diagnose(
        self, case: Case[Pair], finding: CaseOutcome, program: BuiltSubmission, answer: Answer, slot: int
    ) -> CaseOutcome:
        scripted = self._with_script(
            case, program.assignment, RunProgram(input_file=program.assignment.folder / case.spec.input), ()
        )
        return _CASES.diagnose(scripted, finding, program, (), slot)

    def _as_script(self, case: Case[Pair], assignment: Assignment) -> tuple[Case[Script], Answer]:
        """The input is held in memory only if the assignment's own code is to see it."""
        path = assignment.folder / case.spec.input
        is_seen = self.checker or assignment.allowances
        action = RunProgram(stdin=decode(path.read_bytes())) if is_seen else RunProgram(input_file=path)
        expected = decode((assignment.folder / case.spec.answer).read_bytes())
        expectations: list[Expectation] = []
        if match := self._match_of(case.spec):
            expectations.append(Prints(match._replace(text=expected)))
        if self.checker:
            expectations.append(self.checker)
        return self._with_script(case, assignment, action, tuple(expectations)), (
            StepOutcome(stdout=expected, exit_code=0),
        )

    def _match_of(self, pair: Pair) -> TextMatch | None:
        return pair.settings.match or self.match

    def _with_script(
        self, case: Case[Pair], assignment: Assignment, action: RunProgram, expectations: tuple[Expectation, ...]
    ) -> Case[Script]:
        # As on a judge, the whole output decides, whoever ends the program.
        step = Step(case.where, replace(action, argv=case.spec.settings.argv, may_exit=True), expectations)
        script = Script((step,), case.spec.working_files(assignment.folder))
        return Case(case.group, case.key, case.name, case.where, case.limits, case.share, script)

    def bundle_needs(self, cases: Sequence[Case[Pair]]) -> BundleNeeds:
        files = tuple(
            name for pair in self.pairs for name in (pair.input, pair.answer, pair.settings.file, *pair.files) if name
        )
        return BundleNeeds(files, (self.checker.name,) if self.checker else ())


def _limits(group: Group, pair: Pair) -> Limits:
    return group.limits._replace(output=max(group.limits.output, 2 * pair.answer_size))


def _with_input_shown(finding: CaseOutcome, pair: Pair, assignment: Assignment) -> CaseOutcome:
    feedback = finding.judgement.feedback
    if not feedback.call:
        return finding
    with (assignment.folder / pair.input).open("rb") as file:
        start = decode(file.read(_SHOWN_BYTES)).split("\n")
    shown = excerpt("\n".join(start[:_SHOWN_LINES])).split("\n")
    if pair.input_size > _SHOWN_BYTES or any(start[_SHOWN_LINES:]):
        shown.append(f"… {format_size(pair.input_size)} in all")
    command_line = feedback.call.partition("\n")[0]
    run = f"{command_line}\n" if pair.settings.argv else "the program "
    call = "\n  | ".join([f"{run}with input {pair.input}", *filter(None, shown)])
    return finding._replace(judgement=replace(finding.judgement, feedback=feedback._replace(call=call)))


def _match(node: Node, problems: Problems) -> TextMatch:
    fields = problems.fields(node, MATCH_OPTIONS)
    match = DEFAULT_MATCH
    if "ignore_case" in fields:
        match = match._replace(ignore_case=values.parse_bool(fields["ignore_case"]))
    if "tolerance" in fields:
        match = match._replace(tolerance=parse_tolerance(fields["tolerance"], problems))
    if "exact_spaces" in fields:
        match = match._replace(exact_spaces=values.parse_bool(fields["exact_spaces"]))
    return match
