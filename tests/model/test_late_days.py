"""The arithmetic of late days."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.model.policy import Cost, Policy

at = datetime.fromisoformat
DAY = 86400


@pytest.mark.parametrize(
    ("due", "time", "per", "periods"),
    [
        ("2027-10-30T20:00+02:00", "2027-10-31T20:00+01:00", DAY, 1),
        ("2027-10-30T20:00+02:00", "2027-10-31T20:00:01+01:00", DAY, 2),
        ("2027-03-27T20:00+01:00", "2027-03-28T20:00+02:00", DAY, 1),
        ("2027-03-27T20:00+01:00", "2027-03-28T20:30+02:00", DAY, 2),
        ("2027-10-30T20:00+02:00", "2027-11-06T19:30+01:00", 7 * DAY, 1),
        ("2027-10-31T01:00+02:00", "2027-10-31T04:00+01:00", 3600, 4),
    ],
)
def test_days_follow_the_calendar_and_hours_the_elapsed_time(due, time, per, periods):
    policy = Policy(due=at(due), cost=Cost(Fraction(1)), per=per, timezone="Europe/Oslo")
    assert policy.penalty(at(time), Fraction(100)) == periods


@given(st.integers(0, 364), st.integers(1, 40 * 24 * 60), st.sampled_from(["America/Toronto", "Australia/Lord_Howe"]))
def test_late_days_are_those_that_a_calendar_on_the_wall_shows(day, minutes, name):
    due = datetime(2027, 1, 1, 23, 59, tzinfo=ZoneInfo(name)) + timedelta(days=day)
    time = due.astimezone(UTC) + timedelta(minutes=minutes)
    policy = Policy(due=due.astimezone(UTC), cost=Cost(Fraction(1)), per=DAY, timezone=name)
    assert policy.penalty(time, Fraction(100)) == (time.astimezone(due.tzinfo).date() - due.date()).days
