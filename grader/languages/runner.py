"""What a language provides."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from grader.languages.conversation import Conversation
from grader.model.assignment import Assignment, Case, Entry
from grader.model.observation import Observation
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Sandbox

_OWN_FILES = 2 * 2**20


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


def working_files(own: Mapping[str, bytes], given: Mapping[str, bytes]) -> dict[str, bytes]:
    """What is copied for every case: the assignment's data, and as many of the student's own small files as fit."""
    files, room = dict(given), _OWN_FILES
    for name, data in sorted(own.items(), key=lambda file: (file[0].count("/"), len(file[1])))[:50]:
        clashes = any(f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/") for other in files)
        if len(data) <= room and not clashes and name.isprintable() and not set(name) & set('<>:"|?*'):
            files[name] = data
            room -= len(data)
    return files
