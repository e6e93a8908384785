"""Where a run's roster comes from: --roster, or the copy that an earlier run kept."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.course import saved_class
from grader.intake.roster import Roster
from grader.model.errors import UsageError


class GivenRoster(NamedTuple):
    roster: Roster | None = None
    path: Path | None = None  # where it was when it was given
    column: str | None = None  # --column
    work: Mapping[str, tuple[str, ...]] = {}  # by student, the digests of the work that it was first given with
    notice: str = ""


def read(path: Path, state: Path) -> GivenRoster:
    """Read --roster. One that was given before says no more about new work than it would if it were remembered."""
    roster = Roster(path)
    with suppress(UsageError):  # A damaged copy is about to be replaced.
        kept = recall(state)
        if kept.roster and kept.roster.sheet.rows == roster.sheet.rows:
            return GivenRoster(roster, path.absolute(), work=kept.work)
    return GivenRoster(roster, path.absolute())


def recall(state: Path) -> GivenRoster:
    """Return the roster of the last run, if it had one."""
    if not (state / saved_class.ROSTER).exists():
        return GivenRoster()
    try:
        roster, facts = saved_class.load_roster(state)
    except UsageError:
        raise UsageError(
            f"The roster that {state.parent} kept is damaged. Give --roster again, or --no-roster."
        ) from None
    if not roster:
        return GivenRoster()

    path = Path(facts.roster_path) if facts.roster_path else None
    notice = f"Roster: the one given earlier{f', {path}' if path else ''}. --no-roster forgets it."
    with suppress(OSError):
        if path and path.read_bytes() != roster.data:
            notice = f"Roster: {path} as it was when it was given. It has changed since: to use that, give --roster."
    return GivenRoster(roster, path, facts.column, facts.roster_work, notice)
