"""Dates in sheets."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.model.policy import Policy
from grader.sheets.dates import DateParser

at = datetime.fromisoformat
POLICY = Policy(due=at("2027-03-01T22:00:00-05:00"))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-03-14T23:59:00Z", "14T23:59Z"),
        ("2027-03-14 23:59:00 +0100", "14T23:59+01:00"),
        ("2027-03-14T23:59:30.250-04:00", "14T23:59:30-04:00"),
        ("20270304T180000Z", "04T18:00Z"),
        ("2027-03-14", "14T22:00"),
        ("3/14/2027 11:59\u202fPM", "14T23:59"),
        ("14/03/27 0:00", "14T00:00"),
        ("3/3/2027 12:30 a.m.", "03T00:30"),
        ("04.03.2027 18:00", "04T18:00"),
        ("4.3.2027, 18.00 Uhr", "04T18:00"),
        ("2027. 3. 4. 18:00", "04T18:00"),
        ("2027年3月4日 18:00", "04T18:00"),
        ("4-Mar-27", "04T22:00"),
        ("9-Mar", "09T22:00"),
        ("3/19", "19T22:00"),
        ("Mar. 9", "09T22:00"),
        ("the 2nd of March, 2027 at noon", "02T12:00"),
        ("5pm on Thu 4 March", "04T17:00"),
        ("Thursday, March 4, 2027 at 5pm", "04T17:00"),
        ("Thursday 3/4/2027", "04T22:00"),
        ("Thu Mar 4 18:00:07 2027 -0500", "04T18:00:07-05:00"),
        ("Thu, 04 Mar 2027 18:00:00 GMT", "04T18:00Z"),
        ("Thu Mar 04 2027 18:00:00 GMT-0500 (Eastern Standard Time)", "04T18:00-05:00"),
        ("2027-03-04 24:00", "05T00:00"),
        ("2027-03-04 18:00 UTC+2", "04T18:00+02:00"),
        ("2027-03-04 18:00 GMT -3:30", "04T18:00-03:30"),
        ("2027-03-04 6pm (PT)", "04T18:00-08:00"),
        ("2027-03-04 18:00 EST", "04T18:00-05:00"),
        ("2027-03-24 18:00 EST", "24T18:00-04:00"),
        ("2027-03-04 18:00 Europe/Oslo", "04T18:00+01:00"),
        ("46450,75", "04T18:00"),
        ("1804183200", "04T18:00Z"),
    ],
)
def test_a_date_is_read_as_people_and_programs_write_it(text, moment):
    assert DateParser(POLICY).parse(text).isoformat() == at(f"2027-03-{moment}").isoformat()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3/4/2027 22:00", "ambiguous: it could be 4 March 2027 or 3 April 2027"),
        ("2027-02-30", "Cannot read"),
        ("2027-03-04 25:00", "Cannot read"),
        ("Monday 2027-03-04", "Cannot read"),
        ("Mar-27", "Cannot read"),
        ("March 2027", "Cannot read"),
        ("3", "Cannot read"),
        ("3.5", "Cannot read"),
        ("2 days", "Cannot read"),
        ("4 March midnight", "either end"),
        ("2072-03-04", "more than a year"),
        ("2027-03-04 22:00 IST", "which time zone `IST`"),
        ("2027-03-04 22:00 maybe", "which time zone `MAYBE`"),
    ],
)
def test_a_date_that_is_not_clear_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        DateParser(POLICY).parse(text)


def test_a_date_needs_a_zone_if_the_assignment_has_none():
    with pytest.raises(ValueError, match="needs a time and a zone"):
        DateParser(Policy()).parse("2027-03-04 22:00")


@pytest.mark.parametrize(("other", "month"), [("3/14/2027", 3), ("14/3/2027", 4)])
def test_another_row_shows_whether_the_day_comes_first(other, month):
    assert DateParser(POLICY, [other, "2027-03-20"]).parse("3/4/2027").month == month


def test_rows_in_both_orders_show_nothing():
    with pytest.raises(ValueError, match="ambiguous"):
        DateParser(POLICY, ["3/14/2027", "14/3/2027"]).parse("3/4/2027")


def test_a_date_without_a_year_is_the_nearest_to_due():
    assert DateParser(Policy(due=at("2026-12-20T22:00Z"))).parse("3 Jan") == at("2027-01-03T22:00")


def test_an_abbreviation_is_that_of_the_courses_own_zone_first():
    policy = POLICY._replace(timezone="Asia/Manila")
    assert DateParser(policy).parse("2027-03-04 18:00 PST") == at("2027-03-04T18:00+08:00")


@given(st.lists(st.sampled_from([*"0123456789-/.:+, tz", "2027", "99999", "mar", "pm", "utc", "é", "²"])).map("".join))
def test_any_text_is_a_date_or_a_clear_error(text):
    try:
        DateParser(POLICY, [text]).parse(text)
    except ValueError as error:
        assert "`" in str(error)
