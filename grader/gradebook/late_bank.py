"""Each student's bank of free late days, which is spent in the order of their due dates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


class Days(NamedTuple):
    """A number of days, within bounds because the time of some work may not be known."""

    least: int = 0
    most: int = 0

    @property
    def exact(self) -> int | None:
        return self.least if self.least == self.most else None

    @staticmethod
    def spanning(options: Iterable["Days"]) -> "Days":
        """Return the bounds of a number that may be within any of the options."""
        bounds = [bound for each in options for bound in each]
        return Days(min(bounds), max(bounds))


class Claim(NamedTuple):
    """What one late assignment takes from a student's bank, as far as that has enough."""

    due: datetime  # the student's own, in UTC
    assignment: str
    # By the balance before it, which may decide which attempt is the best. The last is for any higher balance too.
    wanted: tuple[Days, ...]

    @property
    def position(self) -> tuple[datetime, str]:
        """Its place in the order of spending."""
        return self.due, self.assignment

    def subtract_from(self, balance: Days) -> Days:
        """Return the balance that is left afterwards."""
        balances = range(balance.least, balance.most + 1)
        outcomes = [max(0, each - days) for each in balances for days in self.wanted[min(each, len(self.wanted) - 1)]]
        return Days(min(outcomes), max(outcomes))


@dataclass(frozen=True)
class LateBank:
    size: int
    claims: Mapping[str, Sequence[Claim]] = field(default_factory=dict)  # by the student's key

    def before(self, student: str, due: datetime, assignment: str) -> Days:
        """Return the student's balance before an assignment, given their own date for it."""
        return _spend(Days(self.size, self.size), self._earlier(student, due, assignment))

    def after_later_work(self, student: str, due: datetime, assignment: str, balance: Days) -> Days:
        """Return what the student's later assignments leave of `balance`."""
        return _spend(
            balance, (each for each in self._others(student, assignment) if each.position > (due, assignment))
        )

    def spent(self, student: str) -> int | None:
        """Return how many days the student has spent in all; None if that is not known."""
        left = _spend(Days(self.size, self.size), self.claims.get(student, ())).exact
        return None if left is None else self.size - left

    def unknown_before(self, student: str, due: datetime, assignment: str) -> list[str]:
        """Return the earlier assignments in which it is not known how many days the student was late."""
        earlier = self._earlier(student, due, assignment)
        return [each.assignment for each in earlier if any(days.exact is None for days in each.wanted)]

    def _earlier(self, student: str, due: datetime, assignment: str) -> list[Claim]:
        return [each for each in self._others(student, assignment) if each.position < (due, assignment)]

    def _others(self, student: str, assignment: str) -> list[Claim]:
        return [each for each in self.claims.get(student, ()) if each.assignment != assignment]


def _spend(balance: Days, claims: Iterable[Claim]) -> Days:
    """Return what is left of the balance after the claims, in the order of their due dates."""
    for claim in sorted(claims):
        balance = claim.subtract_from(balance)
    return balance
