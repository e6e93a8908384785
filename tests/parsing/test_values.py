"""Parsing YAML nodes into values."""

from fractions import Fraction

import pytest

from grader.model.values import ANY
from grader.parsing import nodes, values


def node(text):
    return nodes.compose(f"[{text}]", "test.yaml", nodes.Problems()).items()[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [("no", "no"), ("010", 10), ("0x1f", 31), ("1e3", 1000.0), ("~", None), ("1:30", "1:30"), ("!!str 1", "1")],
)
def test_any_follows_the_core_rules_of_yaml_1_2(text, value):
    assert repr(values.parse_value(node(text), ANY)) == repr(value)


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (values.parse_seconds, "500 ms", 0.5),
        (values.parse_size, "2KiB", 2048),
        (values.parse_points, "0.1", Fraction(1, 10)),
        (values.parse_signed_points, "−2.5", Fraction(-5, 2)),
    ],
)
def test_a_quantity_is_scaled_by_its_unit(parse, text, value):
    assert parse(node(text)) == value


def test_a_mappings_own_key_wins_over_a_merged_one():
    assert values.parse_value(node("{<<: {a: 1, b: 2}, a: 3}"), ANY) == {"a": 3, "b": 2}
