"""Finding which files a student writes."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files, is_hidden, listed
from grader.authoring.importers.python import programs
from grader.authoring.importers.python.packages import TEST_TOOLS
from grader.authoring.importers.python.roles import Role, role_of
from grader.authoring.importers.python.source import CODE_SUFFIXES, Source, module_files, texts_in
from grader.authoring.importers.python.suite import Suite
from grader.model.errors import UsageError
from grader.model.text import decode

_COPIED = re.compile(r"^\s*(?:cp|mv)\b.*", re.MULTILINE)
_SUBMITTED = re.compile(r"/submission/([\w./-]+)")
_SCRIPT = re.compile(r"(?<![\w/.-])(?:\./)?(\w[\w/-]*\.(?:py|ipynb))\b")


def student_files(files: Files, suite: Suite) -> tuple[list[PurePosixPath], str]:
    """Their paths from the source root, the entry first, and how they are known. Raises `UsageError`."""
    used = list(dict.fromkeys(_used(files, suite)))
    for reason, names in _declarations(files, suite):
        named = [path for path in map(PurePosixPath, names) if not path.is_absolute() and ".." not in path.parts]
        if paths := [path for path in named if path.suffix in CODE_SUFFIXES] or programs.among(named):
            return sorted(dict.fromkeys(paths), key=lambda path: path not in used), reason

    used = [path for path in used if source_roots(files, path) or _has_renamed_solution(files, path)]
    if not used:
        raise UsageError(
            "The tests neither import nor run any Python code in this folder. "
            "Put a solution into a folder called solution, under the name that the tests import. "
            "If they run a program in another language, write the assignment by hand, with a `suite` of these tests."
        )
    solved = [path for path in used if Role.SOLUTION in {role_of(root) for root in source_roots(files, path)}]
    stems = {path.stem for path in suite.tests}
    namesakes = [path for path in used if {f"test_{_module(path)}", f"{_module(path)}_test"} & stems]
    found = solved or namesakes or _outermost(files, used)
    tops = {path.parts[0] for path in found}
    if len(tops) > 1 and not solved and not namesakes:
        advice = "Put the files that students write into a folder called solution."
        raise UsageError(f"The tests use {listed(found)}, and any of them may be the student's. {advice}")
    return sorted(found, key=lambda path: (path not in namesakes, path.name == "__init__.py")), "the tests use it"


def forms(path: PurePosixPath) -> list[PurePosixPath]:
    """The paths that a version of the file may have, with its own last. Python may be a module or a notebook."""
    suffixes = CODE_SUFFIXES if path.suffix in CODE_SUFFIXES else ()
    return [*(path.with_suffix(suffix) for suffix in suffixes if suffix != path.suffix), path]


def source_roots(files: Files, path: PurePosixPath) -> dict[PurePosixPath, PurePosixPath]:
    """The folders that have a file at `path`, or a notebook for it, each with that file."""
    roots = {}
    for ending in forms(path):
        for file in files:
            if file.parts[-len(path.parts) :] == ending.parts and not is_hidden(file):
                roots[file.parents[len(path.parts) - 1]] = file
    return roots


def exercism_files(files: Files, root: PurePosixPath, key: str) -> list[str]:
    """A list of files from an Exercism exercise's settings."""
    path = root / ".meta/config.json"
    try:
        names = json.loads(files.get(path, b"{}")).get("files", {}).get(key, [])
        return [name for name in names if isinstance(name, str)]
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise UsageError(f"Cannot read the lists of `files` in {path}. Fix it.") from None


def _declarations(files: Files, suite: Suite) -> Iterator[tuple[str, list[str]]]:
    yield ".meta/config.json says", exercism_files(files, suite.root, "solution")
    script = decode(files.get(suite.root / "run_autograder", b""))
    copied = [name for line in _COPIED.findall(script) for name in _SUBMITTED.findall(line)]
    yield "run_autograder copies it", copied
    calls = [call for source in suite.sources.values() for call in source.calls("check_submitted_files")]
    yield "the tests check that it is handed in", [name for call in calls for name in texts_in(call.args[:1])]


def _used(files: Files, suite: Suite) -> Iterator[PurePosixPath]:
    """What the tests import or run, if it is not their own."""
    folders = {suite.root, *(path.parent for path in suite.tests)}
    waiting = list(suite.sources.values())
    seen = set(suite.sources)
    for source in waiting:
        modules = [name for name in source.imports if name.partition(".")[0] not in TEST_TOOLS]
        paths = [path for name in modules for path in module_files(name) if _may_be_local(files, name, path)]
        paths += [PurePosixPath(name) for text in source.texts for name in _SCRIPT.findall(text)]
        for path in paths:
            helpers = [folder / path for folder in folders if _is_helper(files, suite, folder / path)]
            if not helpers:
                yield path
            for helper in set(helpers) - seen:
                seen.add(helper)
                waiting.append(Source.of(helper, files[helper]))


def _may_be_local(files: Files, module: str, path: PurePosixPath) -> bool:
    """A name of the standard library is the student's only if a file has it at the top of a source root."""
    if module.partition(".")[0] not in sys.stdlib_module_names:
        return True
    return any(root / "__init__.py" not in files for root in source_roots(files, path))


def _is_helper(files: Files, suite: Suite, path: PurePosixPath) -> bool:
    if path not in files:
        return False
    if path in suite.sources or path.stem.startswith(("test_", "helper")):
        return True
    tools = {*TEST_TOOLS, "unittest"}
    return any(name.partition(".")[0] in tools for name in Source.of(path, files[path]).imports)


def _has_renamed_solution(files: Files, path: PurePosixPath) -> bool:
    """Like calc_solution.py for calc.py."""
    prefix = f"{path.stem}_"
    return any(file.stem.startswith(prefix) and role_of(file, path.stem) is Role.SOLUTION for file in files)


def _module(path: PurePosixPath) -> str:
    return path.parent.name if path.name == "__init__.py" else path.stem


def _outermost(files: Files, paths: list[PurePosixPath]) -> list[PurePosixPath]:
    """Without those that another of them imports, which are the course's."""
    imported = set()
    for path in paths:
        for file in source_roots(files, path).values():
            modules = [each for name in Source.of(file, files[file]).imports for each in module_files(name)]
            imported |= {module for module in modules if module.parts[0] != path.parts[0]}
    return [path for path in paths if path not in imported] or paths
