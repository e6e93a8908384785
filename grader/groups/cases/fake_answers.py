"""Checks for `grader verify` that judge made-up answers, without running any code: nonsense, and constants."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from grader.groups.cases import junk
from grader.groups.cases.allowances import judge_with_allowances
from grader.groups.cases.expectations import Checker, Prints, Raises, Returns
from grader.groups.cases.judge import ScriptJudge
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import SharedHooks
from grader.groups.kind import Case
from grader.judge.crashes import CrashExplainer
from grader.model.actions import Call, RunProgram
from grader.model.api import bare_name
from grader.model.assignment import Allowance, Assignment, ScoringMode
from grader.model.checkers import CheckerFailed
from grader.model.errors import CodeTimeout
from grader.model.observation import Answer, Observation, Raised, StepOutcome
from grader.model.result import ZERO, Judgement, Verdict
from grader.model.submission import Build
from grader.model.terms import Terms
from grader.model.text import format_points
from grader.model.values import TypeKind, find_type_mismatch, replace_refs, show
from grader.model.verify_checks import CheckStatus, VerifyCheck, pass_unless

_MAX_TRIES = 200  # for one checker


class _Echo(Enum):
    """A marker for the constant answer that is a list of the call's own arguments."""

    ARGUMENTS = auto()


Constants = dict[str, Any]  # what each function, by name, always returns; or what the program always prints


def check_fake_answers(
    assignment: Assignment, cases: Sequence[Case[Script]], answers: Mapping[str, Answer], hooks: SharedHooks
) -> Iterator[VerifyCheck]:
    """Check that checkers reject nonsense, that constant answers earn little, and that no allowance helps them."""
    fake = _FakeSubmission(cases, answers, ScriptJudge(hooks, CrashExplainer(Build(), Terms(), confined=False)))
    try:
        for name, fault in fake.checker_faults().items():
            advice = f"{fault} Make it return a reason." if fault else ""
            yield pass_unless(f"The checker `{name}` rejects nonsense without crashing", advice)
        yield _check_constant_answer(fake, assignment.automatic_points)
        for allowance in assignment.allowances:
            yield pass_unless(
                f"The allowance `{allowance.using}` does not help a constant answer",
                _describe_allowance_gain(fake, allowance),
            )
    except CodeTimeout as error:
        yield pass_unless("The checkers finish on made-up answers", str(error))


def _check_constant_answer(fake: "_FakeSubmission", max_points: Fraction) -> VerifyCheck:
    """Check that the best constant answer earns at most a fifth of the points."""
    constants = fake.best_constants(None)
    earned = fake.points(constants, None)
    text = f"A constant answer earns {format_points(earned)} of {float(max_points):g}"
    if earned * 5 <= max_points:
        return VerifyCheck(CheckStatus.PASSED, text)
    advice = f"It always gives {_describe_constants(constants)}. Add cases with other answers, or use `all_or_nothing`."
    return VerifyCheck(CheckStatus.WARNING, text, advice)


def _describe_allowance_gain(fake: "_FakeSubmission", allowance: Allowance) -> str:
    """Say how much an allowance adds to the best constant answer, after its cost; empty if nothing."""
    try:
        constants = fake.best_constants(allowance)
        gain = fake.points(constants, allowance) - fake.points(constants, None) - allowance.cost
    except CheckerFailed as error:
        return f"On a constant answer: {error}"
    if gain <= 0:
        return ""
    advice = "Make it narrower, or raise its `cost`."
    return f"It adds {format_points(gain)} after its cost. {_describe_constants(constants)}. {advice}"


def _describe_constants(constants: Constants) -> str:
    """List the constant answers, like `0 for f; its arguments for g`."""
    parts = []
    for name, value in constants.items():
        if value is not None:
            shown = "its arguments" if value is _Echo.ARGUMENTS else show(value, 40)
            parts.append(f"{shown} for {name}")
    return "; ".join(parts)


class _FakeSubmission:
    """Makes up the outcomes of a submission that ignores the problem, and has them judged."""

    def __init__(self, cases: Sequence[Case[Script]], answers: Mapping[str, Answer], judge: ScriptJudge) -> None:
        self._cases = cases
        self._answers = answers
        self._judge = judge
        self._api = judge.hooks.api

    def _steps(self) -> Iterator[tuple[Case[Script], ScriptStep, StepOutcome | None]]:
        """Yield every step of every case, with its case and the reference's outcome for it, if any."""
        for case in self._cases:
            for step, reference in zip_longest(case.spec.steps, self._answers.get(case.key, ())):
                yield case, step, reference

    def _fake_outcome(self, step: ScriptStep, returned: Any = None, stdout: str = "") -> StepOutcome:
        """Make up the outcome of a step that ends normally with this result and output, and changes no argument."""
        action = step.action
        if isinstance(action, RunProgram):
            replies = () if action.typed is None else (stdout,) * (len(action.typed) + 1)
            return StepOutcome(stdout=stdout, exit_code=0, files=dict.fromkeys(action.writes, stdout), replies=replies)
        args = {}
        if isinstance(action, Call):
            args = replace_refs(dict(action.args), lambda ref: junk.junk_values(ref.wanted, self._api)[-1])
        if returned is _Echo.ARGUMENTS:
            returned = list(args.values())
        return StepOutcome(returned, stdout=stdout, before=args, after={name: args[name] for name in step.watched})

    def checker_faults(self) -> dict[str, str]:
        """Feed nonsense to each checker, and return what is wrong with each by name; empty text if nothing is."""
        tries: dict[str, list[tuple[str, Judgement]]] = {}
        for case, step, reference in self._steps():
            checker = step.find(Checker)
            if checker and len(tries.setdefault(checker.name, [])) < _MAX_TRIES:
                tries[checker.name] += self._judge_junk(case, step, checker, reference)
        return {name: _checker_fault(tried) for name, tried in tries.items()}

    def _judge_junk(
        self, case: Case[Script], step: ScriptStep, checker: Checker, reference: StepOutcome | None
    ) -> Iterator[tuple[str, Judgement]]:
        """Have a step's checker judge nonsense. Yield a description of each attempt, with its judgement."""
        raises = step.find(Raises)
        step = step._replace(expectations=(Raises(raises.name), checker) if raises else (checker,))
        declared = step.action.result_type
        outcomes = []
        if raises:
            for text in junk.OUTPUTS:
                raised = Raised((bare_name(raises.name), "Exception"), text)
                outcomes.append((f"the message {show(text)}", replace(self._fake_outcome(step), raised=raised)))
        elif declared.kind is TypeKind.NONE:
            outcomes = [(f"the output {show(text)}", self._fake_outcome(step, stdout=text)) for text in junk.OUTPUTS]
        else:
            values = junk.junk_values(declared, self._api)
            outcomes = [(f"the result {show(value, 60)}", self._fake_outcome(step, value)) for value in values]
        for what, outcome in outcomes:
            yield what, self._judge.judge(Script((step,)), case.limits, Observation((outcome,)), (reference,))

    def best_constants(self, allowance: Allowance | None) -> Constants:
        """Choose, one function at a time, the constant answers that earn the most points, with `allowance` if given."""
        options = self._candidate_constants()
        chosen = {name: candidates[0] for name, candidates in options.items()}
        for name, candidates in options.items():
            if len(candidates) > 1:
                tries = [chosen | {name: candidate} for candidate in candidates]
                chosen = max(tries, key=lambda constants: self.points(constants, allowance))
        return chosen

    def _candidate_constants(self) -> dict[str, list[Any]]:
        """Return the answers to try for each function: the commonest expected ones, the emptiest, and its arguments."""
        expected: dict[str, list[Any]] = {}
        actions = {}
        for _, step, reference in self._steps():
            expected.setdefault(step.action.title, []).append(_expected_answer(step, reference))
            actions[step.action.title] = step.action
        options = {}
        for name, action in actions.items():
            candidates = _most_common(expected[name])
            if not isinstance(action, RunProgram):
                candidates += junk.junk_values(action.result_type, self._api)[:2]
                candidates = [value for value in candidates if not find_type_mismatch(value, action.result_type)]
            if isinstance(action, Call) and action.result_type.kind is TypeKind.LIST:
                candidates.append(_Echo.ARGUMENTS)
            options[name] = candidates
        return options

    def points(self, constants: Constants, allowance: Allowance | None) -> Fraction:
        """Return the points that the constant answers earn, before the cost of any allowance."""
        earned: dict[int, Fraction] = {}
        forfeited = set()
        for case in self._cases:
            group = case.group
            if group.scoring_mode is not ScoringMode.POINTS:
                continue
            credit = self._credit(case, constants, allowance)
            earned[group.number] = earned.get(group.number, ZERO) + group.amount * case.share * credit
            if group.all_or_nothing and credit < 1:
                forfeited.add(group.number)
        return sum((amount for number, amount in earned.items() if number not in forfeited), ZERO)

    def _credit(self, case: Case[Script], constants: Constants, allowance: Allowance | None) -> Fraction:
        """Return the share of a case's points that the constant answers earn, with `allowance` if given."""

        def run(script: Script) -> Observation:
            if script.runs_program:
                return Observation((self._fake_outcome(script.steps[0], stdout=constants[RunProgram.title]),))
            return Observation(tuple(self._fake_outcome(step, constants[step.action.title]) for step in script.steps))

        answer = self._answers.get(case.key, ())
        judgement = self._judge.judge(case.spec, case.limits, run(case.spec), answer)
        if judgement.verdict is Verdict.PASSED:
            return Fraction(1)
        allowed = judge_with_allowances([allowance], case, answer, self._judge, run) if allowance else None
        return Fraction(1) if allowed and allowed.claims_pass else judgement.credit


def _checker_fault(tried: list[tuple[str, Judgement]]) -> str:
    """Say on which nonsense a checker crashed, or that it accepted all of it; empty if neither."""
    for what, judgement in tried:
        if judgement.verdict is Verdict.GRADER_ERROR:
            return f"On {what}: {judgement.feedback.reason}"
    if all(judgement.verdict is Verdict.PASSED for _, judgement in tried):
        return f"It accepts anything, even {tried[-1][0]}."
    return ""


def _expected_answer(step: ScriptStep, reference: StepOutcome | None) -> Any:
    """Return what a step expects, from the YAML or else the reference: a program's output, or a call's result."""
    if isinstance(step.action, RunProgram):
        if prints := step.find(Prints):
            return prints.match.text
        return reference.stdout if reference else ""
    if returns := step.find(Returns):
        return returns.value
    return reference.returned if reference else None


def _most_common(values: list[Any]) -> list[Any]:
    """Return the two most common values. They need not be hashable."""
    by_text = {}
    counts: Counter[str] = Counter()
    for value in values:
        text = show(value, 2000)
        by_text[text] = value
        counts[text] += 1
    return [by_text[text] for text, _ in counts.most_common(2)]
