"""Building and running a submission with the assignment's own commands."""

import shlex
import sys
import threading
from pathlib import Path, PurePosixPath

from grader.languages.command import compilers, jvms, tools
from grader.languages.command.programs import CRASH_LIBRARY, CommandProgram
from grader.languages.files import below, with_provided
from grader.languages.language import Language, Runner
from grader.languages.programs import ProgramInstance
from grader.languages.python.suites import programs
from grader.languages.python.suites.testing import Testing
from grader.languages.suites import SuiteRun
from grader.languages.supplying import with_copies
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Conditions, Entry, Limits
from grader.model.submission import Build, Submission
from grader.model.suites import Suite
from grader.model.text import decode
from grader.sandbox import Isolation, Launch, Sandbox

SHELL = ("cmd", "/c") if sys.platform == "win32" else ("sh", "-c")
_BUILDING = Limits(time=60, memory=2 * 2**30)
_ROOM_TO_BUILD = 192 * 2**20
_HEADER_LINES = 20


class CommandRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation, language: Language) -> None:
        tools.check_installed(entry)
        self._assignment = assignment
        self._entry = entry
        self._data = assignment.data_files()
        self._provided = assignment.provided_files()
        self._built: dict[str, bytes] = {}
        self._handed_in: dict[str, bytes] = {}
        self._sources: dict[str, str] = {}
        self._build_output = ""
        self._crash_library: dict[str, bytes] | None = None
        self._lock = threading.Lock()
        needs = programs.with_harness(tools.needs(entry)) if assignment.has_suites else tools.needs(entry)
        self.sandbox = Sandbox(needs, isolation._replace(capacity=isolation.capacity + _ROOM_TO_BUILD))
        self._testing = Testing(assignment, entry, language, self.sandbox)
        self._subject: programs.BuiltProgram | None = None  # for suites

    def build(self, submission: Submission, path: str, typical: Conditions) -> Build:
        self._testing.end_runs()
        name, own = self._own_files(submission, path)
        files, notes = with_provided(own, self._provided)
        suffixes = (PurePosixPath(name).suffix or name, ".h", ".hpp")
        names = [each for each in (name, *files) if each.endswith(suffixes) and each not in self._provided]
        sources = {each: decode(files[each]) for each in names}
        given, supplied = with_copies(files | self._data, self._data, sources.values())
        notes += supplied
        self._built = given | {each: text.encode() for each, text in sources.items()} | self._data
        self._sources = sources
        self._handed_in = {each: data for each, data in own.items() if each not in (*sources, *self._provided)}
        if problem := self._compile() or self._check_program(self._entry.run[0]):
            return Build(problem, notes, sources)
        if self._assignment.has_suites:
            submitted = [*submission.files, self._entry.file]
            self._subject = programs.BuiltProgram(self._assignment, self.sandbox, self._built, submitted)
        return Build(notes=notes, sources=sources, header="\n".join(sources[name].split("\n")[:_HEADER_LINES]))

    def _own_files(self, submission: Submission, path: str) -> tuple[str, dict[str, bytes]]:
        """The entry's name, and the student's files, from the folder in which the commands run."""
        wanted = PurePosixPath(self._entry.file)
        depth = len(wanted.parts) if PurePosixPath(path).parent.name == wanted.parent.name else 1
        name = "/".join(path.split("/")[-depth:])
        files = below(submission, path.removesuffix(name))
        if "*" in self._entry.file:
            return name, files
        files[self._entry.file] = files.pop(name)
        return self._entry.file, files

    def _compile(self) -> str:
        """Run the build command, if there is one. Returns why it failed, or nothing."""
        if not self._entry.build:
            return ""
        self._built.pop(self._entry.run[0].removeprefix("./"), None)  # A stale program must not pass for a new one.
        lane = self.sandbox.lane(0)
        script = self._entry.build
        if wrappers := compilers.wrappers(self.sandbox.stage):
            self.sandbox.put(wrappers)
            script = f"PATH={shlex.quote(str(self.sandbox.stage / compilers.FOLDER))}:$PATH; {script}"
        launch = Launch((*SHELL, script), stdin="", reserves_addresses=True)
        with lane.start(launch, _BUILDING, self._built) as process:
            ending = process.wait()
            output = b"".join(process.printed()).decode(errors="replace").strip()
        if ending.exceeded:
            return "It does not compile.\nBuilding it took too much time, memory or space."
        if ending.code:
            tools.check_failed_build(self._entry, ending.code, output)
            return compilers.first_error(output, self._built, self._provided)
        self._build_output = compilers.first_error(output, self._built, self._provided) if "error" in output else ""
        self._built = lane.read_all(_BUILDING.disk)
        return ""

    def _check_program(self, program: str) -> str:
        """Why the build has not made a program, if it has not. One that was handed in must not pass for it."""
        name = program.removeprefix("./")
        made = self._built.get(name, self._built.get(f"{name}.exe"))
        is_stale = bool(self._entry.build) and made == self._handed_in.get(name)
        if tools.is_built(program) and (made is None or is_stale):
            return f"Building it did not make {program}.\n{self._build_output}".strip()
        return ""

    def why_cannot_run(self, run: RunProgram) -> str:
        if not run.command:
            return ""
        tools.check_installed(self._entry._replace(build="", run=run.command))
        return self._check_program(run.command[0])

    def start_program(self, run: RunProgram, conditions: Conditions, lane: int) -> ProgramInstance:
        files = self._built | self._built_crash_library(lane) if run.traces_crash else self._built
        command = run.command or self._entry.run
        if jvms.is_java(command) and (run.stdin or run.input_file):
            command = self._with_typing_agent(command)
        return CommandProgram(self.sandbox.lane(lane), command, run, conditions, files, self._sources)

    def _with_typing_agent(self, command: jvms.Command) -> jvms.Command:
        path = self.sandbox.stage / "typing.jar"
        with self._lock:
            agent = jvms.typing_agent(command[0])
            if agent and not path.exists():
                path.write_bytes(agent)
        return jvms.with_options(command, f"-javaagent:{path}") if agent else command

    def _built_crash_library(self, lane: int) -> dict[str, bytes]:
        """Without a compiler of C it is empty, and a crash gets no line."""
        with self._lock:
            if self._crash_library is None:
                source = {"crash.c": Path(__file__).with_name("crash.c").read_bytes()}
                launch = Launch(
                    (*SHELL, f"cc -shared -fPIC -o {CRASH_LIBRARY} crash.c"), stdin="", reserves_addresses=True
                )
                with self.sandbox.lane(lane).start(launch, _BUILDING, source) as process:
                    process.wait()
                self._crash_library = {
                    CRASH_LIBRARY: self.sandbox.lane(lane).read(CRASH_LIBRARY, _BUILDING.disk) or b""
                }
            return self._crash_library

    def suite_run(self, suite: Suite, conditions: Conditions, lane: int) -> SuiteRun:
        assert self._subject
        return self._testing.suite_run(suite, self._subject, conditions, lane)

    def close(self) -> None:
        try:
            self._testing.close()
        finally:
            super().close()
