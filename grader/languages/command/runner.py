"""Building and running a submission with the assignment's own commands."""

import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.languages.command import compilers, jvms, leftovers, ownership, tools
from grader.languages.command.programs import BuildFolder, CommandProgram
from grader.languages.data_copies import with_data_copies
from grader.languages.files import files_in, with_provided
from grader.languages.language import Runner
from grader.languages.locator import is_other_version
from grader.languages.python import bytecode, environment, modules
from grader.model.actions import RunProgram
from grader.model.api import Api
from grader.model.assignment import Assignment, Entry, Limits, RunSettings
from grader.model.errors import GraderError
from grader.model.submission import Build, Submission
from grader.model.text import decode
from grader.protocol.programs import ProgramInstance, may_hide_typing
from grader.sandbox import Isolation, Launch, Sandbox, SandboxConfig
from grader.storage.assignment_files import read_data_files, read_hidden_sources, read_provided_files

SHELL = ("cmd", "/c") if sys.platform == "win32" else ("sh", "-c")
_BUILD_LIMITS = Limits(time=60, memory=2 * 2**30)
_ROOM_TO_BUILD = 192 * 2**20
_HEADER_LINES = 20
_NO_SECOND_BUILD = (
    "Your code does not compile with the hidden tests. Check that it defines all that the statement asks for, "
    "with the same names and types."
)
_ONLY_SANITIZED = (
    "`memcheck` needs the program without `-fsanitize` and `-static`, and it could not be built so. "
    "Call the compiler by its plain name, such as `gcc`, or remove those options."
)
EMPTY_MODULE = "_program"  # Python's harness needs an entry module, so it gets an empty one.


class _BuildOutput(NamedTuple):
    """A working folder after a build command."""

    files: dict[str, bytes]
    problem: str = ""
    errors: str = ""  # that the command printed, though it succeeded


class CommandRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        tools.check_installed(entry)
        self.assignment = assignment
        self._entry = entry
        self._data = read_data_files(assignment)
        self._provided = read_provided_files(assignment)
        self._hidden_sources = read_hidden_sources(assignment, entry)
        self._built: dict[bool, _BuildOutput] = {}  # by whether it is for hidden cases
        self._handed_in: dict[str, bytes] = {}
        self._inputs: dict[str, bytes] = {}  # of the first build
        self._folders: dict[tuple[bool, bool], BuildFolder] = {}  # by whether it is for hidden cases, and for Valgrind
        self._may_hide_typing = False
        course_files = {*self._provided, *self._data}
        self._may_have_driver = ownership.has_native_code([*course_files, *self._hidden_sources])
        self._needs_no_main = ownership.has_no_main(assignment.reference / entry.language, course_files)
        self._lock = threading.Lock()
        config = tools.sandbox_config(entry, tools.programs_used(assignment, entry))
        config = _with_harness(config) if assignment.has_suites else config
        self.sandbox = Sandbox(config, isolation._replace(capacity=isolation.capacity + _ROOM_TO_BUILD))
        self.submitted: list[str] = []  # the paths that were handed in

    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        """Run the entry's build for public cases and then any for hidden ones, and keep both working folders."""
        name, own = self._own_files(submission, path)
        own, left_out = leftovers.without_overrides(own, self._provided)
        files, notes = with_provided(own, self._provided)
        suffixes = (PurePosixPath(name).suffix or name, ".h", ".hpp")
        names = [each for each in (name, *files) if each.endswith(suffixes) and each not in self._provided]
        sources = {each: decode(files[each]) for each in names}
        given, copy_notes = with_data_copies(files | self._data, self._data, sources.values())
        notes += left_out + copy_notes
        self._inputs = given | {each: text.encode() for each, text in sources.items()} | self._data
        self._folders = {}
        self._may_hide_typing = may_hide_typing(decode(files[each]) for each in files if each.endswith(suffixes))
        self._handed_in = {each: data for each, data in own.items() if each not in (*sources, *self._provided)}
        self.sandbox.replace_staged({})  # Empty the stage of what the last submission needed.
        first = self._compile(self._entry.build, self._build_inputs())
        if problem := first.problem or self._why_not_made(self._entry.run[0], first):
            return Build(problem, notes, sources)
        self._built = {False: first, True: self._second_build(first)}
        staff_notes: tuple[str, ...] = ()
        if problem := self._built[True].problem:  # It quotes hidden sources.
            notes += (_NO_SECOND_BUILD,)
            staff_notes = (f"The build for hidden cases failed. {problem}",)
        self.submitted = [*submission.files, self._entry.file]
        if self.assignment.has_suites:
            _stage_harness(self.sandbox, self.assignment.api)
        header = "\n".join(sources[name].split("\n")[:_HEADER_LINES])
        return Build(notes=notes, staff_notes=staff_notes, sources=sources, header=header)

    def _own_files(self, submission: Submission, path: str) -> tuple[str, dict[str, bytes]]:
        """Return the entry's name and the student's files, by their paths from the folder in which the commands run."""
        wanted = PurePosixPath(self._entry.file)
        depth = len(wanted.parts) if PurePosixPath(path).parent.name == wanted.parent.name else 1
        name = "/".join(path.split("/")[-depth:])
        files = files_in(submission, path.removesuffix(name))
        if "*" not in self._entry.file:
            files[self._entry.file] = files.pop(name)
            name = self._entry.file
        if "*" in self._entry.build:  # It would link a backup's `main` too.
            backups = {each for each in files if each not in self._entry.build and is_other_version(each, files, name)}
            files = {each: data for each, data in files.items() if each not in backups}
        return name, files

    def _build_inputs(self) -> dict[str, bytes]:
        """Return the first build's files, without a handed-in copy of the program that it is to make."""
        program = self._entry.run[0].removeprefix("./")
        return {name: data for name, data in self._inputs.items() if name != program or not self._entry.build}

    def _second_build(self, first: _BuildOutput, slot: int = 0, for_valgrind: bool = False) -> _BuildOutput:
        """Build with the hidden sources, and return the working folder of hidden cases. Without any, return `first`."""
        if self._entry.hidden_build:
            return self._compile(self._entry.hidden_build, first.files | self._hidden_sources, slot, for_valgrind)
        if self._hidden_sources:
            files = self._build_inputs() | self._hidden_sources
            return self._compile(self._entry.build, files, slot, for_valgrind)
        return first

    def _compile(
        self, command: str, files: dict[str, bytes], slot_number: int = 0, for_valgrind: bool = False
    ) -> _BuildOutput:
        """Run a build command, if there is one, on `files`. Return the folder that it leaves, or why it failed."""
        if not command:
            return _BuildOutput(files)
        slot = self.sandbox.slot(slot_number)
        handed_in = {name: data for name, data in self._handed_in.items() if files.get(name) == data}
        script = leftovers.with_backdating(command, handed_in)
        script = compilers.with_wrappers(script, self.sandbox, self._may_have_driver, for_valgrind)
        launch = Launch((*SHELL, script), stdin="", reserves_addresses=True)
        with slot.start(launch, _BUILD_LIMITS, files) as process:
            ending = process.wait()
            output = b"".join(process.read_output()).decode(errors="replace").strip()
        if ending.exceeded:
            return _BuildOutput({}, "It does not compile.\nBuilding it took too much time, memory or space.")
        if ending.code:
            tools.check_failed_build(self._entry._replace(build=command), ending.code, output)
            return _BuildOutput({}, compilers.describe_build_failure(output, files, self._provided))
        errors = compilers.describe_build_failure(output, files, self._provided) if "error" in output else ""
        left = slot.read_all_files(_BUILD_LIMITS.disk)
        # The inputs were written within moments of each other, so their times would give another order on each run.
        unchanged = {name: data for name, data in files.items() if left.get(name) == data}
        return _BuildOutput(unchanged | left, errors=errors)

    def _why_not_made(self, program: str, built: _BuildOutput) -> str:
        """Return a message if the build did not make `program`, or left only the student's copy of it; else ""."""
        name = program.removeprefix("./")
        made = built.files.get(name, built.files.get(f"{name}.exe"))
        is_stale = bool(self._entry.build or self._entry.hidden_build) and made == self._handed_in.get(name)
        if tools.is_local(program) and (made is None or is_stale):
            return f"Building it did not make {program}.\n{built.errors}".strip()
        return ""

    def why_cannot_run(self, run: RunProgram, conditions: RunSettings) -> str:
        built = self._built[conditions.hidden]
        if built.problem or not run.command:
            return built.problem
        tools.check_installed(self._entry._replace(build="", hidden_build="", run=run.command))
        return self._why_not_made(run.command[0], built)

    def start_program(self, run: RunProgram, conditions: RunSettings, slot: int) -> ProgramInstance:
        command = run.command or self._entry.run
        if jvms.is_java(command) and (run.stdin or run.input_file):
            command = self._with_typing_agent(command)
        start = partial(CommandProgram, self.sandbox, slot, command, conditions)
        folder = self.folder(conditions.hidden)
        if not (run.memcheck and (folder.excludes_valgrind or folder.has_ubsan)):
            return start(run, folder)
        # A sanitizer and Valgrind each find faults that the other misses.
        plain = self._folder_for_valgrind(conditions.hidden, slot) if folder.excludes_valgrind else folder
        return start(replace(run, memcheck=False), folder, second_run=partial(start, run, plain))

    def folder(self, hidden: bool) -> BuildFolder:
        """Return the built working folder of hidden or of public cases, which knows who owns each file."""
        with self._lock:
            if (hidden, False) not in self._folders:
                course = self._provided | self._data | (self._hidden_sources if hidden else {})
                student = {name: data for name, data in self._inputs.items() if name not in course}
                owners = ownership.Owners(student, course, self._entry.file, self._needs_no_main)
                self._folders[hidden, False] = BuildFolder(self._built[hidden].files, owners, self._may_hide_typing)
            return self._folders[hidden, False]

    def _folder_for_valgrind(self, hidden: bool, slot: int) -> BuildFolder:
        """Return the working folder of a build without sanitizers. Raises `GraderError` if none can be made."""
        owners = self.folder(hidden).owners
        with self._lock:
            if (hidden, True) not in self._folders:
                built = self._compile(self._entry.build, self._build_inputs(), slot, for_valgrind=True)
                if hidden and not built.problem:
                    built = self._second_build(built, slot, for_valgrind=True)
                self._folders[hidden, True] = BuildFolder(built.files, owners, self._may_hide_typing)
            folder = self._folders[hidden, True]
        if folder.excludes_valgrind or not folder.files:
            raise GraderError(_ONLY_SANITIZED)
        return folder

    def _with_typing_agent(self, command: jvms.Command) -> jvms.Command:
        """Return a `java` command with the agent that feeds input a line at a time, if that can be built."""
        with self._lock:
            agent = jvms.typing_agent(command[0])
        if not agent:
            return command
        self.sandbox.add_staged({"typing.jar": agent})
        return jvms.with_options(command, f"-javaagent:{self.sandbox.stage / 'typing.jar'}")


def _with_harness(config: SandboxConfig) -> SandboxConfig:
    """Return `config`, extended by what Python's harness needs, so that a Python suite can start the program."""
    python = environment.sandbox_config([], serves_proxies=True)
    variables, readable = {**python.environment, **config.environment}, (*python.readable, *config.readable)
    return config._replace(environment=variables, readable=readable, preload=python.preload)


def _stage_harness(sandbox: Sandbox, api: Api) -> None:
    """Replace the files on the sandbox's stage with the empty module and an interpreter."""
    empty = modules.compile_module(f"{EMPTY_MODULE}.py", "", str(sandbox.stage))
    sandbox.replace_staged({"for-calls": bytecode.pack(EMPTY_MODULE, {EMPTY_MODULE: empty}, api, [])})
    environment.stage_interpreter(sandbox.stage)
