"""Hidden tests, their inputs and answers, and their drivers, in a student bundle."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from grader.authoring.leaks.code import Bundle, functions, squeezed
from grader.authoring.leaks.written import written_cases
from grader.model.assignment import BUNDLE_FOLDER, HIDDEN_FOLDER, Assignment
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.storage.assignment_files import read_provided_files
from grader.visibility.files import is_source
from grader.visibility.folder import hidden_files

_PATH = re.compile(r"[\w./+-]+")
_BETWEEN_COMMANDS = re.compile(r"&&|[;\n]")
_MAX_GROWTH = 8  # how many times larger a file may be with its white space


def leaks(assignment: Assignment, bundle: Bundle, public_files: Collection[str]) -> Iterator[Problem]:
    public = {f"{BUNDLE_FOLDER}/{name}" for name in public_files}
    yield from _files_of_cases(assignment, bundle)
    yield from _copies(assignment, bundle, public_files, public)
    yield from _written_cases(assignment, bundle)
    yield from _drivers(assignment)


def _files_of_cases(assignment: Assignment, bundle: Bundle) -> Iterator[Problem]:
    """A public group's folder or pattern may take in a hidden group's files. The reverse only runs them again."""
    groups = [(group, set(group.kind.needs.files)) for group in assignment.groups]
    public = [names for group, names in groups if not group.hidden]
    for group, names in groups:
        if group.hidden and group.kind.needs.files_hold_cases:
            own = names.difference(*(each for each in public if each <= names))
            if found := sorted(name for name in own if f"{BUNDLE_FOLDER}/{name}" in bundle.texts):
                text = f"The bundle would give away {found[0]}, of this hidden group. Move its files to hidden/."
                yield Problem(group.where, text)


def _copies(
    assignment: Assignment, bundle: Bundle, public_files: Collection[str], public: set[str]
) -> Iterator[Problem]:
    """What a public group has as well is no secret. But a test is public only as code, and not in a data file."""
    named = {name for group in assignment.groups if group.hidden for name in group.kind.needs.files}
    secret_files = named | {f"{HIDDEN_FOLDER}/{name}" for name in hidden_files(assignment)}
    public_code = set(filter(is_source, public))
    largest = max(map(len, bundle.texts.values()), default=0)
    for name in sorted(secret_files | set(filter(is_source, public_files))):
        path = assignment.folder / name
        if not path.is_file() or path.stat().st_size > _MAX_GROWTH * largest:
            continue
        data = path.read_bytes()
        secrets = {
            f"the hidden test `{each.name}`": each.text for each in functions(name, data) if "assert" in each.text
        }
        if name in secret_files:
            secrets["this file, which is for hidden cases"] = squeezed(decode(data))
        for what, text in secrets.items():
            found = bundle.files_with_text(text)
            if found.isdisjoint(public_code if is_source(name) else public):
                yield from _problems(path, 0, found, what)


def _written_cases(assignment: Assignment, bundle: Bundle) -> Iterator[Problem]:
    path = assignment.folder / "hidden.yaml"
    for case in written_cases(path):
        found = bundle.files_with_text(squeezed(case.text))
        if f"{BUNDLE_FOLDER}/public.yaml" not in found:
            yield from _problems(path, case.line, found, "this hidden case")


def _problems(path: Path, line: int, found: set[str], what: str) -> Iterator[Problem]:
    for name in sorted(found):
        yield Problem(Location(str(path), line), f"The bundle's {name} would give away {what}. Remove it from there.")


def _drivers(assignment: Assignment) -> Iterator[Problem]:
    """Yield the provided files that only the commands of hidden cases lead to."""
    public, hidden = (
        {word for case in written_cases(assignment.folder / name) for word in _paths(case.command)}
        for name in ("public.yaml", "hidden.yaml")
    )
    public |= {word for entry in assignment.entries for word in _paths(" ".join(entry.run))}
    hidden -= public
    steps = [_paths(step) for entry in assignment.entries for step in _BETWEEN_COMMANDS.split(entry.build)]
    for_hidden = set[str]().union(*(step for step in steps if step & hidden and not step & public))
    for_public = set[str]().union(*(step for step in steps if step & public or not step & hidden))
    suffixes = {PurePosixPath(entry.file).suffix for entry in assignment.entries}
    for name in read_provided_files(assignment):
        path = PurePosixPath(name)
        is_for_hidden = name in hidden | for_hidden or path.with_suffix("").as_posix() in hidden
        if path.suffix in suffixes and is_for_hidden and name not in public | for_public:
            advice = "Move it to hidden/, and the command that compiles it to the entry's `hidden_build`."
            text = f"Only hidden cases use this file, but students get all that is provided. {advice}"
            yield Problem(Location(str(assignment.folder / assignment.provided / name)), text)


def _paths(command: str) -> set[str]:
    return {word.removeprefix("./") for word in _PATH.findall(command) if not word.startswith("-")}
