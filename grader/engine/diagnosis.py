"""Common faults that one more run can name. A diagnosis changes the message, and never the verdict."""

from dataclasses import replace

from grader.engine.building import Program
from grader.engine.schedule import Finding
from grader.model.assignment import Case, Step
from grader.model.result import Verdict
from grader.model.values import Kind, Ref

_STATE = (
    "fails after an earlier call",
    "This call is right when it runs alone, but not after the calls above it: state leaks from one call to the next. "
    "Look for a static or global variable that is never reset.",
)
_UPPER_CASE = (
    "works for upper-case arguments only",
    "It works for upper-case arguments only. These are in lower case: convert them before you compare or look them up.",
)


def diagnosed(finding: Finding, case: Case, program: Program, lane: int, hidden: bool) -> Finding:
    verdict, feedback = finding.judgement
    step = case.steps[feedback.step]
    if verdict not in (Verdict.WRONG, Verdict.CRASHED) or not step.signature or not stands_alone(step):
        return finding
    limits = case.limits._replace(time=min(case.limits.time, max(5, 3 * finding.cpu_seconds)))
    alone = replace(case, steps=(step,), limits=limits)

    def passes(run_as: Step) -> bool:
        seen = program.runner.run(replace(alone, steps=(run_as,)), lane, hidden)
        return program.judge.case(alone, seen).verdict is Verdict.PASSED

    words = {name: step.args[name].upper() for name, declared in step.signature.parameters if declared.kind is Kind.STR}
    shouted = replace(step, args={**step.args, **words})
    if feedback.step and passes(step):
        cause, advice = _STATE
    elif step.check and shouted != step and passes(shouted):
        cause, advice = _UPPER_CASE
    else:
        return finding
    feedback = feedback._replace(cause=f"{step.title}: {cause}", advice=advice)
    return finding._replace(judgement=finding.judgement._replace(feedback=feedback))


def stands_alone(step: Step) -> bool:
    return not step.receiver and not any(isinstance(value, Ref) for value in step.args.values())
