"""Reading a suite's files, from an assignment's folder or from a student bundle."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.groups.kind import BundleParts
from grader.languages.files import working_files
from grader.model.assignment import Assignment
from grader.model.errors import AuthorError, Location, Problem
from grader.model.suites import Suite
from grader.visibility.folder import files_for_tests

_MAX_BYTES = 64 * 2**20
# A bundle has a conftest.py of its own there, for the student's pytest.
_RENAMED_IN_BUNDLES = {"conftest.py": "conftest.py.txt"}


def whole_folder(assignment: Assignment) -> dict[str, bytes]:
    """Return all that a hidden suite may need, the smallest files first up to a limit."""
    names = [name for name, path in files_for_tests(assignment).items() if path.stat().st_size <= _MAX_BYTES]
    return working_files(read(assignment, names), {}, _MAX_BYTES).files


def needed(used: Iterable[str], present: Iterable[str]) -> list[str]:
    """The files that a suite has read, and those that make packages of their folders."""
    markers = {(folder / "__init__.py").as_posix() for name in used for folder in PurePosixPath(name).parents}
    return sorted({*used, *markers}.intersection(present))


def read(assignment: Assignment, names: Iterable[str]) -> dict[str, bytes]:
    files = {}
    for name in names:
        path = assignment.folder / (_RENAMED_IN_BUNDLES.get(name, name) if assignment.bundle_data else name)
        try:
            files[name] = path.read_bytes()
        except OSError as error:
            advice = " Get this folder again from your course." if assignment.bundle_data else ""
            raise AuthorError([Problem(Location(str(path)), f"Cannot read it: {error.strerror}.{advice}")]) from None
    return files


def bundle_parts(suite: Suite) -> BundleParts:
    return BundleParts(contents={_RENAMED_IN_BUNDLES.get(name, name): data for name, data in suite.files.items()})
