"""The files that a submission is built from, and those in its working folder."""

import sys
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.model.submission import Submission
from grader.model.text import decode, describe_left_out, format_size

_MIN_OWN_BYTES = 2 * 2**20  # for the student's own files, however little a case may write


class FilesWithNotes(NamedTuple):
    files: dict[str, bytes]
    notes: tuple[str, ...]  # about the student's files that are not among them


def files_in(submission: Submission, folder: str) -> dict[str, bytes]:
    """Return the files in and below `folder`, by their paths from it. It ends in a slash, or is "" for the top."""
    return {name.removeprefix(folder): data for name, data in submission.files.items() if name.startswith(folder)}


def files_beside(submission: Submission, path: str) -> dict[str, bytes]:
    """Return the files in and below the folder that has `path`, by their paths from that folder."""
    return files_in(submission, path.removesuffix(PurePosixPath(path).name))


def with_provided(own: Mapping[str, bytes], provided: Mapping[str, bytes]) -> FilesWithNotes:
    """Lay the course's `provided` files over the student's `own`, with a note on each that the student changed."""
    files = {name: own[name] for name in _not_replaced(own, provided)} | dict(provided)
    changed = [name for name in provided if name in own and not is_same_text(own[name], provided[name])]
    return FilesWithNotes(files, tuple(map(replaced_note, changed)))


def replaced_note(name: str) -> str:
    return f"Your {name} differs from the one that the course provides. The course's was used."


def is_same_text(one: bytes, other: bytes) -> bool:
    """Return whether two files have the same words, whatever their encodings, line ends and spacing."""
    return one == other or decode(one).split() == decode(other).split()


def working_files(own: Mapping[str, bytes], given: Mapping[str, bytes], disk_limit: int) -> FilesWithNotes:
    """Return a case's working folder: the `given` files, and the student's `own` that fit in the limit.

    The smallest are taken first. The notes name those that were left out.
    """
    files = dict(given)
    limit = max(disk_limit, _MIN_OWN_BYTES)
    room = limit
    too_large = []
    misnamed = []
    for name in sorted(_not_replaced(own, given), key=lambda name: (len(own[name]), name)):
        if not can_be_created(name):
            misnamed.append(name)
        elif len(own[name]) > room:
            too_large.append(name)
        else:
            files[name] = own[name]
            room -= len(own[name])
    notes = []
    if too_large:
        reason = f"The working folder holds up to {format_size(limit)} of your own files"
        notes.append(f"{reason}, so {describe_left_out(too_large)}.")
    if misnamed:
        notes.append(f"Windows forbids some characters in the names of files, so {describe_left_out(misnamed)}.")
    return FilesWithNotes(files, tuple(notes))


def _not_replaced(own: Mapping[str, bytes], given: Mapping[str, bytes]) -> list[str]:
    """Return the student's files that do not have the path of a given file or folder, nor lie below a given file."""
    taken = {*given, *(str(folder) for name in given for folder in PurePosixPath(name).parents)}
    below = tuple(f"{name}/" for name in given)
    return [name for name in own if name not in taken and not name.startswith(below)]


def can_be_created(name: str) -> bool:
    """Return whether this system allows the characters of a file's name."""
    return sys.platform != "win32" or not any(character < " " or character in '<>:"|?*' for character in name)
