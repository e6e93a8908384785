"""Opening an output folder that release 0.1.0 wrote."""

import json
import shutil
from contextlib import chdir
from fractions import Fraction

import pytest

from grader.gradebook.book import OverriddenScore
from grader.gradebook.migration import read_first_book, with_staff_notes
from grader.gradebook.submissions import work_digest
from grader.model.result import Result
from grader.model.scheme import ItemKind, Scale
from grader.storage.digests import digest
from tests.room import rows
from tests.support import ROOT, cli, write

RELEASED = ROOT / "tests/released/data"


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "data")


@pytest.fixture(scope="module")
def result_cache(tmp_path_factory):
    data = shutil.copytree(RELEASED, tmp_path_factory.mktemp("first") / "data")
    assert grade_class(data).returncode == 0
    return data / "out/.state/cases"


@pytest.fixture
def cached(data, result_cache):
    """Saves running the cases, which the migration has nothing to do with."""
    shutil.copytree(result_cache, data / "out/.state/cases")


def old_book(data):
    return json.loads((data / "out/.state/book.json").read_bytes())


def migrate(*arguments):
    return read_first_book(*arguments).book


def migrated_marks(data, student):
    return migrate(old_book(data), data / "out", "folder", lambda key: []).students[student].marks


def grade_class(data, *more):
    with chdir(data):
        return cli("class", "course/testcases/shop", "class", "--out", "out", "--roster", "roster.csv", *more)


def edit_result(data, student, change):
    path = data / f"out/students/{student}/result.json"
    result = json.loads(path.read_bytes())
    change(result)
    path.write_text(json.dumps(result))


def test_each_mark_gets_the_maximum_under_which_it_counted(data):
    marks = migrated_marks(data, "bo")
    assert marks["Design"].scale == Scale(ItemKind.MANUAL, 8)
    assert marks["Style"].scale == Scale(ItemKind.MANUAL, 2)
    assert marks["late penalty"].scale == Scale(ItemKind.LATE_PENALTY, 37)
    assert marks["Pairs"].scale.kind is ItemKind.OVERRIDE
    assert marks["Pairs"].replaced == OverriddenScore(0)


def test_the_sheet_that_the_marker_filled_in_outweighs_a_later_result(data):
    (data / "out/marks.csv").write_text("student,group,score,comment,max_score\nbo,Design,4,,4\n")
    assert migrated_marks(data, "bo")["Design"].scale == Scale(ItemKind.MANUAL, 4)


def test_a_mark_that_did_not_count_has_no_known_maximum(data):
    def make_pending(result):
        for case in result["cases"]:
            if case["group"] == "Design":
                case.update(verdict="pending", score=None)

    edit_result(data, "ann", make_pending)
    assert migrated_marks(data, "ann")["Design"].scale is None


def test_the_work_of_a_mark_does_not_depend_on_our_notes(data):
    files = {"shop.py": b"pass"}
    note = "link.py is a link or a special file, so it was left out."
    edit_result(
        data, "ann", lambda result: result["notes"].extend([note, "Line 3 of shop.py was left out. It is slow."])
    )
    fields = old_book(data) | {"marks": [["ann", "Style", "2", "", digest(files, (note,), "")]]}
    book = migrate(fields, data / "out", "folder", lambda key: [files])
    assert book.students["ann"].marks["Style"].work == (work_digest(files),)


def test_an_old_canvas_mark_follows_the_id(data):
    fields = old_book(data) | {"marks": [["leeann_101", "Style", "3/2", "", ""]]}
    book = migrate(fields, data / "out", "Canvas", lambda key: [])
    book.enrol({"kimann_101": ("Canvas:101",)})
    assert book.students["kimann_101"].marks["Style"].score == Fraction(3, 2)


def test_the_old_mark_of_a_moodle_team_does_not_go_to_the_student_with_its_number(data):
    fields = old_book(data) | {"marks": [["Team A_7", "Style", "2", "", ""]]}
    book = migrate(fields, data / "out", "Moodle", lambda key: [])
    book.enrol({"Jo_7": ("Moodle:7",)})
    assert book.students["Jo_7"].marks == {}


def test_the_old_book_is_backed_up(data, cached):
    state = data / "out/.state"
    original = (state / "book.json").read_bytes()
    grades = (data / "out/grades.csv").read_bytes()
    assert "book-format-1.json" in grade_class(data).stdout
    assert not (state / "book.json").exists()

    again = grade_class(data)
    assert "0 submissions had to be graded" in again.stdout
    assert [line.split(": ")[1] for line in again.stderr.splitlines()] == [
        "`due`, `late` and `attempts` have no effect"
    ]
    assert (state / "book-format-1.json").read_bytes() == original
    assert (data / "out/grades.csv").read_bytes() == grades


def test_a_maximum_that_changes_with_the_upgrade_is_noticed(data, cached):
    for path in (data / "course/testcases/shop").glob("*.yaml"):
        path.write_text(path.read_text(encoding="utf-8").replace("points: 8", "points: 80"), encoding="utf-8")
    assert "from 8 to 80" in grade_class(data, "--marks", "marks.csv").stderr
    assert rows(data / "out/grades.csv")[2][3:6] == ["", "", "pending; Design must be marked again"]


def test_marks_without_evidence_await_a_person(data, cached):
    shutil.rmtree(data / "out/students/ann")
    assert "nothing records out of how many points" in grade_class(data).stderr
    assert rows(data / "out/grades.csv")[2][4] == ""

    (data / "again.csv").write_text("student,group,score,comment,max_score\nann,Style,2,Tidy,2\nann,Design,7.5,,8\n")
    grade_class(data, "--marks", "again.csv")
    assert rows(data / "out/grades.csv")[2][4:6] == ["37.5", "graded"]


def test_a_damaged_old_book_is_refused_and_left_alone(data):
    path = data / "out/.state/book.json"
    damaged = path.read_bytes().replace(b'"marks"', b'"marcs"')
    path.write_bytes(damaged)
    done = grade_class(data)
    assert done.returncode == 2
    assert "is damaged: required field missing @ $.marks" in done.stderr
    assert path.read_bytes() == damaged


def test_a_released_note_for_staff_does_not_reach_the_student():
    finding = "screening found that Main uses reflection. Such code can read the tests or set their verdicts."
    stored = Result("a", "A", "ann", "java", "full", (), ("For staff: x.zip was left out.", f"For staff: {finding}"))
    result = with_staff_notes(stored)
    assert result.staff_notes == (finding,)
    assert result.for_student().notes == ("For staff: x.zip was left out.",)


def test_a_sheet_from_before_the_upgrade_does_not_undo_its_correction(data, cached):
    corrected = migrated_marks(data, "bo")["Design"].score
    (data / "out/marks.csv").write_text("student,group,score,comment,max_score\nbo,Design,0.5,First try,8\n")
    said = f":2 may have been applied before the upgrade, so the mark of bo for `Design` stays {corrected} of 8"
    first = grade_class(data)
    assert "once it has been given" not in first.stderr
    grades = rows(data / "out/grades.csv")
    assert said in grade_class(data, "--marks", "out/marks.csv").stderr
    assert rows(data / "out/grades.csv") == grades


@pytest.mark.parametrize("place", ["out/shop", "out"])
def test_the_marks_come_into_a_course(data, result_cache, place):
    course = write(data / "course", {"course.yaml": "format: 1\ntitle: Course\nroster: ../roster.csv\n"})
    shutil.copytree(data / "out", course / place)
    shutil.copytree(result_cache, course / "out/shop/.state/cases")
    assert cli("class", "shop", "../class", cwd=course).returncode == 0
    # The first student handed in nothing, which a course turns into 0 once it is due.
    assert rows(course / "out/shop/grades.csv")[2:] == rows(data / "out/grades.csv")[2:]
