"""Expands an assignment's cases, runs them, judges them and adds up the score."""

from grader.engine.grading import Grader, grade
from grader.engine.suite import Suite, expand

__all__ = ["Grader", "Suite", "expand", "grade"]
