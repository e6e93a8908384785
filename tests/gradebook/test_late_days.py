"""Free days, closing and missing work in a course, and what a student is told about them."""

from dataclasses import replace
from datetime import datetime
from fractions import Fraction

import pytest

from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.late_bank import LateBank
from grader.model.policy import DAY, Cost, Policy
from grader.model.result import Verdict
from tests.gradebook.builders import MadeUpClass, course_rows, roster_entry, scored, simple_scheme

POLICY = Policy(cost=Cost(Fraction(1)), per=DAY, grace=900, timezone="America/New_York", free_days=2)
DUE = "It was due at 2027-03-01 22:00-05:00."


def at(text):
    """Return a time in 2027 by New York's clocks."""
    return POLICY.to_local(datetime.fromisoformat(f"2027-{text}"))


def assignment(name="hw1", due="03-01 22:00", group="", **policy):
    members = [roster_entry(key, group=group) for key in ("ann", "bo")]
    return MadeUpClass(simple_scheme(name, POLICY._replace(due=at(due), **policy)), members)


def handed_in(time, *arguments, **policy):
    made_up = assignment(*arguments, **policy)
    made_up.hand_in(["ann"], time=at(time))
    return made_up


def rows_of_ann(*classes, bank=2, now="06-01 00:00"):
    rows, _ = course_rows(classes, bank, at(now))
    return [rows[each.scheme.id]["ann"] for each in classes]


def note(*classes, bank=2):
    """Return the first note of Ann's result in the first class."""
    return next(iter(rows_of_ann(*classes, bank=bank)[0].result.notes), "")


@pytest.mark.parametrize(
    ("time", "delay", "cost", "left"),
    [
        ("03-01 22:15:01", "15 minutes 1 second", "That used 1 free late day, and cost no points.", 1),
        ("03-02 22:00", "1 day", "That used 1 free late day, and cost no points.", 1),
        ("03-02 22:01", "1 day 1 minute", "That used 2 free late days, and cost no points.", 0),
        ("03-03 22:00:01", "2 days 1 second", "That used 2 free late days, and cost 1 point.", 0),
        ("03-05 01:30", "3 days 3 hours", "That used 2 free late days, and cost 2 points.", 0),
    ],
)
def test_the_note_says_how_late_what_that_cost_and_what_is_left(time, delay, cost, left):
    assert note(handed_in(time)) == f"This was handed in {delay} late. {DUE} {cost} Free late days left: {left} of 2."


def test_work_within_the_grace_is_told_only_the_balance():
    assert note(handed_in("03-01 22:15")) == "Free late days left: 2 of 2."


def test_without_a_bank_the_note_has_no_free_days():
    assert note(handed_in("03-01 23:00", free_days=0), bank=0).endswith(f"{DUE} That cost 1 point.")


def test_without_a_bank_work_on_time_has_no_note():
    assert note(handed_in("03-01 22:00", free_days=0), bank=0) == ""


@pytest.mark.parametrize(
    ("due", "time", "delay"),
    [
        ("03-13 22:00", "03-14 22:00", "1 day"),
        ("11-06 22:00", "11-07 22:00", "1 day"),
        ("03-14 01:30", "03-14 03:30", "1 hour"),
    ],
)
def test_a_delay_across_a_change_of_the_clocks_is_in_calendar_days_or_real_hours(due, time, delay):
    assert note(handed_in(time, due=due)).startswith(f"This was handed in {delay} late.")


def test_the_note_gives_the_students_own_due_date():
    hw1 = handed_in("03-03 23:00")
    hw1.terms["ann"] = StudentExceptions(due=at("03-03 22:00"))
    assert note(hw1).startswith("This was handed in 1 hour late. It was due at 2027-03-03 22:00-05:00.")


def test_the_note_says_what_later_work_has_left():
    hw1, hw2 = handed_in("03-02 09:00"), handed_in("03-09 09:00", "hw2", "03-08 22:00")
    assert note(hw1, hw2).endswith("Free late days left: 1 of 2 after this, and 0 by now.")


def test_the_note_on_closed_work_says_that_it_does_not_count():
    assert note(handed_in("03-07 22:00", closes=5 * DAY)) == (
        f"This was handed in 6 days late. {DUE} The assignment had closed, so it does not count. "
        "Free late days left: 2 of 2."
    )


def test_the_note_tells_of_an_attempt_after_closing():
    hw1 = handed_in("03-01 20:00", closes=0)
    hw1.hand_in(["ann"], time=at("03-02 20:00"), arrival=1)
    assert note(hw1).startswith("You handed in again after the assignment had closed. That work does not count.")


def test_the_note_on_missing_work_says_so():
    assert note(assignment(), bank=0) == "Nothing was handed in by the due date."


@pytest.mark.parametrize(
    ("terms", "sentence"),
    [
        (StudentExceptions(is_excused=True), "You are excused from this assignment, so it does not count."),
        (StudentExceptions(total=Fraction(3)), "Staff have set the total to 3."),
    ],
)
def test_an_exception_stands_in_place_of_the_cost(terms, sentence):
    hw1 = handed_in("03-09 22:00", closes=DAY)
    hw1.terms["ann"] = terms
    assert note(hw1).endswith(f"{DUE} {sentence} Free late days left: 2 of 2.")


def test_a_penalty_from_staff_is_the_cost_even_after_closing():
    hw1 = handed_in("03-09 22:00", closes=DAY)
    hw1.mark_penalty("ann", 3)
    assert note(hw1).endswith("That cost 3 points. Free late days left: 2 of 2.")


def test_an_override_replaces_the_score_of_the_attempt_that_a_penalty_from_staff_lets_count():
    hw1 = handed_in("03-01 20:00", closes=0)
    hw1.hand_in(["ann"], 7, time=at("03-02 20:00"), arrival=1)
    hw1.mark_penalty("ann", 0)
    builder = hw1.builder(LateBank(2), at("06-01 00:00"))
    assert builder.automatic_scores(hw1.students["ann"], hw1.scheme.items["G"]) == [7]


def flagged_late(**policy):
    made_up = assignment(grace=0, **policy)
    made_up.hand_in(["ann"], late=True)
    return made_up


def test_held_work_is_told_no_cost():
    assert note(flagged_late()) == "This was handed in late. Free late days left: 0 to 1 of 2."


def test_work_that_may_be_on_time_is_not_called_late():
    hw1 = assignment()
    hw1.hand_in(["bo"], time=at("03-01 20:00"))
    hw1.hand_in(["ann"])
    assert note(hw1) == "Free late days left: 0 to 2 of 2."


def test_the_note_says_when_the_points_are_known_and_the_free_days_are_not():
    hw2 = handed_in("03-30 22:00", "hw2", "03-08 22:00", most=Cost(Fraction(5)))
    assert note(hw2, flagged_late()).endswith(
        "That cost 5 points. How many free late days it used is not known yet. Free late days left: 0 of 2."
    )


def test_later_work_that_depends_on_the_balance_is_held_and_names_the_cause():
    row, _ = rows_of_ann(handed_in("03-09 09:00", "hw2", "03-08 22:00"), flagged_late())
    assert row.total is None
    assert "depend on how late the work for hw1 was" in row.hold_reasons[0].reason


def test_later_work_that_any_balance_covers_is_not_held():
    row, _ = rows_of_ann(handed_in("03-09 09:00", "hw2", "03-08 22:00"), flagged_late(free_days=1))
    assert row.total == 10


def test_free_days_are_unknown_while_an_attempt_without_a_time_may_equal_the_best():
    hw1 = assignment(counts="best")
    hw1.hand_in(["bo"], time=at("03-01 20:00"))
    hw1.hand_in(["ann"])
    hw1.hand_in(["ann"], time=at("03-02 09:00"), arrival=1)
    [row] = rows_of_ann(hw1)
    assert (row.total, row.free_days) == (10, None)


def test_later_work_is_held_while_a_graders_error_hides_which_attempt_is_best():
    hw1 = handed_in("03-01 20:00", counts="best")
    failed = replace(scored(0), cases=(replace(scored(0).cases[0], verdict=Verdict.GRADER_ERROR),))
    hw1.hand_in(["ann"], failed, time=at("03-03 09:00"), arrival=1)
    row, _ = rows_of_ann(handed_in("03-09 09:00", "hw2", "03-08 22:00"), hw1)
    assert row.state == "held"


def test_without_a_zone_closing_is_open_to_doubt_even_if_the_balance_is_too():
    hw2 = handed_in("11-07 21:30", "hw2", "11-06 22:00", timezone="", closes=DAY)
    row, _ = rows_of_ann(hw2, flagged_late())
    assert row.state == "held"


def test_an_attempt_without_a_time_leaves_the_others_in_the_order_of_theirs():
    hw1 = assignment(counts="first")
    hw1.hand_in(["ann"], 9, time=at("03-01 20:00"))
    hw1.hand_in(["ann"], 4, time=at("03-01 10:00"), arrival=1)
    hw1.hand_in(["ann"], 7, arrival=2)
    assert rows_of_ann(hw1)[0].total == 4


@pytest.mark.parametrize(("serial", "state"), [(502, "closed"), (0, "held")])
def test_an_attempt_without_a_time_follows_a_closed_one_only_by_the_platforms_number(serial, state):
    hw1 = handed_in("03-09 20:00", closes=DAY)
    hw1.hand_in(["ann"], arrival=1, serial=serial)
    assert rows_of_ann(hw1)[0].state == state


@pytest.mark.parametrize(("now", "total"), [("03-03 22:00", None), ("03-03 22:00:01", 0)])
def test_missing_work_is_0_only_after_a_partners_later_date(now, total):
    hw1 = assignment(group="pair")
    hw1.terms["bo"] = StudentExceptions(due=at("03-03 22:00"))
    assert rows_of_ann(hw1, now=now)[0].total == total
