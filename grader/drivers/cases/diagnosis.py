"""Common faults that one more run can name. A diagnosis changes the message, and never the verdict."""

from dataclasses import replace

from grader.drivers.cases.running import attempt
from grader.drivers.cases.script import Script
from grader.drivers.context import Program
from grader.drivers.driver import Case, Finding
from grader.model.actions import Call
from grader.model.observation import Answer
from grader.model.result import Verdict

_STATE_LEAKS = (
    "This call is right when it runs alone, but not after the calls above it: state leaks from one call to the next. "
    "Look for a static or global variable that is never reset."
)


def diagnosed(case: Case[Script], finding: Finding, program: Program, answer: Answer, lane: int) -> Finding:
    judgement = finding.judgement
    index = judgement.feedback.step
    step = case.spec.steps[index]
    if judgement.verdict not in (Verdict.WRONG, Verdict.CRASHED):
        return finding
    if not index or not isinstance(step.action, Call) or not step.stands_alone:
        return finding
    limits = case.limits._replace(time=min(case.limits.time, max(5, 3 * finding.cpu_seconds)))
    alone = replace(case, limits=limits, spec=case.spec._replace(steps=(step,)))
    if attempt(alone, program, answer[index : index + 1], lane).judgement.verdict is not Verdict.PASSED:
        return finding
    feedback = judgement.feedback._replace(mistake="fails after an earlier call", advice=_STATE_LEAKS)
    return finding._replace(judgement=judgement._replace(feedback=feedback))
