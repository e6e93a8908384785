"""Any other language, for cases that run the program: the assignment gives a build and a run command."""

import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import NoReturn

from grader.languages import conversation
from grader.languages.command import tools
from grader.languages.locating import choose
from grader.languages.runner import Located, beside
from grader.model.assignment import Assignment, Case, Entry, Limits
from grader.model.errors import GraderError, UsageError
from grader.model.observation import Observation
from grader.model.submission import Build, Submission
from grader.model.text import clip, decode
from grader.sandbox import Isolation, Launch, Sandbox

BUILDING = Limits(time=60, memory=2 * 2**30)
_SHELL = ("cmd", "/c") if sys.platform == "win32" else ("sh", "-c")


def locate(submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
    if "*" not in entry.name:
        return choose(submission.files, entry.name, 0, lambda path: 0)
    # The first match in each folder stands for that folder.
    matches = [path for path in submission.files if fnmatch(PurePosixPath(path).name, PurePosixPath(entry.name).name)]
    firsts = {str(PurePosixPath(path).parent): path for path in reversed(matches)}
    found = choose({path: submission.files[path] for path in firsts.values()}, entry.name, 1, lambda path: 1)
    return found if len(firsts) > 1 else found and found._replace(notes=())


def play_command(source: Path, entry: Entry, folder: Path) -> list[str]:
    shutil.copytree(source, folder, dirs_exist_ok=True)
    if entry.build and subprocess.run([*_SHELL, entry.build], cwd=folder, check=False).returncode:
        raise GraderError(f"The reference in {source} does not build.")
    return [str(folder / word) if (folder / word).is_file() else word for word in entry.run]


def _sized_for(command: tuple[str, ...], limits: Limits) -> tuple[str, ...]:
    """A JVM sizes its heap and its pools of threads by the machine, and on a big one would pass the case's limits."""
    program, *arguments = command
    if PurePosixPath(program).stem != "java" or any(each.startswith("-Xm") for each in arguments):
        return command
    heap_kilobytes = limits.memory * 3 // 4 // 1024
    return (program, f"-Xmx{heap_kilobytes}k", "-XX:ActiveProcessorCount=2", *arguments)


class CommandRunner:
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        self._entry, self._data = entry, assignment.data_files()
        tools.check_installed(entry)
        self.sandbox = Sandbox(tools.needs(entry), isolation._replace(capacity=isolation.capacity + 192 * 2**20))
        self._built: dict[str, bytes] = {}

    def build(self, submission: Submission, path: str) -> Build:
        entry, wanted = self._entry, PurePosixPath(self._entry.name)
        depth = len(wanted.parts) if PurePosixPath(path).parent.name == wanted.parent.name else 1
        name = "/".join(path.split("/")[-depth:])
        files = beside(submission, path.removesuffix(name) + "top")
        if "*" not in entry.name:
            files[entry.name], name = files.pop(name), entry.name
        suffixes = (PurePosixPath(name).suffix or name, ".h")
        sources = {each: decode(files[each]) for each in (name, *files) if each.endswith(suffixes)}
        self._built = files | {each: text.encode() for each, text in sources.items()} | self._data
        if entry.build:
            self._built.pop(entry.run[0].removeprefix("./"), None)  # A stale program must not pass for a new one.
            lane = self.sandbox.lane(0)
            with lane.start(
                Launch((*_SHELL, entry.build), stdin="", reserves_addresses=True), BUILDING, self._built
            ) as process:
                ending = process.wait()
                said = b"".join(process.printed()).decode(errors="replace").strip()
            if ending.exceeded or ending.code:
                tools.check_failed_build(entry, ending.code, said)
                why = "Building it took too much time, memory or space." if ending.exceeded else clip(said, 2000)
                return Build(f"It does not compile.\n{why}", sources=sources)
            self._built = lane.read_all(BUILDING.disk)
        program = entry.run[0].removeprefix("./")
        if tools.is_built(entry.run[0]) and not {program, f"{program}.exe"} & self._built.keys():
            return Build(f"Building it did not make {entry.run[0]}.", sources=sources)
        return Build(sources=sources, header="\n".join(sources[name].split("\n")[:20]))

    def run(self, case: Case, lane: int, hidden: bool) -> Observation:
        launch = Launch(_sized_for(self._entry.run, case.limits), reserves_addresses=True)
        return conversation.run_program(self.sandbox.lane(lane), launch, case, self._built)

    def converse(self, case: Case, lane: int, hidden: bool) -> NoReturn:
        raise UsageError(f"In {self._entry.language}, only the program can be run: its functions cannot be called.")

    def close(self) -> None:
        self.sandbox.close()


runner = CommandRunner
