"""The files under `.state`: kept results and the book."""

import json
from collections.abc import Mapping
from copy import deepcopy
from datetime import UTC, datetime
from enum import Enum
from fractions import Fraction
from pathlib import Path
from types import UnionType
from typing import Union, get_args, get_origin, get_type_hints

import pytest

from grader.engine.cache.records import RecordStore
from grader.engine.cache.results import BuildRecord, CaseRecord, EvidenceRecord
from grader.gradebook.book import EventValue, Gradebook
from grader.gradebook.output_dir import LockedOutputDir
from grader.model.errors import UsageError
from grader.model.result import CaseResult, Verdict
from grader.storage.serialization import from_data, to_data

SAMPLES = {str: "é\ud800\n", int: 7, bool: True, float: 0.1, Fraction: Fraction(-1, 3), datetime: datetime.now(UTC)}
CASE = CaseResult("G", "f(1)", False, Verdict.PASSED, Fraction(8), Fraction(8))
RECORDS = {"passed a": 0.5, "built b": BuildRecord("python")}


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


def test_a_stored_book_is_written_back_with_the_same_fields():
    stored = json.loads(Path(__file__).with_name("book-format-3.json").read_bytes())
    written = json.loads(Gradebook.from_fields(deepcopy(stored)).encode())
    assert written["rubrics"] == stored["rubrics"]
    for key, record in stored["students"].items():
        assert written["students"][key] == record | {"unscored_comments": {}, "versions": {}}


def test_no_flipped_bit_changes_a_kept_record(tmp_path):
    kept = RecordStore(tmp_path)
    kept.replace("ann", RECORDS)
    assert kept.read("ann") == RECORDS
    path = tmp_path / "cases/ann.jsonl"
    original = path.read_bytes()
    for index in range(len(original)):
        for bit in range(8):
            damaged = bytearray(original)
            damaged[index] ^= 1 << bit
            with path.open("r+b") as file:
                file.write(damaged)
            assert kept.read("ann") == {}


def test_half_a_line_costs_only_its_own_records(tmp_path):
    kept = RecordStore(tmp_path)
    kept.add("ann", RECORDS)
    kept.add("ann", {"passed c": 1.0})
    path = tmp_path / "cases/ann.jsonl"
    path.write_bytes(path.read_bytes()[:-3])
    kept.add("ann", {"passed d": 2.0})
    assert kept.read("ann") == RECORDS | {"passed d": 2.0}


def test_a_record_is_not_valid_for_another_submission(tmp_path):
    kept = RecordStore(tmp_path)
    kept.add("ann", RECORDS)
    (tmp_path / "cases/ann.jsonl").rename(tmp_path / "cases/bo.jsonl")
    assert kept.read("bo") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is damaged"),
        ("[]", "is damaged: it does not state its format"),
        ('{"format": 2, "assignment": "task", "studentz": {}, "sheets": []}', "is damaged: extra .*studentz"),
        ('{"format": 2, "assignment": "task", "students": {"ann": 1}, "sheets": []}', r"students\['ann'\]"),
        ('{"format": 4, "assignment": "task", "sheets": [], "rubrics": {}, "history": []}', "`students` is missing"),
        ('{"format": 2, "assignment": "other", "students": {}, "sheets": []}', "holds the grades of `other`"),
        ('{"format": 5}', "newer grader"),
    ],
)
def test_a_book_that_cannot_be_used_is_refused_and_left_alone(tmp_path, text, message):
    path = tmp_path / ".state" / "book.json"
    path.parent.mkdir()
    path.write_text(text)
    with pytest.raises(UsageError, match=message):
        LockedOutputDir(tmp_path, "task", migrate=None)
    assert path.read_text() == text
