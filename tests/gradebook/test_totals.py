"""A student's categories and total."""

from fractions import Fraction

from grader.gradebook.totals import compute_totals
from grader.model.course import Category
from grader.model.term import TermCell

POINTS = {"hw1": Fraction(10), "hw2": Fraction(50), "p1": Fraction(20), "survey": Fraction(0)}
HOMEWORK, PROJECTS = Category("homework", ("hw1", "hw2"), Fraction(60)), Category("projects", ("p1",), Fraction(40))


def totals(categories=(HOMEWORK, PROJECTS), **points):
    """Compute the totals from each assignment's points, or the state of one that has none."""
    cells = {
        name: TermCell(None, value) if isinstance(value, str) else TermCell(Fraction(value), "graded")
        for name, value in points.items()
    }
    return compute_totals(cells, POINTS, categories)


def test_the_lowest_percentage_is_dropped_and_not_the_fewest_points():
    assert totals([HOMEWORK._replace(drop_lowest=1)], hw1=9, hw2=20) == ({"homework": 90}, {"hw2"}, 90)


def test_the_only_work_that_is_not_excused_is_not_dropped():
    assert totals([HOMEWORK._replace(drop_lowest=1)], hw1="excused", hw2=20).total == 40


def test_an_excused_category_leaves_its_weight_to_the_others():
    assert totals(hw1=10, hw2=25, p1="excused").total == 75


def test_a_student_who_is_excused_from_everything_has_no_total():
    assert totals(hw1="excused", hw2="excused", p1="excused").total is None


def test_work_that_is_not_final_empties_only_its_category_and_the_total():
    assert totals(hw1="held", hw2=25, p1=5) == ({"homework": None, "projects": 25}, set(), None)


def test_a_category_without_weight_does_not_hold_up_the_total():
    assert totals([HOMEWORK, PROJECTS._replace(weight=Fraction(0))], hw1=10, hw2=25, p1="held").total == 75


def test_without_categories_all_assignments_with_points_count_alike():
    assert totals([], hw1=10, hw2=25, p1=0, survey=0) == ({}, set(), 50)
