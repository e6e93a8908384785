"""What a student's page says about lateness: how late the work was, what that cost, and the free days that are left."""

from dataclasses import replace
from datetime import timedelta
from fractions import Fraction

from grader.gradebook.candidates import Candidate
from grader.gradebook.late_bank import Days
from grader.gradebook.rows import GradeRow
from grader.model.text import format_points, pluralize
from grader.sheets.dates import format_time

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def add_note(row: GradeRow, bank_size: int, left: Days, left_now: Days) -> None:
    """Put a note about lateness first in the row's result, if there is anything to say.

    `left` is the student's balance after this assignment, and `left_now` that after their later ones too.
    """
    assert row.result
    sentences = []
    candidate = row.candidate
    if candidate and candidate.assessment.is_late:
        sentences.append(_describe_lateness(candidate))
        if not row.ruling and not row.hold_reasons:
            sentences.append(_describe_cost(row.free_days, row.result.late_penalty))
            row.remarks += [f"{pluralize(row.free_days, 'free day')} used"] if row.free_days else []
    if candidate and candidate.has_closed_successor:
        sentences.append("You handed in again after the assignment had closed. That work does not count.")
    if row.ruling:
        sentences.append(row.ruling.note)
    if bank_size:
        sentences.append(_describe_balance(bank_size, left, left_now))
    if sentences:
        row.personal_note = " ".join(sentences)
        row.result = replace(row.result, notes=(row.personal_note, *row.result.notes))


def _describe_lateness(candidate: Candidate) -> str:
    """Return a sentence like "This was handed in 1 day 3 hours late."."""
    policy, due, time = candidate.hand_in.policy, candidate.hand_in.due.final, candidate.time
    if not due or not time:
        return "This was handed in late."
    start, end = policy.to_local(due), policy.to_local(time)
    by_clock = end.replace(tzinfo=None) - start.replace(tzinfo=None)
    delay = by_clock if by_clock >= timedelta(hours=23) else end - start  # Days are calendar days.
    return f"This was handed in {_format_delay(delay)} late. It was due at {format_time(start)}."


def _describe_cost(free_days: int | None, penalty: Fraction) -> str:
    """Return a sentence with the free days and the points that being late has cost."""
    points = f"{format_points(penalty)} point{'' if penalty == 1 else 's'}" if penalty else "no points"
    if free_days is None:
        return f"That cost {points}. How many free late days it used is not known yet."
    if free_days:
        return f"That used {pluralize(free_days, 'free late day')}, and cost {points}."
    return f"That cost {points}."


def _describe_balance(size: int, left: Days, left_now: Days) -> str:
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
