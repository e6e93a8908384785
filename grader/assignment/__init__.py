"""YAML → `Assignment`."""

from grader.assignment.code import AuthorCode
from grader.assignment.course import bundled_course, find, list_assignments
from grader.assignment.load import load

__all__ = ["AuthorCode", "bundled_course", "find", "list_assignments", "load"]
