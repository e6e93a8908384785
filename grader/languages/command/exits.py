"""Who ended the course's test driver, from the log that exits.c writes.

Status 0 counts only if the log shows that the driver's own code gave it or, where there is no log of a program, if the
student's source has no way to give it. The two share a process, so code that is written against this could forge it.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.languages.command.faults import SourceLine, own_frames
from grader.languages.command.native import CodeAddress, Stack, is_preloadable
from grader.languages.command.ownership import Owners
from grader.model.observation import EarlyExit, Frame

LOG = "exits"  # in the scratch folder
_LINE = re.compile(r"^(\d{1,9})\t(\w+)\t(\d{1,9})((?:\t[^\t\n]+\t[0-9a-f]{1,16})*)$", re.MULTILINE)
_UNWATCHED = EarlyExit(
    doubt="The program cannot be watched. Link it dynamically, for 64 bits and glibc, and call the compiler by its "
    "plain name."
)
_UNLOGGED = EarlyExit(doubt="Its end was not logged, as when code makes the system call itself or changes the log.")
_UNTRACED = EarlyExit(
    doubt="There is no line information for the function that ended it. Build with `-g`, and keep the program, "
    "unstripped, in the working folder."
)


class _Event(NamedTuple):
    kind: str
    status: int
    stack: Stack


@dataclass
class _Process:
    main: Stack
    program: str
    version: str = ""  # of the program's file
    is_first: bool = False  # Its exit status is the case's.
    forks: tuple[Stack, ...] = ()  # that led to it from the process that started `main`
    endings: list[_Event] = field(default_factory=list)
    has_succeeded: bool | None = None  # whether its parent saw status 0; None if that was not logged


class ExitLog:
    """The log of one run. `binaries` are those of its working folder, and `resolve` finds the lines of a stack."""

    def __init__(
        self, text: str, owners: Owners, binaries: Mapping[str, bytes], resolve: Callable[[Stack], Sequence[SourceLine]]
    ) -> None:
        lines = _LINE.findall(text)
        self._has_first_line = bool(lines) and lines[0][1] == "begin"
        self._processes = _parse_processes(lines)
        # The ends of interpreters are not logged, and one may have run the student's script or shared library.
        has_library = any(name.endswith(".so") for name in binaries)
        may_be_interpreted = not owners.students_c or (has_library and not self._processes)
        self._misses_programs = not lines or may_be_interpreted or _has_unwatched_program(lines)
        self._last_versions = {process.program: process.version for process in self._processes}
        self._owners = owners
        self._binaries = binaries
        self._resolve = resolve

    def own_main(self) -> tuple[Frame, ...]:
        """Return the frame of the student's `main` if it ran in place of the course's, and otherwise nothing.

        A linker takes a library's `main` only if it has no other, and says nothing of that.
        """
        processes = self._processes if self._owners.needs_no_main else []
        mains = dict.fromkeys(process.main for process in processes if not self._is_replaced(process))
        for main in mains:
            if frames := own_frames(self._resolve(main)[-1:], self._owners.students_c):
                return frames
        return ()

    def exit_in_case(self, command: Sequence[str], programs: Collection[bytes]) -> EarlyExit | None:
        """Return why status 0 is no proof that the driver finished, or None. `command` may have started `programs`."""
        found = [self._check_ending(each, each.is_first) for each in self._processes]
        for program in programs:
            if not (self._has_first_line and is_preloadable(program)) and self._owners.may_be_driver(program):
                found.append(_UNLOGGED if is_preloadable(program) else _UNWATCHED)
        binary = self._binaries.get(posixpath.normpath(command[0]), b"")
        return _most_certain([*found, self._unwatched_exit(command, binary)])

    def exit_in_suite(self) -> EarlyExit | None:
        """Return why status 0 is no proof that a driver finished, or None, for whatever programs a suite started."""
        found = [self._check_ending(each, not each.forks) for each in self._processes]
        return _most_certain([*found, self._unwatched_exit()])

    def _unwatched_exit(self, command: Sequence[str] = (), binary: bytes = b"") -> EarlyExit | None:
        """Return a doubt if the log misses a program that may be a driver, and the student's source could end it."""
        call = self._owners.possible_exit if self._misses_programs else None
        if not call or not self._owners.may_run_driver(command, binary):
            return None
        return EarlyExit(doubt=f"{call.file} line {call.line} could have ended it, where the grader cannot watch.")

    def _check_ending(self, process: _Process, is_top: bool) -> EarlyExit | None:
        """Return an `EarlyExit` if the student's code did or may have ended this process with status 0.

        `is_top` says that the case or test itself reads the process's status, so that no parent logs it.
        """
        may_have_succeeded = process.has_succeeded
        if may_have_succeeded is None:
            may_have_succeeded = is_top or bool(self._owners.possible_exit)
        successes = [event for event in process.endings if event.status == 0]
        if any(event.kind == "return" for event in successes) or not (successes or may_have_succeeded):
            return None
        if not successes and process.endings and not (process.is_first or process.has_succeeded):
            return None  # It failed, for all that is known.

        def resolve(stack: Stack) -> Sequence[SourceLine]:
            return () if self._is_replaced(process) else self._resolve(stack)

        main = resolve(process.main)[-1:]  # Any others are inlined into it.
        is_courses = any(line.file in self._owners.course for line in main)
        suspects = self._owners.student if is_courses else self._owners.students_c
        if any(line.file in self._owners.student for line in main):
            return None
        if any(self._blame(resolve(stack), suspects) not in (None, _UNTRACED) for stack in process.forks):
            return None  # The student's code may end its own children.
        found: EarlyExit | None
        if not successes:
            found = EarlyExit() if is_courses and process.is_first else _UNLOGGED
        else:
            # To fork and run another program is no way to end a test.
            stacks = [event.stack for event in successes if not (event.kind == "exec" and process.forks)]
            found = _most_certain([self._blame(resolve(stack), suspects) for stack in stacks])
        if found and found.doubt and not is_courses:
            return found if self._owners.may_be_driver(self._binaries.get(process.program, b"")) else None
        return found

    def _is_replaced(self, process: _Process) -> bool:
        """Return whether a process's program has since been rebuilt, so that its addresses cannot be resolved."""
        return process.version != self._last_versions[process.program]

    def _blame(self, stack: Sequence[SourceLine], suspects: Collection[str]) -> EarlyExit | None:
        """Return an `EarlyExit` if a stack's innermost frame outside libraries is in `suspects`, or is unknown.

        Return None if it is the course's: a function of the course's may end the program, whoever calls it.
        """
        for line in stack:
            if line.file in self._owners.course:
                return None
            if line.file in suspects:
                return EarlyExit(own_frames(stack, self._owners.student))
            if self._owners.may_be_students(line):
                return _UNTRACED
        return None if stack else _UNTRACED


def _most_certain(found: Sequence[EarlyExit | None]) -> EarlyExit | None:
    """Return the first early exit that has no doubt, or else the first that has one, or None."""
    return min((each for each in found if each), key=lambda each: bool(each.doubt), default=None)


def _has_unwatched_program(lines: Sequence[tuple[str, str, str, str]]) -> bool:
    """Return whether an exit log shows the start of a program that did not load the library, as a static one."""
    states = {process_id: kind for process_id, kind, _, _ in lines if kind in ("watched", "unwatched")}
    spawned = {child for _, kind, child, _ in lines if kind == "spawn"}
    return "unwatched" in states.values() or not spawned <= states.keys()


def _parse_processes(lines: Sequence[tuple[str, str, str, str]]) -> list[_Process]:
    """Return the processes that the lines of an exit log describe, each with how it ended."""
    found = []
    by_id: dict[str, _Process] = {}
    for process_id, kind, number, addresses in lines:
        words = addresses.split("\t")[1:]
        stack = tuple(map(CodeAddress, words[::2], words[1::2]))
        if kind == "start" and stack:  # The program's entry point follows `main`, which may be a library's.
            by_id[process_id] = _Process(stack[:-1], stack[-1].binary, is_first=number == "1")
            found.append(by_id[process_id])
        elif kind == "version" and process_id in by_id:
            by_id[process_id].version = number
        elif kind == "fork" and (parent := by_id.get(number)):
            by_id[process_id] = _Process(parent.main, parent.program, parent.version, forks=(*parent.forks, stack))
            found.append(by_id[process_id])
        elif kind in ("success", "failure") and (child := by_id.pop(number, None)):
            child.has_succeeded = kind == "success"
        elif kind in ("return", "exit", "exec") and (process := by_id.get(process_id)):
            process.endings = [event for event in process.endings if event.kind != "exec"]  # That one failed.
            process.endings.append(_Event(kind, int(number), stack))
    return found
