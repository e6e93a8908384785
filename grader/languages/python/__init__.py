"""Python submissions."""

import re
import sys
from pathlib import Path

from grader.languages.locating import choose
from grader.languages.python.runner import PythonRunner as runner
from grader.languages.runner import Located
from grader.model.assignment import Assignment, Entry
from grader.model.submission import Submission
from grader.model.text import decode

__all__ = ["locate", "play_command", "runner"]


def locate(submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
    asked = {name.partition(".")[0] for name in assignment.api}

    def defines(path: str) -> int:
        # A guess that only ranks files: they may not even parse.
        naming = re.findall(r"^[ \t]*(?:def|class|from .* import) (.*)", decode(submission.files[path][: 2**20]), re.M)
        return len(asked.intersection(re.findall(r"\w+", " ".join(line.partition("(")[0] for line in naming))))

    return choose(submission.files, entry.name, len(asked), defines)


def play_command(source: Path, entry: Entry, folder: Path) -> list[str]:
    return [sys.executable, "-B", str(source / entry.name)]
