"""Held cases in each report."""

import json as json_module
from xml.etree import ElementTree

import pytest

from grader.cli.grade import write_reports
from grader.model import holds
from grader.model.result import PASSED
from grader.reports import html, json, junit, overview, terminal
from tests.held import HELD, SECRET, WRONG, group, plan_of, result_of

REPORTS = [terminal, json, junit, html]


@pytest.fixture
def plan(course):
    return plan_of(course.define(public=group("G", "points: 4"), hidden=group("H", "bonus: 2")))


@pytest.mark.parametrize("report", REPORTS)
@pytest.mark.parametrize("judgements", [[HELD], [PASSED, PASSED, HELD]], ids=["public", "hidden"])
def test_only_staff_see_why_a_case_is_held(plan, report, judgements):
    result = result_of(plan, *judgements)
    assert SECRET in report.render(result)
    for_student = report.render(result.for_student())
    assert SECRET not in for_student
    assert "a person will look" in for_student


@pytest.mark.parametrize("is_accepted", [True, False])
def test_a_student_does_not_see_why_after_the_decision_either(plan, is_accepted):
    assert SECRET not in repr(holds.decide(result_of(plan, HELD), {0: is_accepted}).for_student())


def test_the_json_has_no_total_and_what_the_case_claims(plan):
    data = json_module.loads(json.render(result_of(plan, HELD)))
    assert (data["score"], data["total"]) == (2, None)
    assert [data["cases"][0][key] for key in ("verdict", "score", "score_if_accepted")] == ["held", 0, 2]


def test_even_a_held_bonus_is_a_junit_failure_and_exit_status_1(plan):
    result = result_of(plan, PASSED, PASSED, HELD)
    assert [each.get("type") for each in ElementTree.fromstring(junit.render(result)).iter("failure")] == ["held"]
    assert write_reports(result, {}) == 1


def test_a_held_case_is_not_shown_as_something_to_fix(plan):
    result = result_of(plan, HELD).for_student()
    assert "✗" not in terminal.render(result)
    assert "1 of 2 passed, 1 held" in terminal.render(result)
    assert "What to fix" not in html.render(result)
    assert "What to fix" in html.render(result_of(plan, HELD, WRONG).for_student())


def test_the_overview_lists_held_cases_and_not_as_mistakes(plan):
    page = overview.render(
        overview.ClassOverview("Task", [overview.StudentSummary("ann", "", "held", result_of(plan, HELD))], [])
    )
    assert f"&lt;b&gt;{SECRET}" in page
    assert "Nothing failed." in page


def test_only_the_staffs_page_is_labelled_as_theirs(plan):
    result = result_of(plan)
    assert "Staff's copy. Do not hand it out." in html.render(result)
    assert "Staff" not in html.render(result.for_student())
