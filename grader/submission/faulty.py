"""An assignment's faulty solutions: each is a whole solution, or a `change.diff` against the reference."""

from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from grader.model.assignment import Assignment
from grader.model.errors import Location, Problem
from grader.model.submission import Submission
from grader.model.text import decode
from grader.submission import diffs
from grader.submission.reader import read as read_submission

CHANGE, FAILS, HINT = "change.diff", "fails.txt", "hint.txt"


@dataclass(frozen=True)
class FaultySolution:
    name: str
    submission: Submission
    hint: str  # one sentence that describes the mistake, or ""
    fails: tuple[str, ...]  # the groups that must catch it, as fails.txt spells them
    warnings: tuple[Problem, ...] = ()


def folders(assignment: Assignment) -> list[Path]:
    """Return the folder of each faulty solution, in the order of their names."""
    return sorted(filter(Path.is_dir, (assignment.reference / "faulty").glob("[!._]*")))


def read(assignment: Assignment, folder: Path) -> FaultySolution:
    """Read the faulty solution in `folder`. Raise `AuthorError` if its diff does not apply."""
    submission = read_submission(folder)
    files = {path: data for path, data in submission.files.items() if path not in (CHANGE, FAILS, HINT)}
    diff = folder / CHANGE
    warnings = []
    if diff.is_file() and files:
        text = f"It has no effect: with {min(files)} in it, the folder is taken for a whole solution."
        warnings.append(Problem(Location(str(diff)), text))
    elif diff.is_file():
        files = _apply_to_reference(assignment, diffs.parse(diff.read_bytes(), str(diff)))
    hint = " ".join(_read_lines(folder / HINT))
    return FaultySolution(
        folder.name, submission._replace(files=files), hint, _read_lines(folder / FAILS), tuple(warnings)
    )


def _read_lines(path: Path) -> tuple[str, ...]:
    """Return a file's non-blank lines, stripped, or none if it does not exist."""
    lines = decode(path.read_bytes()).split("\n") if path.is_file() else []
    return tuple(line.strip() for line in lines if line.strip())


def _apply_to_reference(assignment: Assignment, changes: list[diffs.FileDiff]) -> dict[str, bytes]:
    """Apply a diff to the reference solution in the one language that it touches, and return that solution's files."""
    files = _reference_files(assignment)
    paths = list(files)
    languages: set[str] = set()
    for change in changes:
        old = _changed_path(change, paths) if change.old_name else ""
        new = _added_path(change, changes, paths, assignment.reference.name) if change.is_rename or not old else old
        languages.add(new.partition("/")[0])
        if len(languages) > 1:
            raise diffs.diff_error(change.where, "The diff changes two references. Make a faulty solution for each.")
        if old and old not in files:
            raise diffs.diff_error(change.where, f"The diff has removed {old} already. Make it again.")
        if new != old and new in files:
            raise diffs.diff_error(
                change.where, f"The diff adds {new}, which the reference has already. Make it again."
            )
        data = diffs.apply(change, files.pop(old, b""), old or new)
        if change.new_name:
            files[new] = data
    top = f"{languages.pop()}/"
    return {path.removeprefix(top): data for path, data in sorted(files.items()) if path.startswith(top)}


def _reference_files(assignment: Assignment) -> dict[str, bytes]:
    """Read the reference solutions in all languages, by paths that start with the language's folder."""
    files: dict[str, bytes] = {}
    for entry in assignment.entries:
        folder = assignment.reference / entry.language
        if folder.is_dir():
            files |= {f"{entry.language}/{path}": data for path, data in read_submission(folder).files.items()}
    return files


def _changed_path(change: diffs.FileDiff, paths: list[str]) -> str:
    """Return the one of the reference's `paths` that ends most like the changed file's. Raise `AuthorError` if unclear.

    A diff may be made from any folder. Both its names are tried, as either may be that of a copy, like main.py.orig.
    """
    for name in (change.old_name, change.new_name):
        lengths = {path: _common_suffix_length(name, path) for path in paths}
        found = [path for path, length in lengths.items() if length and length == max(lengths.values())]
        if len(found) > 1:
            raise diffs.diff_error(change.where, f"`{name}` may be {' or '.join(found)}. Write its whole path.")
        if found:
            return found[0]
    raise diffs.diff_error(change.where, f"The reference has no file `{change.old_name}`. Make the diff again.")


def _added_path(added: diffs.FileDiff, changes: list[diffs.FileDiff], paths: list[str], assignment_id: str) -> str:
    """Return where among the reference's `paths` a diff's new file belongs. Raise `AuthorError` if that is unclear.

    A file that the diff's `changes` edit shows how the folders correspond. Without one, the new file's path must.
    """
    known = [(other, _changed_path(other, paths)) for other in changes if other.old_name]
    languages = sorted({path.partition("/")[0] for path in paths})
    name = f"/{added.new_name}".rpartition(f"/reference/{assignment_id}/")[2]
    name = name.lstrip("/").removeprefix("b/").removeprefix("./")
    places = []
    for other, path in known:
        length = min(_common_suffix_length(other.new_name, path), path.count("/"))
        theirs = _drop_last_parts(other.new_name, length)
        if length and not other.is_rename and added.new_name.startswith(theirs):
            places.append(_drop_last_parts(path, length) + added.new_name.removeprefix(theirs))
    if name.partition("/")[0] in languages:
        places.append(name)
    if known or len(languages) == 1:
        places.append(f"{known[0][1].partition('/')[0] if known else languages[0]}/{name}")
    if not places or ".." in places[0].split("/"):
        example = f"{min(languages, default='python')}/{name.rpartition('/')[2]}"
        raise diffs.diff_error(added.where, f"Give this new file's path from the language's folder on, like {example}.")
    return places[0]


def _common_suffix_length(one: str, other: str) -> int:
    """Return how many of their last parts two paths share."""
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _drop_last_parts(path: str, length: int) -> str:
    """Return the path without its last `length` parts, ending in a slash unless nothing is left."""
    return "".join(f"{part}/" for part in path.split("/")[:-length])
