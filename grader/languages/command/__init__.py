"""Any other language, for cases that run the program: the assignment gives a build and a run command."""

import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import ClassVar

from grader.languages.command import tools
from grader.languages.command.running import SHELL, CommandRunner
from grader.languages.language import Feature, Language, Located, Runner
from grader.languages.locating import choose
from grader.model.assignment import Assignment, Entry
from grader.model.errors import GraderError
from grader.model.submission import Submission
from grader.sandbox import Isolation


class Commands(Language):
    features = Feature.SUITES | Feature.NATIVE  # Its suites are in Python, and run the program.
    debian_packages: ClassVar = {"build-essential": "gcc"}

    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
        if "*" not in entry.file:
            return choose(submission.files, entry.file, 0, lambda path: 0)
        pattern = PurePosixPath(entry.file).name
        firsts: dict[PurePosixPath, str] = {}  # The first match in each folder stands for that folder.
        for path in submission.files:
            if fnmatch(PurePosixPath(path).name, pattern):
                firsts.setdefault(PurePosixPath(path).parent, path)
        candidates = {path: submission.files[path] for path in firsts.values()}
        found = choose(candidates, entry.file, 1, lambda path: 1, [PurePosixPath(path).suffix for path in candidates])
        if found and len(firsts) == 1:
            return found._replace(notes=())
        return found

    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner:
        return CommandRunner(assignment, entry, isolation, self)

    def tool_versions(self, assignment: Assignment, entry: Entry) -> str:
        programs = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime) for path in tools.installed(entry)]
        return repr((super().tool_versions(assignment, entry), programs))

    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        shutil.copytree(source, folder, dirs_exist_ok=True)
        if entry.build and subprocess.run([*SHELL, entry.build], cwd=folder, check=False).returncode:
            raise GraderError(f"The reference in {source} does not build.")
        return [str(folder / word) if (folder / word).is_file() else word for word in entry.run]
