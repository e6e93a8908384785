"""A class after its first run: extensions, changes, sources and mistakes."""

import json
from datetime import datetime

import pytest
import yaml

from grader import assignment
from grader.classroom import dates
from grader.classroom.book import Book
from grader.submission import faulty
from tests.classroom.room import BAD, GOOD, rows
from tests.support import ROOT, cli, write

DUE = datetime.fromisoformat("2027-03-01T22:00:00-05:00")


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-03-14T23:59:00Z", "14T23:59Z"),
        ("2027-03-14 23:59:00 +0100", "14T23:59+01:00"),
        ("2027-03-14", "14T22:00-05:00"),
        ("3/14/2027 11:59\u202fPM", "14T23:59-05:00"),
        ("14/03/27 0:00", "14T00:00-05:00"),
        ("3/3/2027 12:30 a.m.", "03T00:30-05:00"),
        ("04.03.2027 18:00", "04T18:00-05:00"),
        ("4-Mar-27", "04T22:00-05:00"),
        ("Thursday, March 4, 2027 at 5pm", "04T17:00-05:00"),
        ("46450,75", "04T18:00-05:00"),
    ],
)
def test_a_date_is_read_as_spreadsheets_save_it(text, moment):
    assert dates.parse(text, DUE) == datetime.fromisoformat(f"2027-03-{moment}")


@pytest.mark.parametrize(
    ("text", "usual", "message"),
    [
        ("3/4/2027 22:00", DUE, "ambiguous: it could be 4 March 2027 or 3 April 2027"),
        ("2027-02-30", DUE, "Cannot read"),
        ("2027-03-04 25:00", DUE, "Cannot read"),
        ("2027-03-04 22:00 EST", DUE, "Cannot read"),
        ("2027-03-04 22:00", None, "needs a time and a zone"),
    ],
)
def test_a_date_that_is_not_clear_is_refused(text, usual, message):
    with pytest.raises(ValueError, match=message):
        dates.parse(text, usual)


def test_an_extension_is_kept_and_each_run_lists_what_it_changed(room):
    room.course.define(extra=f"due: {DUE.isoformat()}\nlate: {{penalty: 2, per: 1d}}")
    listed = {
        f"submission_{name}": {
            ":submitters": [{":name": name, ":email": name}],
            ":created_at": "2027-03-03T12:00:00-05:00",
        }
        for name in ("ann", "bo")
    }
    room.hand_in(
        {"submission_metadata.yml": yaml.dump(listed), "submission_ann/main.py": GOOD, "submission_bo/main.py": GOOD}
    )

    def changes(*more):
        room.grades(*more)
        return rows(room.out / "changes.csv")[1:]

    assert changes() == []
    assert changes("--extensions", room.sheet("e.csv", "Student;Due\nANN;02.03.2027")) == [
        ["ann", "6", "8", "the late penalty: 4 to 2"]
    ]
    assert "1 grade changed (1 up, 0 down)" in room.done.stdout
    room.grades("--extensions", room.sheet("e.csv", "student,due\nann,none\nbo,3/4/27"), status=2)
    assert "e.csv:3: `3/4/27` is ambiguous" in room.done.stderr
    room.hand_in({"submission_bo/main.py": BAD})
    assert changes() == [["bo", "6", "0", "the submission changed; G: 10 to 0"]]
    assert changes("--extensions", room.sheet("e.csv", "student,due\nann,none"))[0][:3] == ["ann", "8", "6"]
    room.grades("--extensions", room.sheet("e.csv", "student,due\nann,2027-03-02"))
    room.course.define(extra="due: 2027-03-08T22:00:00-05:00\nlate: {penalty: 2, per: 1d}")
    assert changes()[0][:3] == ["ann", "8", "10"]


def test_sources_are_the_students_own_and_identical_ones_are_listed(room):
    room.course.define(extra="provided: support")
    write(room.course.folder, {"support/given.py": "A = 1", "../../student_template/task/python/util.py": "B = 2\n"})
    files = {"ann/main.py": f"{GOOD}\n", "ann/given.py": "A = 9", "ann/util.py": b"B = 2\r\n", "ann/notes.txt": "x"}
    room.hand_in(
        files | {"bo/task.py": f"{GOOD}\r\n".encode(), "hw1_cy1_di2/main.py": BAD, "hw1_cy1_di2/old.py": "C = 3"}
    ).grades()
    (room.source / "hw1_cy1_di2/old.py").unlink()
    write(room.out, {"sources/ours.txt": ""})
    room.grades()
    found = sorted(path.relative_to(room.out / "sources").as_posix() for path in room.out.glob("sources/**/*.*"))
    assert found == ["ann/main.py", "bo/task.py", "cy1/main.py", "di2/main.py", "ours.txt"]
    assert "Identical work: 1 set of students" in room.done.stdout


def test_a_book_of_format_2_opens():
    mark = {"score": "9/2", "comment": "", "scale": {"kind": "manual", "maximum": "5"}, "work": [], "replaced": None}
    record = {"ids": [], "former_keys": [], "marks": {"Style": mark}, "applied": {}}
    book = Book.from_fields({"format": 2, "assignment": "task", "students": {"ann": record}, "sheets": []})
    assert Book.from_fields(json.loads(book.encode())).students["ann"].marks["Style"].score == 4.5


def test_three_planted_mistakes_are_the_top_three_rows_and_the_overview_keeps_its_view(tmp_path, browser):
    hw7 = assignment.load(ROOT / "testcases/hw7")
    planted = {"blocks-unchecked": 6, "negative-accepted": 5, "self-kept": 4}
    solutions = {name: faulty.read(hw7, hw7.reference / "faulty" / name) for name in planted}
    roster = ["student,name"]
    for name, number in planted.items():
        for index in range(number):
            write(tmp_path / "class" / f"{name}{index}", solutions[name].submission.files)
            roster.append(f"{name}{index},{'Zoë Søndergård' if (name, index) == ('self-kept', 1) else 'Al Lee'}")
    write(tmp_path, {"roster.csv": "\n".join(roster).encode()})
    assert (
        cli(
            "class", "hw7", tmp_path / "class", "--out", tmp_path / "out", "--roster", tmp_path / "roster.csv"
        ).returncode
        == 0
    )

    page = browser.new_page()
    page.goto((tmp_path / "out/index.html").as_uri())
    expected = [f"{number} students · {solutions[name].hint}" for name, number in planted.items()]
    assert page.locator(".mistake summary").all_inner_texts() == expected
    page.click("#students th:has-text('Score') button")
    page.fill("#search", "pending")
    assert page.locator("#students tbody tr:visible").count() == 0
    page.fill("#search", "  SONDERGARD   zoe ")
    page.locator("#students tbody tr:visible a").first.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    page.locator("#students tbody tr:visible a").first.click()
    assert page.inner_text("h1") == "Zoë Søndergård"
    assert "(hidden)" in page.text_content("body")
    page.go_back()
    assert page.locator("#students tbody tr:visible").count() == 1
    assert page.locator("#students [aria-sort]").count() == 1
    assert page.evaluate("scrollY") == pytest.approx(top, abs=2)
