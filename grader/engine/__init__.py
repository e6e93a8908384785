"""Plans an assignment's cases, and takes a submission through the stages of grading. It knows no kind of group."""

from grader.engine.grading import Grader, grade
from grader.engine.options import Options
from grader.engine.plan import Plan, make_plan

__all__ = ["Grader", "Options", "Plan", "grade", "make_plan"]
