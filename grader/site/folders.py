"""The site's own folder, and the version of an assignment's folders."""

from pathlib import Path

from grader.gradebook.output_dir import STATE, file_version, make_private_folder
from grader.model.course import COURSE_FILE, OUT
from grader.storage.digests import digest
from grader.storage.folders import is_clutter, list_files


def state_folder(course: Path) -> Path:
    """Return the private folder for the site's caches and its lock, creating it if it is missing."""
    for folder in (course / OUT, course / OUT / STATE):
        make_private_folder(folder)
    return make_private_folder(course / OUT / STATE / "site")


def assignment_version(course: Path, assignment: str) -> str:
    """Return a digest that changes whenever a file is saved that the assignment's grades or handout depend on."""
    versions = [(COURSE_FILE, file_version(course / COURSE_FILE))]
    for top in ("testcases", "reference", "student_template"):
        files = list_files(course / top / assignment, skip=["__pycache__", ".git"])
        versions += [
            (f"{top}/{name}", file_version(path)) for name, path in files.items() if not is_clutter(Path(name))
        ]
    return digest({}, versions)
