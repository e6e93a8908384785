"""Evidence for a manual item, which an assignment's own code gathers."""

from grader.groups.context import BuiltSubmission, SharedHooks
from grader.hooks.messages import CallRequest, ScriptRequest
from grader.judge.compare import check_type
from grader.languages import Feature
from grader.model import wire
from grader.model.actions import Call, RunProgram
from grader.model.assignment import Limits, RunSettings
from grader.model.checkers import Run
from grader.model.observation import Observation
from grader.model.result import MISSING_EVIDENCE, Evidence, Picture
from grader.model.submission import Submission
from grader.model.text import clip
from grader.model.values import TypeKind

_LONGEST_DETAIL = 500


def gather_evidence(
    function: str, submission: Submission, built: BuiltSubmission | None, checks: SharedHooks, limits: Limits
) -> list[Evidence | Picture]:
    """Run `function` of evidence.py. If it fails, the last item says so."""
    conditions = RunSettings(limits, hidden=True)

    def run_student(request: CallRequest | ScriptRequest) -> Run:
        if built and isinstance(request, CallRequest):
            return _call(request, built, conditions)
        if built and isinstance(request, ScriptRequest) and Feature.SCRIPTS in built.language.features:
            return _script(request, built, conditions)
        return Run(checks.data, problem="The submission cannot be run.")

    items, failure = checks.client.gather(function, submission.files, checks.api, run_student)
    if failure:
        place = f" at {failure.where}" if failure.where else ""
        items.append(Evidence(MISSING_EVIDENCE, None, f"`{function}` failed{place}: {failure.text}"))
    return list(map(_as_declared, items))


def _as_declared(item: Evidence | Picture) -> Evidence | Picture:
    """An author's code may have put anything into it."""
    if isinstance(item, Picture):
        return Picture(str(item.name), str(item.svg))
    holds = None if item.holds is None else bool(item.holds)
    return Evidence(str(item.name), holds, clip(str(item.detail), _LONGEST_DETAIL))


def _call(request: CallRequest, built: BuiltSubmission, conditions: RunSettings) -> Run:
    call = Call(built.assignment.api.functions[request.name], wire.decode(request.args))
    with built.runner.start(conditions, 0) as instance:
        observation = instance.prepare(built.assignment.setup_before(call))
        observation = instance.finish(observation or Observation((instance.call(call),)))
    outcome = observation.outcomes[-1]
    problem = _problem(call, observation, built, conditions.limits)
    is_typed = call.result_type.kind not in (TypeKind.NONE, TypeKind.ANY)
    if not problem and is_typed and (found := check_type(outcome.returned, call.result_type)):
        problem = found.reason
    return Run(built.hooks.data, call.args, outcome.returned, stdout=outcome.stdout, problem=problem)


def _script(request: ScriptRequest, built: BuiltSubmission, conditions: RunSettings) -> Run:
    with built.runner.start_script(request.source, request.stdin, conditions, 0) as instance:
        observation = instance.wait()
    problem = _problem(RunProgram(), observation, built, conditions.limits)
    return Run(built.hooks.data, stdout=observation.outcomes[-1].stdout, problem=problem)


def _problem(action: Call | RunProgram, observation: Observation, built: BuiltSubmission, limits: Limits) -> str:
    outcome = observation.outcomes[-1]
    if outcome.has_result and not outcome.exit_code:
        return ""
    feedback = built.crash_explainer.judge(observation.failed_early or action, outcome, limits).feedback
    return " ".join([feedback.reason, *feedback.trace[-1:]])
