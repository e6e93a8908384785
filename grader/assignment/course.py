"""Finding the folder of an assignment or a course."""

import os
from pathlib import Path

from grader.model.assignment import BUNDLE_FOLDER
from grader.model.course import COURSE_FILE
from grader.model.errors import UsageError, suggest


def bundled_course() -> Path:
    """Return the course folder that holds the assignments which come with the grader."""
    package = Path(__file__).resolve().parent.parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parent  # The latter in a checkout.


def list_assignments() -> dict[str, Path]:
    """Return assignments' folders by id: those of the working folder's course, then the other bundled ones."""
    found: dict[str, Path] = {}
    for course in (Path(os.path.abspath(find_course(Path()) or Path())), bundled_course()):
        for name, folder in assignments_in(course).items():
            found.setdefault(name, folder)
    return found


def assignments_in(course: Path) -> dict[str, Path]:
    """Return the folders of the assignments in a course's `testcases`, by id."""
    return {file.parent.name: file.parent for file in sorted((course / "testcases").glob("*/assignment.yaml"))}


def find_course(start: Path) -> Path | None:
    """Return the nearest folder, from `start` upwards, that has both course.yaml and `testcases`; or None."""
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        if (folder / COURSE_FILE).exists() and (folder / "testcases").is_dir():
            return _shortened(folder)
    return None


def course_of(assignment_folder: Path) -> Path | None:
    """Return the folder that has course.yaml beside this assignment's `testcases`; None if there is none."""
    folder = folder_above_testcases(assignment_folder)
    return folder if folder and (folder / COURSE_FILE).exists() else None


def folder_above_testcases(assignment_folder: Path) -> Path | None:
    """Return the folder that holds this assignment's `testcases`; None if it lies in no `testcases`."""
    # A link in `testcases` belongs to the course that has the link, and any other link to that of its target.
    for path in (Path(os.path.abspath(assignment_folder)), assignment_folder.resolve()):
        if path.parent.name == "testcases":
            return _shortened(path.parent.parent)
    return None


def _shortened(folder: Path) -> Path:
    """Return an absolute path from the working folder, if one of the two lies in the other."""
    here = Path.cwd()
    return Path(os.path.relpath(folder)) if folder.is_relative_to(here) or here.is_relative_to(folder) else folder


def find_bundle(inside: Path) -> Path | None:
    """Return the `public_cases` folder of the student bundle that `inside` lies in, or None."""
    candidates = (folder / BUNDLE_FOLDER for folder in (inside, *inside.parents))
    return next((folder for folder in candidates if (folder / "assignment.yaml").is_file()), None)


def find(name: str) -> Path:
    """Return the folder of the assignment that an id or a path names. Raises `UsageError` if there is none."""
    path = Path(name)
    if path.name == "assignment.yaml" and path.is_file():
        return path.parent
    # A folder of the course that lacks its YAML is a slip to report, not a reason to grade by a bundled namesake.
    for folder in (path, path / BUNDLE_FOLDER, Path("testcases") / name):
        if (folder / "assignment.yaml").is_file() or (folder.is_dir() and folder.resolve().parent.name == "testcases"):
            return folder
    known = list_assignments()
    if name in known:
        return known[name]
    raise UsageError(
        f"There is no assignment `{name}`, as an id or as a folder with assignment.yaml. {suggest(name, known)}"
    )
