"""What the marking page's edits do to the book and the sheets, without a browser."""

import json
import shutil
from contextlib import closing
from fractions import Fraction
from unittest.mock import Mock

import pytest

from grader.exports import outputs
from grader.gradebook.output_dir import OutputDir
from grader.gradebook.rows import GradeRow
from grader.model.errors import GraderError
from grader.model.people import Person
from grader.model.result import CaseResult, Result, Verdict
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student
from grader.web import views
from grader.web.edits import Edit, LineEdit, MarkEdit
from grader.web.publisher import Publisher
from grader.web.service import MarkingService, SaveResult
from grader.web.views import page_id
from tests.room import BAD, GOOD, Class, rows
from tests.support import ROOT, Course
from tests.web.marking import wait_until

RUBRIC = "[{points: -2, text: No comments}, {points: -1, text: Poor names}]"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    room = Class(Course(tmp_path_factory.mktemp("class")))
    room.course.define(hidden=f"- {{group: Style, points: 5, manual: Neat, rubric: {RUBRIC}}}")
    room.hand_in({"ann/main.py": GOOD, "bo/main.py": BAD}).grades()
    return room


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded.out, tmp_path / "out")


def ann(out):
    return MarkingService(out).overview()["students"][0]


def edit_ann(out, edit_id, after=None, **change):
    """Return an edit by a marker who sees the book as it is, or as the edit `after` leaves it."""
    seen = ann(out)["context"], "", after or ann(out)["versions"].get("Style", "")
    return Edit(edit_id, MarkEdit(page_id("ann"), "Style", seen, **change))


def book_of(out):
    return OutputDir(out, "task").book.read()


def totals(out):
    publisher = Publisher(out)
    publisher.close()
    assert publisher.problems == []
    return [row[4] for row in rows(out / "grades.csv")[1:]]


def test_edits_that_arrive_again_at_another_server_change_nothing(out):
    line = Edit("a", line=LineEdit("Style", 99, None, "-0.5", "Long"))
    batch = [line, edit_ann(out, "b", tick=(99,)), edit_ann(out, "c", "b", tick=(1,)), Edit("d", undo="c")]
    assert MarkingService(out).apply(batch) == SaveResult(4)
    assert MarkingService(out).apply([edit_ann(out, "e", tick=(2,))]) == SaveResult(1)
    book = book_of(out)
    assert MarkingService(out).apply(batch) == SaveResult(4)
    assert book_of(out) == book
    assert totals(out) == ["13.5", ""]


def test_edits_are_saved_up_to_the_first_that_is_refused(out):
    batch = [edit_ann(out, "a", score="4,5"), edit_ann(out, "b", score="1"), edit_ann(out, "c", "a", score="2")]
    assert MarkingService(out).apply(batch) == SaveResult(1, "Somebody else has changed this meanwhile.")
    assert totals(out) == ["14.5", ""]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"score": "6"}, "from 0 to 5"),
        ({"score": "x"}, "not a number"),
        ({"tick": (7,)}, "not in the rubric"),
        ({"comment": "x" * 10_001}, "at most"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(out, change, reason):
    book = book_of(out)
    assert reason in MarkingService(out).apply([edit_ann(out, "a", **change)]).refusal
    assert book_of(out) == book


def test_an_edit_that_could_not_be_written_does_not_show_in_the_overview(out, monkeypatch):
    service = MarkingService(out)
    shown = json.dumps(service.overview())
    monkeypatch.setattr("grader.gradebook.database.Database.append", Mock(side_effect=GraderError("The disk is full.")))
    with pytest.raises(GraderError):
        service.apply([edit_ann(out, "a", score="3")])
    assert json.dumps(service.overview()) == shown


def test_the_overview_follows_what_another_server_saves(out):
    service = MarkingService(out)
    service.overview()
    MarkingService(out).apply([edit_ann(out, "a", score="3")])
    assert service.overview()["students"][0]["marks"]["Style"]["score"] == "3"


def test_a_comment_without_a_score_gives_no_total_and_goes_into_the_marks_sheet(out):
    MarkingService(out).apply([edit_ann(out, "a", comment="See me")])
    assert totals(out) == ["", ""]
    assert rows(out / "marks.csv")[1][:4] == ["ann", "Style", "", "See me"]


def test_a_book_of_format_3_keeps_its_marks_comments_rubric_and_history(out):
    """The file was written by the marking page of the last release, for this class."""
    graded = OutputDir(out, "task").classes
    results, submissions = graded.load(), graded.read_submissions().values()
    out = out.with_name("old")
    old = OutputDir(out, "task")
    for each in submissions:
        old.classes.files.save(each.work, graded.files.read(each.work))
    old.classes.save_submissions(submissions)
    old.classes.save(results, with_empty_result=False)
    path = shutil.copy(ROOT / "tests/gradebook/book-format-3.json", out / ".state/book.json")
    assert totals(out) == ["13", "4"]
    assert not path.exists()
    mark = book_of(out).students["ann"].marks["Style"]
    assert (mark.lines, mark.adjustment, mark.comment) == ((1, 3), Fraction(1, 2), "Nearly")
    assert not ann(out)["marks"]["Style"]["is_stale"]

    work = MarkingService(out).student(page_id("ann"))
    assert [(each["text"], each["in_place"]) for each in work["comments"]] == [("Say why", True)]
    assert MarkingService(out).apply(
        [Edit(f"u{n}", undo=change["id"]) for n, change in enumerate(work["history"])]
    ) == SaveResult(3)
    assert totals(out) == ["", "4"]


def test_a_bug_in_writing_the_sheets_is_reported_and_the_writing_goes_on(out, monkeypatch):
    MarkingService(out).apply([edit_ann(out, "a", score="3")])
    monkeypatch.setattr("grader.web.publisher._RETRY_SECONDS", 0.05)
    with monkeypatch.context() as patch:
        patch.setattr(outputs.ExportWriter, "write_sheets", lambda self: {}["oops"])
        publisher = Publisher(out)
        wait_until(lambda: publisher.problems)
        assert "behind. The grader failed: KeyError" in publisher.problems[0]
    with closing(publisher):
        wait_until(lambda: not publisher.problems)
        assert rows(out / "grades.csv")[1][4] == "13"


def test_only_a_whole_and_unlocked_pdf_opens_unasked():
    files = {"cut.pdf": b"%PDF-1.4", "locked.pdf": b"%PDF-1.4 /Encrypt 5 0 R %%EOF", "good.pdf": b"%PDF-1.4 %%EOF\n"}
    listed = [(each["name"], each["open"]) for each in views.file_listing(None, files, {})]
    assert listed == [("good.pdf", True), ("cut.pdf", False), ("locked.pdf", False)]


def test_a_group_on_which_the_grader_failed_asks_for_an_override():
    verdicts = {"G": Verdict.GRADER_ERROR, "H": Verdict.WRONG}
    cases = tuple(CaseResult(group, "c", False, each, Fraction(0), Fraction(1)) for group, each in verdicts.items())
    result = Result("task", "Task", "", "python", "basic", cases)
    row = GradeRow(Student(Person("ann"), None, [], []), result, unmarked=result)
    items = [Item(group, group, ItemKind.OVERRIDE, Fraction(0), Fraction(1)) for group in verdicts]
    assert list(views.questions(row, items)) == ["G"]
