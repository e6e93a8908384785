"""When a case fails or is held because the student's code ended or replaced the course's test driver."""

from fractions import Fraction

from grader.groups.cases.script import ScriptStep
from grader.judge.crashes import with_trace
from grader.model.hints import hint_keys_of
from grader.model.observation import StepOutcome
from grader.model.result import EXITS_EARLY, Feedback, Judgement, Verdict
from grader.model.submission import Build

_EARLY_EXIT = Feedback(
    "Your code ended the whole program before the course's code had finished, so the test cannot pass. "
    "Return from your function instead.",
    EXITS_EARLY,
)
_HINT_KEYS = hint_keys_of(Verdict.CRASHED)
_DOUBT = (
    "The program ended with status 0, but nothing shows that the course's code had finished. {} "
    "If the code is meant to exit here, the case needs `may_exit: true`."
)
_OWN_MAIN = Feedback(
    "Your own `main` ran in place of the course's, so the test did not run. Remove your `main`.", "has its own `main`"
)


def check_driver(
    step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None, build: Build
) -> Judgement | None:
    """Return a failure if the student's code is known to have replaced or ended the course's driver; else None."""
    if outcome.own_main:
        return Judgement(Verdict.CRASHED, with_trace(_OWN_MAIN, outcome.own_main, build), _HINT_KEYS)
    if outcome.early_exit and not outcome.early_exit.doubt and _early_exit_could_pass(step, reference):
        return Judgement(Verdict.CRASHED, with_trace(_EARLY_EXIT, outcome.early_exit.frames, build), _HINT_KEYS)
    return None


def hold_if_in_doubt(
    step: ScriptStep, outcome: StepOutcome, reference: StepOutcome | None, credit: Fraction
) -> Judgement | None:
    """Return a hold on the `credit` that a step would earn, if it is not known who ended the driver; else None."""
    if credit and outcome.early_exit and outcome.early_exit.doubt and _early_exit_could_pass(step, reference):
        feedback = Feedback(_DOUBT.format(outcome.early_exit.doubt), "is held")
        return Judgement(Verdict.HELD, feedback, credit=credit)
    return None


def _early_exit_could_pass(step: ScriptStep, reference: StepOutcome | None) -> bool:
    """Return whether an early exit with status 0 could fake a pass of this step.

    It could if the step expects status 0 or states none, as the exit skips the driver's remaining checks. The exception
    is an interactive step, which types input and checks only the output. There "quit" may rightly call `exit`, and an
    exit that comes too early fails anyway, because output is missing.
    """
    expected = step.expected_given(reference)
    checks_reply = expected.dialogue or expected.writes or (expected.stdout and expected.stdout.text)
    if step.input and checks_reply and step.expected.exit_code is None:
        return False
    return expected.exit_code in (0, None)
