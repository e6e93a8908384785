"""A test's outcome → a verdict, and what the student is told."""

from dataclasses import replace
from fractions import Fraction

from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.groups.suites import SuiteTest
from grader.judge.crashes import CrashExplainer
from grader.model.actions import Execute
from grader.model.assignment import Limits
from grader.model.errors import closest_match
from grader.model.hints import hint_keys_of
from grader.model.observation import StepOutcome, Stop
from grader.model.result import PASSED, ZERO, Feedback, Judgement, Verdict
from grader.model.suites import Statement, Test, TestOutcome, TestStatus
from grader.model.text import clip, decode, format_points, without_addresses

_LONGEST_MESSAGE, _LONGEST_OUTPUT = 2000, 600
_FINEST_SCORE = 10_000  # the largest denominator, so that thirds add up
_UNCONFIRMED = "The audit does not confirm what this test gave beside the code."
_UNCONFIRMED_EXTRA = "The test gave more than its weight, and cannot be audited."
_SAME_PROCESS = "The tests of `{}` ran in the same process as the code, with no audit of their passes."


def judge(case: Case[SuiteTest], outcome: TestOutcome, built: BuiltSubmission) -> CaseOutcome:
    """Return the finding for a test's plain run."""
    if built.build.problem and outcome.code.stop is Stop.MISSING:
        return CaseOutcome(Judgement(Verdict.NOT_BUILT, Feedback(built.build.problem, Verdict.NOT_BUILT.words)))
    suite, test = case.spec
    notes = (*outcome.notes, _SAME_PROCESS.format(case.group.name)) if suite.same_process else outcome.notes
    return CaseOutcome(_judgement(test, outcome, case.limits, built), outcome.cpu_seconds, notes=notes)


def claims_points(outcome: CaseOutcome) -> bool:
    """Return whether a finding is anything but a plain failure."""
    return _earned(outcome.judgement) != (ZERO, ZERO)


def confirm(
    case: Case[SuiteTest], outcome: CaseOutcome, audit_outcome: TestOutcome, built: BuiltSubmission
) -> CaseOutcome:
    """Return the finding if the audit's `audit_outcome` bears it out, and otherwise a held one that tells staff why."""
    test = case.spec.test
    audited = _judgement(test._replace(in_place_of_errors=""), audit_outcome, case.limits, built)
    claimed = _earned(outcome.judgement)
    if _earned(audited) == claimed or (_earned(audited) > claimed and _is_harmless(outcome.judgement, case)):
        return outcome
    return _held(outcome, audited.feedback._replace(reason=f"{_UNCONFIRMED}\n{audited.feedback.reason}".strip()))


def without_audit(outcome: CaseOutcome) -> CaseOutcome:
    """Return the finding for a test that cannot be audited. It is trusted with its own points, and no more."""
    return _held(outcome, Feedback(_UNCONFIRMED_EXTRA)) if outcome.judgement.extra > 0 else outcome


def _is_harmless(judgement: Judgement, case: Case[SuiteTest]) -> bool:
    """Return whether a score below the audit's can stand, as a test that watches the process may set one.

    The code could have chosen it, and could spell out a hidden test in its digits.
    """
    credit, extra = _earned(judgement)
    is_short = not extra and (2 * credit * Fraction(case.spec.test.weight or 0)).denominator == 1
    return not case.group.hidden or is_short or (credit, extra) == _earned(PASSED)


def _held(outcome: CaseOutcome, feedback: Feedback) -> CaseOutcome:
    credit, extra = _earned(outcome.judgement)
    held = Judgement(Verdict.HELD, feedback._replace(mistake="is held"), credit=credit, extra=extra)
    return replace(outcome, judgement=held)


def _earned(judgement: Judgement) -> tuple[Fraction, Fraction]:
    return Fraction(1) if judgement.verdict is Verdict.PASSED else judgement.credit, judgement.extra


def _judgement(test: Test, outcome: TestOutcome, limits: Limits, built: BuiltSubmission) -> Judgement:
    """A score that the test sets itself counts whether or not the test then passes, as on Gradescope."""
    if outcome.score is None or not (test.weight and test.can_set_score) or outcome.code.stop:
        if outcome.status is TestStatus.PASSED:
            return PASSED
        return _for_student(test, explain(outcome, limits, built))

    score, weight = Fraction(outcome.score).limit_denominator(_FINEST_SCORE), Fraction(test.weight)
    if score >= weight:
        return replace(PASSED, extra=score - weight)
    if outcome.status is TestStatus.PASSED:
        reason = f"The test gives it {format_points(score)} of {format_points(weight)}."
        feedback = Feedback(reason, "earns part of a test's points", printed=_printed(outcome))
        judgement = Judgement(Verdict.WRONG, feedback)
    else:
        judgement = explain(outcome, limits, built)
    credit = score / weight if score > 0 else ZERO
    return replace(_for_student(test, judgement), credit=credit, extra=min(score, ZERO))


def _for_student(test: Test, failure: Judgement) -> Judgement:
    """Add the test's title, and leave out what the test hides."""
    feedback = failure.feedback
    if test.in_place_of_errors:
        feedback = Feedback(test.in_place_of_errors, test.in_place_of_errors)
    feedback = feedback._replace(call="\n".join(filter(None, [test.title, feedback.call])))
    return Judgement(failure.verdict, feedback, hint_keys_of(failure.verdict))


def explain(outcome: TestOutcome, limits: Limits, built: BuiltSubmission) -> Judgement:
    """Why a test did not pass."""
    accidents = _with_sources_of(outcome, built)
    action = Execute("", title=outcome.missing or outcome.subject)
    if outcome.missing and not outcome.code.stop:
        judgement = accidents.judge(
            action, StepOutcome(stop=Stop.MISSING, detail=_missing(outcome.missing, built)), limits
        )
    elif outcome.code.stop or outcome.code.raised:
        judgement = accidents.judge(action, outcome.code, limits)
    else:
        judgement = Judgement(Verdict.WRONG, _wrong(outcome))
    advice = judgement.feedback.advice
    if outcome.code.raised and outcome.code.raised.names[0] == "EOFError":
        advice = "It asked for more input than the test gives."
    feedback = judgement.feedback._replace(
        call="\n".join(map(quote, outcome.statements)),
        subject=action.title,
        printed=_printed(outcome),
        advice=" ".join(filter(None, [advice, *outcome.explanations])),
    )
    if action.title and not outcome.missing:
        feedback = accidents.with_definition(action, feedback)
    return replace(judgement, feedback=feedback)


def _with_sources_of(outcome: TestOutcome, built: BuiltSubmission) -> CrashExplainer:
    """A suite may import modules that the entry does not, which the build has not read."""
    sources = dict(built.build.sources)
    for frame in outcome.code.raised.frames if outcome.code.raised else ():
        for path, data in built.submission.files.items():
            if f"/{path}".endswith(f"/{frame.where.file}"):
                sources.setdefault(frame.where.file, decode(data))
    return built.crash_explainer._replace(build=built.build._replace(sources=sources))


def quote(statement: Statement) -> str:
    place = f"{statement.where.file} line {statement.where.line}:"
    if "\n" in statement.source:
        return "\n    ".join([place, *statement.source.split("\n")])
    return f"{place}    {statement.source}"


def _missing(name: str, built: BuiltSubmission) -> str:
    near = closest_match(name, [function.name for function in built.build.functions if function.name != name])
    return f"`{name}` is not defined." + (f" You have `{near}`: check the spelling." if near else "")


def _wrong(outcome: TestOutcome) -> Feedback:
    """Failures are shown as one if the same statement of the suite finds them."""
    message = clip(without_addresses(outcome.message), _LONGEST_MESSAGE)
    if outcome.status in (TestStatus.SKIPPED, TestStatus.DISABLED):
        return Feedback("The test was skipped for your code. It is not skipped for a right solution.", "is skipped")
    place = f" at {outcome.statements[-1].where}" if outcome.statements else ""
    if outcome.error:
        return Feedback(
            f"The test could not continue with what your code gave: {outcome.error}: {message}", f"fails{place}"
        )
    return Feedback(message or "This check failed.", f"fails{place}")


def _printed(outcome: TestOutcome) -> str:
    text = outcome.code.stdout.rstrip("\n")
    return text if len(text) <= _LONGEST_OUTPUT else "…" + text[-_LONGEST_OUTPUT:]
