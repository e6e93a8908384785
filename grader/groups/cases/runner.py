"""Running the steps of a case on the student's code, or on the reference."""

from dataclasses import replace
from typing import Any

from grader.groups.cases.judge import ScriptJudge
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.cases.snapshots import AttributeReadError, ObjectCopier
from grader.groups.cases.values import why_not_comparable
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Case, CaseOutcome
from grader.model.actions import Call, Get, RunProgram
from grader.model.api import Api
from grader.model.assignment import RunSettings
from grader.model.budget import Budget
from grader.model.errors import Problem, ReferenceFails
from grader.model.objects import Handle
from grader.model.observation import Answer, Observation, StepOutcome, Stop
from grader.model.result import Judgement, Verdict
from grader.model.values import ValueType, find_refs, replace_refs
from grader.protocol.instance import Instance, RestartCase

_MIN_TIME_LIMIT = 0.01  # seconds


def run_case(case: Case[Script], ctx: RunContext) -> CaseOutcome:
    """Run a case, and judge it. Unless it passes, the outcome keeps the observation, for allowances and diagnosis."""
    observation = observe(case, ctx.built, ctx.slot)
    judgement = ScriptJudge.of(ctx.built).judge(case.spec, case.limits, observation, ctx.answer)
    if judgement.verdict is Verdict.PASSED:
        return CaseOutcome(judgement, observation.cpu_seconds)
    return CaseOutcome(judgement, observation.cpu_seconds, observation, is_stuck=observation.is_stuck)


def extract_answer(
    observation: Observation, case: Case[Script], reference: BuiltSubmission, with_checkers: bool
) -> Answer:
    """Return the reference's outcomes for the steps that ask for them. Raises `ReferenceFails` if it fails the case.

    The case's checkers judge the reference only if `with_checkers` is set.
    """
    script = case.spec
    outcomes = zip(script.steps, observation.outcomes, strict=False)
    answer = tuple(outcome if step.expected.needs_answer else None for step, outcome in outcomes)
    if not with_checkers:
        steps = [step._replace(expected=step.expected._replace(checker="")) for step in script.steps]
        script = script._replace(steps=tuple(steps))
    judgement = ScriptJudge.of(reference).judge(script, case.limits, observation, answer)
    if judgement.verdict is not Verdict.PASSED:
        message = judgement.feedback.message.replace("\n", "\n    ")
        step = script.steps[judgement.feedback.step]
        why = why_not_comparable(step.action.result_type, reference.assignment.api) if step.expected.oracle else ""
        text = f"The reference fails this case. {why or 'Fix one of them.'}\n    {message}"
        raise ReferenceFails([Problem(case.where, text)])
    return answer


def rerun_case(case: Case[Script], ctx: RunContext) -> Judgement:
    """Run and judge a variant of a failed case, within the submission's time budget for explaining failures."""
    observation = observe_within_budget(case, ctx.built, ctx.built.budget, ctx.slot)
    return ScriptJudge.of(ctx.built).judge(case.spec, case.limits, observation, ctx.answer)


def with_time_limit(case: Case[Script], seconds: float) -> Case[Script]:
    """Return the case with a time limit of `seconds`, unless its own is shorter."""
    return replace(case, limits=case.limits._replace(time=min(case.limits.time, seconds)))


def observe_within_budget(case: Case[Script], built: BuiltSubmission, budget: Budget, slot: int) -> Observation:
    """Like `observe`, but limit the time to what is left of `budget`, and take the time used off it."""
    observation = observe(with_time_limit(case, max(budget.left, _MIN_TIME_LIMIT)), built, slot)
    budget.spend(observation.seconds)
    return observation


def observe(case: Case[Script], built: BuiltSubmission, slot: int) -> Observation:
    """Run a case's steps in a fresh instance, up to the first that gives no result."""
    steps = case.spec.steps
    settings = RunSettings(case.limits, case.spec.files, case.group.hidden)
    first = steps[0].action
    if isinstance(first, RunProgram):
        if problem := built.runner.why_cannot_run(first, settings):
            return Observation((StepOutcome(stop=Stop.MISSING, detail=problem),))
        with built.runner.start_program(first, settings, slot) as running:
            return running.wait()
    try:
        return _observe_calls(steps, built, settings._replace(can_start_over=True), slot)
    except RestartCase:
        return _observe_calls(steps, built, settings, slot)


def _observe_calls(
    steps: tuple[ScriptStep, ...], built: BuiltSubmission, settings: RunSettings, slot: int
) -> Observation:
    """Start an instance, load the code and call `setup`, and then run the steps unless that failed."""
    with built.runner.start(settings, slot) as instance:
        observation = instance.prepare(built.assignment.setup_before(steps[0].action))
        return instance.finish(observation or _StepRunner(instance, built.assignment.api).run(steps))


class _StepRunner:
    """Runs the calls and attribute reads of one case in an instance, keeping named results for later steps."""

    def __init__(self, instance: Instance, api: Api) -> None:
        self._instance = instance
        self._copier = ObjectCopier(instance, api)
        self._results: dict[str, StepOutcome] = {}  # of the steps that have a name

    def run(self, steps: tuple[ScriptStep, ...]) -> Observation:
        """Run the steps in order, up to the first that is stopped or raises an unexpected exception."""
        outcomes = []
        for step in steps:
            try:
                outcome = self._run_step(step)
            except AttributeReadError as error:
                # An exception from reading an attribute must not pass for one that the step expects.
                outcomes.append(replace(error.outcome, stop=error.outcome.stop or Stop.UNREADABLE))
                break
            outcomes.append(outcome)
            if outcome.stop or (outcome.raised and not step.expected.raises):
                break
            if step.name:
                self._results[step.name] = outcome
        return Observation(tuple(outcomes))

    def _run_step(self, step: ScriptStep) -> StepOutcome:
        """Run one call or attribute read. If the result is judged, copy the attributes of the objects in it."""
        action = step.action
        assert isinstance(action, Call | Get)
        receiver = None
        if action.receiver:
            if self._results[action.receiver].returned is None:
                return StepOutcome(stop=Stop.NO_RECEIVER)
            receiver = self._results[action.receiver].kept
        if isinstance(action, Get):
            outcome = self._instance.get(action.attribute, receiver, keep=bool(step.name))
        else:
            outcome = self._call(step, action, receiver)
        if not outcome.has_result:
            return outcome
        if step.name and not outcome.kept:
            return StepOutcome(stop=Stop.GARBLED)
        is_judged = step.expected.has_returns or step.expected.oracle or step.expected.checker
        if is_judged and action.result_type.classes:
            return replace(outcome, returned=self._copier.copy(outcome.returned, action.result_type))
        return outcome

    def _call(self, step: ScriptStep, call: Call, receiver: Handle | None) -> StepOutcome:
        """Make a call, with each `!ref` resolved, and copy the arguments that are judged before and after it."""
        with_refs = [name for name, value in call.args.items() if find_refs(value)] if self._results else []
        types = call.signature.types
        live = {name: replace_refs(call.args[name], lambda ref: self._results[ref.name].kept) for name in with_refs}
        is_judged = step.expected.checker or step.expected.unchanged
        before = {name: self._read_argument(value, types[name]) for name, value in live.items() if is_judged}
        outcome = self._instance.call(
            replace(call, args={**call.args, **live}), receiver, bool(step.name), step.watched
        )
        after = {name: self._copier.copy(value, types[name]) for name, value in outcome.after.items()}
        return replace(outcome, before=before, after=after)

    def _read_argument(self, value: object, declared: ValueType) -> Any:
        """Copy an argument that holds handles out of the instance. Raises `AttributeReadError`."""
        outcome = self._instance.read(value, declared)
        if not outcome.has_result:
            raise AttributeReadError(outcome)
        return self._copier.copy(outcome.returned, declared)
