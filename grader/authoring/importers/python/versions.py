"""Finding a folder's versions of the student's code, and which of them are the reference and the starter."""

import re
from collections.abc import Iterator
from enum import Enum
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.authoring.importers.draft import ImportFlags, Version
from grader.authoring.importers.folder import Files, format_list, is_dotfile
from grader.authoring.importers.python.source import CODE_SUFFIXES
from grader.authoring.importers.python.suite import SuiteLayout, exercism_files
from grader.model.errors import UsageError
from grader.visibility.syntax import parse_file


class Role(Enum):
    """What a version is. The value has the words in a path that say so."""

    FAULTY = ("incorrect", "incomplete", "wrong", "bad", "buggy", "broken", "faulty", "partial")
    STARTER = ("starter", "template", "stub", "skeleton", "framework", "handout", "scaffold")
    SOLUTION = ("solution", "solutions", "reference")
    UNKNOWN = ()


class Versions(NamedTuple):
    entry: PurePosixPath
    reference: Version
    starter: Version | None
    others: tuple[Version, ...]
    paths: set[PurePosixPath]  # of all their files in the folder


class _Candidate(NamedTuple):
    origin: PurePosixPath  # its folder, or its file if it has no folder of its own
    role: Role
    entry: PurePosixPath  # from the source root; a notebook's may stand for a module's
    paths: dict[PurePosixPath, PurePosixPath]  # from the source root → in the folder
    is_in_place: bool = False  # The tests import it as the folder stands.

    def read(self, files: Files) -> Version:
        """Return this version of the code, with the contents that it has in the imported `files`."""
        return Version(str(self.origin), {relative: files[path] for relative, path in self.paths.items()})


def find_versions(files: Files, suite: SuiteLayout, submitted: list[PurePosixPath], flags: ImportFlags) -> Versions:
    """Find the versions of the `submitted` files. Raises `UsageError` unless exactly one is the solution."""
    found = [*_under_entry_name(files, suite, submitted), *_under_other_names(files, suite, submitted[0])]
    solutions = _select(Role.SOLUTION, flags.solution, found, files, submitted[0])
    starters = _select(Role.STARTER, flags.starter, found, files, submitted[0])
    unnamed = [each for each in found if each.role is Role.UNKNOWN and each not in starters]
    reference = _only(solutions or unnamed, files, "solution")
    if not reference:
        raise UsageError(f"Students write {submitted[0]}, but there is no solution. Name one with --solution.")
    path = reference.paths[reference.entry]
    if path.suffix in CODE_SUFFIXES and not parse_file(path.name, files[path]):
        raise UsageError(f"The solution, {path}, cannot be read as Python. Fix it.")

    starters = starters or [each for each in unnamed if each.is_in_place]
    starter = _only([each for each in starters if each != reference], files, "starter")
    solution = reference.read(files)
    others = [each.read(files) for each in found if each != starter]
    return Versions(
        entry=reference.entry,
        reference=solution,
        starter=starter.read(files) if starter else None,
        others=tuple(other for other in others if other.files != solution.files),
        paths={path for each in (*found, *solutions, *starters) for path in each.paths.values()},
    )


def role_of(path: PurePosixPath, entry: PurePosixPath) -> Role:
    """Return the role that the words of a path declare, ignoring those that the entry's own path has."""
    words = set(re.findall("[a-z]+", str(path).lower())) - set(re.findall("[a-z]+", str(entry).lower()))
    return next((role for role in Role if words.intersection(role.value)), Role.UNKNOWN)


def source_roots(files: Files, path: PurePosixPath) -> dict[PurePosixPath, PurePosixPath]:
    """Map each folder that has a file at `path`, as a module or as a notebook, to that file."""
    roots = {}
    for form in _forms(path):
        for file in files:
            if file.parts[-len(path.parts) :] == form.parts and not is_dotfile(file):
                roots[file.parents[len(path.parts) - 1]] = file
    return roots


def _forms(path: PurePosixPath) -> list[PurePosixPath]:
    """Return the path as a notebook if it is a module, or the reverse, and then the path itself."""
    suffixes = CODE_SUFFIXES if path.suffix in CODE_SUFFIXES else ()
    return [*(path.with_suffix(suffix) for suffix in suffixes if suffix != path.suffix), path]


def _select(
    role: Role, flag: str | None, found: list[_Candidate], files: Files, entry: PurePosixPath
) -> list[_Candidate]:
    """Return the version that a flag's value names, as a file or a folder. Without one, return all with this `role`."""
    if not flag:
        return [each for each in found if each.role is role]
    path = PurePosixPath(flag)
    for each in found:
        if path == each.origin or each.paths[each.entry] in (path, path / each.entry):
            return [each]
    form = entry.with_suffix(path.suffix)
    if path in files and form in _forms(entry):
        return [_Candidate(path, role, form, {form: path})]
    known = format_list(each.origin for each in found) or "none"
    raise UsageError(f"--{role.name.lower()} {flag} is no version of {entry}. Those that were found: {known}.")


def _only(choices: list[_Candidate], files: Files, what: str) -> _Candidate | None:
    """Return the first of the choices for the solution or the starter. Raises `UsageError` if their code differs."""
    if any(each.read(files).files != choices[0].read(files).files for each in choices):
        origins = format_list(each.origin for each in choices)
        raise UsageError(f"Any of these may be the {what}: {origins}. Name one with --{what}.")
    return choices[0] if choices else None


def _under_entry_name(files: Files, suite: SuiteLayout, submitted: list[PurePosixPath]) -> Iterator[_Candidate]:
    """Yield a version for each folder that has the entry.

    In a folder that it shares with the tests, it is only the `submitted` files and their packages. In a folder of its
    own, it is all the files but copies of the course's.
    """
    shared = {PurePosixPath(), suite.root, suite.root / "src", *(path.parent for path in suite.tests)}
    packages = {path.parts[0] for path in submitted if len(path.parts) > 1}
    forms = {form for path in submitted for form in _forms(path)}
    roots = source_roots(files, submitted[0])
    for root, entry_file in roots.items():
        entry = entry_file.relative_to(root)
        nested_roots = [other for other in roots if root in other.parents]
        paths = {entry: entry_file}
        for path in files:
            if path.is_relative_to(root) and not is_dotfile(path) and path not in suite.sources:
                relative = path.relative_to(root)
                is_own = root not in shared and not any(map(path.is_relative_to, nested_roots))
                is_course_copy = files.get(suite.root / relative) == files[path]
                if relative in forms or relative.parts[0] in packages or (is_own and not is_course_copy):
                    paths[relative] = path
        if root in shared:
            yield _Candidate(root / entry.parts[0], Role.UNKNOWN, entry, paths, is_in_place=True)
        else:
            yield _Candidate(root, role_of(root, PurePosixPath()), entry, paths)


def _under_other_names(files: Files, suite: SuiteLayout, entry: PurePosixPath) -> Iterator[_Candidate]:
    """Yield the versions that are one file: Exercism's example, ENTRY_solution.py and framework.py."""
    examples = [name for key in ("example", "exemplar") for name in exercism_files(files, suite.root, key)]
    if examples and suite.root / examples[0] in files:
        yield _Candidate(suite.root / examples[0], Role.SOLUTION, entry, {entry: suite.root / examples[0]})
    roles = {f"{entry.stem}_solution": Role.SOLUTION, "framework": Role.STARTER}
    for path in files:
        form = entry.with_suffix(path.suffix)
        is_beside_tests = path.parent in (suite.root, PurePosixPath())
        if is_beside_tests and path.stem in roles.keys() - {entry.stem} and form in _forms(entry):
            yield _Candidate(path, roles[path.stem], form, {form: path})
