"""Finding a folder's versions of the student's code, and which of them are the reference and the starter."""

import ast
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.authoring.importers.draft import Version
from grader.authoring.importers.folder import Files, is_hidden, listed
from grader.authoring.importers.python.entry import exercism_files, forms, source_roots, student_files
from grader.authoring.importers.python.roles import Role, is_only_a_role, role_of
from grader.authoring.importers.python.source import CODE_SUFFIXES
from grader.authoring.importers.python.suite import Suite
from grader.model.errors import UsageError
from grader.visibility.syntax import Function, parse_file


class Solutions(NamedTuple):
    entry: PurePosixPath
    reason: str  # how the entry is known
    reference: Version
    starter: Version | None
    others: tuple[Version, ...]
    paths: set[PurePosixPath]  # of all their files in the folder


class _Found(NamedTuple):
    place: PurePosixPath
    role: Role
    is_in_place: bool  # the tests import it as the folder stands
    paths: dict[PurePosixPath, PurePosixPath]  # from the source root → in the folder


def find_solutions(files: Files, suite: Suite) -> Solutions:
    """Raises `UsageError` unless exactly one version is the solution."""
    written, reason = student_files(files, suite)
    found = [*_in_folders(files, suite, written), *_renamed(files, suite, written[0])]
    reference = _reference(files, found, written[0])
    entry = next(path for path in reference.paths if path.with_suffix("") == written[0].with_suffix(""))
    source = reference.paths[entry]
    if source.suffix in CODE_SUFFIXES and not parse_file(source.name, files[source]):
        raise UsageError(f"The solution, {source}, cannot be read as Python. Fix it.")
    rest = [each for each in found if each is not reference]
    starters = [each for each in rest if each.role is Role.STARTER]
    starters += [each for each in rest if each.is_in_place and each.role is Role.UNKNOWN]
    starter = starters[0] if starters else None
    others = [_version(files, each) for each in rest if each is not starter]
    solution = _version(files, reference)
    if entry.name == "__init__.py":
        entry = _main_module(solution.files, entry, suite.names)
    return Solutions(
        entry,
        reason,
        solution,
        _version(files, starter) if starter else None,
        tuple(other for other in others if other.files != solution.files),
        {path for each in found for path in each.paths.values()},
    )


def _main_module(solution: Files, package: PurePosixPath, tested: set[str]) -> PurePosixPath:
    """The module that defines most of what is tested, as an `__init__.py` often only passes names on."""

    def tested_count(path: PurePosixPath) -> int:
        nodes = [node for tree in parse_file(path.name, solution[path]) for node in tree.body]
        return sum(isinstance(node, Function | ast.ClassDef) and node.name in tested for node in nodes)

    modules = [path for path in solution if path.suffix == ".py" and path.is_relative_to(package.parent)]
    return max([package, *modules], key=tested_count)


def _version(files: Files, found: _Found) -> Version:
    return Version(str(found.place), {place: files[path] for place, path in found.paths.items()})


def _in_folders(files: Files, suite: Suite, written: list[PurePosixPath]) -> Iterator[_Found]:
    """The versions that have the entry's name."""
    shared = {PurePosixPath(), suite.root, suite.root / "src", *(path.parent for path in suite.tests)}
    packages = {path.parts[0] for path in written if len(path.parts) > 1}
    written_forms = {form for path in written for form in forms(path)}
    roots = source_roots(files, written[0])
    for root, entry in roots.items():
        inner = [other for other in roots if root in other.parents]
        paths = {}
        for path in files:
            if not path.is_relative_to(root) or is_hidden(path) or path in suite.sources:
                continue
            place = path.relative_to(root)
            if place in written_forms or place.parts[0] in packages:
                paths[place] = path
            elif root not in shared and not any(map(path.is_relative_to, inner)):
                is_course_copy = files.get(suite.root / place) == files[path]
                if not is_course_copy:
                    paths[place] = path
        is_in_place = root in shared
        label = entry if is_in_place else root
        if is_in_place and packages:
            label = root / written[0].parts[0]
        role = Role.UNKNOWN if is_in_place else role_of(root)
        entry_first = {entry.relative_to(root): entry} | paths
        yield _Found(label, role, is_in_place, entry_first)


def _renamed(files: Files, suite: Suite, entry: PurePosixPath) -> Iterator[_Found]:
    """The versions that are one file with another name, like framework.py."""
    examples = [name for key in ("example", "exemplar") for name in exercism_files(files, suite.root, key)]
    for path in [suite.root / name for name in examples][:1]:
        if path in files:
            yield _Found(path, Role.SOLUTION, False, {entry: path})
    suffixes = {form.suffix for form in forms(entry)}
    for path in files:
        is_near = path.parent in (suite.root, PurePosixPath()) or role_of(path.parent) is not Role.UNKNOWN
        if path.suffix not in suffixes or not is_near or is_hidden(path) or path in suite.sources:
            continue
        if is_only_a_role(path.stem, entry.stem):
            yield _Found(path, role_of(path, entry.stem), False, {entry.with_suffix(path.suffix): path})


def _reference(files: Files, found: list[_Found], entry: PurePosixPath) -> _Found:
    named = [each for each in found if each.role is Role.SOLUTION]
    unknown = [each for each in found if each.role is Role.UNKNOWN]
    choices = named or [each for each in unknown if each.is_in_place] or unknown
    if not choices:
        raise UsageError(f"Students write {entry}, but there is no solution. Add one, as solution/{entry}.")
    if any(_version(files, each).files != _version(files, choices[0]).files for each in choices):
        advice = "Keep the right one in a folder called solution, and give the others names without such a word."
        raise UsageError(f"Any of these may be the solution: {listed(each.place for each in choices)}. {advice}")
    return choices[0]
