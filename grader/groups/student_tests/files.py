"""Finding a student's test files. The versions of each are ranked as those of the entry are."""

import posixpath
import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.languages import locator
from grader.languages.locator import BY_CONTENT, RENAMED, FileCandidate
from grader.languages.templates import Template
from grader.model.text import decode

# What browsers, file managers and Canvas add to a name.
_COPY_MARKS = re.compile(
    r"^Copy of |^(?!test)[a-z]+(?:_late)?_\d+_\d+_|(?: ?\(\d{1,6}\)|-\d{1,6}| - Copy| copy(?: \d{1,6})?){1,4}(?=\.)",
    re.IGNORECASE,
)
_FUNCTION = re.compile(r"\b(?:def|void) +(\w+)")


class FileNames(NamedTuple):
    original: str  # which the versions of one file share
    to_run: str  # under which its framework can load it


class ChosenFiles(NamedTuple):
    paths: Mapping[str, str]  # the path that each file should have, by the one that it has
    notes: tuple[str, ...]


def find_tests(paths: Collection[str], patterns: Collection[str], suffix: str) -> dict[str, FileNames]:
    """Return every file that fits a pattern, or would if it had not been renamed."""
    longest_first = sorted(patterns, key=len, reverse=True)
    found = {}
    for path in paths:
        if locator.has_suffix(path, [suffix]):
            fits = (_match_pattern(path, pattern, suffix) for pattern in longest_first)
            if names := next(filter(None, fits), None):
                found[path] = names
    return found


def choose_tests(files: Mapping[str, bytes], patterns: Collection[str], suffix: str, template: Template) -> ChosenFiles:
    """Return the student's test files to run: of each, the best among its copies, backups and renamed versions."""
    found = find_tests(files, patterns, suffix)
    versions: dict[str, list[FileCandidate]] = {}
    for path, names in found.items():
        likeness = min(locator.name_likeness(posixpath.basename(path), PurePosixPath(names.original)), RENAMED)
        if posixpath.basename(path) == names.to_run or not template.has_other_use(path, names.original):
            candidate = FileCandidate(
                path, likeness, unfinished=template.is_unfinished(path, files[path]), is_test=True
            )
            versions.setdefault(names.original.lower(), []).append(candidate)

    paths: dict[str, str] = {}
    notes: list[str] = []
    outer, subjects = locator.outer_folder(files), locator.folder_subjects(files)
    backups = {
        path for path in found if locator.is_backup_folder(posixpath.dirname(path.removeprefix(outer)), subjects)
    }
    for remaining in versions.values():
        original = found[remaining[0].path].original
        remaining = _mark_earlier_versions(files, remaining, outer, subjects)
        while remaining:
            best = locator.best_candidate(files, original, 0, remaining).path
            functions = _function_names(files[best])
            copies = [
                each
                for each in remaining
                if each.path == best
                or posixpath.basename(each.path) != found[each.path].to_run
                or each.unfinished
                or each.path in backups
                # A namesake in another package has other tests.
                or _mostly_overlap(functions, _function_names(files[each.path]))
            ]
            remaining = [each for each in remaining if each not in copies]
            paths[best] = posixpath.join(posixpath.dirname(best), found[best].to_run)
            if len(copies) > 1 or paths[best] != best:
                notes += locator.best_candidate(files, original, 0, copies).notes
    # A file that is run under another's name takes its place.
    taken = {new for old, new in paths.items() if old != new}
    return ChosenFiles({old: new for old, new in paths.items() if old not in taken}, tuple(notes))


def _mark_earlier_versions(
    files: Mapping[str, bytes], versions: list[FileCandidate], outer: str, subjects: set[str]
) -> list[FileCandidate]:
    """Mark as unfinished each version whose functions are only some of another's, unless that is a backup."""
    functions = {each.path: _function_names(files[each.path]) for each in versions}
    current = [
        names for path, names in functions.items() if not locator.is_backup_folder(path.removeprefix(outer), subjects)
    ]
    return [
        each._replace(unfinished=each.unfinished or any(functions[each.path] < names for names in current))
        for each in versions
    ]


def _match_pattern(path: str, pattern: str, suffix: str) -> FileNames | None:
    """Return a file's original name and its name to run, if it fits `pattern` but for a copy's marks.

    A misspelt name fits too, if the pattern is a plain, distinctive file name. Return None for any other file.
    """
    folder, name = posixpath.split(path)
    plain = name[: name.lower().rindex(suffix)] + suffix
    original = _COPY_MARKS.sub("", plain)
    for each in (plain, original):
        if fnmatchcase(f"/{folder}/{each}".lower(), f"*/{pattern}".lower()):
            return FileNames(original, each[: -len(suffix)].replace(".", "_") + suffix)  # A dot would name a package.
    wanted = PurePosixPath(pattern)
    is_distinct = not re.search(r"[*?[]", pattern) and wanted.stem.lower() not in ("test", "tests")
    if is_distinct and locator.name_likeness(name, wanted) < BY_CONTENT:
        return FileNames(wanted.name, wanted.name)
    return None


def _function_names(data: bytes) -> set[str]:
    """Return the names of the functions or void methods in a Python or Java test file."""
    return set(_FUNCTION.findall(decode(data)))


def _mostly_overlap(one: set[str], other: set[str]) -> bool:
    """Return whether two sets share at least half of the smaller one."""
    return 2 * len(one & other) >= min(len(one), len(other))
