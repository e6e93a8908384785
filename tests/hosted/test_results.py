"""What a bundle reads from its platform, and reports to it."""

import json
from datetime import UTC, datetime
from fractions import Fraction

import pytest

from grader.authoring.platforms import policy_warnings
from grader.hosted.autolab import format_output
from grader.hosted.gradescope import AttemptScore, SubmissionHistory, build_results, too_late
from grader.model.policy import DAY, Cost, Policy
from grader.model.result import CaseResult, Result, Verdict
from tests.held import HELD, WRONG, group, plan_of, result_of


def result_with(score):
    case = CaseResult("G", "g", False, Verdict.PASSED, Fraction(score), Fraction(10))
    return Result("task", "Task", "", "python", "basic", (case,))


def day(number):
    return datetime(2027, 3, number, tzinfo=UTC)


def dated(number):
    return {"assignment": {"due_date": day(number).isoformat()}} if number else {}


@pytest.mark.parametrize(
    ("in_yaml", "on_platform", "of_users", "due"),
    [
        (5, 2, [2], 5),
        (5, 8, [8], 5),
        (5, 2, [9], 9),
        (5, 2, [None], 5),
        (5, 2, [], 5),
        (5, 2, [2, 9], 9),
        (5, 2, [2, 3], 5),
        (None, 2, [2], 2),
        (None, 2, [9], 9),
    ],
)
def test_a_users_date_is_an_extension_only_where_it_differs(in_yaml, on_platform, of_users, due):
    metadata = {"created_at": day(4).isoformat(), "users": list(map(dated, of_users)), **dated(on_platform)}
    policy = Policy(due=day(in_yaml) if in_yaml else None)
    assert SubmissionHistory.read(metadata, policy).due == day(due)


def test_the_same_date_in_another_zone_is_no_extension():
    user = {"assignment": {"due_date": "2027-03-01T16:00:00.000000-08:00"}}
    metadata = {"created_at": day(4).isoformat(), "users": [user], **dated(2)}
    assert SubmissionHistory.read(metadata, Policy(due=day(5))).due == day(5)


def test_earlier_scores_are_in_order_and_without_autograder_errors():
    previous = [
        {"submission_time": day(3).isoformat(), "score": "3.0"},
        {"submission_time": day(2).isoformat(), "score": 0, "autograder_error": True},
        {"submission_time": day(1).isoformat(), "score": 1},
    ]
    metadata = {"created_at": day(4).isoformat(), "previous_submissions": previous}
    assert SubmissionHistory.read(metadata, Policy()).scores == (AttemptScore(1), AttemptScore(3))


@pytest.mark.parametrize(("counts", "score"), [("last", 7), ("first", 2), ("best", 9)])
def test_the_score_follows_the_policy_and_the_tests_show_this_attempt(counts, score):
    fields = build_results(result_with(7), (AttemptScore(2), AttemptScore(9)), Policy(attempts=3, counts=counts))
    assert fields["score"] == score
    assert fields["output"] == "This is attempt 3 of 3."
    assert [(test["name"], test["score"], test["max_score"]) for test in fields["tests"]] == [("G", 7, 10)]


@pytest.mark.parametrize("until", ["after_due_date", "after_published"])
def test_hidden_results_can_be_kept_from_students(until):
    cases = [CaseResult("G", "f", hidden, Verdict.PASSED, Fraction(3), Fraction(3)) for hidden in (False, True)]
    result = Result("task", "Task", "", "python", "basic", tuple(cases), late_penalty=Fraction(1))
    fields = build_results(result, (), Policy(hidden_results=until))
    assert [(test["score"], test["visibility"]) for test in fields["tests"]] == [(3, "visible"), (3, until)]
    assert fields["score"] == 5
    assert "Total" not in fields["output"]


@pytest.mark.parametrize(
    ("counts", "second", "score", "is_flagged"),
    [
        ("last", [WRONG], 4, False),
        ("first", [], 2, True),
        ("best", [WRONG], 4, True),
        ("best", [], 6, False),
    ],
)
def test_a_later_attempt_says_so_while_a_held_one_could_change_its_score(course, counts, second, score, is_flagged):
    plan = plan_of(course.define(public=group("G", "points: 6", 3)))
    policy = Policy(attempts=3, counts=counts)
    first = build_results(result_of(plan, HELD, HELD).for_student(), (), policy)
    assert "NOT FINAL. If staff accept what is held, it is 6." in first["output"]
    previous = [{"submission_time": day(1).isoformat(), "score": first["score"], "results": first}]
    history = SubmissionHistory.read({"created_at": day(2).isoformat(), "previous_submissions": previous}, policy)
    fields = build_results(result_of(plan, *second), history.scores, policy)
    assert fields["score"] == score
    assert ("Attempt 1: held for review" in [test["name"] for test in fields["tests"]]) == is_flagged


def test_a_held_case_gives_no_hidden_result_away_early(course):
    plan = plan_of(course.define(public=group("G", "points: 2", 1), hidden=group("H", "points: 5", 1)))
    fields = build_results(result_of(plan, WRONG, HELD).for_student(), (), Policy(hidden_results="after_due_date"))
    shown = [fields["output"], *(test for test in fields["tests"] if test["visibility"] == "visible")]
    assert "held" not in repr(shown).lower()


@pytest.mark.parametrize("until", ["visible", "after_due_date", "after_published"])
def test_revealed_cases_change_nothing_but_the_tests_that_wait_for_publishing(course, until):
    result = result_of(plan_of(course.define(hidden=group("H", "points: 4"))), WRONG, WRONG)
    policy = Policy(hidden_results=until, reveal="all")
    fields = build_results(result.for_student("all"), (), policy)
    added = fields["tests"].pop()
    assert fields == build_results(result.for_student(), (), policy)
    assert added["visibility"] == "after_published"
    assert "score" not in added
    assert added["output"] == "case 1: wrong\nIt is wrong.\n\ncase 2: passed"


def test_results_that_are_never_shown_are_not_revealed(course):
    result = result_of(plan_of(course.define(hidden=group("H", "points: 4"))))
    fields = build_results(result.for_student("all"), (), Policy(hidden_results="hidden", reveal="all"))
    assert "case 1" not in repr(fields)
    assert "published" not in repr(fields)


@pytest.mark.parametrize(("own_due", "is_too_late"), [(1, True), (3, False)])
def test_an_assignment_closes_after_the_students_own_due_date(own_due, is_too_late):
    policy = Policy(due=day(1), closes=DAY)
    assert SubmissionHistory(day(4), day(own_due), ()).is_too_late(policy) == is_too_late


@pytest.mark.parametrize(("earlier", "score"), [((), 0), ((9, 4), 4)])
def test_work_that_is_too_late_leaves_the_earlier_score(earlier, score):
    history = SubmissionHistory(day(4), day(1), tuple(map(AttemptScore, earlier)))
    assert too_late(history, Policy(closes=0))["score"] == score


@pytest.mark.parametrize(("free_days", "penalty"), [(0, 3), (1, 0)])
def test_with_free_days_the_penalty_is_left_to_staff(free_days, penalty):
    policy = Policy(cost=Cost(Fraction(1)), per=DAY, free_days=free_days)
    history = SubmissionHistory(day(4), day(1), ())
    assert history.late_penalty(policy, Fraction(10)) == penalty
    assert len(history.late_notes(policy)) == free_days


@pytest.mark.parametrize(
    ("target", "policy", "words"),
    [
        ("gradescope", Policy(free_days=1), "`free_days`"),
        ("gradescope", Policy(reveal="all", hidden_results="hidden"), "`reveal`"),
        ("autolab", Policy(reveal="all"), "`reveal`"),
        ("autolab", Policy(closes=0), "`closes`"),
    ],
)
def test_export_warns_of_what_a_bundle_cannot_apply(target, policy, words):
    assert words in policy_warnings(target, policy)[-1]


def test_export_warns_that_a_bundle_has_no_exceptions(tmp_path):
    (tmp_path / "course.yaml").write_text("exceptions: e.csv")
    [warning] = policy_warnings("gradescope", Policy(), tmp_path)
    assert "`exceptions`" in warning


def test_autolabs_last_line_holds_the_score():
    lines = format_output(result_with("7.5"), "Part 1").splitlines()
    assert lines[-2] == "Score: 7.5 / 10"
    assert json.loads(lines[-1]) == {"scores": {"Part 1": 7.5}}
