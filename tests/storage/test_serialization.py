"""Typed records as JSON data."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from enum import Enum
from fractions import Fraction
from types import UnionType
from typing import Union, get_args, get_origin, get_type_hints

import pytest

from grader.engine.cache.results import BuildRecord, CaseRecord, EvidenceRecord
from grader.gradebook.book import EventValue, Gradebook
from grader.model.result import CaseResult, Verdict
from grader.storage.serialization import from_data, to_data

SAMPLES = {str: "é\ud800\n", int: 7, bool: True, float: 0.1, Fraction: Fraction(-1, 3), datetime: datetime.now(UTC)}
CASE = CaseResult("G", "f(1)", False, Verdict.PASSED, Fraction(8), Fraction(8))


def example(kind):
    """Return a value in which every field, at any depth, is filled in."""
    origin = get_origin(kind)
    arguments = [each for each in get_args(kind) if each is not Ellipsis]
    if origin in (Union, UnionType):
        return example(arguments[0])
    if origin in (tuple, list):
        return origin(map(example, arguments))
    if origin in (dict, Mapping):
        return {"key": example(arguments[1])}
    if kind in SAMPLES:
        return SAMPLES[kind]
    if issubclass(kind, Enum):
        return next(iter(kind))
    return kind(**{name: example(hint) for name, hint in get_type_hints(kind).items()})


@pytest.mark.parametrize("kind", [BuildRecord, CaseRecord, EvidenceRecord, Gradebook])
def test_every_field_survives_json(kind):
    value = example(kind)
    restored = from_data(kind, json.loads(json.dumps(to_data(value))))
    assert repr(restored) == repr(value)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("score", 8),
        ("score", "1/0"),
        ("score", "1e999999999"),
        ("hidden", 0),
        ("verdict", "great"),
        ("feedback", []),
        ("name", 1),
        ("evidence", "ab"),
        ("evidence", {}),
    ],
)
def test_a_wrong_value_is_reported_with_its_place(key, value):
    with pytest.raises(ValueError, match=rf"@ \$\.{key}"):
        from_data(CaseResult, to_data(CASE) | {key: value})


def test_a_named_tuple_is_an_object_without_its_defaults_and_with_no_unknown_key():
    assert to_data(EventValue(unscored_comment="Tidy")) == {"unscored_comment": "Tidy"}
    with pytest.raises(ValueError, match="marc"):
        from_data(EventValue, {"marc": None})
