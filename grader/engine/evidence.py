"""Evidence for manual items, which an assignment's own code gathers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from grader.authorcode.messages import CallRequest, ScriptRequest
from grader.engine.building import Builder, Program
from grader.engine.suite import Suite
from grader.model import wire
from grader.model.assignment import Assignment, Case, Group, Limits, Step
from grader.model.checking import Run
from grader.model.errors import Where
from grader.model.result import MISSING_EVIDENCE, CaseResult, Evidence, Picture, Verdict
from grader.model.submission import Submission
from grader.model.text import clip

_NOWHERE = Where("")


def with_evidence(
    cases: list[CaseResult], suite: Suite, builder: Builder, submission: Submission, program: Program | None
) -> Iterator[CaseResult]:
    """The same entries, with the evidence and pictures of each manual item that has any."""
    groups = {(group.name, group.hidden): group for group, _ in suite.groups if group.evidence}
    for case in cases:
        if group := groups.get((case.group, case.hidden)):
            found = _gather(group, builder, submission, program)
            evidence = tuple(
                each._replace(detail=clip(each.detail, 500)) for each in found if isinstance(each, Evidence)
            )
            case = replace(case, evidence=evidence, pictures=tuple(each for each in found if isinstance(each, Picture)))
        yield case


def _gather(
    group: Group, builder: Builder, submission: Submission, program: Program | None
) -> list[Evidence | Picture]:
    assignment = builder.assignment
    api = {name: list(dict(signature.parameters)) for name, signature in assignment.api.items()}
    run_student = partial(_run, assignment, program, group.limits)
    items, failure = builder.code.gather(group.evidence, submission.files, api, run_student)
    if failure:
        place = f" at {failure.where}" if failure.where else ""
        items.append(Evidence(MISSING_EVIDENCE, None, f"`{group.evidence}` failed{place}: {failure.text}"))
    return items


def _run(assignment: Assignment, program: Program | None, limits: Limits, request: CallRequest | ScriptRequest) -> Run:
    """Do what a probe asks for, in the sandbox."""
    data = assignment.folder / "data"
    unrunnable = Run(data, problem="The submission cannot be run.")
    if not program:
        return unrunnable
    if isinstance(request, CallRequest):
        step = Step(_NOWHERE, assignment.api[request.name], args=wire.decode(request.args), bind="result")
        case = Case(_NOWHERE, "", (step,), limits)
        observation = program.runner.run(case, 0, True)
    elif run_script := getattr(program.runner, "run_script", None):
        step = Step(_NOWHERE, stdin=request.stdin)
        case = Case(_NOWHERE, "", (step,), limits)
        observation = run_script(request.source, case)
    else:
        return unrunnable
    verdict, feedback = program.judge.case(case, observation)
    problem = "" if verdict is Verdict.PASSED else " ".join([feedback.reason, *feedback.trace[-1:]])
    outcome = observation.outcomes[-1]
    return Run(data, step.args, outcome.returned, stdout=outcome.stdout, problem=problem)
