"""Common mistakes that one more run can identify. A diagnosis changes the feedback, and never the verdict."""

from dataclasses import replace

from grader.groups.cases.dialogues import why_untypable
from grader.groups.cases.runner import observe_within_budget, rerun_case, with_time_limit
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import RunContext
from grader.groups.kind import Case, CaseOutcome
from grader.judge.crashes import RETRY_LOOP_ADVICE, with_trace
from grader.judge.output import last_output
from grader.languages import Feature
from grader.model.actions import Call, RunProgram
from grader.model.errors import GraderError
from grader.model.observation import Stop
from grader.model.result import Verdict

_STATE_LEAKS = (
    "This call is right when it runs alone, but not after the calls above it. An earlier call changes a later one. "
    "Look for a static or global variable that is never reset."
)
_RAN_OUT = "It asked for more input than there was. After the input ran out, it kept asking and never ended."
_STOP_READING = "Check how many values it reads, and stop reading at the end of the input."
_MAX_TYPED = 200  # lines
_ENDS_OF_INPUT = 10
_TIME_TO_ASK = 1.0  # seconds


def diagnose(case: Case[Script], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
    """Run part of a failed case again, and return the outcome with better feedback if that shows a common mistake."""
    verdict = outcome.judgement.verdict
    action = case.spec.steps[outcome.judgement.feedback.step].action
    if isinstance(action, RunProgram) and verdict in (Verdict.TIME_LIMIT, Verdict.OUTPUT_LIMIT):
        return _diagnose_input_loop(case, action, outcome, ctx)
    if verdict not in (Verdict.WRONG, Verdict.CRASHED):
        return outcome
    if isinstance(action, RunProgram):
        return _diagnose_native_crash(case, action, outcome, ctx)
    return _diagnose_leaked_state(case, outcome, ctx)


def _diagnose_leaked_state(case: Case[Script], outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
    """Run the failed call alone. If it then passes, tell the student that an earlier call changes a later one."""
    feedback = outcome.judgement.feedback
    index = feedback.step
    step = case.spec.steps[index]
    if not index or not isinstance(step.action, Call) or not step.stands_alone:
        return outcome
    alone = with_time_limit(_with_only_step(case, step), max(5, 3 * outcome.cpu_seconds))
    if rerun_case(alone, ctx._replace(answer=ctx.answer[index : index + 1])).verdict is not Verdict.PASSED:
        return outcome
    return outcome.with_feedback(feedback._replace(mistake="fails after an earlier call", advice=_STATE_LEAKS))


def _diagnose_input_loop(case: Case[Script], run: RunProgram, outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
    """Find out whether a program that never ended keeps asking for input, and if so say that in the feedback.

    It types the input as in a dialogue, and then ends the input several times.
    """
    lines = run.stdin.splitlines()
    if run.typed is not None or run.input_file or len(lines) > _MAX_TYPED or any(map(why_untypable, lines)):
        return outcome
    typing = replace(run, stdin="", typed=(*lines, *[None] * _ENDS_OF_INPUT), memcheck=False)
    dialogue = with_time_limit(_with_only_step(case, case.spec.steps[0]._replace(action=typing)), _TIME_TO_ASK)
    try:
        (rerun,) = observe_within_budget(dialogue, ctx.built, ctx.built.budget, ctx.slot).outcomes
    except GraderError:  # This system cannot hold a dialogue with it.
        return outcome
    feedback = outcome.judgement.feedback
    # C and Java remember the end of the input, so a loop that has met it once may still be asking.
    has_met_the_end = len(rerun.replies) > len(lines) + 1
    if rerun.is_waiting:
        feedback = feedback._replace(reason=_RAN_OUT, mistake="keeps asking for input", advice=_STOP_READING)
    elif not has_met_the_end and feedback.advice == RETRY_LOOP_ADVICE:
        feedback = feedback._replace(advice="")
    return outcome.with_feedback(feedback)


def _diagnose_native_crash(case: Case[Script], run: RunProgram, outcome: CaseOutcome, ctx: RunContext) -> CaseOutcome:
    """Run a native program that a signal killed again, with tracing, to add the student's lines to the feedback."""
    first = outcome.observation.outcomes[0] if outcome.observation else None
    if not first or first.stop is not Stop.DIED or Feature.NATIVE not in ctx.built.language.features:
        return outcome
    step = case.spec.steps[0]._replace(action=replace(run, traces_crash=True, memcheck=False))
    (again,) = observe_within_budget(_with_only_step(case, step), ctx.built, ctx.built.budget, ctx.slot).outcomes
    feedback = with_trace(outcome.judgement.feedback, again.raised.frames if again.raised else (), ctx.built.build)
    if again.stdout.startswith(first.stdout):  # It has what was still in C's buffer.
        feedback = feedback._replace(printed=last_output(replace(first, stdout=again.stdout)))
    return outcome.with_feedback(feedback)


def _with_only_step(case: Case[Script], step: ScriptStep) -> Case[Script]:
    """Return a copy of the case whose script is this one step."""
    return replace(case, spec=case.spec._replace(steps=(step,)))
