"""A `tolerance` means the same for a returned number and for a printed one."""

import math

import pytest

from grader.judge.compare import compare_values
from grader.judge.texts import check_match
from grader.model.assignment import Tolerance
from grader.model.matches import MatchKind, TextMatch
from grader.model.values import ANY


@pytest.mark.parametrize(
    ("tolerance", "expected", "got", "is_accepted"),
    [
        (Tolerance(relative=0.5), 8.0, 12.0, True),
        (Tolerance(relative=0.5), 8.0, 4.0, True),
        (Tolerance(relative=0.5), 8.0, 15.0, False),
        (Tolerance(relative=0.5), -8.0, -15.0, False),
        (Tolerance(relative=1), 1.0, 1e300, False),
        (Tolerance(relative=1), 0.0, 3.0, False),
        (Tolerance(absolute=3, relative=0.1), 0.0, 3.0, True),
        (Tolerance(relative=2), 1e308, math.inf, False),
        (Tolerance(relative=0.5), math.inf, 1e308, False),
        (Tolerance(relative=0.5), math.inf, -math.inf, False),
        (Tolerance(), math.inf, math.inf, True),
        (Tolerance(absolute=1), 0.0, math.nan, False),
    ],
)
def test_a_relative_tolerance_is_a_share_of_the_expected_number(tolerance, expected, got, is_accepted):
    match = TextMatch(kind=MatchKind.TOKENS, text=str(expected), tolerance=tolerance)
    assert (check_match(match, str(got), "the output", None) is None) == is_accepted
    assert (compare_values(expected, got, ANY, tolerance) is None) == is_accepted
