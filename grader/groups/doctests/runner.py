"""Running the examples of a doctest through an instance."""

from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.judge.doctests import judge, passes
from grader.model.assignment import RunSettings
from grader.model.doctests import Doctest
from grader.model.observation import Observation
from grader.protocol.instance import Instance


def run_doctest(case: Case[Doctest], built: BuiltSubmission, slot: int) -> CaseOutcome:
    """Run a doctest's examples in a fresh instance of the student's code, and judge them."""
    settings = RunSettings(case.limits, case.spec.files, case.group.hidden)
    with built.runner.start(settings, slot) as instance:
        early_failure = instance.prepare(built.assignment.setup_before(None))
        observation = instance.finish(early_failure or _run_examples(case.spec, instance))
    judgement = judge(case.spec, observation, case.limits, built.crash_explainer)
    return CaseOutcome(judgement, observation.cpu_seconds, is_stuck=observation.is_stuck)


def _run_examples(doctest: Doctest, instance: Instance) -> Observation:
    """Run the examples in order, up to the first that fails."""
    outcomes = []
    for example in doctest.examples:
        outcome = instance.execute(example.source, as_main=not doctest.is_docstring)
        outcomes.append(outcome)
        if not passes(example, outcome):
            break
    return Observation(tuple(outcomes))
