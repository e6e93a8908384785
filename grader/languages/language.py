"""What a language provides. docs/contributors/extending.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from enum import Flag, auto
from pathlib import Path
from typing import ClassVar, NamedTuple

from grader.languages.packages import installed_versions
from grader.languages.toolchains import Tool
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Entry, RunSettings
from grader.model.errors import UsageError
from grader.model.submission import Build, Submission
from grader.model.terms import RuleWords, Terms
from grader.protocol.instance import Instance
from grader.protocol.programs import ProgramInstance
from grader.sandbox import Isolation, Sandbox


class Feature(Flag):
    """What a language can do besides running programs. An assignment that needs more is refused as it loads."""

    CALLS = auto()  # Its harness speaks docs/contributors/protocol.md.
    KEYWORDS = auto()  # Arguments can be passed by name.
    SYNTAX = auto()  # A build has the functions, calls and imports that rules read.
    SCRIPTS = auto()  # Evidence can run a script beside a submission.
    MUTANTS = auto()
    DOCTESTS = auto()  # Its harness can `execute` a statement of Python.
    SUITES = auto()  # Its framework can run a course's tests on it.
    PROXIES = auto()  # Its objects can be used from Python as if they were there.
    NATIVE = auto()  # A case can name another program of the build, and have a crash traced or its memory checked.
    STUDENT_TESTS = auto()  # It runs a student's tests on a solution that they cannot read.


class Located(NamedTuple):
    """The file of a submission that holds the entry."""

    path: str
    rank: tuple[int, ...]  # The lowest wins, between languages too.
    notes: tuple[str, ...]


class Mutant(NamedTuple):
    line: int
    before: str  # the lines that change
    after: str
    text: str  # the whole file


class Sample(NamedTuple):
    """A submission for `grader doctor`, with the two functions that `engine/selftest.py` describes."""

    entry: str
    source: str


class Runner(ABC):
    """Starts instances of the submission that it built last. Each slot may be used by a thread of its own."""

    sandbox: Sandbox

    @abstractmethod
    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        """Build the submission whose entry is at `path`.

        Any trial load uses `typical`, the settings of a usual case.
        """

    def build_without_entry(self, submission: Submission, problem: str) -> None:  # noqa: B027  (see `needs_entry`)
        """Prepare a submission whose entry is missing or does not build, for a framework that does not need that."""

    @abstractmethod
    def start_program(self, run: RunProgram, conditions: RunSettings, slot: int) -> ProgramInstance:
        """Start the submission as a program."""

    def why_cannot_run(self, run: RunProgram, conditions: RunSettings) -> str:
        """Return why the build has not made the program of `run`, if it has not. Needs `Feature.NATIVE`."""
        return ""

    def start(self, conditions: RunSettings, slot: int) -> AbstractContextManager[Instance]:
        """Load the submission for calls. Needs `Feature.CALLS`."""
        raise UsageError("In this language, only the program can be run: its functions cannot be called.")

    def start_script(self, source: str, stdin: str, conditions: RunSettings, slot: int) -> ProgramInstance:
        """Start a script of the assignment's, which may load the submission. Needs `Feature.SCRIPTS`."""
        raise NotImplementedError

    def close(self) -> None:
        self.sandbox.close()


class Language(ABC):
    """One programming language. A package registers a subclass in the entry-point group `rungrader.languages`."""

    features: ClassVar[Feature] = Feature(0)
    terms: ClassVar[Terms] = Terms()
    rule_words: ClassVar[RuleWords] = RuleWords()
    keys: ClassVar[tuple[str, ...]] = ()  # of assignment.yaml, which have an effect only in some languages
    debian_packages: ClassVar[Mapping[str, str]] = {}  # that it needs, each with a program that it installs
    github_steps: ClassVar[str] = ""  # that install it in a workflow
    sample: ClassVar[Sample | None] = None
    framework_name: ClassVar[str] = "pytest"  # that its suites are written for, as in `grader.frameworks.FRAMEWORKS`

    def entry_file(self, name: str) -> str:
        """Return the file that `name` means under `entry`. Raises `ValueError`, saying what is expected, if none."""
        return name

    def common_names(self) -> Collection[str]:
        """Return the names of everyday library calls, among which a misspelt name in a rule is looked for."""
        return ()

    def libraries_have(self, name: str, assignment: Assignment) -> bool:
        """Return whether a library that the code can use may have this dotted name. If in doubt, return True."""
        return True

    def check_installed(self) -> None:  # noqa: B027  (not every language needs a program)
        """Raise `GraderError` if this machine lacks a program that the language needs."""

    def tool_versions(self, assignment: Assignment, entry: Entry) -> str:
        """Return a text that changes with the programs that build and run the code. It is part of cache keys."""
        return installed_versions(assignment.packages)

    def toolchain(self, assignment: Assignment, entry: Entry) -> list[Tool]:
        """Return the programs that a platform must install, in the versions that this machine has."""
        return [Tool(program, program, package) for package, program in self.debian_packages.items()]

    def files_for_platforms(self, assignment: Assignment) -> dict[str, bytes]:
        """Return the files, other than Python packages, that a hosted bundle must carry in its `lib`."""
        return {}

    def own_names(self, assignment: Assignment, entry: Entry) -> tuple[str, ...]:
        """Return the names, as of Java classes, that students must define even if provided code has them too.

        They come from the reference, so a student bundle stores them.
        """
        return ()

    def template_of(self, source: str) -> str:
        """Return a source file with only its declarations, as a template for `grader new --from`."""
        raise NotImplementedError

    @abstractmethod
    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
        """Return the file of the submission that is this entry, or None if it has none."""

    @abstractmethod
    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner:
        """Return a new runner, with a sandbox of its own, for submissions in this language."""

    @abstractmethod
    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        """Return the command that runs the trusted program in `source` with no sandbox. It may build in `folder`."""

    def typed_command(self, entry: Entry) -> tuple[str, ...]:
        """Return the words with which a student starts the program, if there are any, for messages."""
        return entry.run

    def source_root(self, path: str, entry: Entry) -> str:
        """Return the folder for provided files if the entry is at `path`. It ends in a slash, or is "" for the top."""
        folder = path.rpartition("/")[0]
        package = entry.file.rpartition("/")[0]
        if package and f"/{folder}".endswith(f"/{package}"):
            return folder.removesuffix(package)
        return f"{folder}/" if folder else ""

    def mutants(self, text: str, lines: Collection[int], assignment: Assignment) -> Iterator[Mutant]:
        """Yield small changes to the functions that start on `lines`, or to all of `text`. Needs `Feature.MUTANTS`."""
        raise NotImplementedError
