"""A test's outcome → a verdict, and what the student is told."""

from fractions import Fraction

from grader.drivers.context import Program
from grader.drivers.driver import Case, Finding
from grader.drivers.suites import SuiteTest
from grader.judge.accidents import Accidents
from grader.model.actions import Execute
from grader.model.assignment import Limits
from grader.model.errors import nearest
from grader.model.hints import occasions_of
from grader.model.observation import Outcome, Stop
from grader.model.result import PASSED, ZERO, Feedback, Judgement, Verdict
from grader.model.suites import Statement, Status, TestOutcome
from grader.model.text import clip, decode, points, without_addresses

_LONGEST_MESSAGE, _LONGEST_OUTPUT = 2000, 600
_SAME_PROCESS = "The tests of `{}` ran in the same process as the code, which could have read or changed them."


def judge(case: Case[SuiteTest], outcome: TestOutcome, program: Program) -> Finding:
    suite, test = case.spec
    notes = (*outcome.notes, _SAME_PROCESS.format(case.group.name)) if suite.same_process else outcome.notes
    weight = Fraction(test.weight or 0)
    has_score = outcome.score is not None and weight > 0 and not outcome.code.stop
    credit = min(max(Fraction(str(outcome.score)) / weight, ZERO), Fraction(1)) if has_score else ZERO
    if credit == 1 or (outcome.status is Status.PASSED and not has_score):
        return Finding(PASSED, outcome.cpu_seconds, notes=notes)

    if outcome.status is Status.PASSED:
        reason = f"The test gives it {points(credit * weight)} of {points(weight)}."
        judgement = Judgement(
            Verdict.WRONG, Feedback(reason, "earns part of a test's points", printed=_printed(outcome))
        )
    else:
        judgement = explain(outcome, case.limits, program)
    feedback = judgement.feedback
    if test.in_place_of_errors:
        feedback = Feedback(test.in_place_of_errors, test.in_place_of_errors)
    feedback = feedback._replace(call="\n".join(filter(None, [test.title, feedback.call])))
    judgement = Judgement(judgement.verdict, feedback, occasions_of(judgement.verdict), credit)
    return Finding(judgement, outcome.cpu_seconds, notes=notes)


def explain(outcome: TestOutcome, limits: Limits, program: Program) -> Judgement:
    """Why a test did not pass."""
    accidents = _with_sources_of(outcome, program)
    action = Execute("", title=outcome.missing or outcome.subject)
    if outcome.missing and not outcome.code.stop:
        judgement = accidents.judge(
            action, Outcome(stop=Stop.MISSING, detail=_missing(outcome.missing, program)), limits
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
    return judgement._replace(feedback=feedback)


def _with_sources_of(outcome: TestOutcome, program: Program) -> Accidents:
    """A suite may import modules that the entry does not, which the build has not read."""
    sources = dict(program.build.sources)
    for frame in outcome.code.raised.frames if outcome.code.raised else ():
        for path, data in program.submission.files.items():
            if f"/{path}".endswith(f"/{frame.where.file}"):
                sources.setdefault(frame.where.file, decode(data))
    return program.accidents._replace(build=program.build._replace(sources=sources))


def quote(statement: Statement) -> str:
    place = f"{statement.where.file} line {statement.where.line}:"
    if "\n" in statement.source:
        return "\n    ".join([place, *statement.source.split("\n")])
    return f"{place}    {statement.source}"


def _missing(name: str, program: Program) -> str:
    near = nearest(name, [function.name for function in program.build.functions if function.name != name])
    return f"`{name}` is not defined." + (f" You have `{near}`: check the spelling." if near else "")


def _wrong(outcome: TestOutcome) -> Feedback:
    """Failures are shown as one if the same statement of the suite finds them."""
    message = clip(without_addresses(outcome.message), _LONGEST_MESSAGE)
    if outcome.status is Status.SKIPPED:
        return Feedback("The test was skipped for your code. It is not skipped for a right solution.", "is skipped")
    if outcome.needs:
        return Feedback(f"{outcome.needs}, which it may not do here.", "makes a test do what it may not")
    place = f" at {outcome.statements[-1].where}" if outcome.statements else ""
    if outcome.error:
        return Feedback(
            f"The test could not continue with what your code gave: {outcome.error}: {message}", f"fails{place}"
        )
    return Feedback(message or "This check failed.", f"fails{place}")


def _printed(outcome: TestOutcome) -> str:
    text = outcome.code.stdout.rstrip("\n")
    return text if len(text) <= _LONGEST_OUTPUT else "…" + text[-_LONGEST_OUTPUT:]
