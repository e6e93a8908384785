"""When a case fails or is held because the student's code ended or replaced the course's test driver."""

from fractions import Fraction

from grader.groups.cases import expectations as expect
from grader.groups.cases.failure import StepFailure
from grader.groups.cases.script import ScriptStep
from grader.judge.crashes import with_trace
from grader.model.observation import StepOutcome
from grader.model.result import EXITS_EARLY, Feedback, Verdict
from grader.model.submission import Build

_EARLY_EXIT = Feedback(
    "Your code ended the whole program before the course's code had finished, so the test cannot pass. "
    "Return from your function instead.",
    EXITS_EARLY,
)
_DOUBT = "The program ended with status 0, but nothing shows that the course's code had finished."
_OWN_MAIN = Feedback(
    "Your own `main` ran in place of the course's, so the test did not run. Remove your `main`.", "has its own `main`"
)


def check_driver(
    step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None, build: Build
) -> StepFailure | None:
    """Return a failure if the student's code is known to have replaced or ended the course's driver; else None."""
    if outcome.own_main:
        return StepFailure(with_trace(_OWN_MAIN, outcome.own_main, build), Verdict.CRASHED)
    if outcome.early_exit and not outcome.early_exit.doubt and _early_exit_could_pass(step, reference):
        return StepFailure(with_trace(_EARLY_EXIT, outcome.early_exit.frames, build), Verdict.CRASHED)
    return None


def hold_if_in_doubt(
    step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None, credit: Fraction
) -> StepFailure | None:
    """Return a hold on the `credit` that a step would earn, if it is not known who ended the driver; else None."""
    if credit and outcome.early_exit and outcome.early_exit.doubt and _early_exit_could_pass(step, reference):
        return StepFailure(Feedback(f"{_DOUBT} {outcome.early_exit.doubt}", "is held"), Verdict.HELD, credit=credit)
    return None


def _early_exit_could_pass(step: ScriptStep, reference: StepOutcome | None) -> bool:
    """Return whether an early exit with status 0 could fake a pass of this step.

    It could if the step expects status 0 or states none, as the exit skips the driver's remaining checks. The exception
    is an interactive step, which types input and checks only the output. There "quit" may rightly call `exit`, and an
    exit that comes too early fails anyway, because output is missing.
    """
    expectations = step.expectations_given(reference)
    checks_reply = any(
        isinstance(each, expect.Converses | expect.Writes) or (isinstance(each, expect.Prints) and each.match.text)
        for each in expectations
    )
    if step.input and checks_reply and not step.find(expect.Exits):
        return False
    return all(each.code == 0 for each in expectations if isinstance(each, expect.Exits))
