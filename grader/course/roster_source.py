"""Where a run's roster comes from: --roster, or the copy that an earlier run saved."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.class_results import ClassInfo
from grader.gradebook.database import Database
from grader.intake.roster import Roster
from grader.model.errors import UsageError


class RosterChoice(NamedTuple):
    roster: Roster | None = None
    path: Path | None = None  # where it was when it was given
    column: str | None = None  # --column
    work: Mapping[str, tuple[str, ...]] = {}  # by student, the digests of the work that it was first given with
    notice: str = ""


def choose(path: Path | None, no_roster: bool, saved: RosterChoice) -> RosterChoice:
    """Return the roster for a run, given its --roster and --no-roster. With neither, it is the `saved` one."""
    if path and no_roster:
        raise UsageError("Give --roster or --no-roster, not both.")
    if not path:
        return RosterChoice() if no_roster else saved
    roster = Roster(path)
    # An old Moodle worksheet must not date a resubmission.
    is_unchanged = saved.roster and saved.roster.sheet.rows == roster.sheet.rows
    return RosterChoice(roster, path.absolute(), work=saved.work if is_unchanged else {})


def read_copy(database: Database, info: ClassInfo) -> Roster | None:
    """Return the roster that a class was graded with, if it had one."""
    if not info.roster:
        return None
    return Roster(Path(info.roster_path or "roster.csv"), database.read_blob(info.roster) or b"")


def load_saved(database: Database, info: ClassInfo | None) -> RosterChoice:
    """Return the --roster that the run with this `info` had, if any, with a notice that says so."""
    if not info or not info.roster or info.is_course_roster:
        return RosterChoice(column=info.column if info and info.enrolment else None)
    roster = read_copy(database, info)
    assert roster
    path = Path(info.roster_path) if info.roster_path else None
    notice = f"Roster: the one given earlier{f', {path}' if path else ''}. --no-roster forgets it."
    with suppress(OSError):
        if path and path.read_bytes() != roster.data:
            notice = f"Roster: {path} as it was when it was given. It has changed since: to use that, give --roster."
    return RosterChoice(roster, path, info.column, info.roster_work, notice)
