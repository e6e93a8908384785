"""Checks for `grader verify` that judge made-up answers, without running any code: nonsense, and constants."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from grader.groups.cases.allowances import judge_with_allowances
from grader.groups.cases.judge import ScriptJudge
from grader.groups.cases.script import Expected, Script, ScriptStep
from grader.groups.kind import Case
from grader.hooks.client import Hooks
from grader.judge.crashes import CrashExplainer
from grader.model.actions import Call, RunProgram
from grader.model.api import Api, bare_name
from grader.model.assignment import Allowance, Assignment, ScoringMode
from grader.model.checkers import CheckerFailed
from grader.model.errors import CodeTimeout
from grader.model.objects import Foreign, Object, attributes_of
from grader.model.observation import Answer, Observation, Raised, StepOutcome
from grader.model.result import ZERO, Judgement, Verdict
from grader.model.submission import Build
from grader.model.terms import Terms
from grader.model.text import format_points
from grader.model.values import TypeKind, ValueType, find_type_mismatch, replace_refs, show
from grader.model.verify_checks import CheckStatus, VerifyCheck, pass_unless

_MAX_TRIES = 200  # for one checker
_JUNK_TEXTS = ("", "junk\n", "0\n-1 9e99\n\n\0Ü\n")
_JUNK_SCALARS: dict[TypeKind, list[Any]] = {
    TypeKind.BOOL: [False, True],
    TypeKind.INT: [0, 1, -987654321, 10**30],
    TypeKind.FLOAT: [0.0, 1.0, -9e99, float("nan")],
    TypeKind.STR: ["", "junk", "Ü #\0\n"],
    TypeKind.ANY: [None, 0, "junk", [], {"junk": [1]}],
}
_MAX_OBJECT_DEPTH = 3
_OWN_ARGUMENTS = object()  # stands for the constant answer that is a list of the call's own arguments

Constants = dict[str, Any]  # what each function, by name, always returns; or what the program always prints


def check_fake_answers(
    assignment: Assignment, cases: Sequence[Case[Script]], answers: Mapping[str, Answer]
) -> Iterator[VerifyCheck]:
    """Check that checkers reject nonsense, that constant answers earn little, and that no allowance helps them."""
    judge = ScriptJudge(Hooks.of(assignment), CrashExplainer(Build(), Terms(), confined=False))
    fake = _FakeSubmission(cases, answers, judge)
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
    return "; ".join(
        f"{'its arguments' if value is _OWN_ARGUMENTS else show(value, 40)} for {name}"
        for name, value in constants.items()
        if value is not None
    )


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
        args = replace_refs(dict(step.args), lambda ref: _junk_values(ref.wanted, self._api)[-1])
        if returned is _OWN_ARGUMENTS:
            returned = list(args.values())
        return StepOutcome(returned, stdout=stdout, before=args, after={name: args[name] for name in step.watched})

    def checker_faults(self) -> dict[str, str]:
        """Feed nonsense to each checker, and return what is wrong with each by name; empty text if nothing is."""
        tries: dict[str, list[tuple[str, Judgement]]] = {}
        for case, step, reference in self._steps():
            name = step.expected.checker
            if name and len(tries.setdefault(name, [])) < _MAX_TRIES:
                tries[name] += self._judge_junk(case, step, reference)
        return {name: _checker_fault(tried) for name, tried in tries.items()}

    def _judge_junk(
        self, case: Case[Script], step: ScriptStep, reference: StepOutcome | None
    ) -> Iterator[tuple[str, Judgement]]:
        """Have a step's checker judge nonsense. Yield a description of each attempt, with its judgement."""
        full = step.expected
        only_checker = Expected(full.raises, checker=full.checker, checker_takes_reference=full.checker_takes_reference)
        step = step._replace(expected=only_checker)
        declared = step.action.result_type
        outcomes = []
        if full.raises:
            for text in _JUNK_TEXTS:
                raised = Raised((bare_name(full.raises), "Exception"), text)
                outcomes.append((f"the message {show(text)}", replace(self._fake_outcome(step), raised=raised)))
        elif declared.kind is TypeKind.NONE:
            outcomes = [(f"the output {show(text)}", self._fake_outcome(step, stdout=text)) for text in _JUNK_TEXTS]
        else:
            values = _junk_values(declared, self._api)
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
                candidates += _junk_values(action.result_type, self._api)[:2]
                candidates = [value for value in candidates if not find_type_mismatch(value, action.result_type)]
            if isinstance(action, Call) and action.result_type.kind is TypeKind.LIST:
                candidates.append(_OWN_ARGUMENTS)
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
            """Make up a run of the script in which each step gives its constant answer."""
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
    expected, reference = step.expected, reference or StepOutcome()
    if isinstance(step.action, RunProgram):
        return expected.stdout.text if expected.stdout else reference.stdout
    return expected.returns if expected.has_returns else reference.returned


def _most_common(values: list[Any]) -> list[Any]:
    """Return the two most common values. They need not be hashable."""
    texts = [show(value, 2000) for value in values]
    return [values[texts.index(text)] for text, _ in Counter(texts).most_common(2)]


def _junk_values(declared: ValueType, api: Api, depth: int = 0) -> list[Any]:
    """Return a few nonsense values of a type, the emptiest first. `depth` counts the enclosing objects."""
    if declared.kind is TypeKind.OBJECT:
        return _junk_objects(declared.name, api, depth)
    if declared.classes and depth >= _MAX_OBJECT_DEPTH and declared.kind in (TypeKind.OPTIONAL, TypeKind.LIST):
        return [None if declared.kind is TypeKind.OPTIONAL else []]
    inner = [_junk_values(item, api, depth) for item in declared.items]
    match declared.kind:
        case TypeKind.OPTIONAL:
            return [None, *inner[0]]
        case TypeKind.LIST:
            return [[], *([each] for each in inner[0]), inner[0] * 2]
        case TypeKind.SET:
            return [set(), *({each} for each in inner[0] if not isinstance(each, list | set | dict))]
        case TypeKind.DICT:
            return [{}, *({key: each} for key in inner[0][1:3] for each in inner[1] if not isinstance(key, set))]
        case TypeKind.TUPLE if declared.open_ended:
            return [(), *((each,) for each in inner[0]), tuple(inner[0] * 2)]
        case TypeKind.TUPLE:
            return [tuple(values[at % len(values)] for values in inner) for at in range(4)]
    return _JUNK_SCALARS.get(declared.kind, [None])


def _junk_objects(class_name: str, api: Api, depth: int) -> list[Any]:
    """Return two objects of a class with nonsense attributes; an opaque one if it has none, or is too deep."""
    types = api.attributes_of(class_name)
    if not types or depth > _MAX_OBJECT_DEPTH:
        return [Foreign("an object")]
    choices = {name: _junk_values(declared, api, depth + 1) for name, declared in types.items()}
    objects = []
    for position in (0, -1):
        made = Object(class_name, [])
        attributes_of(made).update({name: values[position] for name, values in choices.items()})
        objects.append(made)
    return objects
