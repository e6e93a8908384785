"""Java submissions."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from grader.languages.locating import choose
from grader.languages.runner import Located, Runner
from grader.model.assignment import Assignment, Entry
from grader.model.submission import Submission
from grader.model.text import decode

if TYPE_CHECKING:
    from grader.sandbox import Isolation


def locate(submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
    asked = {name.rpartition(".")[2] for name in assignment.api}

    def defines(path: str) -> int:
        # A guess that only ranks files, and needs no JDK: a name with a space before it and a bracket after it.
        words = decode(submission.files[path][: 2**20]).replace("(", " ( ").split()
        return len(asked.intersection(word for word, after in pairwise(words) if after == "("))

    return choose(submission.files, entry.file, len(asked), defines)


def runner(assignment: Assignment, entry: Entry, isolation: "Isolation") -> Runner:
    from grader.languages.java.running import JavaRunner

    return JavaRunner(assignment, entry, isolation)


def play_command(source: Path, entry: Entry, folder: Path) -> list[str]:
    from grader.languages.java import jdk

    found = jdk.find()
    found.compile(sorted(source.rglob("*.java")), folder)
    return [found.java, "-Xss64m", "-Dfile.encoding=UTF-8", "-cp", str(folder), entry.name]
