"""Watching the course's test driver when a Python suite starts it."""

from functools import partial

from grader.languages.command import exits, native
from grader.languages.command.faults import MAX_REPORT
from grader.languages.command.programs import BuildFolder
from grader.sandbox import Sandbox

_RESOLVING_SLOTS = 500  # The watched slot is still in use when its log is read.


class DriverWatch:
    """Checks that the course's driver, when a suite starts it, is not ended early by the student's code."""

    def __init__(self, sandbox: Sandbox, libraries: native.PreloadLibraries, folder: BuildFolder) -> None:
        self._sandbox = sandbox
        self._libraries = libraries
        self._folder = folder

    def environment(self, slot_number: int) -> dict[str, str]:
        """Return the variables that make the programs on a slot log their exits. The slot must be free."""
        slot = self._sandbox.slot(slot_number)
        variables = {"GRADER_SCRATCH": str(slot.scratch)}
        if self._folder.may_have_driver and (library := self._libraries.path("exits", self._folder.programs, slot)):
            variables["LD_PRELOAD"] = str(library)
        return variables

    def objection(self, slot_number: int) -> str:
        """Return why a test that passed on a slot proves nothing, by how its programs ended; or "" if it stands."""
        text = self._sandbox.slot(slot_number).read_reports(exits.LOG, MAX_REPORT).get(exits.LOG)
        if not text:  # The test started no program.
            return ""
        resolve = partial(native.resolve, self._sandbox.slot(_RESOLVING_SLOTS + slot_number), self._folder.binaries)
        log = exits.ExitLog(text, self._folder.owners, self._folder.binaries, resolve)
        if frames := log.own_main():
            what = "The submission's own `main` ran in place of the course's"
        elif not (found := log.exit_in_suite()):
            return ""
        elif frames := found.frames:
            what = "The submission ended the program with status 0 before the course's code had finished"
        else:
            return f"The submission may have ended the program before the course's code had finished. {found.doubt}"
        file, line = frames[-1].where
        return f"{what}, at {file} line {line}."
