"""Checking that the course's test driver, when a Python suite starts it, is not ended early by the student's code."""

from functools import partial

from grader.languages.command import exits, native
from grader.languages.command.faults import MAX_REPORT
from grader.languages.command.programs import BuildFolder
from grader.sandbox import Sandbox

_RESOLVING_SLOTS = 500  # The watched slot is still in use when its log is read.


def environment(sandbox: Sandbox, folder: BuildFolder, slot_number: int) -> dict[str, str]:
    """Return the variables that make the programs on a slot log their exits. The slot must be free."""
    slot = sandbox.slot(slot_number)
    variables = {"GRADER_SCRATCH": str(slot.scratch)}
    if folder.may_have_driver and (library := native.stage_library("exits", folder.programs, sandbox, slot)):
        variables["LD_PRELOAD"] = str(library)
    return variables


def objection(sandbox: Sandbox, folder: BuildFolder, slot_number: int) -> str:
    """Return why a test that passed on a slot proves nothing, by how its programs ended; or "" if it stands."""
    text = sandbox.slot(slot_number).read_reports(exits.LOG, MAX_REPORT).get(exits.LOG)
    if not text:  # The test started no program.
        return ""
    resolve = partial(native.resolve, sandbox.slot(_RESOLVING_SLOTS + slot_number), folder.binaries)
    log = exits.ExitLog(text, folder.owners, folder.binaries, resolve)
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
