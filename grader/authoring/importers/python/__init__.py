"""A folder with a pytest or unittest suite and a solution, such as a Gradescope autograder."""

import re
import sys
from importlib.metadata import packages_distributions
from pathlib import PurePosixPath

from packaging.utils import canonicalize_name

from grader.authoring.importers.draft import PROVIDED, Draft, ImportFlags
from grader.authoring.importers.folder import Files, format_list, is_dotfile
from grader.authoring.importers.groups import add_groups
from grader.authoring.importers.python import programs, stubs
from grader.authoring.importers.python.entry import find_student_files
from grader.authoring.importers.python.source import CODE_SUFFIXES, PythonFile, follow_imports
from grader.authoring.importers.python.suite import SuiteLayout, find_suite, is_test_file
from grader.authoring.importers.python.versions import find_versions
from grader.model.assignment import DEFINITION_FILES
from grader.model.errors import UsageError
from grader.model.text import decode
from grader.visibility.python_source import PYTEST_IMPLICIT_FILES

DESCRIPTION = "pytest or unittest files, named like test_calc.py or calc_test.py"
_STATEMENTS = (".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md")
_NOT_DATA = ("run_autograder", "Makefile", "Dockerfile", "Pipfile*", "README*", "requirements*.txt", "autograder.zip")
_TOOLS = {
    *("gradescope-utils", "pytest", "pytest-timeout", "pytest-subtests", "subprocess32"),
    *("pytest-cov", "pytest-xdist", "coverage", "nose", "tox", "pip", "setuptools", "wheel"),
    *("black", "flake8", "mypy", "pycodestyle", "pylint", "ruff", "jupyter", "jupyterlab", "notebook", "ipykernel"),
}
_REQUIREMENT = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:$|[\[<>=!~;@#])", re.MULTILINE)


def matches(files: Files) -> bool:
    """Return whether the files have any pytest or unittest test."""
    return any(is_test_file(path, data) for path, data in files.items())


def make_draft(files: Files, flags: ImportFlags) -> Draft:
    """Convert a Python suite and its solution to an assignment. Raises `UsageError` where the folder is ambiguous."""
    suite = find_suite(files)
    submitted, reason = find_student_files(files, suite, flags)
    versions = find_versions(files, suite, submitted, flags)
    entry, reference = versions.entry, versions.reference.files
    rest = {path: data for path, data in files.items() if path not in versions.paths}
    provided = _provided_files(rest, suite, reference)
    own = _suite_files(rest, suite, provided)

    own_files = {path.relative_to(suite.root): files[path] for path in own}
    if taken := [path for path in own_files if path.parts[0] in (*DEFINITION_FILES, PROVIDED.name)]:
        raise UsageError(f"The grader needs the name `{taken[0].parts[0]}` for a file of its own. Rename yours.")
    language = programs.LANGUAGES.get(entry.suffix, "python")
    draft = Draft(language, {language: reference}, {}, versions.starter, versions.others, files=own_files)
    draft.decided += [f"Students write {entry}, as {reason}.", f"The reference is {versions.reference.origin}."]
    if language == "python":
        draft.settings["entry"] = {language: str(entry)}
        draft.stubs = stubs.make_stubs(reference, suite.names)
    else:
        draft.settings["entry"] = {language: programs.entry_settings(entry, reference, suite)}
        draft.stubs = programs.empty_program(entry, reference)
        draft.to_do.append("See that the entry's `build` has your compiler options and all the source files.")
    draft.provide({relative: files[path] for path, relative in provided.items()})
    if needed := _required_packages(files, suite.root, draft.files | reference):
        draft.settings["packages"] = needed
        draft.decided.append(f"`packages` has {format_list(needed)}.")

    add_groups(draft, [suite.describe(path) for path in suite.tests], entry.name)
    if draft.hidden and suite.default_visibility != "visible":
        draft.settings["hidden_results"] = suite.default_visibility
        draft.decided.append(f"`hidden_results` is {suite.default_visibility}, as the runner is given that visibility.")
    statement = [suite.root / name for name in _STATEMENTS if suite.root / name in files]
    draft.statement = b"\n".join(files[path] for path in statement)
    if unused := [path for path in rest if path not in {*own, *provided, *statement} and not is_dotfile(path)]:
        draft.decided.append(f"Not copied: {format_list(unused)}.")
    if any(path.name in ("run_autograder", "setup.sh") for path in files):
        draft.to_do.append("run_autograder and setup.sh are not run. See if they do more than install, copy and test.")
    return draft


def _provided_files(rest: Files, suite: SuiteLayout, reference: Files) -> dict[PurePosixPath, PurePosixPath]:
    """Map each module, header and data file in `rest` that the reference uses to its path from the source root."""
    sources = [PythonFile.parse(path, data) for path, data in reference.items() if path.suffix in CODE_SUFFIXES]
    provided = follow_imports(sources, rest, [suite.root, suite.root / "src"])
    sources += [PythonFile.parse(relative, rest[path]) for path, relative in provided.items()]
    strings = [text for source in sources for text in source.strings]
    mentioned = set(map(PurePosixPath, strings + programs.included_headers(reference)))
    for relative in mentioned:
        if suite.root / relative in rest and relative.suffix not in CODE_SUFFIXES:
            provided[suite.root / relative] = relative
    return {path: relative for path, relative in provided.items() if relative not in reference}


def _suite_files(rest: Files, suite: SuiteLayout, provided: dict[PurePosixPath, PurePosixPath]) -> list[PurePosixPath]:
    """Return the files of `rest` that go into the assignment's folder: the tests, their helpers, settings and data."""
    roots = [suite.root, *sorted({path.parent for path in suite.sources})]
    helpers = follow_imports(suite.sources.values(), rest, roots)
    strings = {text for source in suite.sources.values() for text in source.strings}
    settings = [name for name in PYTEST_IMPLICIT_FILES if not name.endswith(".py")]
    named = {PurePosixPath(text).name for text in (*strings, *settings)}
    own = []
    for path in rest:
        if not path.is_relative_to(suite.root):
            continue
        if path.suffix in CODE_SUFFIXES:
            is_wanted = (path in suite.sources or path in helpers or path.name in named) and path not in provided
        elif path.parent == suite.root:
            is_wanted = path.name in named or not any(map(path.match, (*_NOT_DATA, "*.sh", ".*")))
        else:
            is_wanted = not path.relative_to(suite.root).parts[0].startswith(".")
        if is_wanted and not (path.suffix in CODE_SUFFIXES and is_dotfile(path)):
            own.append(path)
    return own


def _required_packages(files: Files, root: PurePosixPath, copied: Files) -> list[str]:
    """Return what requirements.txt lists, and the installed packages that the `copied` code imports, except tools."""
    text = decode(files.get(root / "requirements.txt", b""))
    names = {canonicalize_name(name): name for name in _REQUIREMENT.findall(text)}
    local = {part for path in copied for part in path.with_suffix("").parts}
    sources = [PythonFile.parse(path, data) for path, data in copied.items() if path.suffix in CODE_SUFFIXES]
    modules = {path.parts[0].removesuffix(".py") for source in sources for path in source.imported_files}
    modules -= {*local, *sys.stdlib_module_names, *(name.replace("-", "_") for name in _TOOLS)}
    installed = packages_distributions() if modules else {}  # It reads the metadata of every package.
    for module in modules:
        for name in installed.get(module, []):
            names.setdefault(canonicalize_name(name), name)
    return sorted(name for canonical, name in names.items() if canonical not in _TOOLS)
