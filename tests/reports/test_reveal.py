"""The student's page at a release: revealed hidden cases, and a total that takes the place of the points."""

from dataclasses import replace
from fractions import Fraction

import pytest

from grader.model import holds
from grader.model.result import CaseResult, Evidence, Feedback, Hold, Part, Result, Verdict
from grader.reports import html

ONE, ZERO = Fraction(1), Fraction(0)
PASSED = CaseResult("H", "f(7001)", True, Verdict.PASSED, ONE, ONE)
HELD = CaseResult("H", "f(7002)", True, Verdict.HELD, ZERO, ONE, Feedback("swordfish"), hold=Hold(ONE, ZERO, 1))
BROKEN = CaseResult("H", "f(7003)", True, Verdict.GRADER_ERROR, ZERO, ONE, Feedback("swordfish"))
UNMARKED = CaseResult("Style", "Style", False, Verdict.PENDING, ZERO, ONE, part=Part.MANUAL)


def wrong(number, mistake="is wrong"):
    feedback = Feedback("It differs.", mistake, f"f(in{number}x)", f"wanted{number}x", f"got{number}x")
    return CaseResult("H", f"name{number}x", True, Verdict.WRONG, ZERO, ONE, feedback)


def result_with(*cases, **fields):
    return Result("task", "Task", "ann", "python", "basic", cases, **fields)


@pytest.mark.parametrize(
    ("reveal", "names"),
    [
        ("none", ["hidden case 1", "hidden case 2"]),
        ("failed", ["name1x", "hidden case 2"]),
        ("all", ["name1x", "f(7001)"]),
    ],
)
def test_reveal_chooses_the_cases_that_keep_their_names(reveal, names):
    assert [case.name for case in result_with(wrong(1), PASSED).for_student(reveal).cases] == names


def test_a_failed_bonus_case_is_revealed():
    [case] = result_with(replace(wrong(1), part=Part.BONUS)).for_student("failed").cases
    assert case.feedback == wrong(1).feedback


def test_a_revealed_view_can_be_hidden_again():
    result = result_with(wrong(1), PASSED)
    assert result.for_student("all").for_student() == result.for_student()


def test_nothing_for_staff_is_revealed():
    noted = replace(wrong(1), evidence=(Evidence("swordfish", True),))
    result = result_with(HELD, HELD, BROKEN, noted, staff_notes=("swordfish",))
    assert "swordfish" not in repr(holds.decide(result, {0: False}).for_student("all"))


@pytest.mark.parametrize("are_alike", [True, False])
def test_the_page_shows_every_revealed_case_in_full(are_alike):
    numbers = range(html.MAX_FAILURES + 2)
    cases = [wrong(number, "is wrong" if are_alike else f"mistake {number}") for number in numbers]
    page = html.render(result_with(*cases, PASSED).for_student("all"))
    parts = [f"{part}{number}x" for number in numbers for part in ("name", "in", "wanted", "got")]
    assert [part for part in [*parts, PASSED.name] if part not in page] == []


def test_a_revealed_name_stays_text():
    assert "<img" not in html.render(result_with(replace(PASSED, name="<img src=x>")).for_student("all"))


@pytest.mark.parametrize("case", [PASSED, UNMARKED, BROKEN, HELD])
def test_a_fixed_total_is_final_whatever_else_is_open(case):
    result = result_with(case, fixed_total=ZERO, needs_new_mark=True, notes=("It came too late.",))
    page = html.render(result.for_student())
    assert page.index("Total: 0 / 1") < page.index("It came too late.")
    assert [words for words in ("not final", "withheld", "will look at", "marked by hand") if words in page] == []
