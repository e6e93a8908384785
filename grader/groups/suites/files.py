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


def read_whole_folder(assignment: Assignment) -> dict[str, bytes]:
    """Return all the assignment's files that a hidden suite may need, the smallest first up to a limit."""
    names = [name for name, path in files_for_tests(assignment).items() if path.stat().st_size <= _MAX_BYTES]
    return working_files(read_files(assignment, names), {}, _MAX_BYTES).files


def needed_files(used: Iterable[str], present: Iterable[str]) -> list[str]:
    """Return the `used` files and the `__init__.py` of their folders, as far as they are `present`."""
    markers = {(folder / "__init__.py").as_posix() for name in used for folder in PurePosixPath(name).parents}
    return sorted({*used, *markers}.intersection(present))


def read_files(assignment: Assignment, names: Iterable[str]) -> dict[str, bytes]:
    """Return the contents of these files of the assignment or bundle. Raise `AuthorError` if one is unreadable."""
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
    """Return a public suite's files, under the names that they have in a student bundle."""
    return BundleParts(contents={_RENAMED_IN_BUNDLES.get(name, name): data for name, data in suite.files.items()})
