"""Marks by hand, through the command."""

import shutil

import pytest

from tests.room import BAD, GOOD, STYLE, rows
from tests.support import cli


def fill_in(path, score):
    """Give `score` to every row of a sheet that the grader wrote."""
    heading, *lines = path.read_text(encoding="utf-8").splitlines()
    filled = [line.replace(",,,", f",{score},,", 1) for line in lines]
    path.write_text("\n".join([heading, *filled]), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "marks",
    [
        b"student,group,score,comment\nzo\xc3\xab,Style,4.5,Tidy\n",
        "Marks for week 3;;;\r\n\r\nStudent;GROUP;Score;Comment\r\n;;;\r\n ZOË ;style;4,5;Tidy\r\n".encode("cp1252"),
        "comment\tscore\tgroup\tstudent\nTidy\t4.50\tStyle\tzoe\u0308\n".encode("utf-16"),
    ],
)
def test_marks_are_read_however_they_were_saved_and_survive_a_regrade(room, marks):
    room.course.define(hidden=STYLE)
    assert room.hand_in({"zoë/main.py": GOOD}).grades()["zoë"] == ["10", "10", "", "", "pending"]
    (room.out / "marks.csv").write_bytes(marks)
    assert room.grades()["zoë"][3] == "" and "has been edited" in room.done.stderr
    assert room.grades("--marks", room.out / "marks.csv")["zoë"] == ["10", "10", "4.5", "14.5", "graded"]
    assert room.hand_in({"zoë/main.py": BAD}).grades()["zoë"][3:] == [
        "4.5",
        "graded; marked before the submission changed",
    ]
    page = (room.out / "students/zoë/feedback.html").read_text()
    assert (room.out / "marks.csv").read_bytes() == marks and "Tidy" in page and "424242" not in page


def test_an_automatic_group_can_be_overridden_and_restored(room):
    room.hand_in({"ann/main.py": BAD})
    assert room.scores("--marks", room.sheet("m.csv", "student,group,score,comment\nann,G,7,A typo")) == {"ann": "7"}
    assert room.scores("--marks", room.sheet("m.csv", "student,group,score,comment\nann,G,none,")) == {"ann": "0"}


def test_each_bad_mark_is_an_error_with_its_row(room):
    room.course.define(hidden=STYLE)
    bad = {
        "ann,Style,6,": "above the maximum",
        "anne,Style,1,": "no student",
        "ann,Stile,1,": "no group",
        "ann,G,1,": "reason",
        "ann,Style,4,5": "comma",
    }
    done = cli(
        *room.hand_in({"ann/main.py": GOOD}).command(
            "--marks", room.sheet("m.csv", "\n".join(["student,group,score,comment", *bad]))
        )
    )
    assert done.returncode == 2 and not room.out.exists()
    for row, (line, said) in enumerate(zip(done.stderr.splitlines(), bad.values(), strict=False), 2):
        assert f"m.csv:{row}: " in line and said in line


def test_an_old_sheet_does_not_undo_a_correction(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"ann/main.py": GOOD}).grades()
    first = fill_in(room.out / "marks.csv", 3)
    room.grades("--marks", first)

    room.grades("--marks", room.sheet("fix.csv", "student,group,score\nann,Style,5"))
    assert room.done.stderr == "Changed the mark of ann for `Style` from 3 of 5 to 5 of 5.\n"
    assert room.grades("--marks", first)["ann"][3] == "15"
    assert "was applied before" in room.done.stderr


def test_a_mark_awaits_a_person_when_its_maximum_changes(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"ann/main.py": GOOD}).grades()
    first = fill_in(room.out / "marks.csv", 5)
    room.grades("--marks", first)

    room.course.define(hidden=STYLE.replace("points: 5", "points: 50"))
    assert room.grades("--marks", first)["ann"][2:] == ["", "", "pending; Style must be marked again"]
    assert "from 5 to 50" in room.done.stderr
    assert "it was 5 of 5" in rows(room.out / "marks-2.csv")[1][6]
    assert room.grades("--marks", fill_in(room.out / "marks-2.csv", 5))["ann"][2:] == ["5", "15", "graded"]


def test_a_mark_is_for_the_work_that_its_sheet_was_written_for(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"ann/main.py": BAD}).grades()
    sheet = fill_in(room.out / "marks.csv", 1)
    grades = room.hand_in({"ann/main.py": GOOD}).grades("--marks", sheet)
    assert grades["ann"][4] == "graded; marked before the submission changed"


def test_an_override_gets_a_remark_when_the_test_is_fixed(room):
    room.course.define(tests="- {call: f, args: {n: 1}, returns: 3}")
    room.hand_in({"ann/main.py": GOOD})
    room.grades("--marks", room.sheet("m.csv", "student,group,score,comment\nann,G,5,Nearly"))
    assert room.done.stderr == ""

    room.course.define()
    assert room.grades()["ann"][3:] == ["5", "graded; G is set to 5, but the grader gives 10"]
    assert "when the grader gave 0" in room.done.stderr


def test_marks_follow_a_canvas_id_to_a_new_surname(room):
    room.course.define(hidden=STYLE)
    sheet = room.sheet("m.csv", "student,group,score\nleeann_101,Style,4")
    room.hand_in({"leeann_101_9001_main.py": GOOD}).grades("--marks", sheet)
    shutil.rmtree(room.source)

    grades = room.hand_in({"kimann_101_9001_main.py": GOOD}).grades("--marks", sheet)
    assert grades == {"kimann_101": ["10", "10", "4", "14", "graded"]}
    assert [folder.name for folder in (room.out / "students").iterdir()] == ["kimann_101"]


def test_a_student_who_handed_in_nothing_can_be_marked(room):
    room.course.define(hidden=STYLE)
    roster = room.sheet("r.csv", "student\nann\nbo\ncy")
    sheet = room.sheet("m.csv", "student,group,score,comment\nbo,Style,3,Shown in the lab")
    grades = room.hand_in({"ann/main.py": GOOD}).grades("--roster", roster, "--marks", sheet)
    assert grades["bo"] == ["0", "10", "3", "3", "missing"]
    assert grades["cy"] == ["", "10", "", "", "missing"]


def test_a_mark_of_0_shows_the_total(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"ann/main.py": GOOD}).grades("--marks", room.sheet("m.csv", "student,group,score\nann,Style,0"))
    assert "Total: 10 / 15<" in (room.out / "students/ann/feedback.html").read_text(encoding="utf-8")


def test_every_sheet_of_marks_counts_and_what_has_no_effect_is_named(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"ann/main.py": GOOD, "bo/main.py": GOOD})
    sheets = {
        "a.csv": "student,group,score,Comments,bonus\nann,Style,3,Tidy,1",
        "b.csv": "student,group,score\nbo,Style,4",
        "c.csv": "student,group,score,comment\nbo,Style,,Later",
    }
    grades = room.grades(*(word for name, text in sheets.items() for word in ("--marks", room.sheet(name, text))))
    assert (grades["ann"][3], grades["bo"][3]) == ("13", "14")
    assert "The column `bonus` of " in room.done.stderr
    assert "c.csv has a comment without a score, which is not used, on row 2." in room.done.stderr
    assert "c.csv has no scores" in room.done.stderr
