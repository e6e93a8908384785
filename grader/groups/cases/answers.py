"""The reference's answers."""

from grader.groups.cases.expectations import Checker, Oracle, Prints
from grader.groups.cases.judge import ScriptJudge
from grader.groups.cases.runner import observe
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.cases.values import why_not_comparable
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case
from grader.model.errors import Problem, ReferenceFails
from grader.model.observation import Answer, Observation, StepOutcome
from grader.model.result import Verdict
from grader.model.values import TypeKind


def ask_reference(case: Case[Script], reference: BuiltSubmission, slot: int) -> Answer:
    """What the reference does in each step that asks. Raises `ReferenceFails` if it fails the case itself."""
    return extract_answer(observe(case, reference, slot), case, reference, with_checkers=False)


def extract_answer(
    observation: Observation, case: Case[Script], reference: BuiltSubmission, with_checkers: bool
) -> Answer:
    script = case.spec
    outcomes = zip(script.steps, observation.outcomes, strict=False)
    answer = tuple(outcome if step.needs_answer else None for step, outcome in outcomes)
    if not with_checkers:
        script = script._replace(steps=tuple(map(_without_checker, script.steps)))
    judgement = ScriptJudge(reference.hooks, reference.crash_explainer).judge(script, case.limits, observation, answer)
    if judgement.verdict is not Verdict.PASSED:
        message = judgement.feedback.message.replace("\n", "\n    ")
        step = script.steps[judgement.feedback.step]
        why = why_not_comparable(step.action.result_type, reference.assignment.api) if step.find(Oracle) else ""
        text = f"The reference fails this case. {why or 'Fix one of them.'}\n    {message}"
        raise ReferenceFails([Problem(case.where, text)])
    return answer


def _without_checker(step: ScriptStep) -> ScriptStep:
    return step._replace(expectations=tuple(each for each in step.expectations if not isinstance(each, Checker)))


def minimal_answer(script: Script, answer: Answer) -> Answer:
    """No more of the reference's run than each step is judged by."""
    return tuple(outcome and _least(step, outcome) for step, outcome in zip(script.steps, answer, strict=True))


def _least(step: ScriptStep, outcome: StepOutcome) -> StepOutcome:
    checker = step.find(Checker)
    if checker and checker.takes_reference:  # It may look at all of it.
        return outcome
    if step.action.result_type.kind is not TypeKind.NONE:
        return StepOutcome(outcome.returned)
    stdout = "" if step.find(Prints) else outcome.stdout
    return StepOutcome(stdout=stdout, exit_code=outcome.exit_code, after=outcome.after, files=outcome.files)
