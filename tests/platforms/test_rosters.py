"""Folders and rosters that come from no platform."""

import pytest

from grader.model.errors import AuthorError
from grader.sheets.tables import read_table
from tests.support import write


@pytest.mark.parametrize(
    "names", [["ann.pdf", "ann.py"], ["ann/main.py", "ann.pdf"], ["ann.pdf", "ann.tar.gz"], ["ann.java", "ann.py"]]
)
def test_entries_with_one_name_are_one_student(section, names):
    work = section([*names, "ann.lee.py"]).work
    assert list(work) == ["ann", "ann.lee"]
    assert len(work["ann"]) == 2


def test_a_pairs_report_belongs_to_their_code(section):
    students = section(["hw3_ab1_cd2.py", "hw3_ab1_cd2.pdf"]).students
    assert [(student.person.key, len(student.attempts)) for student in students] == [("ab1", 1), ("cd2", 1)]


@pytest.mark.parametrize(
    "roster",
    [
        "```\nstudent\nann\nbo\n```\n",
        "```csv\nid,name\nann,Ann\nbo,Bo\n```",
        "~~~~ text\nid;name\nann;Ann\nbo;Bo\n~~~~;\n",
        "| id | name |\n|---|:---:|\n| ann | Ann |\n| bo | Bo |\n",
        "id,name,team\nann,Ann,1\nbo,Bo,2\nTotal,,3\n",
        ",name,id\n0,Sid,ann\n1,Bo,bo\n",
    ],
)
def test_what_surrounds_a_roster_is_not_a_student(section, roster):
    assert section(["ann.py"], roster).work == {"ann": ["ann.py"], "bo": []}


def test_a_fence_leaves_row_numbers_and_quoted_code_alone(tmp_path):
    path = write(tmp_path, {"m.csv": '```\na,b\n1,"Try\n```\nx\n```"\n```\n'}) / "m.csv"
    sheet = read_table(path, ["a", "b"]).sheet
    [(where, row)] = sheet.body()
    assert where.line == 3
    assert row == ["1", "Try\n```\nx\n```"]
    assert sheet.to_csv().startswith(b"a,b")


@pytest.mark.parametrize("heading", ["UT EID", "Andrew ID", "NetID", "campus_id", "UID", "Student Net ID"])
def test_a_schools_own_id_names_students(section, heading):
    roster = f"name,email,{heading}\nAnn,a@x.org,al1\nBo,b@x.org,br2\n"
    assert section(["al1.py"], roster).work == {"al1": ["al1.py"], "br2": []}


@pytest.mark.parametrize(
    ("roster", "ids"),
    [
        ("email,login,ut eid,id\nm,l,e,i", ("i", "e", "l", "m")),
        ("email,id number,andrew id,username\nm,n,a,u", ("u", "a", "n", "m")),
        ("email,section id,partner id,paid\nm,s,p,y", ("m",)),
    ],
)
def test_ids_have_a_fixed_order(section, roster, ids):
    assert section(["x.py"], roster).roster.members[0].person.ids == ids


def test_an_id_column_that_repeats_is_not_the_students_own(section):
    room = section(["Ann.py"], "name,Advisor ID\nAnn,7\nBo,7\n")
    assert list(room.work) == ["Ann", "Bo"]
    assert "`Advisor ID`" in room.warnings[0]


def test_a_student_who_is_listed_twice_is_an_error(section):
    with pytest.raises(AuthorError, match=r"roster.csv:3: `al1` is on row 2 too"):
        section(["x.py"], "campus id\nal1\nal1\n")


@pytest.mark.parametrize("heading", ["due", "Due Date"])
def test_a_due_column_gets_a_warning(section, heading):
    [warning] = section(["ann.py"], f"student,{heading}\nann,2027-03-05\n").warnings
    assert f"`{heading}`" in warning
    assert "is not used" in warning


def test_flags_for_an_upload_are_named_if_there_is_none(section):
    room = section(["ann.py"], "id\nann\n")
    upload = room.upload({}, "Quiz", "automatic")
    assert [warning.split(",")[0] for warning in upload.warnings] == ["--column is not used", "--upload is not used"]
