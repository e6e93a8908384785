"""Reading course.yaml, as far as one assignment depends on it."""

from pathlib import Path

from grader.assignment.course import folder_above_testcases
from grader.assignment.policy import Defaults, parse_defaults
from grader.assignment.settings_file import read_fields, report_misnamed_files
from grader.model.course import COURSE_FILE
from grader.parsing.nodes import Node, Problems

COURSE_KEYS = (
    "format",
    "title",
    "timezone",
    "roster",
    "staff",
    "exceptions",
    "late",
    "reveal",
    "categories",
    "url",
    "sso_header",
)


def read_course_fields(course: Path, problems: Problems) -> dict[str, Node]:
    """Read the course.yaml in a folder, and return its values by key. Errors go into `problems`."""
    with problems.collect():
        return read_fields(course / COURSE_FILE, COURSE_KEYS, {}, problems)
    return {}


def read_defaults(assignment_folder: Path, problems: Problems) -> Defaults | None:
    """Return what an assignment inherits; None if it has no course.yaml. It opens no other file of the course."""
    course = folder_above_testcases(assignment_folder)
    if course is None:
        return None
    if not (course / COURSE_FILE).exists():
        report_misnamed_files(course, [COURSE_FILE], problems)
        return None
    return parse_defaults(read_course_fields(course, problems), problems)


def course_keys(course: Path) -> set[str]:
    """Return the keys that the course.yaml in a folder has; none if it is missing or cannot be read."""
    return set(read_course_fields(course, Problems()))
