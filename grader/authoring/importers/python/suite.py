"""Finding a folder's tests."""

import ast
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files, is_hidden, listed
from grader.authoring.importers.python.source import Source, texts_in
from grader.model.errors import UsageError
from grader.visibility.results import latest_visibility

_TEST = re.compile(rb"^\s*(async +)?def +test", re.MULTILINE)
_TEST_FOLDERS = {"test", "tests"}


@dataclass(frozen=True)
class Suite:
    root: PurePosixPath  # the folder that the tests run in
    tests: list[PurePosixPath]
    sources: dict[PurePosixPath, Source]  # the tests, and the code that is plainly theirs
    default_visibility: str

    @property
    def names(self) -> set[str]:
        """All that the tests use."""
        return {name for source in self.sources.values() for name in source.names}

    def is_secret(self, path: PurePosixPath) -> bool:
        """Return whether Gradescope holds back all of a file's tests, or some that have no mark to be known by."""
        source = self.sources[path]
        visibilities = [texts_in([call]) for call in source.calls("visibility")]
        if len(visibilities) < source.test_count:
            return self.default_visibility != "visible"
        return all(visibility != ["visible"] for visibility in visibilities)


def is_test_file(path: PurePosixPath, data: bytes) -> bool:
    if path.suffix != ".py" or is_hidden(path) or path.name == "conftest.py":
        return False
    is_named_so = path.stem.startswith("test") or path.stem.endswith(("_test", "_tests"))
    return (is_named_so or b"TestCase" in data) and bool(_TEST.search(data))


def find_suite(files: Files) -> Suite:
    """Raises `UsageError` if the folder holds several assignments, or a test file that is not Python."""
    root = _root(files)
    code = {path: data for path, data in files.items() if path.suffix == ".py" and path.is_relative_to(root)}
    tests = [path for path, data in code.items() if is_test_file(path, data)]
    if not tests:
        raise UsageError(f"There are no tests in {root}, where the assignment's settings are. Move them there.")
    # Tests beside a solution or a starter are copies, or the student's own.
    if apart := [path for path in tests if path.parent == root or path.relative_to(root).parts[0] in _TEST_FOLDERS]:
        homes = {path.parent for path in tests if any(_is_solution_like(other, path) for other in code)} - {root}
        tests = [path for path in tests if path in apart or path.parent not in homes]
    folders = {parent for path in tests for parent in path.parents if parent.name in _TEST_FOLDERS and parent != root}
    sources = {}
    for path, data in code.items():
        is_helper = path.name == "conftest.py" or not folders.isdisjoint(path.parents)
        if path in tests or (is_helper and not is_hidden(path)):
            sources[path] = Source.of(path, data)
    for path in tests:
        _check_syntax(path, files[path], sources[path])
    return Suite(root, tests, sources, _default_visibility(code))


def _is_solution_like(path: PurePosixPath, test: PurePosixPath) -> bool:
    return path.parent == test.parent and test.stem in (f"test_{path.stem}", f"{path.stem}_test")


def _root(files: Files) -> PurePosixPath:
    roots = {path.parent for path in files if path.name == "run_autograder"}
    roots |= {path.parent.parent for path in files if path.match(".meta/config.json")}
    if len(roots) > 1:
        raise UsageError(f"This folder holds several assignments: {listed(roots)}. Give one of them.")
    return roots.pop() if roots else PurePosixPath()


def _check_syntax(path: PurePosixPath, data: bytes, source: Source) -> None:
    if not source.nodes:
        try:
            ast.parse(data)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise UsageError(f"{path} is not valid Python: {error}. Fix it.") from None


def _default_visibility(code: Files) -> str:
    """What the autograder's runner gives to the tests that have none of their own."""
    for path, data in code.items():
        if b"JSONTestRunner" in data:
            for call in Source.of(path, data).calls("JSONTestRunner"):
                for keyword in call.keywords:
                    if keyword.arg == "visibility":
                        return latest_visibility(texts_in([keyword]) or ["hidden"])
    return "visible"
