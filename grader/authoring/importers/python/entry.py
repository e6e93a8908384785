"""Finding which files a student writes."""

import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.authoring.importers.draft import ImportFlags
from grader.authoring.importers.folder import Files, format_list, is_dotfile
from grader.authoring.importers.python.programs import c_files
from grader.authoring.importers.python.source import CODE_SUFFIXES, strings_in
from grader.authoring.importers.python.suite import SuiteLayout, exercism_files
from grader.authoring.importers.python.versions import Role, role_of, source_roots
from grader.model.errors import UsageError
from grader.model.text import decode

_COPY_COMMAND = re.compile(r"^\s*(?:cp|mv)\b.*", re.MULTILINE)
_SUBMITTED = re.compile(r"/submission/([\w./-]+)")
_SCRIPT = re.compile(r"(?<![\w/.-])(?:\./)?(\w[\w/-]*\.(?:py|ipynb))\b")
_NO_CODE = (
    "The tests neither import nor run any Python code in this folder. Give --entry and --solution. "
    "If they run a program in another language, write the assignment by hand, with a `suite` of these tests."
)


def find_student_files(files: Files, suite: SuiteLayout, flags: ImportFlags) -> tuple[list[PurePosixPath], str]:
    """Return the files that students write, from the source root and with the entry first, and how that is known.

    Raises `UsageError` if the folder does not make it clear.
    """
    if flags.entries:
        if paths := _source_paths(list(flags.entries)):
            return paths, "--entry says"
        raise UsageError("--entry needs a Python, C or C++ file, by its path in a submission, like calc.py.")
    used = _used_by_tests(files, suite)
    for reason, names in _declarations(files, suite):
        if paths := _source_paths(names):
            return sorted(paths, key=lambda path: path not in used), reason
    if not used:
        raise UsageError(_NO_CODE)

    solved = [path for path in used if any(role_of(file, path) is Role.SOLUTION for file in used[path])]
    stems = {path.stem for path in suite.tests}
    namesakes = [path for path in used if {f"test_{_module_name(path)}", f"{_module_name(path)}_test"} & stems]
    if not (solved or namesakes or _is_only_code(list(used), files, suite)):
        raise UsageError(f"The tests use {format_list(used)}. Say which file students write, with --entry.")
    found = solved or namesakes or list(used)
    return sorted(found, key=lambda path: (path not in namesakes, path.name == "__init__.py")), "the tests use it"


def _source_paths(names: list[str]) -> list[PurePosixPath]:
    """Return the Python files among `names`, or else the C and C++ ones, except any outside the submission."""
    paths = [PurePosixPath(name) for name in dict.fromkeys(names)]
    inside = [path for path in paths if not path.is_absolute() and ".." not in path.parts]
    return [path for path in inside if path.suffix in CODE_SUFFIXES] or c_files(inside)


def _declarations(files: Files, suite: SuiteLayout) -> Iterator[tuple[str, list[str]]]:
    """Yield each place where an autograder may list the submitted files, with the names that it has there."""
    yield ".meta/config.json says", exercism_files(files, suite.root, "solution")
    script = decode(files.get(suite.root / "run_autograder", b""))
    yield "run_autograder copies it", _SUBMITTED.findall("\n".join(_COPY_COMMAND.findall(script)))
    calls = [call for source in suite.sources.values() for call in source.calls("check_submitted_files")]
    yield "the tests check that it is handed in", [name for call in calls for name in strings_in(call.args[:1])]


def _used_by_tests(files: Files, suite: SuiteLayout) -> dict[PurePosixPath, list[PurePosixPath]]:
    """Map each module or script that the tests import or run to the folder's files that may be it."""
    used = {}
    for source in suite.sources.values():
        scripts = [PurePosixPath(name) for text in source.strings for name in _SCRIPT.findall(text)]
        for path in (*source.imported_files, *scripts):
            roots = source_roots(files, path)
            if path.parts[0].removesuffix(".py") in sys.stdlib_module_names:  # `import json` is not shop/json.py.
                roots = {root: file for root, file in roots.items() if root / "__init__.py" not in files}
            copies = [file for file in roots.values() if file not in suite.sources]
            copies += [file for file in files if file.stem == f"{path.stem}_solution"]
            if copies:
                used[path] = copies
    return used


def _is_only_code(used: list[PurePosixPath], files: Files, suite: SuiteLayout) -> bool:
    """Return whether `used` is one module or package, and the folder has no other Python code besides the tests."""
    top = used[0].with_suffix("").parts[0]
    code = [path for path in files if path.suffix in CODE_SUFFIXES and not is_dotfile(path)]
    return all(path in suite.sources or top in path.with_suffix("").parts for path in code)


def _module_name(path: PurePosixPath) -> str:
    """Return `calc` for calc.py, and for calc/__init__.py."""
    return path.parent.name if path.name == "__init__.py" else path.stem
