"""When a case fails or is held because the student's code ended or replaced the course's test driver."""

from fractions import Fraction

from grader.groups.cases import expectations as expect
from grader.groups.cases.failure import StepFailure
from grader.groups.cases.script import ScriptStep
from grader.judge.crashes import quote_frame
from grader.model.observation import Frame, StepOutcome
from grader.model.result import EXITS_EARLY, Feedback, Verdict
from grader.model.submission import Build

_EARLY_EXIT = (
    "Your code ended the whole program before the course's code had finished, so the test cannot pass. "
    "Return from your function instead."
)
_DOUBT = "The program ended with status 0, but nothing shows that the course's code had finished."
_OWN_MAIN = "Your own `main` ran in place of the course's, so the test did not run. Remove your `main`."


def check_driver(
    step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None, build: Build
) -> StepFailure | None:
    """Return the failure if the student's code is known to have replaced or ended the driver."""
    if outcome.own_main:
        return _crash(_OWN_MAIN, "has its own `main`", outcome.own_main, build)
    if outcome.early_exit and not outcome.early_exit.doubt and _success_decides(step, reference):
        return _crash(_EARLY_EXIT, EXITS_EARLY, outcome.early_exit.frames, build)
    return None


def hold_if_in_doubt(
    step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None, credit: Fraction
) -> StepFailure | None:
    """Return a hold on the `credit` that a step would earn, if it is not known who ended the driver; else None."""
    if credit and outcome.early_exit and outcome.early_exit.doubt and _success_decides(step, reference):
        return StepFailure(Feedback(f"{_DOUBT} {outcome.early_exit.doubt}", "is held"), Verdict.HELD, credit=credit)
    return None


def _success_decides(step: ScriptStep, reference: StepOutcome | None) -> bool:
    """Where another status is expected, the code may be meant to exit, and the status is the mistake.

    A case that types input and checks the reply, but not the status, says all that it wants. Such a program may quit
    by an exit, and one that comes too early leaves the reply short.
    """
    expectations = step.expectations_given(reference)
    checks_reply = any(
        isinstance(each, expect.Converses | expect.Writes) or (isinstance(each, expect.Prints) and each.match.text)
        for each in expectations
    )
    if step.input and checks_reply and not step.find(expect.Exits):
        return False
    return all(each.code == 0 for each in expectations if isinstance(each, expect.Exits))


def _crash(reason: str, mistake: str, frames: tuple[Frame, ...], build: Build) -> StepFailure:
    trace = tuple(quote_frame(frame, build) for frame in frames)
    lines = tuple(frame.where for frame in frames[-1:])
    return StepFailure(Feedback(reason, mistake, trace=trace, lines=lines), Verdict.CRASHED)
