"""Differences that an eye would miss."""

from functools import partial

import pytest

from grader.judge.compare import compare_values
from grader.judge.texts import compare_texts
from grader.model.assignment import EXACT
from grader.model.text import one_line
from grader.model.values import TEXT, show


@pytest.mark.parametrize("compare", [compare_texts, partial(compare_values, declared=TEXT, tolerance=EXACT)])
@pytest.mark.parametrize(
    ("got", "said"),
    [
        (
            "cafe\u0301 a",
            "4 it has U+0065 LATIN SMALL LETTER E, but it must have U+00E9 LATIN SMALL LETTER E WITH ACUTE.",
        ),
        ("café \u0430", "6 it has U+0430 CYRILLIC SMALL LETTER A, but it must have U+0061 LATIN SMALL LETTER A."),
        ("café\xa0a", "5 it has U+00A0 NO-BREAK SPACE, but it must have U+0020 SPACE."),
    ],
)
def test_the_code_points_that_differ_are_named(compare, got, said):
    assert compare("café a", got).reason.endswith(f"At character {said}")


@pytest.mark.parametrize(("expected", "got"), [("yes", "no"), ("a b", "a  b"), ("猫", "犬"), ("é", "è"), ("aé", "be")])
def test_a_difference_that_can_be_seen_gets_no_code_points(expected, got):
    assert "U+" not in compare_texts(expected, got).reason


def test_escapes_are_for_compared_values_only():
    name = "Jean\xa0Du\u200dpont\u3000\t"
    assert one_line(f"{name}\x1b\u202e") == rf"{name}\x1b\u202e"
    assert show(name) == r'"Jean\xa0Du\u200dpont\u3000\t"'
