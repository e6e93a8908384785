from pathlib import Path

import pytest

from grader.model.errors import UsageError

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (7),Task (8),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,,3.00,10.00,(read only)
"Lee, Ann",11,s11,al1,A,ill,2.00,,66
"Roe, Bo",12,s12,br2,A,,,4.00,40
"Poe, Cy",13,s13,cp3,B,,1.00,EX,33
"Zed, Di",14,s14,dz4,B,,1.00,5.00,46
"""
FILES = ["leeann_11_901_main.py", "roebo_12_902_main.py", "poecy_13_903_main.py"]
SCORES = {"leeann_11": "7.5", "roebo_12": None, "poecy_13": 9}
UUID = "0a1b2c3d-0000-4000-8000-0123456789ab"


@pytest.mark.parametrize(
    ("name", "key", "late", "file"),
    [
        ("leeann_11_901_main.py", "leeann_11", False, "main.py"),
        ("leeann_LATE_11_901_main.py", "leeann_11", True, "main.py"),
        ("de_la_cruz_1100_9010_hw_1_2_a.py", "de_la_cruz_1100", False, "hw_1_2_a.py"),
        ("王小_11_901_main.py", "王小_11", False, "main.py"),
        ("LATE_anon_x7Yz_901_main.py", "anon_x7Yz", True, "main.py"),
        ("leeann_11_text.html", "leeann_11", False, "text.html"),
    ],
)
def test_a_name_gives_the_student_lateness_and_the_file(section, name, key, late, file):
    [attempt] = section([name]).download.attempts
    assert attempt.owners[0].key == key
    assert attempt.late is late
    assert list(attempt.parts) == [file]


@pytest.mark.parametrize(
    ("uploaded", "supplied"),
    [
        (["day-1.txt", "day-2.txt"], {"day-1.txt": 0, "day-2.txt": 1, "day.txt": 1}),
        (["day-1-1.txt"], {"day-1-1.txt": 0, "day-1.txt": 0}),
        (["day.txt", "day-1.txt"], {"day.txt": 0, "day-1.txt": 1}),
        (["nums-1.v1.txt"], {"nums-1.v1.txt": 0, "nums.v1.txt": 0}),
        ([f"words-{UUID}.txt"], {f"words-{UUID}.txt": 0, "words.txt": 0}),
        (["main-1.py"], {"main.py": 0}),
        (["lab-1.py", "helper-2.py"], {"lab-1.py": 0, "lab.py": 0, "helper-2.py": 1, "helper.py": 1}),
        (["main-1.c", "list-1.c", "Makefile-1"], {"main.c": 0, "list.c": 1, "Makefile": 2}),
        (["Main.java", "Main-1.java"], {"Main.java": 1}),
        (["part-1.c", "part-2.c"], {"part-1.c": 0, "part-2.c": 1}),
        (["work-3.tar.gz"], {"work.tar.gz": 0}),
    ],
)
def test_a_number_before_the_extension_may_be_canvass_or_the_students(section, uploaded, supplied):
    files = {f"leeann_1100_{9000 + index}_{name}": str(index) for index, name in enumerate(uploaded)}
    [attempt] = section(files).download.attempts
    assert {name: int(path.read_bytes()) for name, path in attempt.parts.items()} == supplied


def test_source_keeps_a_number_that_another_file_mentions(section):
    files = {"leeann_11_901_main-1.c": '#include "list-2.h"', "leeann_11_902_list-2.h": ""}
    [attempt] = section(files).download.attempts
    assert list(attempt.parts) == ["main.c", "list-2.h"]


def test_the_upload_holds_only_what_was_graded(section):
    assert section(FILES, GRADEBOOK).rows("canvas-upload.csv", SCORES) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Task (8)"],
        ["Lee, Ann", "11", "s11", "al1", "A", "7.5"],
    ]


def test_the_upload_is_the_sheet_that_is_named_and_counted(section):
    upload = section(FILES, GRADEBOOK).upload(SCORES)
    lines = upload.lines({name: Path(name) for name in upload.sheets})
    assert lines[0] == "To upload: canvas-upload.csv, with 1 grade."
    assert "still need marks" in lines[1]
    assert upload.warnings == ("The cell of poecy_13 says `EX`, so it was left alone.",)


def test_the_full_sheet_differs_only_in_the_graded_cells(section):
    text = section(FILES, GRADEBOOK).upload(SCORES).sheets["canvas.csv"].decode()
    assert text.splitlines() == GRADEBOOK.replace("2.00,,66", "2.00,7.5,66").splitlines()


def test_semicolons_and_decimal_commas_are_kept(section):
    sheet = "Student;ID;Section;Task (8)\nLee, Ann;11;A;\n"
    rows = section(FILES[:1], sheet).rows("canvas-upload.csv", {"leeann_11": "7.5"}, delimiter=";")
    assert rows[1] == ["Lee, Ann", "11", "A", "7,5"]


def test_the_upload_starts_with_its_headings_and_has_no_tabs(section):
    sheet = "Week 3\n\nStudent\tID\tSection\tTask (8)\n=Ann\t11\tA\t\n"
    rows = section(FILES[:1], sheet).rows("canvas-upload.csv", {"leeann_11": 7})
    assert rows == [["Student", "ID", "Section", "Task (8)"], ["'=Ann", "11", "A", "7"]]


def test_the_upload_has_the_importers_order_of_columns(section):
    sheet = "Task (8),Section,ID,Student\n,A,11,Ann\n"
    rows = section(FILES[:1], sheet).rows("canvas-upload.csv", {"leeann_11": 7})
    assert rows == [["Student", "ID", "Section", "Task (8)"], ["Ann", "11", "A", "7"]]


def test_names_may_be_in_two_columns(section):
    sheet = "LastName,FirstName,ID,Section,HW (8)\n    Points Possible,,,,10\nLee,Ann,11,A,\nRoe,Bo,12,A,\n"
    canvas = section(FILES[:1], sheet)
    assert list(canvas.work) == ["leeann_11", "roebo_12"]
    assert canvas.rows("canvas-upload.csv", {"leeann_11": 7}, column="HW") == [
        ["LastName", "FirstName", "ID", "Section", "HW (8)"],
        ["Lee", "Ann", "11", "A", "7"],
    ]


def test_a_new_assignment_gets_its_maximum_and_a_warning(section):
    canvas = section(FILES, GRADEBOOK.replace("Task", "Other"))
    rows = canvas.rows("canvas-upload.csv", {"leeann_11": 7})
    assert [row[-1] for row in rows] == ["Task", "10", "7"]
    assert "new assignment" in canvas.upload({}).warnings[0]


@pytest.mark.parametrize("column", ["Tusk", "ID"])
def test_a_column_that_cannot_take_grades_is_refused(section, column):
    with pytest.raises(UsageError, match="--column"):
        section(FILES, GRADEBOOK).upload({}, column)


def test_without_a_sheet_a_pending_student_is_left_out_of_the_upload(section):
    canvas = section(FILES)
    assert [row[1] for row in canvas.rows("canvas.csv", SCORES)] == ["ID", "11", "13", "12"]
    assert [row[1] for row in canvas.rows("canvas-upload.csv", SCORES)] == ["ID", "11", "13"]
    assert canvas.rows("canvas-upload.csv", SCORES, column="HW (8)")[0][-1] == "HW (8)"


def test_a_stray_file_with_a_numeric_name_is_not_sent_as_a_student(section):
    upload = section([*FILES, "14.py"]).upload({"14": 1})
    assert upload.grade_count == 0
    assert "not known: 14" in upload.warnings[0]


@pytest.mark.parametrize(
    ("roster", "sent"),
    [
        ("id,group\n11,Team 1\n12,Team 1\n", ["12", "11"]),
        ("id,canvas user id,group\n55,11,Team 1\n12,66,Team 1\n", ["66", "11"]),
    ],
)
def test_a_partner_is_sent_only_under_a_canvas_id(section, roster, sent):
    rows = section(["team1_11_901_main.py"], roster).rows("canvas-upload.csv", {"team1_11": 7, "12": 7})
    assert [row[1] for row in rows[1:]] == sent


def test_groups_whose_names_look_alike_are_kept_apart(section):
    roster = "id,group\n11,Team 1.1\n12,Team 1.1\n13,Team 11\n"
    work = section(["team11_11_901_main.py"], roster).work
    assert work["12"] == ["team11_11_901_main.py"]
    assert work["13"] == []


@pytest.mark.parametrize(("old", "new"), [(",12,", ",12.0,"), (",4.00,", ",4.00E+00,")])
def test_numbers_that_another_program_wrote_again_still_get_the_grade(section, old, new):
    upload = section(FILES[:1], GRADEBOOK.replace(old, new)).rows("canvas-upload.csv", {"roebo_12": 9})
    assert upload[1:] == [["Roe, Bo", "12", "s12", "br2", "A", "9"]]
