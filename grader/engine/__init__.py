"""Plans an assignment's cases, and takes a submission through the stages of grading. It knows no kind of group."""

from grader.engine.options import GradingOptions
from grader.engine.pipeline import Grader, grade
from grader.engine.plan import Plan, make_plan

__all__ = ["Grader", "GradingOptions", "Plan", "grade", "make_plan"]
