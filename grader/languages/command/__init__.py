"""Any other language, for cases that run the program: the assignment gives a build and a run command."""

import shutil
import subprocess
from pathlib import Path
from typing import ClassVar

from grader.languages.command import tools
from grader.languages.command.runner import SHELL, CommandRunner
from grader.languages.command.versions import toolchain_digest
from grader.languages.language import Feature, Language, Located, Runner
from grader.languages.locator import choose_entry, choose_folder
from grader.languages.templates import Template
from grader.languages.toolchains import Tool, installed_tools
from grader.model.assignment import Assignment, Entry
from grader.model.errors import GraderError
from grader.model.submission import Submission
from grader.sandbox import Isolation


class Commands(Language):
    """The language of any entry that gives its own `build` and `run` commands."""

    features = Feature.SUITES | Feature.NATIVE  # Its suites are in Python, and run the program.
    debian_packages: ClassVar = {"build-essential": "cc"}

    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
        template = Template(assignment, entry)
        if "*" in entry.file:
            return choose_folder(submission.files, entry.file, template)
        return choose_entry(submission.files, entry.file, asked=0, defines=lambda path: 0, template=template)

    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner:
        return CommandRunner(assignment, entry, isolation)

    def tool_versions(self, assignment: Assignment, entry: Entry) -> str:
        config = tools.sandbox_config(entry, tools.programs_used(assignment, entry))
        return f"{super().tool_versions(assignment, entry)} {toolchain_digest(config)}"

    def toolchain(self, assignment: Assignment, entry: Entry) -> list[Tool]:
        compiler = super().toolchain(assignment, entry)  # It links other languages, and traces crashes.
        return [*compiler, *installed_tools(tools.programs_used(assignment, entry))]

    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        shutil.copytree(source, folder, dirs_exist_ok=True)
        if entry.build and subprocess.run([*SHELL, entry.build], cwd=folder, check=False).returncode:
            raise GraderError(f"The reference in {source} does not build.")
        return [str(folder / word) if (folder / word).is_file() else word for word in entry.run]
