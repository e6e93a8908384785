"""Reading a course whose files staff may be editing. A copy of their last valid version stands in for broken ones."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from grader import assignment as assignments
from grader.gradebook.output_dir import PRIVATE_FILE, file_version
from grader.gradebook.tables import encode
from grader.model.course import COURSE_FILE, Course
from grader.model.errors import GraderError, UsageError
from grader.site.folders import state_folder
from grader.storage.output_files import write_file
from grader.storage.serialization import from_data

T = TypeVar("T")
_SETTINGS = "course.json"


def read_course(folder: Path, read_sheets: Callable[[Course], T]) -> tuple[T, Course, list[str]]:
    """Return what `read_sheets` makes of the course, the course with its real sheets, and the errors that were skipped.

    The YAML files, the sheets, or both are replaced by their copies as far as needed. Every thread and process has the
    same copies. Raise the first error if those do not help.
    """
    errors: list[Exception] = []
    for course in _settings(folder, errors):
        versions = list(map(file_version, course.sheets.values()))
        for candidate in (course, _with_sheet_copies(course)):
            try:
                result = read_sheets(candidate)
            except (UsageError, OSError) as error:
                errors += [error] if candidate is course else []
                continue
            is_unchanged = versions == list(map(file_version, course.sheets.values()))
            _save_copies(course, with_sheets=candidate is course and is_unchanged)
            return result, course, list(dict.fromkeys(map(str, errors)))
    raise errors[0]


def _settings(folder: Path, errors: list[Exception]) -> Iterator[Course]:
    """Yield the course as its YAML files have it, or add their error to `errors`. Then yield the copy, if any."""
    try:
        course = assignments.load_course(folder)
        if not course.roster:
            raise UsageError(f"The site needs to know its students. Add `roster` to {COURSE_FILE}.")
    except (UsageError, OSError) as error:
        errors.append(error)
    else:
        yield course
    with suppress(OSError, ValueError):
        if (saved := from_data(Course, json.loads((_copies(folder) / _SETTINGS).read_bytes()))).folder == folder:
            yield saved


def _save_copies(course: Course, with_sheets: bool) -> None:
    with suppress(GraderError, OSError):  # A full disk must not stop the site.
        files = {_copies(course.folder) / _SETTINGS: encode(replace(course, warnings=())).encode()}
        if with_sheets:
            files |= {copy: course.sheets[key].read_bytes() for key, copy in _sheet_copies(course).items()}
        for path, data in files.items():
            write_file(path, data, durable=False, mode=PRIVATE_FILE)


def _with_sheet_copies(course: Course) -> Course:
    copies = _sheet_copies(course)
    return replace(course, roster=copies.get("roster"), exceptions=copies.get("exceptions"), staff=copies.get("staff"))


def _sheet_copies(course: Course) -> dict[str, Path]:
    return {key: _copies(course.folder) / key / path.name for key, path in course.sheets.items()}


def _copies(folder: Path) -> Path:
    return state_folder(folder) / "last-valid"
