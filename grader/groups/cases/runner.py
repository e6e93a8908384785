"""Playing a script through an instance."""

from dataclasses import replace
from typing import Any

from grader.groups.cases.expectations import Checker, Oracle, Raises, Returns, Unchanged
from grader.groups.cases.judge import ScriptJudge
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.cases.snapshots import AttributeReadError, snapshot
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.model.actions import Call, Get, RunProgram
from grader.model.api import Api
from grader.model.assignment import RunSettings
from grader.model.budget import Budget
from grader.model.objects import Handle
from grader.model.observation import Answer, Observation, StepOutcome, Stop
from grader.model.result import Verdict
from grader.model.values import ValueType, find_refs, replace_refs
from grader.protocol.instance import Instance, RestartCase

_SHORTEST_LIMIT = 0.01  # seconds


def run_case(case: Case[Script], built: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
    """Run a case, and judge it."""
    return _judged(case, built, answer, observe(case, built, slot))


def rerun_case(case: Case[Script], built: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
    """As `attempt`, but only to explain a failure."""
    return _judged(case, built, answer, observe_within_budget(case, built, built.budget, slot))


def _judged(case: Case[Script], built: BuiltSubmission, answer: Answer, observation: Observation) -> CaseOutcome:
    judgement = ScriptJudge(built.hooks, built.crash_explainer).judge(case.spec, case.limits, observation, answer)
    if judgement.verdict is Verdict.PASSED:
        return CaseOutcome(judgement, observation.cpu_seconds)
    return CaseOutcome(judgement, observation.cpu_seconds, observation, is_stuck=observation.is_stuck)


def observe_within_budget(case: Case[Script], built: BuiltSubmission, budget: Budget, slot: int) -> Observation:
    """As `observe`, but within what is left of the budget."""
    limits = case.limits._replace(time=min(case.limits.time, max(budget.left, _SHORTEST_LIMIT)))
    observation = observe(replace(case, limits=limits), built, slot)
    budget.spend(observation.seconds)
    return observation


def observe(case: Case[Script], built: BuiltSubmission, slot: int) -> Observation:
    """Run a case's steps in a fresh instance, up to the first that gives no result."""
    steps = case.spec.steps
    conditions = RunSettings(case.limits, case.spec.files, case.group.hidden)
    first = steps[0].action
    if isinstance(first, RunProgram):
        if problem := built.runner.why_cannot_run(first, conditions):
            return Observation((StepOutcome(stop=Stop.MISSING, detail=problem),))
        with built.runner.start_program(first, conditions, slot) as running:
            return running.wait()
    try:
        return _observe_calls(steps, built, conditions._replace(can_start_over=True), slot)
    except RestartCase:
        return _observe_calls(steps, built, conditions, slot)


def _observe_calls(
    steps: tuple[ScriptStep, ...], built: BuiltSubmission, conditions: RunSettings, slot: int
) -> Observation:
    with built.runner.start(conditions, slot) as instance:
        observation = instance.prepare(built.assignment.setup_before(steps[0].action))
        return instance.finish(observation or _Player(instance, built.assignment.api).play(steps))


class _Player:
    def __init__(self, instance: Instance, api: Api) -> None:
        self._instance = instance
        self._api = api
        self._results: dict[str, StepOutcome] = {}  # of the steps that have a name

    def play(self, steps: tuple[ScriptStep, ...]) -> Observation:
        outcomes = []
        for step in steps:
            try:
                outcome = self._step(step)
            except AttributeReadError as error:
                # An exception from reading an attribute must not pass for one that the step expects.
                outcomes.append(replace(error.outcome, stop=error.outcome.stop or Stop.UNREADABLE))
                break
            outcomes.append(outcome)
            if outcome.stop or (outcome.raised and not step.find(Raises)):
                break
            if step.name:
                self._results[step.name] = outcome
        return Observation(tuple(outcomes))

    def _step(self, step: ScriptStep) -> StepOutcome:
        action = step.action
        assert isinstance(action, Call | Get)
        on = None
        if action.receiver:
            if self._results[action.receiver].returned is None:
                return StepOutcome(stop=Stop.NO_RECEIVER)
            on = self._results[action.receiver].kept
        if isinstance(action, Get):
            outcome = self._instance.get(action.attribute, on, keep=bool(step.name))
        else:
            outcome = self._call(step, action, on)
        if not outcome.has_result:
            return outcome
        if step.name and not outcome.kept:
            return StepOutcome(stop=Stop.GARBLED)
        is_looked_at = step.find(Returns) or step.find(Oracle) or step.find(Checker)
        if is_looked_at and action.result_type.classes:
            return replace(outcome, returned=self._snapshot(outcome.returned, action.result_type))
        return outcome

    def _call(self, step: ScriptStep, call: Call, on: Handle | None) -> StepOutcome:
        with_refs = [name for name, value in call.args.items() if find_refs(value)] if self._results else []
        if not with_refs and not step.watched:
            return self._instance.call(call, on, keep=bool(step.name))

        types = call.signature.types
        live = {name: replace_refs(call.args[name], lambda ref: self._results[ref.name].kept) for name in with_refs}
        is_looked_at = step.find(Checker) or step.find(Unchanged)
        before = {name: self._read(value, types[name]) for name, value in live.items() if is_looked_at}
        outcome = self._instance.call(replace(call, args={**call.args, **live}), on, bool(step.name), step.watched)
        after = {name: self._snapshot(value, types[name]) for name, value in outcome.after.items()}
        return replace(outcome, before=before, after=after)

    def _read(self, value: object, declared: ValueType) -> Any:
        outcome = self._instance.read(value, declared)
        if not outcome.has_result:
            raise AttributeReadError(outcome)
        return self._snapshot(outcome.returned, declared)

    def _snapshot(self, value: object, declared: ValueType) -> Any:
        return snapshot(value, declared, self._instance, self._api)
