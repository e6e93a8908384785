"""Getting a case's expected values from the reference solution."""

from grader.groups.cases.judge import ScriptJudge
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.cases.values import why_not_comparable
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case
from grader.model.errors import Problem, ReferenceFails
from grader.model.observation import Answer, Observation, StepOutcome
from grader.model.result import Verdict
from grader.model.values import TypeKind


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


def minimal_outcome(step: ScriptStep, outcome: StepOutcome) -> StepOutcome:
    """Return only the parts of the reference's outcome that the step compares: its result, or else its effects."""
    if step.expected.checker_takes_reference:  # It may look at all of it.
        return outcome
    if step.action.result_type.kind is not TypeKind.NONE:
        return StepOutcome(outcome.returned)
    stdout = "" if step.expected.stdout else outcome.stdout
    return StepOutcome(stdout=stdout, exit_code=outcome.exit_code, after=outcome.after, files=outcome.files)
