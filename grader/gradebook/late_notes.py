"""What a student's page says about lateness: how late the work was, what that cost, and the free days that are left."""

from datetime import timedelta
from fractions import Fraction

from grader.gradebook.candidates import Candidate
from grader.gradebook.late_bank import Days
from grader.model.text import format_points, pluralize
from grader.sheets.dates import format_time

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def describe_lateness(candidate: Candidate) -> str:
    """Return a sentence like "This was handed in 1 day 3 hours late."."""
    policy, due, time = candidate.hand_in.policy, candidate.hand_in.due.final, candidate.time
    if not due or not time:
        return "This was handed in late."
    start, end = policy.to_local(due), policy.to_local(time)
    by_clock = end.replace(tzinfo=None) - start.replace(tzinfo=None)
    delay = by_clock if by_clock >= timedelta(hours=23) else end - start  # Days are calendar days.
    return f"This was handed in {_format_delay(delay)} late. It was due at {format_time(start)}."


def describe_cost(free_days: int | None, penalty: Fraction) -> str:
    """Return a sentence with the free days and the points that being late has cost."""
    points = f"{format_points(penalty)} point{'' if penalty == 1 else 's'}" if penalty else "no points"
    if free_days:
        return f"That used {pluralize(free_days, 'free late day')}, and cost {points}."
    return f"That cost {points}."


def describe_balance(size: int, left: Days, left_now: Days) -> str:
    """Return a sentence with the free days that are `left` after this assignment, and after any later ones."""
    if left_now == left:
        return f"Free late days left: {_format_days(left)} of {size}."
    return f"Free late days left: {_format_days(left)} of {size} after this, and {_format_days(left_now)} by now."


def _format_days(days: Days) -> str:
    return str(days.least) if days.exact is not None else f"{days.least} to {days.most}"


def _format_delay(delay: timedelta) -> str:
    """Return a delay in its two largest units that are not 0, so that a day and a minute is not just "1 day"."""
    parts = []
    rest = max(1, round(delay.total_seconds()))
    for unit, seconds in _UNITS.items():
        count, rest = divmod(rest, seconds)
        parts += [pluralize(count, unit)] if count else []
    return " ".join(parts[:2])
