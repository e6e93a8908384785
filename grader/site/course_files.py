"""A course's files, which staff may be editing while the site runs."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader import assignment as assignments
from grader.gradebook.output_dir import STATE, file_version, make_private_folder
from grader.gradebook.tables import encode
from grader.model.course import COURSE_FILE, OUT, Course
from grader.model.errors import AuthorError, GraderError, UsageError
from grader.storage.digests import digest
from grader.storage.folders import is_clutter, list_files
from grader.storage.output_files import write_file
from grader.storage.serialization import from_data

_LAST_VALID = "course.json"


def state_folder(course: Path) -> Path:
    """Return the private folder for the site's caches and its lock, creating it if it is missing."""
    for folder in (course / OUT, course / OUT / STATE):
        make_private_folder(folder)
    return make_private_folder(course / OUT / STATE / "site")


def load_course(folder: Path) -> Course:
    """Load a course that has a roster, and keep a copy for `load_last_valid`. Raise UsageError if it has errors."""
    course = assignments.load_course(folder)
    if not course.roster:
        raise UsageError(f"The site needs to know its students. Add `roster` to {COURSE_FILE}.")
    with suppress(GraderError):  # A full disk must not stop the site.
        write_file(state_folder(folder) / _LAST_VALID, encode(replace(course, warnings=())).encode(), durable=False)
    return course


def load_last_valid(folder: Path) -> Course:
    """Like `load_course`, but while its YAML files have errors, return the course as the site last saw it."""
    try:
        return load_course(folder)
    except AuthorError:
        with suppress(OSError, ValueError):
            course = from_data(Course, json.loads((state_folder(folder) / _LAST_VALID).read_bytes()))
            if course.folder == folder:
                return course
        raise


def assignment_version(course: Path, assignment: str) -> str:
    """Return a digest that changes whenever a file is saved that the assignment's grades or handout depend on."""
    versions = [(COURSE_FILE, file_version(course / COURSE_FILE))]
    for top in ("testcases", "reference", "student_template"):
        files = list_files(course / top / assignment, skip=["__pycache__", ".git"])
        versions += [
            (f"{top}/{name}", file_version(path)) for name, path in files.items() if not is_clutter(Path(name))
        ]
    return digest({}, versions)
