"""Trying a failed case again, with allowances adapting its inputs and results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from grader.groups.cases.expectations import Raises
from grader.groups.cases.judge import ScriptJudge, as_run, checker_failed
from grader.groups.cases.runner import observe
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import RunContext, SharedHooks
from grader.groups.kind import Case, CaseOutcome
from grader.hooks.messages import StepInputs
from grader.judge.compare import check_type
from grader.model.actions import Action, Call, Get, RunProgram
from grader.model.assignment import Allowance
from grader.model.checkers import CheckerFailed, Run
from grader.model.errors import Location
from grader.model.observation import Answer, Frame, Observation, Raised, StepOutcome
from grader.model.result import Judgement, Verdict
from grader.model.values import TypeKind, find_refs, find_type_mismatch


def apply_allowances(case: Case[Script], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
    """Return a failed case's outcome, with each smallest set of allowances that makes it pass in `allowed_by`."""
    if not outcome.observation or outcome.observation.failed_early:
        return outcome
    observations = {_inputs_key(case.spec): outcome.observation}

    def run(script: Script) -> Observation:
        """Run the student's code on the script's inputs, unless it has been run on the same ones."""
        key = _inputs_key(script)
        if key not in observations:
            observations[key] = observe(replace(case, spec=script), ctx.built, ctx.slot)
        return observations[key]

    judge = ScriptJudge(ctx.built.hooks, ctx.built.crash_explainer)
    allowances = ctx.built.assignment.allowances
    allowed_by: list[frozenset[Allowance]] = []
    for size in range(1, len(allowances) + 1):
        for chosen in combinations(allowances, size):
            if any(earlier.issubset(chosen) for earlier in allowed_by):
                continue
            try:
                judgement = judge_with_allowances(chosen, case, ctx.answer, judge, run)
            except CheckerFailed as error:
                return CaseOutcome(checker_failed(error), outcome.cpu_seconds)
            if judgement and judgement.claims_pass:
                allowed_by.append(frozenset(chosen))
                if judgement.verdict is Verdict.HELD:
                    outcome = replace(outcome, hold_if_allowed=judgement.feedback)
    return replace(outcome, allowed_by=tuple(allowed_by))


def _inputs_key(script: Script) -> str:
    return repr([step.action for step in script.steps])


class _Layer(NamedTuple):
    """An allowance that takes part in a step: the step as it got it, and as it passed it on."""

    allowance: Allowance
    outer: ScriptStep
    inner: ScriptStep


def judge_with_allowances(
    allowances: Sequence[Allowance],
    case: Case[Script],
    answer: Answer,
    judge: ScriptJudge,
    run: Callable[[Script], Observation],
) -> Judgement | None:
    """Judge a case with its inputs and results adapted by all of `allowances`, the first outermost.

    Return None if one of them changes nothing, or if the code does not load. Raises `CheckerFailed`.
    """
    script = case.spec
    layers = [_layers(step, allowances, judge.checks) for step in script.steps]
    if len({layer.allowance for each in layers for layer in each}) < len(allowances):
        return None  # Fewer would do the same.
    steps = [each[-1].inner if each else step for step, each in zip(script.steps, layers, strict=True)]
    observation = run(script._replace(steps=tuple(steps)))
    if observation.failed_early:
        return None
    outcomes = []
    for outcome, each in zip(observation.outcomes, layers, strict=False):
        for layer in reversed(each):
            outcome = _adapted_outcome(layer, outcome, judge.checks)
        outcomes.append(outcome)
    judgement = judge.judge(script, case.limits, Observation(tuple(outcomes)), answer)
    if judgement.verdict is Verdict.GRADER_ERROR:
        raise CheckerFailed(judgement.feedback.reason)
    return judgement


def _layers(step: ScriptStep, allowances: Sequence[Allowance], checks: SharedHooks) -> list[_Layer]:
    layers = []
    for allowance in allowances:
        inputs = checks.adapt(allowance.using, _inputs(step.action), None)
        if isinstance(inputs, StepInputs):
            inner = step._replace(action=_with_inputs(step.action, inputs, allowance))
            layers.append(_Layer(allowance, step, inner))
            step = inner
    return layers


def _inputs(action: Action) -> StepInputs:
    match action:
        case Call():
            plain = {name: value for name, value in action.args.items() if not find_refs(value)}
            return StepInputs(action.title, plain, action.stdin, ())
        case Get():
            return StepInputs(action.title, {}, "", ())
    return StepInputs("", {}, action.stdin, action.argv)


def _with_inputs(action: Action, inputs: StepInputs, allowance: Allowance) -> Action:
    match action:
        case Call():
            for name, value in inputs.args.items():
                declared = action.signature.types[name]
                if find_type_mismatch(value, declared):
                    raise CheckerFailed(
                        f"The allowance `{allowance.using}` gave a `{name}` that is not of type {declared}."
                    )
            return replace(action, args={**action.args, **inputs.args}, stdin=inputs.stdin)
        case RunProgram():
            return replace(action, stdin=inputs.stdin, argv=inputs.argv)
    return action


def _adapted_outcome(layer: _Layer, outcome: StepOutcome, checks: SharedHooks) -> StepOutcome:
    if outcome.stop or (outcome.raised and not layer.outer.find(Raises)):
        return outcome
    given = as_run(layer.inner, outcome, checks)
    try:
        run = checks.adapt(layer.allowance.using, _inputs(layer.outer.action), given)
    except CheckerFailed:
        # An allowance sees results of the wrong type, as one may be the very mistake. It need not cope with them all.
        declared = layer.outer.action.result_type
        if declared.kind is not TypeKind.NONE and check_type(outcome.returned, declared, checks.api):
            return outcome
        raise
    outcome = _with_outer_arguments(layer, outcome)
    if not isinstance(run, Run):
        return outcome
    raised = _adapted_exception(outcome.raised, run)
    return replace(
        outcome, returned=run.returned, raised=raised, stdout=run.stdout, exit_code=run.exit_code, files=run.files
    )


def _adapted_exception(raised: Raised | None, run: Run) -> Raised | None:
    if not run.raised:
        return None
    if raised is None:
        # Without a frame, a TypeError would be taken for a call that never began.
        return Raised((str(run.raised),), str(run.message), (Frame(Location(""), ""),))
    names = raised.names if run.raised == raised.names[0] else (str(run.raised),)
    return raised._replace(names=names, text=str(run.message))


def _with_outer_arguments(layer: _Layer, outcome: StepOutcome) -> StepOutcome:
    """An argument that the allowance changed, and the student's code did not, counts as unchanged."""
    outer, inner = layer.outer.action, layer.inner.action
    if not isinstance(outer, Call) or not isinstance(inner, Call):
        return outcome
    untouched = {name: outer.args[name] for name, left in outcome.after.items() if left == inner.args[name]}
    return replace(outcome, after={**outcome.after, **untouched})
