"""Watching the course's test driver when a Python suite starts it."""

from functools import partial

from grader.languages.command import exits, native
from grader.languages.command.programs import MAX_REPORT, Folder
from grader.sandbox import Sandbox

_RESOLVING_SLOTS = 500  # The watched slot is still in use when its log is read.


class DriverWatch:
    """Sees what a suite cannot, in the programs that it starts on a slot."""

    def __init__(self, sandbox: Sandbox, libraries: native.Libraries, folder: Folder) -> None:
        self._sandbox = sandbox
        self._libraries = libraries
        self._folder = folder

    def environment(self, number: int) -> dict[str, str]:
        """Return the variables that the programs on that slot need in order to be watched. The slot must be free."""
        slot = self._sandbox.slot(number)
        library = self._folder.may_have_driver and self._libraries.path("exits", self._folder.programs, slot)
        return {"LD_PRELOAD": str(library), "GRADER_SCRATCH": str(slot.scratch)} if library else {}

    def objection(self, number: int) -> str:
        """Return why a pass on that slot proves nothing, or "" if it stands."""
        text = self._sandbox.slot(number).read_reports(exits.LOG, MAX_REPORT).get(exits.LOG)
        if not text:
            return ""
        resolve = partial(native.resolve, self._sandbox.slot(_RESOLVING_SLOTS + number), self._folder.binaries)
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
