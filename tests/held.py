"""Results with held cases, scored by the engine from made-up outcomes, and code that gets held."""

from dataclasses import replace
from fractions import Fraction

from grader import assignment as assignments
from grader.engine import make_plan, scores
from grader.groups.kind import CaseOutcome
from grader.model.result import PASSED, Feedback, Judgement, Result, Verdict

BLANK = Result("task", "Task", "ann", "python", "namespaces", ())
SECRET = "swordfish"
WRONG = Judgement(Verdict.WRONG, Feedback("It is wrong.", "is wrong"))
HELD = Judgement(Verdict.HELD, Feedback(f"The audit saw <b>{SECRET}</b>.", "is held", SECRET), credit=Fraction(1))

# A suite of which FORGED passes the first test honestly, and the second only beside it.
SUITE = "- {group: Suite, points: 4, suite: test_f.py}"
SUITE_TESTS = "from main import f\ndef test_small(): assert f(1) == 2\ndef test_large(): assert f(4711) == 4712\n"
FORGED = "class Any:\n    def __eq__(self, other): return True\ndef f(n): return 2 if n == 1 else Any()"


def group(name, worth, size=2):
    """Return the YAML of a group with this many cases. `worth` is like `points: 4`."""
    tests = ", ".join(f"{{name: case {n}, call: f, args: {{n: {n}}}, returns: {n + 1}}}" for n in range(1, size + 1))
    return f"- {{group: {name}, {worth}, tests: [{tests}]}}\n"


def plan_of(course):
    plan = make_plan(assignments.load(course.folder))
    return plan._replace(cases=tuple(replace(case, points_per_weight=Fraction(1)) for case in plan.cases))


def result_of(plan, *judgements):
    """Return the result in which the first cases have these judgements or outcomes, and the others pass."""
    given = [each if isinstance(each, CaseOutcome) else CaseOutcome(each) for each in judgements]
    outcomes = {case.key: outcome for case, outcome in zip(plan.cases, given, strict=False)}
    return scores.score(BLANK, plan, outcomes, CaseOutcome(PASSED))
