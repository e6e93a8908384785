"""Where a run's roster comes from: --roster, or the copy that an earlier run saved."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.course import saved_class
from grader.intake.roster import Roster
from grader.model.errors import UsageError


class RosterChoice(NamedTuple):
    roster: Roster | None = None
    path: Path | None = None  # where it was when it was given
    column: str | None = None  # --column
    work: Mapping[str, tuple[str, ...]] = {}  # by student, the digests of the work that it was first given with
    notice: str = ""


def choose(path: Path | None, no_roster: bool, state: Path) -> RosterChoice:
    """Return the roster for a run, given its --roster and --no-roster. With neither, it is the last run's."""
    if path and no_roster:
        raise UsageError("Give --roster or --no-roster, not both.")
    if not path:
        return RosterChoice() if no_roster else load_saved(state)
    roster = Roster(path)
    choice = RosterChoice(roster, path.absolute())
    with suppress(UsageError):  # A damaged copy is about to be replaced.
        saved = load_saved(state)
        if saved.roster and saved.roster.sheet.rows == roster.sheet.rows:
            return choice._replace(work=saved.work)  # An old Moodle worksheet must not date a resubmission.
    return choice


def load_saved(state: Path) -> RosterChoice:
    """Return the last run's roster, if it had one, with a notice that says so. Raise UsageError if it is damaged."""
    if not (state / saved_class.ROSTER).exists():
        return RosterChoice()
    try:
        stored, roster = saved_class.load_settings(state)
    except UsageError:
        raise UsageError(
            f"The roster that {state.parent} kept is damaged. Give --roster again, or --no-roster."
        ) from None
    if not roster:
        return RosterChoice()

    info = stored.facts
    path = Path(info.roster_path) if info.roster_path else None
    notice = f"Roster: the one given earlier{f', {path}' if path else ''}. --no-roster forgets it."
    with suppress(OSError):
        if path and path.read_bytes() != roster.data:
            notice = f"Roster: {path} as it was when it was given. It has changed since: to use that, give --roster."
    return RosterChoice(roster, path, info.column, info.roster_work, notice)
