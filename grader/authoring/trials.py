"""Running an assignment's cases on the course's own solutions, right and wrong."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from grader.engine import Grader, GradingOptions, Plan
from grader.engine.options import VERDICTS_ONLY
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Case
from grader.model.errors import GraderError
from grader.model.result import Result, Verdict
from grader.model.submission import Submission


def grade_solution(grader: Grader, plan: Plan, solution: Submission, options: GradingOptions = VERDICTS_ONLY) -> Result:
    """Grade a solution. Raises `GraderError` on a fault of the machine, which proves nothing about the assignment."""
    result = grader.grade(solution, plan, options)
    for case in result.cases:
        if case.verdict is Verdict.GRADER_ERROR and not case.feedback.by_author:
            raise GraderError(case.message)
    return result


class FailureSearch:
    """Looks for one failing case in each of many wrong solutions, and learns which cases are worth trying first."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._catches: Counter[str] = Counter()
        batches = groupby(plan.cases, lambda case: case.where)  # One entry of the YAML may generate many cases.
        self._positions = {case.key: position for _, batch in batches for position, case in enumerate(batch)}

    def fails_any(self, built: BuiltSubmission, cases: Iterable[Case[Any]], slot: int = 0) -> bool:
        """Run cases until one fails: first those that have caught the most solutions, then one of each batch."""
        for case in sorted(cases, key=lambda case: (-self._catches[case.key], self._positions[case.key])):
            judgement = case.kind.run(case, RunContext(built, self._plan.answer_for(case), slot)).judgement
            if judgement.verdict is Verdict.GRADER_ERROR and not judgement.feedback.by_author:
                raise GraderError(judgement.feedback.reason)
            if judgement.verdict not in (Verdict.PASSED, Verdict.PENDING):
                self._catches[case.key] += 1
                return True
        return False
