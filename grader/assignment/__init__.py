"""YAML → `Assignment`."""

from grader.assignment.course import bundled_course, find, find_bundle, list_assignments
from grader.assignment.load import load

__all__ = ["bundled_course", "find", "find_bundle", "list_assignments", "load"]
