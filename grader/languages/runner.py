"""What a language provides."""

import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from grader.languages.conversation import Conversation
from grader.model.assignment import Assignment, Case, Entry
from grader.model.notes import left_out_names
from grader.model.observation import Observation
from grader.model.submission import Build, Submission
from grader.model.text import size
from grader.sandbox import Isolation, Sandbox

_LEAST_ROOM = 2 * 2**20  # for the student's own files, however little a case may write


class Located(NamedTuple):
    """The file of a submission that holds the entry."""

    path: str
    rank: tuple[int, ...]  # The lowest wins, between languages too.
    notes: tuple[str, ...]


class Runner(Protocol):
    """Runs cases against the submission that it built last."""

    sandbox: Sandbox

    def build(self, submission: Submission, path: str) -> Build: ...

    def run(self, case: Case, lane: int, hidden: bool) -> Observation:
        """May be called from one thread for each lane."""

    def converse(self, case: Case, lane: int, hidden: bool) -> AbstractContextManager[Conversation]:
        """A fresh copy with the case's limits and files, for calls that are not known beforehand."""

    def close(self) -> None: ...


class Language(Protocol):
    """A package under `languages`."""

    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None: ...

    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner: ...

    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        """How to run the trusted program in `source`, outside any sandbox. It may be built into `folder`."""


def beside(submission: Submission, path: str) -> dict[str, bytes]:
    """The files in and below the folder of `path`, by their names from there."""
    folder = path.removesuffix(PurePosixPath(path).name)
    return {name[len(folder) :]: data for name, data in submission.files.items() if name.startswith(folder)}


class WorkingFiles(NamedTuple):
    files: dict[str, bytes]
    notes: tuple[str, ...]  # about the student's files that are not among them


def working_files(own: Mapping[str, bytes], given: Mapping[str, bytes], disk_limit: int) -> WorkingFiles:
    """What is copied for every case: the assignment's files, and the student's own up to the limit, smallest first."""
    files = dict(given)
    limit = max(disk_limit, _LEAST_ROOM)
    room = limit
    too_large = []
    misnamed = []
    for name in sorted(_not_replaced(own, given), key=lambda name: (len(own[name]), name)):
        if not _can_be_created(name):
            misnamed.append(name)
        elif len(own[name]) > room:
            too_large.append(name)
        else:
            files[name] = own[name]
            room -= len(own[name])
    notes = []
    if too_large:
        notes.append(f"The working folder holds up to {size(limit)} of your own files, so {left_out_names(too_large)}.")
    if misnamed:
        notes.append(f"Windows forbids some characters in the names of files, so {left_out_names(misnamed)}.")
    return WorkingFiles(files, tuple(notes))


def _not_replaced(own: Mapping[str, bytes], given: Mapping[str, bytes]) -> list[str]:
    """The student's files that neither have the name of a given file or folder, nor lie below a given file."""
    taken = {*given, *(str(folder) for name in given for folder in PurePosixPath(name).parents)}
    below = tuple(f"{name}/" for name in given)
    return [name for name in own if name not in taken and not name.startswith(below)]


def _can_be_created(name: str) -> bool:
    return sys.platform != "win32" or not any(character < " " or character in '<>:"|?*' for character in name)
