"""Finding a folder's tests."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files, format_list, is_dotfile
from grader.authoring.importers.groups import TestFile
from grader.authoring.importers.python.source import PythonFile, strings_in
from grader.model.errors import UsageError
from grader.visibility.results import latest_visibility
from grader.visibility.syntax import Function, names_in

_TEST = re.compile(rb"^\s*(async +)?def +test", re.MULTILINE)
_TEST_FOLDERS = {"test", "tests"}


@dataclass(frozen=True)
class SuiteLayout:
    root: PurePosixPath  # the folder that the tests run in
    tests: list[PurePosixPath]
    sources: dict[PurePosixPath, PythonFile]  # the tests, and the code that is plainly theirs
    default_visibility: str

    @property
    def names(self) -> set[str]:
        """The variables, attributes and imported names that the tests use."""
        return names_in(node for source in self.sources.values() for node in source.nodes)

    def describe(self, path: PurePosixPath) -> TestFile:
        """Describe a test file. It is hidden if Gradescope holds back all its tests, or some that have no mark."""
        source = self.sources[path]
        functions = [node for node in source.nodes if isinstance(node, Function)]
        count = sum(function.name.startswith("test") for function in functions)
        marks = [strings_in([call]) for call in source.calls("visibility")]
        is_hidden = self.default_visibility != "visible" if len(marks) < count else ["visible"] not in marks
        decorators = {decorator for function in functions for decorator in function.decorator_list}
        weights = [
            each for call in source.calls("weight", "partial_credit") if call in decorators for each in call.args
        ]
        has_weight = any(not isinstance(each, ast.Constant) or each.value for each in weights)
        return TestFile(str(path.relative_to(self.root)), is_hidden, has_weight, count)


def is_test_file(path: PurePosixPath, data: bytes) -> bool:
    """Return whether a file is named like a pytest file, or has a `TestCase`, and defines a test."""
    if path.suffix != ".py" or is_dotfile(path) or path.name == "conftest.py":
        return False
    is_named_so = path.stem.startswith("test") or path.stem.endswith(("_test", "_tests"))
    return (is_named_so or b"TestCase" in data) and bool(_TEST.search(data))


def find_suite(files: Files) -> SuiteLayout:
    """Find the folder's tests and their helpers. Raises `UsageError` for several assignments, or invalid Python."""
    root = _find_root(files)
    code = {path: data for path, data in files.items() if path.suffix == ".py" and path.is_relative_to(root)}
    tests = [path for path, data in code.items() if is_test_file(path, data)]
    if not tests:
        raise UsageError(f"There are no tests in {root}, where the assignment's settings are. Move them there.")
    # Tests beside a solution or a starter are copies, or the student's own.
    central = [path for path in tests if path.parent == root or path.relative_to(root).parts[0] in _TEST_FOLDERS]
    if central:
        version_folders = {path.parent for path in tests if any(_is_tested_neighbour(other, path) for other in code)}
        tests = [path for path in tests if path in central or path.parent not in version_folders]
    folders = {parent for path in tests for parent in path.parents if parent.name in _TEST_FOLDERS and parent != root}
    sources = {}
    for path, data in code.items():
        is_helper = path.name == "conftest.py" or not folders.isdisjoint(path.parents)
        if path in tests or (is_helper and not is_dotfile(path)):
            sources[path] = PythonFile.parse(path, data)
    if invalid := [path for path in tests if not sources[path].nodes]:
        raise UsageError(f"{invalid[0]} is not valid Python. Fix it.")
    return SuiteLayout(root, tests, sources, _default_visibility(code))


def exercism_files(files: Files, root: PurePosixPath, key: str) -> list[str]:
    """Return the list under `files.KEY` in an Exercism exercise's settings, if there is one. Raises `UsageError`."""
    path = root / ".meta/config.json"
    try:
        names = json.loads(files.get(path, b"{}")).get("files", {}).get(key, [])
        return [name for name in names if isinstance(name, str)]
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise UsageError(f"Cannot read the lists of `files` in {path}. Fix it.") from None


def _is_tested_neighbour(path: PurePosixPath, test: PurePosixPath) -> bool:
    """Return whether `test` lies beside `path` and is named after it, as test_calc.py is after calc.py."""
    return path.parent == test.parent and test.stem in (f"test_{path.stem}", f"{path.stem}_test")


def _find_root(files: Files) -> PurePosixPath:
    """Return the folder that has run_autograder or Exercism's .meta, or else the top one. Raises `UsageError`."""
    roots = {path.parent for path in files if path.name == "run_autograder"}
    roots |= {path.parent.parent for path in files if path.match(".meta/config.json")}
    if len(roots) > 1:
        raise UsageError(f"This folder holds several assignments: {format_list(roots)}. Give one of them.")
    return roots.pop() if roots else PurePosixPath()


def _default_visibility(code: Files) -> str:
    """Return the visibility that Gradescope's `JSONTestRunner` is told to give to unmarked tests."""
    for path, data in code.items():
        if b"JSONTestRunner" in data:
            for call in PythonFile.parse(path, data).calls("JSONTestRunner"):
                for keyword in call.keywords:
                    if keyword.arg == "visibility":
                        return latest_visibility(strings_in([keyword]) or ["hidden"])
    return "visible"
