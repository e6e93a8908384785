"""YAML → `Assignment` and `Course`."""

from grader.assignment.course import (
    assignments_in,
    bundled_course,
    course_of,
    find,
    find_bundle,
    find_course,
    list_assignments,
)
from grader.assignment.load import load
from grader.assignment.load_course import load_course

__all__ = [
    "assignments_in",
    "bundled_course",
    "course_of",
    "find",
    "find_bundle",
    "find_course",
    "list_assignments",
    "load",
    "load_course",
]
