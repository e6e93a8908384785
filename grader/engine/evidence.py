"""Evidence for a manual item, which an assignment's own code gathers."""

from grader.groups.context import BuiltSubmission
from grader.hooks.client import Hooks
from grader.hooks.messages import CallRequest, ScriptRequest
from grader.judge.compare import check_type
from grader.languages import Feature
from grader.model import wire
from grader.model.actions import Call, RunProgram
from grader.model.assignment import Limits, RunSettings
from grader.model.checkers import Run
from grader.model.observation import Observation
from grader.model.result import Evidence, Picture
from grader.model.submission import Submission
from grader.model.values import TypeKind


def gather_evidence(
    function: str, submission: Submission, built: BuiltSubmission | None, hooks: Hooks, limits: Limits
) -> list[Evidence | Picture]:
    """Run `function` of evidence.py on a submission, and return its items. If it fails, a last item says so."""
    settings = RunSettings(limits, hidden=True)

    def run_student(request: CallRequest | ScriptRequest) -> Run:
        """Run student code on behalf of evidence.py."""
        if built and isinstance(request, CallRequest):
            return _call_student(request, built, settings)
        if built and isinstance(request, ScriptRequest) and Feature.SCRIPTS in built.language.features:
            return _run_script(request, built, settings)
        return Run(hooks.data, problem="The submission cannot be run.")

    return hooks.gather(function, submission.files, run_student)


def _call_student(request: CallRequest, built: BuiltSubmission, settings: RunSettings) -> Run:
    """Call one of the student's functions in a fresh instance, and return what it did."""
    call = Call(built.assignment.api.functions[request.name], wire.decode(request.args))
    with built.runner.start(settings, 0) as instance:
        observation = instance.prepare(built.assignment.setup_before(call))
        observation = instance.finish(observation or Observation((instance.call(call),)))
    outcome = observation.outcomes[-1]
    problem = _explain_failure(call, observation, built, settings.limits)
    is_typed = call.result_type.kind not in (TypeKind.NONE, TypeKind.ANY)
    if not problem and is_typed and (found := check_type(outcome.returned, call.result_type)):
        problem = found.reason
    return Run(built.hooks.data, call.args, outcome.returned, stdout=outcome.stdout, problem=problem)


def _run_script(request: ScriptRequest, built: BuiltSubmission, settings: RunSettings) -> Run:
    """Run an author's script beside the student's code, and return what it printed."""
    with built.runner.start_script(request.source, request.stdin, settings, 0) as instance:
        observation = instance.wait()
    problem = _explain_failure(RunProgram(), observation, built, settings.limits)
    return Run(built.hooks.data, stdout=observation.outcomes[-1].stdout, problem=problem)


def _explain_failure(
    action: Call | RunProgram, observation: Observation, built: BuiltSubmission, limits: Limits
) -> str:
    """Return why the call or script gave no result, with the line at fault, or "" if it ended well."""
    outcome = observation.outcomes[-1]
    if outcome.has_result and not outcome.exit_code:
        return ""
    feedback = built.crash_explainer.judge(observation.failed_early or action, outcome, limits).feedback
    return " ".join([feedback.reason, *feedback.trace[-1:]])
