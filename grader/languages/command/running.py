"""Building and running a submission with the assignment's own commands."""

import sys
from pathlib import PurePosixPath

from grader.languages.command import tools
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
from grader.model.text import clip, decode
from grader.sandbox import Isolation, Launch, Sandbox

SHELL = ("cmd", "/c") if sys.platform == "win32" else ("sh", "-c")
_BUILDING = Limits(time=60, memory=2 * 2**30)
_ROOM_TO_BUILD = 192 * 2**20
_HEADER_LINES = 20


def _sized_for(command: tuple[str, ...], limits: Limits) -> tuple[str, ...]:
    """A JVM sizes its heap and its pools of threads by the machine, and on a big one would pass the case's limits."""
    program, *arguments = command
    if PurePosixPath(program).stem != "java" or any(each.startswith("-Xm") for each in arguments):
        return command
    heap_kilobytes = limits.memory * 3 // 4 // 1024
    return (program, f"-Xmx{heap_kilobytes}k", "-XX:ActiveProcessorCount=2", *arguments)


class CommandRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation, language: Language) -> None:
        tools.check_installed(entry)
        self._assignment = assignment
        self._entry = entry
        self._data = assignment.data_files()
        self._provided = assignment.provided_files()
        self._built: dict[str, bytes] = {}
        needs = programs.with_harness(tools.needs(entry)) if assignment.has_suites else tools.needs(entry)
        self.sandbox = Sandbox(needs, isolation._replace(capacity=isolation.capacity + _ROOM_TO_BUILD))
        self._testing = Testing(assignment, entry, language, self.sandbox)
        self._subject: programs.BuiltProgram | None = None  # for suites

    def build(self, submission: Submission, path: str, typical: Conditions) -> Build:
        self._testing.end_runs()
        name, own = self._own_files(submission, path)
        files, notes = with_provided(own, self._provided)
        suffixes = (PurePosixPath(name).suffix or name, ".h")
        names = [each for each in (name, *files) if each.endswith(suffixes) and each not in self._provided]
        sources = {each: decode(files[each]) for each in names}
        given, supplied = with_copies(files | self._data, self._data, sources.values())
        notes += supplied
        self._built = given | {each: text.encode() for each, text in sources.items()} | self._data
        if problem := self._compile() or self._check_program():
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
        launch = Launch((*SHELL, self._entry.build), stdin="", reserves_addresses=True)
        with lane.start(launch, _BUILDING, self._built) as process:
            ending = process.wait()
            output = b"".join(process.printed()).decode(errors="replace").strip()
        if ending.exceeded:
            return "It does not compile.\nBuilding it took too much time, memory or space."
        if ending.code:
            tools.check_failed_build(self._entry, ending.code, output)
            return f"It does not compile.\n{clip(output, 2000)}"
        self._built = lane.read_all(_BUILDING.disk)
        return ""

    def _check_program(self) -> str:
        program = self._entry.run[0]
        name = program.removeprefix("./")
        if tools.is_built(program) and name not in self._built and f"{name}.exe" not in self._built:
            return f"Building it did not make {program}."
        return ""

    def start_program(self, run: RunProgram, conditions: Conditions, lane: int) -> ProgramInstance:
        launch = Launch(_sized_for(self._entry.run, conditions.limits), reserves_addresses=True)
        return ProgramInstance(self.sandbox.lane(lane), launch, run, conditions, self._built)

    def suite_run(self, suite: Suite, conditions: Conditions, lane: int) -> SuiteRun:
        assert self._subject
        return self._testing.suite_run(suite, self._subject, conditions, lane)

    def close(self) -> None:
        try:
            self._testing.close()
        finally:
            super().close()
