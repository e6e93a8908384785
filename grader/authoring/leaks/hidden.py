"""Hidden tests, their inputs and answers, and their drivers, in a student bundle."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from grader.authoring.leaks.snippets import BundleIndex, function_snippets, normalize, report_copies
from grader.authoring.leaks.yaml_cases import read_yaml_cases
from grader.groups.kind import LoadedAssignment
from grader.model.assignment import BUNDLE_FOLDER, HIDDEN_FOLDER
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.storage.assignment_files import read_provided_files
from grader.visibility.files import is_source
from grader.visibility.folder import STAFF_FILES, hidden_files

_PATH = re.compile(r"[\w./+-]+")
_BETWEEN_COMMANDS = re.compile(r"&&|[;\n]")
_MAX_GROWTH = 8  # how many times larger a file may be with its white space


def find_leaks(assignment: LoadedAssignment, bundle: BundleIndex, public_files: Collection[str]) -> Iterator[Problem]:
    """Yield a problem for each hidden case's file, test, text or driver that the bundle holds."""
    yield from _shared_case_files(assignment, bundle)
    yield from _copied_secrets(assignment, bundle, public_files)
    yield from _linked_secrets(assignment, bundle)
    yield from _copied_yaml_cases(assignment, bundle)
    yield from _hidden_drivers(assignment)


def _shared_case_files(assignment: LoadedAssignment, bundle: BundleIndex) -> Iterator[Problem]:
    """Yield a problem for each hidden group whose case files a public group's folder or pattern takes in.

    A hidden group that has all of a public group's files only runs them again, so those do not count.
    """
    groups = [(group, set(group.kind.needs.files)) for group in assignment.groups]
    public = [names for group, names in groups if not group.hidden]
    for group, names in groups:
        if group.hidden and group.kind.needs.files_hold_cases:
            own = names.difference(*(each for each in public if each <= names))
            if found := sorted(name for name in own if f"{BUNDLE_FOLDER}/{name}" in bundle.texts):
                text = f"The bundle would give away {found[0]}, of this hidden group. Move its files to hidden/."
                yield Problem(group.where, text)


def _copied_secrets(
    assignment: LoadedAssignment, bundle: BundleIndex, public_files: Collection[str]
) -> Iterator[Problem]:
    """Yield a problem for each copy in the bundle of a hidden file, or of a hidden test's body.

    What a public group has as well is no secret. But a test is public only as code, and not in a data file.
    """
    named = {name for group in assignment.groups if group.hidden for name in group.kind.needs.files}
    secret_files = named | {f"{HIDDEN_FOLDER}/{name}" for name in hidden_files(assignment)}
    public = {f"{BUNDLE_FOLDER}/{name}" for name in public_files}
    public_code = set(filter(is_source, public))
    largest = max(map(len, bundle.texts.values()), default=0)
    for name in sorted(secret_files | set(filter(is_source, public_files))):
        path = assignment.folder / name
        if not path.is_file() or path.stat().st_size > _MAX_GROWTH * largest:
            continue
        data = path.read_bytes()
        secrets = {
            f"the hidden test `{each.name}`": each.text
            for each in function_snippets(name, data)
            if "assert" in each.text
        }
        if name in secret_files:
            secrets["this file, which is for hidden cases"] = normalize(decode(data))
        for what, text in secrets.items():
            found = bundle.files_with_text(text)
            if found.isdisjoint(public_code if is_source(name) else public):
                yield from report_copies(Location(str(path)), what, found)


def _linked_secrets(assignment: LoadedAssignment, bundle: BundleIndex) -> Iterator[Problem]:
    """Yield a problem for each file of the bundle that a link takes from what any assignment keeps for staff.

    The search for copies would miss a short file, notes, and another assignment's files.
    """
    folders = {assignment.folder, *(path.parent for path in assignment.folder.parent.glob("*/assignment.yaml"))}
    references = [assignment.reference.parent, *assignment.reference.parent.glob("*")]
    for_staff = [*references, *(folder / name for folder in folders for name in (HIDDEN_FOLDER, *STAFF_FILES))]
    in_cases = [name.removeprefix(f"{BUNDLE_FOLDER}/") for name in bundle.texts if name.startswith(f"{BUNDLE_FOLDER}/")]
    origins = {assignment.folder / name.replace(".py.txt", ".py"): for_staff for name in in_cases}
    # Of the assignments' folders, a template may link only to the data and the code that students get whole.
    given = {(assignment.folder / name).resolve() for name in in_cases if assignment.is_handed_to_code(name)}
    for folder in (assignment.template, *(assignment.template / entry.language for entry in assignment.entries)):
        for path in (folder / name for name in bundle.texts):
            origins[path] = for_staff if path.resolve() in given else [*for_staff, *folders]
    for path, secrets in origins.items():
        if path.is_file() and any(path.resolve().is_relative_to(secret.resolve()) for secret in secrets):
            text = f"A link would give away {path.resolve()}, which is for staff. If students may read it, use a copy."
            yield Problem(Location(str(path)), text)


def _copied_yaml_cases(assignment: LoadedAssignment, bundle: BundleIndex) -> Iterator[Problem]:
    """Yield a problem for each copy in the bundle of a case of hidden.yaml that public.yaml does not have too."""
    path = assignment.folder / "hidden.yaml"
    for case in read_yaml_cases(path):
        found = bundle.files_with_text(normalize(case.text))
        if f"{BUNDLE_FOLDER}/public.yaml" not in found:
            yield from report_copies(Location(str(path), case.line), "this hidden case", found)


def _hidden_drivers(assignment: LoadedAssignment) -> Iterator[Problem]:
    """Yield a problem for each provided source file that only the commands of hidden cases run or compile."""
    public_commands = [case.command for case in read_yaml_cases(assignment.folder / "public.yaml")]
    public_commands += [word for entry in assignment.entries for word in entry.run]
    public = _paths_in(" ".join(public_commands))
    hidden = _paths_in(" ".join(case.command for case in read_yaml_cases(assignment.folder / "hidden.yaml"))) - public
    steps = [_paths_in(step) for entry in assignment.entries for step in _BETWEEN_COMMANDS.split(entry.build)]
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


def _paths_in(command: str) -> set[str]:
    """Return the words of a shell command that may be paths, without any leading `./`."""
    return {word.removeprefix("./") for word in _PATH.findall(command) if not word.startswith("-")}
