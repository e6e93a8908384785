"""Getting a case's expected values from the reference solution."""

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
    """Run a case on the reference, and return what it did in each step that asks. Raises `ReferenceFails`."""
    return extract_answer(observe(case, reference, slot), case, reference, with_checkers=False)


def extract_answer(
    observation: Observation, case: Case[Script], reference: BuiltSubmission, with_checkers: bool
) -> Answer:
    """Return the reference's outcomes for the steps that ask for them. Raises `ReferenceFails` if it fails the case.

    The case's checkers judge the reference only if `with_checkers` is set.
    """
    script = case.spec
    outcomes = zip(script.steps, observation.outcomes, strict=False)
    answer = tuple(outcome if step.needs_answer else None for step, outcome in outcomes)
    if not with_checkers:
        script = script._replace(steps=tuple(map(_without_checker, script.steps)))
    judgement = ScriptJudge.of(reference).judge(script, case.limits, observation, answer)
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
    """Strip the reference's answer down to what each step is judged by, so that a student bundle leaks no more."""
    pairs = zip(script.steps, answer, strict=True)
    return tuple(_minimal_outcome(step, outcome) if outcome else None for step, outcome in pairs)


def _minimal_outcome(step: ScriptStep, outcome: StepOutcome) -> StepOutcome:
    """Return only the parts of the reference's outcome that the step compares: its result, or else its effects."""
    checker = step.find(Checker)
    if checker and checker.takes_reference:  # It may look at all of it.
        return outcome
    if step.action.result_type.kind is not TypeKind.NONE:
        return StepOutcome(outcome.returned)
    stdout = "" if step.find(Prints) else outcome.stdout
    return StepOutcome(stdout=stdout, exit_code=outcome.exit_code, after=outcome.after, files=outcome.files)
