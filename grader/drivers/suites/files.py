"""Which of an assignment's files a suite has."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.drivers.driver import BundleNeeds
from grader.languages.files import working_files
from grader.model.assignment import OWN_FILES, Assignment
from grader.model.errors import AuthorError, Problem, Where
from grader.model.files import course_files_below
from grader.model.suites import Suite
from grader.model.text import decode

_MOST_BYTES = 64 * 2**20
# A bundle has a conftest.py of its own there, for the student's pytest.
_RENAMED_IN_BUNDLES = {"conftest.py": "conftest.py.txt"}


def candidates(assignment: Assignment) -> dict[str, bytes]:
    """All that a suite might need, the smallest files first up to a limit."""
    files = course_files_below(assignment.folder)
    provided = f"{assignment.provided}/"
    files = {name: data for name, data in files.items() if name not in OWN_FILES and not name.startswith(provided)}
    return working_files(files, {}, _MOST_BYTES).files


def needed(used: Iterable[str], present: Iterable[str]) -> list[str]:
    """The files that a suite has read, and those that make packages of their folders."""
    markers = {(folder / "__init__.py").as_posix() for name in used for folder in PurePosixPath(name).parents}
    return sorted({*used, *markers}.intersection(present))


def read(assignment: Assignment, names: Iterable[str]) -> dict[str, bytes]:
    files = {}
    for name in names:
        path = assignment.folder / (_RENAMED_IN_BUNDLES.get(name, name) if assignment.frozen else name)
        try:
            files[name] = path.read_bytes()
        except OSError as error:
            advice = " Get this folder again from your course." if assignment.frozen else ""
            raise AuthorError([Problem(Where(str(path)), f"Cannot read it: {error.strerror}.{advice}")]) from None
    return files


def bundle_needs(suite: Suite) -> BundleNeeds:
    renamed = {new: decode(suite.files[old]) for old, new in _RENAMED_IN_BUNDLES.items() if old in suite.files}
    return BundleNeeds(tuple(name for name in suite.files if name not in _RENAMED_IN_BUNDLES), contents=renamed)
