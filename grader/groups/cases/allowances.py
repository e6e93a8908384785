"""Trying a failed case again, with allowances adapting its inputs and results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from grader.groups.cases.judge import ScriptJudge, as_run, checker_failed
from grader.groups.cases.runner import observe
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import RunContext
from grader.groups.kind import Case, CaseOutcome
from grader.hooks.client import Hooks
from grader.hooks.messages import StepInputs
from grader.judge.compare import check_type
from grader.model.actions import Action, Call, RunProgram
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
    observations = {repr([step.action for step in case.spec.steps]): outcome.observation}

    def run(script: Script) -> Observation:
        """Run the student's code on the script's inputs, unless it has been run on the same ones."""
        key = repr([step.action for step in script.steps])
        if key not in observations:
            observations[key] = observe(replace(case, spec=script), ctx.built, ctx.slot)
        return observations[key]

    judge = ScriptJudge.of(ctx.built)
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


class _Layer(NamedTuple):
    """One allowance's part in a step: the step before (`outer`) and after (`inner`) it adapted the inputs."""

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
    layers = [_adapt_inputs(step, allowances, judge.hooks) for step in script.steps]
    if len({layer.allowance for each in layers for layer in each}) < len(allowances):
        return None  # Fewer would do the same.
    steps = [each[-1].inner if each else step for step, each in zip(script.steps, layers, strict=True)]
    observation = run(script._replace(steps=tuple(steps)))
    if observation.failed_early:
        return None
    outcomes = []
    for outcome, each in zip(observation.outcomes, layers, strict=False):
        for layer in reversed(each):
            outcome = _adapt_outcome(layer, outcome, judge.hooks)
        outcomes.append(outcome)
    judgement = judge.judge(script, case.limits, Observation(tuple(outcomes)), answer)
    if judgement.verdict is Verdict.GRADER_ERROR:
        raise CheckerFailed(judgement.feedback.reason)
    return judgement


def _adapt_inputs(step: ScriptStep, allowances: Sequence[Allowance], hooks: Hooks) -> list[_Layer]:
    """Pass a step's inputs through each allowance in turn.

    Return the step before and after each one that applies, so that the result can be passed back through them.
    """
    layers = []
    for allowance in allowances:
        inputs = hooks.adapt(allowance.using, _step_inputs(step), run=None)
        if isinstance(inputs, StepInputs):
            inner = step._replace(action=_with_inputs(step.action, inputs, allowance))
            layers.append(_Layer(allowance, step, inner))
            step = inner
    return layers


def _step_inputs(step: ScriptStep) -> StepInputs:
    """Return a step's inputs as an allowance sees them, without the arguments that refer to earlier steps."""
    if isinstance(step.action, RunProgram):
        return StepInputs("", {}, step.action.stdin, step.action.argv)
    plain = {name: value for name, value in step.args.items() if not find_refs(value)}
    return StepInputs(step.action.title, plain, step.input, ())


def _with_inputs(action: Action, inputs: StepInputs, allowance: Allowance) -> Action:
    """Return the action with the inputs that an allowance asks for. Raises `CheckerFailed` if one has a wrong type."""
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


def _adapt_outcome(layer: _Layer, outcome: StepOutcome, hooks: Hooks) -> StepOutcome:
    """Pass a step's outcome back through a layer's allowance. A stop or an unexpected exception is left as it is."""
    if outcome.stop or (outcome.raised and not layer.outer.expected.raises):
        return outcome
    given = as_run(layer.inner, outcome, hooks)
    try:
        run = hooks.adapt(layer.allowance.using, _step_inputs(layer.outer), given)
    except CheckerFailed:
        # An allowance sees results of the wrong type, as one may be the very mistake. It need not cope with them all.
        declared = layer.outer.action.result_type
        if declared.kind is not TypeKind.NONE and check_type(outcome.returned, declared, hooks.api):
            return outcome
        raise
    # An argument that the allowance changed, and the student's code did not, counts as unchanged.
    untouched = {name: layer.outer.args[name] for name, left in outcome.after.items() if left == layer.inner.args[name]}
    outcome = replace(outcome, after={**outcome.after, **untouched})
    if not isinstance(run, Run):
        return outcome
    raised = _adapt_exception(outcome.raised, run)
    return replace(
        outcome, returned=run.returned, raised=raised, stdout=run.stdout, exit_code=run.exit_code, files=run.files
    )


def _adapt_exception(raised: Raised | None, run: Run) -> Raised | None:
    """Return the exception that an allowance's `run` says was raised, in place of the one that really was, if any."""
    if not run.raised:
        return None
    if raised is None:
        # Without a frame, a TypeError would be taken for a call that never began.
        return Raised((str(run.raised),), str(run.message), (Frame(Location(""), ""),))
    names = raised.names if run.raised == raised.names[0] else (str(run.raised),)
    return raised._replace(names=names, text=str(run.message))
