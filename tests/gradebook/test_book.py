"""Reading the `book.json` of older releases."""

import json
from pathlib import Path

import pytest

from grader.course.upgrade import import_older_files
from grader.gradebook.database import Table
from grader.gradebook.output_dir import OutputDir
from grader.model.errors import UsageError
from tests.support import write

FORMAT_3 = Path(__file__).with_name("book-format-3.json").read_text(encoding="utf-8")


def folder_with_book(out, text):
    return OutputDir(write(out, {".state/book.json": text}), "task")


def stored_rows(output, table):
    return {key: json.loads(text) for key, text in output.database.read(table, "task").items()}


def test_a_book_is_stored_with_the_same_fields(tmp_path):
    old = json.loads(FORMAT_3)
    output = folder_with_book(tmp_path, FORMAT_3)
    import_older_files(output)
    assert stored_rows(output, Table.RUBRICS) == old["rubrics"]
    assert stored_rows(output, Table.MARKS) == {
        key: record | {"unscored_comments": {}, "versions": {}} for key, record in old["students"].items()
    }
    assert stored_rows(output, Table.EVENTS) == {
        str(event["number"]): event | {"id": str(event["number"])} for event in old["history"]
    }
    assert stored_rows(output, Table.SHEETS).keys() == set(old["sheets"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is damaged"),
        ("[]", "is damaged: it does not state a known format"),
        ('{"format": 2, "assignment": "task", "studentz": {}, "sheets": []}', "is damaged: extra .*studentz"),
        ('{"format": 2, "assignment": "task", "students": {"ann": 1}, "sheets": []}', r"students\['ann'\]"),
        ('{"format": 4, "assignment": "task", "sheets": [], "rubrics": {}, "history": []}', "`students` is missing"),
        ('{"format": 2, "assignment": "other", "students": {}, "sheets": []}', "holds the grades of `other`"),
        ('{"format": 5}', "is damaged: it does not state a known format"),
    ],
)
def test_a_book_that_cannot_be_used_is_refused_and_left_alone(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        import_older_files(folder_with_book(tmp_path, text))
    assert {path.name: path.read_text() for path in (tmp_path / ".state").iterdir()} == {"book.json": text}


def test_a_book_of_format_2_opens(tmp_path):
    mark = {"score": "9/2", "comment": "", "scale": {"kind": "manual", "maximum": "5"}, "work": [], "replaced": None}
    record = {"ids": [], "former_keys": [], "marks": {"Style": mark}, "applied": {}}
    fields = {"format": 2, "assignment": "task", "students": {"ann": record}, "sheets": []}
    output = folder_with_book(tmp_path, json.dumps(fields))
    import_older_files(output)
    assert output.book.read().students["ann"].marks["Style"].score == 4.5


def test_a_book_that_is_put_back_does_not_undo_later_marks(tmp_path):
    output = folder_with_book(tmp_path, FORMAT_3)
    import_older_files(output)
    with output.book.edit() as book:
        book.students["ann"].marks.clear()
    import_older_files(folder_with_book(tmp_path, FORMAT_3))
    assert output.book.read().students["ann"].marks == {}


def test_a_second_book_for_the_same_class_is_refused_and_left_alone(tmp_path):
    import_older_files(folder_with_book(tmp_path, FORMAT_3))
    other = FORMAT_3.replace("Nearly", "Almost")
    with pytest.raises(UsageError, match=r"Both .*book.json and .*gradebook.sqlite have records of `task`"):
        import_older_files(folder_with_book(tmp_path, other))
    assert (tmp_path / ".state/book.json").read_text() == other
