"""Turning a test's outcome into a verdict and feedback, and comparing that with its audit."""

from dataclasses import replace
from fractions import Fraction

from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.groups.suites.spec import SuiteTest
from grader.judge.crashes import CrashExplainer
from grader.model.actions import Execute
from grader.model.assignment import Limits
from grader.model.errors import closest_match
from grader.model.hints import hint_keys_of
from grader.model.observation import StepOutcome, Stop
from grader.model.result import PASSED, ZERO, Feedback, Judgement, Verdict
from grader.model.suites import Test, TestOutcome, TestStatus
from grader.model.text import clip, decode, format_points, without_addresses

_MAX_MESSAGE_LENGTH = 2000
_MAX_OUTPUT_LENGTH = 600
_MAX_DENOMINATOR = 10_000  # of a score that a test sets, so that thirds add up
_UNCONFIRMED = "The audit does not confirm what this test gave beside the code."
_UNCONFIRMED_EXTRA = "The test gave more than its weight, and cannot be audited."
_SAME_PROCESS = "The tests of `{}` ran in the same process as the code, with no audit of their passes."


def judge(case: Case[SuiteTest], outcome: TestOutcome, built: BuiltSubmission) -> CaseOutcome:
    """Return the case's outcome for a test's plain run."""
    if built.build.problem and outcome.code.stop is Stop.MISSING:
        return CaseOutcome(Judgement(Verdict.NOT_BUILT, Feedback(built.build.problem, Verdict.NOT_BUILT.words)))
    suite, test = case.spec
    notes = (*outcome.notes, _SAME_PROCESS.format(case.group.name)) if suite.same_process else outcome.notes
    return CaseOutcome(_judge_outcome(test, outcome, case.limits, built), outcome.cpu_seconds, notes=notes)


def claims_points(outcome: CaseOutcome) -> bool:
    """Return whether a case earns or loses any points beyond a plain failure, and so needs an audit."""
    return _earned(outcome.judgement) != (ZERO, ZERO)


def confirm(
    case: Case[SuiteTest], outcome: CaseOutcome, audit_outcome: TestOutcome, built: BuiltSubmission
) -> CaseOutcome:
    """Return `outcome` if the audit bears out its points, and otherwise a held outcome that tells staff why."""
    test = case.spec.test
    audited = _judge_outcome(test._replace(in_place_of_errors=""), audit_outcome, case.limits, built)
    claimed = _earned(outcome.judgement)
    if _earned(audited) == claimed or (_earned(audited) > claimed and _leaks_nothing(outcome.judgement, case)):
        return outcome
    return _hold(outcome, audited.feedback._replace(reason=f"{_UNCONFIRMED}\n{audited.feedback.reason}".strip()))


def without_audit(outcome: CaseOutcome) -> CaseOutcome:
    """Return the outcome for a test that cannot be audited: unchanged, or held if it claims extra points."""
    return _hold(outcome, Feedback(_UNCONFIRMED_EXTRA)) if outcome.judgement.extra > 0 else outcome


def _leaks_nothing(judgement: Judgement, case: Case[SuiteTest]) -> bool:
    """Return whether a score that is lower than the audit's may stand.

    A test that watches the process may set such a score. But the code could have chosen it, to spell out a hidden test
    in its digits, so there it must be a whole or half number.
    """
    credit, extra = _earned(judgement)
    is_short = not extra and (2 * credit * Fraction(case.spec.test.weight or 0)).denominator == 1
    return not case.group.hidden or is_short or (credit, extra) == _earned(PASSED)


def _hold(outcome: CaseOutcome, feedback: Feedback) -> CaseOutcome:
    """Return the outcome with the verdict `held` and this feedback. It keeps the points that staff may accept."""
    credit, extra = _earned(outcome.judgement)
    held = Judgement(Verdict.HELD, feedback._replace(mistake="is held"), credit=credit, extra=extra)
    return replace(outcome, judgement=held)


def _earned(judgement: Judgement) -> tuple[Fraction, Fraction]:
    """Return the fraction of its points that a case earns, and its extra points in units of weight."""
    credit = Fraction(1) if judgement.verdict is Verdict.PASSED else judgement.credit
    return credit, judgement.extra


def _judge_outcome(test: Test, outcome: TestOutcome, limits: Limits, built: BuiltSubmission) -> Judgement:
    """Return the verdict, feedback and credit for a test's outcome.

    A score that the test sets itself counts whether or not the test then passes, as on Gradescope.
    """
    if outcome.score is None or not (test.weight and test.can_set_score) or outcome.code.stop:
        if outcome.status is TestStatus.PASSED:
            return PASSED
        return _for_student(test, explain_failure(outcome, limits, built))

    score, weight = Fraction(outcome.score).limit_denominator(_MAX_DENOMINATOR), Fraction(test.weight)
    if score >= weight:
        return replace(PASSED, extra=score - weight)
    if outcome.status is TestStatus.PASSED:
        reason = f"The test gives it {format_points(score)} of {format_points(weight)}."
        feedback = Feedback(reason, "earns part of a test's points", printed=_output_tail(outcome))
        judgement = Judgement(Verdict.WRONG, feedback)
    else:
        judgement = explain_failure(outcome, limits, built)
    credit = score / weight if score > 0 else ZERO
    return replace(_for_student(test, judgement), credit=credit, extra=min(score, ZERO))


def _for_student(test: Test, failure: Judgement) -> Judgement:
    """Return a failure as students see it: with the test's title, and without what `@hide_errors` hides."""
    feedback = failure.feedback
    if test.in_place_of_errors:
        feedback = Feedback(test.in_place_of_errors, test.in_place_of_errors)
    feedback = feedback._replace(call="\n".join(filter(None, [test.title, feedback.call])))
    return Judgement(failure.verdict, feedback, hint_keys_of(failure.verdict))


def explain_failure(outcome: TestOutcome, limits: Limits, built: BuiltSubmission) -> Judgement:
    """Return the verdict and feedback for a test that did not pass."""
    explainer = _crash_explainer(outcome, built)
    action = Execute("", title=outcome.missing or outcome.subject)
    if outcome.missing and not outcome.code.stop:
        missing = StepOutcome(stop=Stop.MISSING, detail=_describe_missing(outcome.missing, built))
        judgement = explainer.judge(action, missing, limits)
    elif outcome.code.stop or outcome.code.raised:
        judgement = explainer.judge(action, outcome.code, limits)
    else:
        judgement = Judgement(Verdict.WRONG, _wrong_feedback(outcome))
    advice = judgement.feedback.advice
    if outcome.code.raised and outcome.code.raised.names[0] == "EOFError":
        advice = "It asked for more input than the test gives."
    feedback = judgement.feedback._replace(
        call="\n".join(statement.quote() for statement in outcome.statements),
        subject=action.title,
        printed=_output_tail(outcome),
        advice=" ".join(filter(None, [advice, *outcome.explanations])),
    )
    if action.title and not outcome.missing:
        feedback = explainer.with_definition(action, feedback)
    return replace(judgement, feedback=feedback)


def _crash_explainer(outcome: TestOutcome, built: BuiltSubmission) -> CrashExplainer:
    """Return the submission's `CrashExplainer`, with the source of every file in the outcome's traceback.

    A suite may import modules that the entry does not, which the build has not read.
    """
    sources = dict(built.build.sources)
    for frame in outcome.code.raised.frames if outcome.code.raised else ():
        for path, data in built.submission.files.items():
            if f"/{path}".endswith(f"/{frame.where.file}"):
                sources.setdefault(frame.where.file, decode(data))
    return built.crash_explainer._replace(build=built.build._replace(sources=sources))


def _describe_missing(name: str, built: BuiltSubmission) -> str:
    """Return the message that a name is not defined, with the student's closest function name if any."""
    near = closest_match(name, [function.name for function in built.build.functions if function.name != name])
    return f"`{name}` is not defined." + (f" You have `{near}`: check the spelling." if near else "")


def _wrong_feedback(outcome: TestOutcome) -> Feedback:
    """Return the feedback for a test that was skipped, failed an assertion, or raised an error of its own."""
    message = clip(without_addresses(outcome.message), _MAX_MESSAGE_LENGTH)
    if outcome.status in (TestStatus.SKIPPED, TestStatus.DISABLED):
        return Feedback("The test was skipped for your code. It is not skipped for a right solution.", "is skipped")
    place = f" at {outcome.statements[-1].where}" if outcome.statements else ""
    if outcome.error:
        return Feedback(
            f"The test could not continue with what your code gave: {outcome.error}: {message}", f"fails{place}"
        )
    return Feedback(message or "This check failed.", f"fails{place}")


def _output_tail(outcome: TestOutcome) -> str:
    """Return the end of what the code printed during a test."""
    text = outcome.code.stdout.rstrip("\n")
    return text if len(text) <= _MAX_OUTPUT_LENGTH else "…" + text[-_MAX_OUTPUT_LENGTH:]
