"""Common faults that one more run can name. A diagnosis changes the message, and never the verdict."""

from dataclasses import replace

from grader.groups.cases.dialogues import can_be_typed
from grader.groups.cases.runner import observe_within_budget, rerun_case
from grader.groups.cases.script import Script
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.judge.crashes import RETRY_LOOP_ADVICE, quote_frame
from grader.judge.output import last_output
from grader.languages import Feature
from grader.model.actions import Call, RunProgram
from grader.model.errors import GraderError
from grader.model.observation import Answer, Stop
from grader.model.result import Verdict

_STATE_LEAKS = (
    "This call is right when it runs alone, but not after the calls above it. An earlier call changes a later one. "
    "Look for a static or global variable that is never reset."
)
_RAN_OUT = "It asked for more input than there was. After the input ran out, it kept asking and never ended."
_STOP_READING = "Check how many values it reads, and stop reading at the end of the input."
_MAX_TYPED, _ENDS_OF_INPUT = 200, 10
_TIME_TO_ASK = 1.0  # seconds


def diagnose(
    case: Case[Script], outcome: CaseOutcome, built: BuiltSubmission, answer: Answer, slot: int
) -> CaseOutcome:
    judgement = outcome.judgement
    index = judgement.feedback.step
    step = case.spec.steps[index]
    if isinstance(step.action, RunProgram) and judgement.verdict in (Verdict.TIME_LIMIT, Verdict.OUTPUT_LIMIT):
        return _with_end_of_input(case, step.action, outcome, built, slot)
    if judgement.verdict not in (Verdict.WRONG, Verdict.CRASHED):
        return outcome
    if isinstance(step.action, RunProgram):
        return _with_place_of_crash(case, step.action, outcome, built, slot)
    if not index or not isinstance(step.action, Call) or not step.stands_alone:
        return outcome
    limits = case.limits._replace(time=min(case.limits.time, max(5, 3 * outcome.cpu_seconds)))
    alone = replace(case, limits=limits, spec=case.spec._replace(steps=(step,)))
    if rerun_case(alone, built, answer[index : index + 1], slot).judgement.verdict is not Verdict.PASSED:
        return outcome
    feedback = judgement.feedback._replace(mistake="fails after an earlier call", advice=_STATE_LEAKS)
    return outcome.with_feedback(feedback)


def _with_end_of_input(
    case: Case[Script], run: RunProgram, outcome: CaseOutcome, built: BuiltSubmission, slot: int
) -> CaseOutcome:
    """Type the input as in a dialogue, then end it several times, and see whether the program still asks."""
    lines = run.stdin.splitlines()
    if run.typed is not None or run.input_file or len(lines) > _MAX_TYPED or not all(map(can_be_typed, lines)):
        return outcome
    typing = replace(run, stdin="", typed=(*lines, *[None] * _ENDS_OF_INPUT), memcheck=False)
    limits = case.limits._replace(time=min(case.limits.time, _TIME_TO_ASK))
    script = case.spec._replace(steps=(case.spec.steps[0]._replace(action=typing),))
    try:
        (rerun,) = observe_within_budget(replace(case, limits=limits, spec=script), built, built.budget, slot).outcomes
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


def _with_place_of_crash(
    case: Case[Script], run: RunProgram, outcome: CaseOutcome, built: BuiltSubmission, slot: int
) -> CaseOutcome:
    first = outcome.observation.outcomes[0] if outcome.observation else None
    if not first or first.stop is not Stop.DIED or Feature.NATIVE not in built.language.features:
        return outcome
    step = case.spec.steps[0]._replace(action=replace(run, traces_crash=True, memcheck=False))
    traced = replace(case, spec=case.spec._replace(steps=(step,)))
    (again,) = observe_within_budget(traced, built, built.budget, slot).outcomes
    frames = again.raised.frames if again.raised else ()
    trace = tuple(quote_frame(frame, built.build) for frame in frames)
    feedback = outcome.judgement.feedback._replace(trace=trace, lines=tuple(frame.where for frame in frames[-1:]))
    if again.stdout.startswith(first.stdout):  # It has what was still in C's buffer.
        feedback = feedback._replace(printed=last_output(replace(first, stdout=again.stdout)))
    return outcome.with_feedback(feedback)
