"""Reading and writing `book.json`."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from grader.gradebook.book import Gradebook
from grader.gradebook.output_dir import LockedOutputDir
from grader.model.errors import UsageError


def test_a_stored_book_is_written_back_with_the_same_fields():
    stored = json.loads(Path(__file__).with_name("book-format-3.json").read_bytes())
    written = json.loads(Gradebook.from_fields(deepcopy(stored)).encode())
    assert written["rubrics"] == stored["rubrics"]
    for key, record in stored["students"].items():
        assert written["students"][key] == record | {"unscored_comments": {}, "versions": {}}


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


def test_a_book_of_format_2_opens():
    mark = {"score": "9/2", "comment": "", "scale": {"kind": "manual", "maximum": "5"}, "work": [], "replaced": None}
    record = {"ids": [], "former_keys": [], "marks": {"Style": mark}, "applied": {}}
    book = Gradebook.from_fields({"format": 2, "assignment": "task", "students": {"ann": record}, "sheets": []})
    assert Gradebook.from_fields(json.loads(book.encode())).students["ann"].marks["Style"].score == 4.5
