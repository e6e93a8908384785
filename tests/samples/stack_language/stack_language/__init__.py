"""A language for rungrader that has no features: it can only run programs."""

from pathlib import Path

from grader.languages import Language, Located, Runner
from grader.languages.locator import choose_entry
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Entry, RunSettings
from grader.model.submission import Build, Submission
from grader.model.text import decode
from grader.protocol.programs import ProgramInstance
from grader.sandbox import Isolation, Launch, Sandbox, SandboxConfig
from grader.sandbox.child import PYTHON
from stack_language import interpreter

INTERPRETER = Path(interpreter.__file__)


class Stack(Language):
    def entry_file(self, name: str) -> str:
        if not name.endswith(".stack"):
            raise ValueError("a file name that ends in .stack")
        return name

    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
        return choose_entry(submission.files, entry.file, 0, lambda path: 0)

    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner:
        return StackRunner(isolation)

    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        return [*PYTHON, str(INTERPRETER), str(source / entry.file)]


class StackRunner(Runner):
    def __init__(self, isolation: Isolation) -> None:
        self.sandbox = Sandbox(SandboxConfig({}, readable=(INTERPRETER,)), isolation)
        self._files: dict[str, bytes] = {}

    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        text = decode(submission.files[path])
        self._files = {"program": text.encode()}
        for word in text.split():
            if not interpreter.is_word(word):
                return Build(f"{path} has the unknown word `{word}`.", sources={path: text})
        return Build(sources={path: text})

    def start_program(self, run: RunProgram, conditions: RunSettings, slot: int) -> ProgramInstance:
        launch = Launch((*PYTHON, str(INTERPRETER), "program"))
        return ProgramInstance(self.sandbox.slot(slot), launch, run, conditions, self._files)
