"""The kind for `inputs`: a folder of input files, each with the output that it must give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from grader.groups.cases import CasesKind
from grader.groups.cases.script import Expected, Script, ScriptStep
from grader.groups.cases.steps import with_checker
from grader.groups.context import Digests, ParseContext, PlanContext, RunContext
from grader.groups.inputs.pairs import DEFAULT_MATCH, Pair, find_pairs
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
)
from grader.judge.texts import excerpt
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Group, Limits
from grader.model.errors import Location
from grader.model.matches import TextMatch
from grader.model.observation import StepOutcome
from grader.model.text import decode, format_size
from grader.parsing import values
from grader.parsing.matches import parse_tolerance
from grader.parsing.nodes import Node, Problems
from grader.storage.digests import file_digest

MATCH_OPTIONS = ("ignore_case", "exact_spaces", "tolerance")
_MAX_SHOWN_BYTES, _MAX_SHOWN_LINES = 1000, 6
_CASES = CasesKind(GroupNeeds(), ())  # Each pair is run as a case of `tests`.


@dataclass(frozen=True)
class InputsKind(GroupKind[Pair], Allowing[Pair], Diagnosing[Pair], Exportable[Pair]):
    syntax = GroupSyntax("inputs", ("match", "check", "requires"))

    needs: GroupNeeds
    pairs: tuple[Pair, ...]
    expected: Expected  # its checker, and how `stdout` is matched, without the text

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Find the pairs of files in the folder `inputs`, and parse `match` and `check`."""
        expected = (
            with_checker(Expected(), fields["check"], ctx) if "check" in fields else Expected(stdout=DEFAULT_MATCH)
        )
        if "match" in fields:
            expected = expected._replace(stdout=_parse_match(fields["match"], ctx.problems))
        pairs = find_pairs(fields["inputs"], ctx.assignment, ctx.problems)
        return cls(_collect_needs(pairs, group), tuple(pairs), expected)

    def cases(self, group: LoadedGroup, ctx: PlanContext) -> list[Case[Pair]]:
        """List a case for each input file, with equal shares of the points."""
        share = Fraction(1, len(self.pairs))
        cases = []
        for index, pair in enumerate(self.pairs):
            key = f"{group.number}.{index}"
            where = Location(str(ctx.assignment.folder / pair.input))
            hints = (pair.hint, group.hint)
            cases.append(Case(self, group, key, pair.name, where, _case_limits(group, pair), share, pair, hints=hints))
        return cases

    def run(self, case: Case[Pair], ctx: RunContext) -> CaseOutcome:
        """Run the program on a pair's input file, and compare its output with the answer file."""
        outcome = _CASES.run(*self._as_script_case(case, ctx))
        return _show_input(outcome, case.spec, ctx.built.assignment)

    def cache_key(self, case: Case[Pair], digests: Digests) -> tuple[object, ...]:
        """Return the digests of the pair's files, its arguments, and how its output is judged."""
        pair = case.spec
        files = [(name, file_digest(digests.folder / name)) for name in (pair.input, pair.answer, *pair.files)]
        hook_files = digests.hook_files if self.expected.checker else None
        return files, pair.argv, pair.match, self.expected, hook_files

    def apply_allowances(self, case: Case[Pair], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
        """Try the assignment's allowances on a failed pair, as on a case of `tests`."""
        script_case, ctx = self._as_script_case(case, ctx)
        return _CASES.apply_allowances(script_case, outcome, ctx)

    def diagnose(self, case: Case[Pair], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
        """Look for better advice on a failed pair, as for a case of `tests`."""
        script_case, ctx = self._as_script_case(case, ctx)
        return _CASES.diagnose(script_case, outcome, ctx)

    def bundle_parts(self, cases: Sequence[Case[Pair]]) -> BundleParts:
        """Return the input and answer files, and the checker, for a student bundle."""
        return BundleParts(self.needs.files, functions=(self.expected.checker,) if self.expected.checker else ())

    def _as_script_case(self, case: Case[Pair], ctx: RunContext) -> tuple[Case[Script], RunContext]:
        """Read a pair's answer file. Return a case of `tests` that expects it, and a context with it as the answer."""
        assignment, pair = ctx.built.assignment, case.spec
        path = assignment.folder / pair.input
        hooks_see_input = self.expected.checker or assignment.allowances  # Only then is it read into memory.
        action = RunProgram(stdin=decode(path.read_bytes())) if hooks_see_input else RunProgram(input_file=path)
        # As on a judge, the whole output decides, whoever ends the program.
        action = replace(action, argv=pair.argv, may_exit=True)
        answer = decode((assignment.folder / pair.answer).read_bytes())
        match = pair.match or self.expected.stdout
        expected = self.expected._replace(stdout=match._replace(text=answer) if match else None)
        script = Script((ScriptStep(case.where, action, expected),), pair.working_files(assignment.folder))
        script_case = Case(_CASES, case.group, case.key, case.name, case.where, case.limits, case.share, script)
        return script_case, ctx._replace(answer=(StepOutcome(stdout=answer, exit_code=0),))


def _collect_needs(pairs: Sequence[Pair], group: Group) -> GroupNeeds:
    """Collect the pairs' files and limits. The disk must also hold the input and the case's files."""
    limits = []
    files = []
    for pair in pairs:
        limits.append(
            _case_limits(group, pair)._replace(disk=group.limits.disk + 2 * pair.input_size + pair.files_size)
        )
        files += [name for name in (pair.input, pair.answer, pair.settings_file, *pair.files) if name]
    return GroupNeeds(limits=tuple(limits), files=tuple(files), files_hold_cases=True)


def _case_limits(group: Group, pair: Pair) -> Limits:
    """Return the group's limits, with room for an output of twice the size of the pair's answer."""
    return group.limits._replace(output=max(group.limits.output, 2 * pair.answer_size))


def _show_input(outcome: CaseOutcome, pair: Pair, assignment: Assignment) -> CaseOutcome:
    """Return the outcome with the name and the first lines of the input file in its feedback, if it has failed."""
    feedback = outcome.judgement.feedback
    if not feedback.call:
        return outcome
    with (assignment.folder / pair.input).open("rb") as file:
        start = decode(file.read(_MAX_SHOWN_BYTES)).split("\n")
    shown = excerpt("\n".join(start[:_MAX_SHOWN_LINES])).split("\n")
    if pair.input_size > _MAX_SHOWN_BYTES or any(start[_MAX_SHOWN_LINES:]):
        shown.append(f"… {format_size(pair.input_size)} in all")
    command_line = feedback.call.partition("\n")[0]
    run = f"{command_line}\n" if pair.argv else "the program "
    call = "\n  | ".join([f"{run}with input {pair.input}", *filter(None, shown)])
    return outcome.with_feedback(feedback._replace(call=call))


def _parse_match(node: Node, problems: Problems) -> TextMatch:
    """Parse a group's `match`, which says how an output is compared with its answer."""
    options: dict[str, Any] = {}
    for key, value in problems.fields(node, MATCH_OPTIONS).items():
        options[key] = parse_tolerance(value, problems) if key == "tolerance" else values.parse_bool(value)
    return DEFAULT_MATCH._replace(**options)
