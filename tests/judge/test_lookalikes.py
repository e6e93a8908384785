"""Differences that an eye would miss."""

from functools import partial

import pytest

from grader.judge.compare import compare_values
from grader.judge.lookalikes import lookalike
from grader.judge.texts import compare_texts
from grader.model.assignment import EXACT
from grader.model.text import one_line
from grader.model.values import TEXT, show

WRONG = ["cafe\u0301 a", "café \u0430", "café\xa0a", "café\ta", "café \u200ba", "café\u3000a"]


def test_the_code_points_that_differ_are_named():
    assert lookalike("café", "cafe\u0301").sentence == (
        "At character 4 it has U+0065 LATIN SMALL LETTER E and U+0301 COMBINING ACUTE ACCENT, "
        "but it must have U+00E9 LATIN SMALL LETTER E WITH ACUTE."
    )


@pytest.mark.parametrize("compare", [compare_texts, partial(compare_values, declared=TEXT, tolerance=EXACT)])
def test_different_invisible_mistakes_are_not_taken_for_one(compare):
    assert len({compare("café a", got).mistake for got in WRONG}) == len(WRONG)


@pytest.mark.parametrize(("expected", "got"), [("yes", "no"), ("a b", "a  b"), ("猫", "犬"), ("é", "è")])
def test_a_difference_that_can_be_seen_gets_no_code_points(expected, got):
    assert lookalike(expected, got) is None


def test_escapes_are_for_compared_values_only():
    name = "Jean\xa0Du\u200dpont\u3000\t"
    assert one_line(f"{name}\x1b\u202e") == rf"{name}\x1b\u202e"
    assert show(name) == r'"Jean\xa0Du\u200dpont\u3000\t"'
