"""`due` and `timezone` in assignment.yaml."""

from datetime import datetime

import pytest

from grader import assignment as assignments
from grader.model.errors import AuthorError

at = datetime.fromisoformat


def test_due_is_in_the_named_zone(course):
    loaded = assignments.load(course.define(extra="timezone: Europe/Oslo\ndue: 2027-07-01 22:00").folder)
    assert loaded.policy.due == at("2027-07-01T20:00Z")
    assert not loaded.warnings


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("timezone: oslo\ndue: 2027-07-01 22:00", "like Europe/Oslo"),
        ("timezone: EST\ndue: 2027-07-01 22:00", "like America/New_York"),
        ("timezone: Europe/Oslo\ndue: 2027-07-01", "a date and time"),
        ("due: 2027-07-01 22:00", "with a `timezone`"),
    ],
)
def test_a_zone_or_a_due_date_that_is_not_clear_is_an_error(course, extra, message):
    with pytest.raises(AuthorError, match=message):
        assignments.load(course.define(extra=extra).folder)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("timezone: Europe/Oslo", "`timezone` has no effect"),
        ("timezone: Europe/Oslo\ndue: 2027-07-01T22:00+01:00", "is 2027-07-01 23:00 in Europe/Oslo"),
    ],
)
def test_a_zone_that_is_unused_or_contradicted_gets_a_warning(course, extra, message):
    [warning] = assignments.load(course.define(extra=extra).folder).warnings
    assert message in str(warning)
