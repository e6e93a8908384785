import shutil

import pytest
import xmlschema

from tests.room import BAD, GOOD, rows
from tests.support import cli_process, junit_schema

CANVAS = "Student,ID,SIS Login ID,Section,Other (7),Task (8)\n    Points Possible,,,,3,10\n"


def test_a_folder_with_pairs_a_roster_and_hostile_names(room):
    room.hand_in(
        {
            "ann/main.py": GOOD,
            "Ann/main.py": BAD,
            "Project3_ab12_cd34/main.py": GOOD,
            "=1+<b>.py": GOOD,
            "bo.zip": "junk",
        }
    )
    grades = room.grades("--roster", room.sheet("roster.csv", "student\nab12\nCD34\nbo\nzed\n"), run=cli_process)
    assert grades == {
        "'=1+<b>": ["10", "10", "0", "10", "graded; not on the roster"],
        "ab12": ["10", "10", "0", "10", "graded"],
        "Ann": ["0", "10", "0", "0", "graded; not on the roster"],
        "ann": ["10", "10", "0", "10", "graded; not on the roster"],
        "bo": ["0", "10", "0", "0", "not_built"],
        "cd34": ["10", "10", "0", "10", "graded"],
        "zed": ["", "10", "", "", "missing"],
    }
    assert "ann is not on the roster" in room.done.stderr and len(list(room.out.glob("students/*/feedback.html"))) == 6
    xmlschema.validate(str(room.out / "junit.xml"), junit_schema())


def test_a_canvas_download_fills_in_the_teachers_sheet(room):
    room.course.define(extra="late: {penalty: 15%}")
    pair = shutil.make_archive(str(room.root / "pair"), "zip", room.course.submit(GOOD))
    files = {
        "leeann_101_9001_main-1.py": "from helper import f",
        "leeann_101_9002_helper-2.py": GOOD,
        "leeann_LATE_102_9003_main.py": GOOD,
        "王_小_103_9004_Project3_ab12_cd34-1.zip": (room.root / pair).read_bytes(),
        "team_2_105_9005_main.py": BAD,
    }
    people = ['"Lee, Ann",101,', '"Lee, Ann",102,', "王小,103,ab12", "Partner,104,cd34", "Tom,105,", "Absent,106,"]
    sheet = room.sheet("gradebook.csv", CANVAS + "".join(f"{person},A,=2,\n" for person in people))
    grades = room.hand_in(files, zipped=True).grades("--roster", sheet)
    assert grades["leeann_102"][3:] == ["8.5", "graded; late"]
    filled = rows(room.out / "canvas.csv")
    assert [row[:-1] for row in filled] == [row[:-1] for row in rows(sheet)]
    assert [row[-1] for row in filled[2:]] == ["10", "8.5", "10", "10", "0", ""]


def test_a_canvas_group_is_credited_through_the_roster(room):
    roster = room.sheet("groups.csv", "name,canvas_user_id,group_name\nA,11,Team 1\nB,12,Team 1\nC,13,Team 2\n")
    assert room.hand_in({"team1_11_900_main.py": GOOD}).scores("--roster", roster) == {
        "12": "10",
        "13": "",
        "team1_11": "10",
    }


def test_a_moodle_download_fills_in_a_translated_sheet(room):
    files = {"Jo Müller_7_assignsubmission_file_/main.py": GOOD, "Jo Müller_8_assignsubmission_file_main.py": BAD}
    lines = [f"Teilnehmer/in{n};Jo Müller;jo{n}@example.org;Abgegeben;;10,00;-\n" for n in (8, 7)]
    sheet = room.sheet(
        "w.csv", "".join(["ID;Name;E-Mail;Status;Bewertung;Bestwertung;Geändert\n", *lines]).encode("cp1252")
    )
    room.hand_in(files, zipped=True).grades("--roster", sheet)
    assert [row[4] for row in rows(room.out / "moodle.csv", ";")] == ["Bewertung", "0", "10"]


def test_gradescope_has_groups_and_times(room):
    room.course.define(extra="due: 2027-03-01T22:00:00-05:00\nlate: {penalty: 2, per: 1d, grace: 10m}")
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n"
        + "".join(f"  - :name: X\n    :email: {who}@x.org\n" for who in people)
        + f"  :created_at: {at} Z\n"
        for n, people, at in ((1, "ab", "2027-03-02 03:09:00.000000000"), (2, "c", "2027-03-03 03:01:00.000000000"))
    )
    room.hand_in(
        {
            "export/submission_metadata.yml": metadata,
            "export/submission_1/main.py": GOOD,
            "export/submission_2/main.py": GOOD,
        }
    )
    assert {who: row[3] for who, row in room.grades().items()} == {"a@x.org": "10", "b@x.org": "10", "c@x.org": "6"}


@pytest.mark.parametrize(("counts", "score"), [("last", "0"), ("best", "10"), ("first", "0")])
def test_autolab_attempts_follow_the_policy(room, counts, score):
    room.course.define(extra=f"attempts: {{most: 3, counts: {counts}}}")
    room.hand_in({f"a_b@x.org_{n}_main.py": text for n, text in {1: BAD, 2: GOOD, 3: BAD, 10: GOOD}.items()})
    assert room.scores() == {"a_b@x.org": score}


@pytest.mark.parametrize(
    ("files", "roster", "scores"),
    [
        ({"al_2027_11_21.py": GOOD, "bo_2027_11_21.py": BAD}, "", {"al_2027_11_21": "10", "bo_2027_11_21": "0"}),
        ({"al1_fall26/main.py": GOOD, "bo2_fall26/main.py": BAD}, "", {"al1_fall26": "10", "bo2_fall26": "0"}),
        ({"Al_11_assignsubmission_file/main.py": GOOD}, "id,name\n11,Bo\n13,Al", {"Al_11": "10", "11": ""}),
        ({"s@a.org_1_main.py": GOOD, "s@b.org_2_main.py": BAD}, "login\ns", {"s@a.org": "10", "s@b.org": "0"}),
        ({"al_1_9_Project3_b2_c3.py": GOOD}, "id,login\n1,a1\n2,b2\n3,c3", {"al_1": "10", "2": "", "3": ""}),
    ],
)
def test_nobody_is_taken_for_somebody_else(room, files, roster, scores):
    assert room.hand_in(files).scores(*(["--roster", room.sheet("r.csv", roster)] if roster else [])) == scores


def test_an_excused_cell_stays_and_another_maximum_gets_a_warning(room):
    sheet = room.sheet("g.csv", CANVAS.replace(",10", ",100") + "Al,1,,A,,EX\n")
    room.hand_in({"al_1_9_main.py": GOOD}).grades("--roster", sheet)
    assert rows(room.out / "canvas.csv")[2][-1] == "EX"
    assert "maximum is 100" in room.done.stderr and "says `EX`" in room.done.stderr
