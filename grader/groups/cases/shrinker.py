"""Finding the smallest input on which a generated case still fails in the same way. It never changes a score."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from grader.groups.cases.answers import extract_answer
from grader.groups.cases.expectations import Expectation, Oracle, Prints, Returns, sort_expectations
from grader.groups.cases.generators import fill_pattern
from grader.groups.cases.runner import observe_within_budget, rerun_case, with_time_limit
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.cases.shrink_candidates import smaller_values
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Case, CaseOutcome
from grader.model.actions import Call
from grader.model.assignment import DEFAULT_TOLERANCE
from grader.model.errors import AuthorError, GraderError
from grader.model.result import Feedback
from grader.model.values import find_refs

_MAX_TRIES = 150
_MAX_CANDIDATES = 5000
_MAX_SECONDS_PER_TRY = 2
_SHRUNK = "This is the smallest such input that was found; the case's own is larger."


def shrink(
    case: Case[Script], outcome: CaseOutcome, built: BuiltSubmission, reference: Callable[[], BuiltSubmission]
) -> CaseOutcome:
    """Return a failed case's outcome with the feedback for a smaller input that fails alike, if one is found.

    An input is valid if the assignment's `valid` function accepts it, and the reference passes on it.
    """
    original = outcome.judgement.feedback
    smallest = _Shrinker(case, original, built, reference).search()
    if not smallest:
        return outcome
    smallest = smallest._replace(step=original.step, advice=f"{smallest.advice} {_SHRUNK}".strip())
    return outcome.with_feedback(smallest)


class _Shrinker:
    """A greedy search for smaller generated values. It runs the failed step, with the earlier ones if it needs them."""

    def __init__(
        self, case: Case[Script], original: Feedback, built: BuiltSubmission, reference: Callable[[], BuiltSubmission]
    ) -> None:
        assert case.spec.origin
        self._origin = case.spec.origin
        self._case = with_time_limit(case, _MAX_SECONDS_PER_TRY)
        self._original = original
        self._built = built
        self._reference = reference
        first = original.step if case.spec.steps[original.step].stands_alone else 0
        self._step_range = slice(first, original.step + 1)

    def search(self) -> Feedback | None:
        """Return the feedback for the smallest failing input found; None if none is smaller than the case's own."""
        values = dict(self._origin.values)
        names = self._used_names()
        candidates = smaller_values(values, names)
        tried = {repr(self._make_script(values))}
        smallest = None
        for _ in range(_MAX_CANDIDATES):
            candidate = next(candidates, None)
            if candidate is None or len(tried) > _MAX_TRIES or not self._built.budget.left:
                break
            script = self._valid_script(candidate)
            if not script or repr(script) in tried:
                continue
            tried.add(repr(script))
            try:
                feedback = self._reproduce(script)
            except (GraderError, OSError):  # The grade is whole without shrinking.
                return None
            if feedback:
                smallest = feedback
                candidates = smaller_values(candidate, names)
        return smallest

    def _used_names(self) -> list[str]:
        """Return the names of the generated values that the steps which are run use."""
        if self._origin.pattern.runs_program:
            return list(self._origin.values)
        used = set()
        for step in self._origin.pattern.steps[self._step_range]:
            if isinstance(call := step.action, Call):
                used |= {ref.name for ref in find_refs(list(call.args.values()))}
                used |= call.signature.types.keys() - call.args.keys()
        return [name for name in self._origin.values if name in used]

    def _valid_script(self, values: Mapping[str, Any]) -> Script | None:
        """Return the script for these values; None if `valid` rejects them, or they have the wrong types."""
        valid = self._origin.generator.valid
        if valid and not self._built.hooks.client.is_valid(valid, values):
            return None
        try:
            return self._make_script(values)
        except ValueError:  # The smaller value does not have the declared type.
            return None

    def _make_script(self, values: Mapping[str, Any]) -> Script:
        """Fill the pattern with these values, keep only the steps that are run, and have the reference judge them."""
        script = fill_pattern(self._origin.pattern, values)
        return script._replace(steps=tuple(map(_with_oracle, script.steps[self._step_range])))

    def _reproduce(self, script: Script) -> Feedback | None:
        """Run a script on the reference, then on the submission. Return the feedback if it fails as before."""
        case = replace(self._case, spec=script)
        try:
            reference = self._reference()
            observation = observe_within_budget(case, reference, self._built.budget, 0)
            answer = extract_answer(observation, case, reference, with_checkers=True)
        except AuthorError:
            return None
        feedback = rerun_case(case, RunContext(self._built, answer, slot=0)).feedback
        return feedback if feedback.cause == self._original.cause else None


def _with_oracle(step: ScriptStep) -> ScriptStep:
    """Replace a step's written `returns` and `stdout`, which fit only the original input, by `oracle: reference`."""
    returns = step.find(Returns)
    if not returns and not step.find(Prints):
        return step
    expectations: list[Expectation] = [each for each in step.expectations if not isinstance(each, Returns | Prints)]
    if not step.find(Oracle):
        expectations.append(Oracle(returns.tolerance if returns else DEFAULT_TOLERANCE))
    return step._replace(expectations=sort_expectations(expectations))
