"""The --times sheet in a course, which keeps the work of several downloads."""

from datetime import datetime
from fractions import Fraction

import pytest

from grader.gradebook import times
from grader.gradebook.late_bank import LateBank
from grader.gradebook.policy_warnings import undated_work_warnings
from grader.model.errors import AuthorError, Location
from grader.model.policy import DAY, Cost, Policy
from grader.sheets.dated_rows import DatedRow
from tests.gradebook.builders import MadeUpClass, roster_entry, simple_scheme

DUE = datetime.fromisoformat("2027-03-01 22:00-05:00")
POLICY = Policy(due=DUE, cost=Cost(Fraction(1)), per=DAY, timezone="America/New_York")
ON_TIME, ONE_LATE, THREE_LATE = (datetime(2027, 3, day, 12) for day in (1, 2, 4))


class Downloads(MadeUpClass):
    def __init__(self, **policy):
        super().__init__(simple_scheme("hw1", POLICY._replace(**policy)), map(roster_entry, ("ann", "bo", "cy")))
        self.arrival = -1

    def download(self, **scores):
        self.arrival += 1
        return [self.hand_in([key], score, arrival=self.arrival) for key, score in scores.items()]

    def give_times(self, downloaded=(), **by_key):
        """Enter a sheet with a time, or a list of them, for each student. Return the messages."""
        pairs = [(key, time) for key, each in by_key.items() for time in (each if isinstance(each, list) else [each])]
        rows = [
            DatedRow(where=Location("times.csv", n), student=key, time=time) for n, (key, time) in enumerate(pairs, 2)
        ]
        work = {attempt: each.work for attempt, each in self.graded.items()}
        return times.enter(rows, self.book, self.scheme.policy, list(self.students.values()), work, downloaded, True)

    @property
    def totals(self):
        """The total of each student who has work, or their state if they have none."""
        rows = self.builder(LateBank(0), DUE).build_rows()
        return {row.key: row.state if row.total is None else row.total for row in rows if row.student.attempts}


def test_a_stragglers_time_does_not_hold_up_a_class_that_came_without_times():
    hw1 = Downloads()
    hw1.download(ann=10, bo=8)
    hw1.give_times(hw1.download(cy=10), cy=THREE_LATE)
    assert hw1.totals == {"ann": 10, "bo": 8, "cy": 7}


def test_staff_are_told_whose_work_came_before_any_times():
    hw1 = Downloads()
    hw1.download(ann=10, bo=8)
    hw1.give_times(hw1.download(bo=10), bo=ONE_LATE)
    first = hw1.builder(LateBank(0), DUE).finder.first_dated_arrival
    [warning] = undated_work_warnings(POLICY, hw1.students.values(), first)
    assert "counts as on time: ann." in warning


def test_withdrawing_a_stragglers_work_does_not_hold_up_the_class():
    hw1 = Downloads()
    hw1.download(ann=10)
    hw1.give_times(hw1.download(cy=10), cy=THREE_LATE)
    hw1.students["cy"].attempts.clear()
    assert hw1.totals == {"ann": 10}


def test_work_that_the_sheet_of_its_download_leaves_out_is_held():
    hw1 = Downloads()
    hw1.download(ann=10)
    hw1.give_times(hw1.download(bo=10, cy=10), cy=ONE_LATE)
    assert hw1.totals == {"ann": 10, "bo": "held", "cy": 9}


def test_a_straggler_without_a_time_is_held_in_a_class_with_times():
    hw1 = Downloads()
    hw1.give_times(hw1.download(ann=10), ann=ON_TIME)
    hw1.download(cy=10)
    assert hw1.totals == {"ann": 10, "cy": "held"}


def resubmitted(**policy):
    """Return a class in which Ann's first work has a time, and her two attempts."""
    hw1 = Downloads(**policy)
    [first] = hw1.download(ann=6)
    hw1.give_times([first], ann=ON_TIME)
    [second] = hw1.download(ann=10)
    return hw1, first, second


@pytest.mark.parametrize("is_with_download", [True, False])
def test_an_old_sheet_does_not_date_a_resubmission(is_with_download):
    hw1, _, second = resubmitted()
    hw1.give_times([second] if is_with_download else [], ann=ON_TIME)
    assert hw1.totals == {"ann": "held"}


def test_an_old_sheet_does_not_replace_the_time_of_a_resubmission():
    hw1, _, second = resubmitted()
    hw1.give_times([second], ann=THREE_LATE)
    hw1.give_times(ann=ON_TIME)
    assert hw1.totals == {"ann": 7}


def test_an_earlier_attempt_keeps_its_time_and_counts_when_a_later_one_is_closed():
    hw1, _, second = resubmitted(closes=2 * DAY)
    hw1.give_times([second], ann=THREE_LATE)
    assert hw1.totals == {"ann": 6}


def test_a_sheet_with_both_times_does_not_count_the_first_attempt_twice():
    hw1, _, second = resubmitted(attempts=2)
    hw1.give_times([second], ann=[ON_TIME, ONE_LATE])
    assert hw1.totals == {"ann": 9}


def test_a_sheet_with_a_time_for_each_download_dates_them_all():
    hw1 = Downloads(counts="first")
    hw1.download(ann=6)
    hw1.give_times(hw1.download(ann=10), ann=[ONE_LATE, THREE_LATE])
    assert hw1.totals == {"ann": 5}


def test_a_time_that_comes_with_an_earlier_download_corrects_only_that_work():
    hw1, first, second = resubmitted(closes=2 * DAY)
    hw1.give_times([second], ann=datetime(2027, 3, 20))
    assert hw1.give_times([first], ann=ONE_LATE) == [
        "Changed the time of ann from 2027-03-01 12:00 to 2027-03-02 12:00."
    ]
    assert hw1.totals == {"ann": 5}


def test_a_corrected_time_does_not_linger_as_another_attempt():
    hw1, first, second = resubmitted(attempts=2)
    hw1.give_times([second], ann=[ON_TIME, THREE_LATE])
    hw1.give_times([first], ann=ONE_LATE)
    assert hw1.totals == {"ann": 7}


def test_a_sheet_with_a_row_for_each_attempt_corrects_an_earlier_one():
    hw1, _, second = resubmitted(counts="first")
    hw1.give_times([second], ann=THREE_LATE)
    hw1.give_times(ann=[ONE_LATE, THREE_LATE])
    assert hw1.totals == {"ann": 5}


@pytest.mark.parametrize("corrected", [ONE_LATE, [ON_TIME, ONE_LATE]])
def test_a_correction_is_for_the_latest_work_though_older_work_was_given_after_it(corrected):
    hw1 = Downloads()
    hw1.give_times(hw1.download(ann=10), ann=THREE_LATE)
    hw1.give_times(hw1.download(ann=6), ann=ON_TIME)
    hw1.give_times(ann=corrected)
    assert hw1.totals == {"ann": 9}


@pytest.mark.parametrize("policy", [{"closes": 2 * DAY}, {"counts": "first"}, {"counts": "best"}])
def test_the_same_files_with_a_later_time_do_not_lose_an_attempt_that_may_count(policy):
    hw1 = Downloads(**policy)
    download = hw1.download(ann=10)
    hw1.give_times(download, ann=ON_TIME)
    with pytest.raises(AuthorError, match=r"times\.csv:2: `ann` has the time 2027-03-01 12:00 for these same files"):
        hw1.give_times(download, ann=THREE_LATE)
    assert hw1.totals == {"ann": 10}
    hw1.give_times(ann=THREE_LATE)
    assert hw1.totals == {"ann": 0 if "closes" in policy else 7}


def test_the_same_files_take_a_later_time_where_only_the_last_attempt_counts():
    hw1 = Downloads()
    download = hw1.download(ann=10)
    hw1.give_times(download, ann=ON_TIME)
    hw1.give_times(download, ann=THREE_LATE)
    assert hw1.totals == {"ann": 7}


def test_an_old_sheet_does_not_date_a_resubmission_with_a_time_that_was_corrected():
    hw1 = Downloads()
    hw1.give_times(hw1.download(ann=6), ann=ON_TIME)
    hw1.give_times(ann=ONE_LATE)
    hw1.give_times(hw1.download(ann=10), ann=THREE_LATE)
    hw1.give_times(ann=ON_TIME)
    assert hw1.totals == {"ann": 7}


def test_the_times_of_withdrawn_work_can_be_given_with_the_right_download():
    hw1 = Downloads()
    hw1.give_times(hw1.download(ann=0), ann=ONE_LATE)
    hw1.students["ann"].attempts.clear()
    hw1.give_times(hw1.download(ann=10), ann=ONE_LATE)
    assert hw1.totals == {"ann": 9}


def test_older_work_that_is_given_later_takes_the_time_that_no_other_work_has():
    hw1 = Downloads()
    hw1.give_times(hw1.download(ann=10), ann=ONE_LATE)
    hw1.give_times(hw1.download(ann=6), ann=[ON_TIME, ONE_LATE])
    assert hw1.totals == {"ann": 9}


def test_an_attempt_that_came_in_time_is_not_forgotten_after_another_download():
    hw1 = Downloads(closes=2 * DAY)
    hw1.give_times(hw1.download(ann=6), ann=[ON_TIME, THREE_LATE])
    hw1.give_times(hw1.download(ann=10), ann=[ON_TIME, THREE_LATE])
    assert hw1.totals == {"ann": "held"}
    hw1.give_times(ann=None)
    hw1.give_times(ann=[ON_TIME, THREE_LATE])
    assert hw1.totals == {"ann": 6}


def test_work_without_a_time_is_not_taken_for_closed_because_it_was_given_after_closed_work():
    hw1 = Downloads(closes=2 * DAY)
    hw1.give_times(hw1.download(ann=6), ann=THREE_LATE)
    hw1.download(ann=10)
    assert hw1.totals == {"ann": "held"}


def test_rows_that_may_correct_a_time_or_add_an_attempt_are_refused():
    hw1, _, second = resubmitted(attempts=2)
    with pytest.raises(AuthorError, match="has a time that is not among these rows"):
        hw1.give_times([second], ann=[ONE_LATE, THREE_LATE])


def test_each_numbered_upload_of_the_same_files_has_its_own_time():
    hw1 = Downloads(closes=2 * DAY)
    for number, time in enumerate([ONE_LATE, THREE_LATE]):
        attempt = hw1.hand_in(["ann"], 10, arrival=number, serial=501 + number)
        hw1.graded[attempt] = hw1.graded[attempt]._replace(work="the same")
        hw1.give_times([attempt], ann=time)
    assert hw1.totals == {"ann": 9}


def test_a_row_for_each_attempt_mends_a_time_that_was_given_before_its_download():
    hw1 = Downloads()
    hw1.give_times(hw1.download(ann=6), ann=ON_TIME)
    hw1.give_times(ann=ONE_LATE)
    hw1.give_times(hw1.download(ann=10), ann=ONE_LATE)
    assert hw1.totals == {"ann": "held"}
    hw1.give_times(ann=[ON_TIME, ONE_LATE])
    assert hw1.totals == {"ann": 9}


def test_a_contradiction_stores_nobodys_time():
    hw1 = Downloads()
    with pytest.raises(AuthorError, match=r"times\.csv:4: `bo` has both a time and `none`"):
        hw1.give_times(hw1.download(ann=10, bo=10), ann=THREE_LATE, bo=[ON_TIME, None])
    assert hw1.totals == {"ann": 10, "bo": 10}
