"""A class after its first run: extensions, times, changes and the remembered roster."""

from datetime import datetime

import yaml

from grader.course.saved_class import SavedClass
from grader.gradebook.book import Gradebook
from grader.gradebook.row_builder import RowBuilder
from tests.room import BAD, GOOD, rows

DUE = datetime.fromisoformat("2027-03-01T22:00:00-05:00")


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


def test_times_are_kept_and_a_held_student_is_not_uploaded(room):
    room.course.define(extra="timezone: Europe/Oslo\ndue: 2027-03-01 22:00\nlate: {penalty: 2, per: 1d}")
    room.hand_in({"ann_LATE_11_901_main.py": GOOD, "bo_12_902_main.py": GOOD})
    assert room.grades("--upload", "automatic")["ann_11"][3:] == ["", "held; late by an unknown time"]
    assert "--times" in room.done.stderr
    assert "charged twice" in room.done.stdout
    assert [row[1] for row in rows(room.out / "canvas-upload.csv")[1:]] == ["12"]
    assert rows(room.out / "marks.csv")[1][:2] == ["ann_11", "late penalty"]

    room.grades("--times", room.sheet("t.csv", "student,submitted\n11,2027-03-02 22:30"))
    assert room.grades()["ann_11"][3:] == ["6", "graded; late"]


def test_the_roster_and_its_column_are_remembered_until_they_are_forgotten(room):
    roster = room.sheet("r.csv", "Student,ID,SIS Login ID,Section,Lab (5)\nAnn,11,al1,A,\nBo,12,bo2,A,\n")
    room.hand_in({"al1/main.py": BAD}).grades("--roster", roster, "--column", "Lab")
    roster.write_text("student\ncy\n")
    assert list(room.hand_in({"al1/main.py": GOOD}).grades()) == ["al1", "bo_12"]
    assert "It has changed since" in room.done.stderr
    assert rows(room.out / "canvas-upload.csv") == [
        ["Student", "ID", "SIS Login ID", "Section", "Lab (5)"],
        ["Ann", "11", "al1", "A", "10"],
    ]

    assert list(room.grades("--no-roster")) == ["al1"]
    assert not list(room.out.glob("canvas*"))
    assert list(room.grades()) == ["al1"]


def test_a_remembered_roster_is_named_as_it_was_given(room):
    roster = room.sheet("r.csv", "id,shoe\nann,41\n")
    room.hand_in({"ann/main.py": GOOD}).grades("--roster", roster)
    room.grades()
    assert f"The column `shoe` of {roster} is not used" in room.done.stderr


def test_an_old_worksheet_does_not_date_a_resubmission(room):
    room.course.define(extra="late: {penalty: 2}")
    name = "Ann_7_assignsubmission_file/main.py"
    roster = room.sheet(
        "w.csv", "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 7,Ann,Submitted,,10.00\n"
    )
    room.hand_in({name: BAD}).grades("--roster", roster)
    assert room.hand_in({name: GOOD}).grades()["Ann_7"][3:] == ["", "held; may be late"]
    assert "the late penalty: 0 to held" in room.done.stdout
    assert room.grades("--roster", roster)["Ann_7"][3:] == ["", "held; may be late"]
    roster.write_text(roster.read_text().replace("Submitted", "Submitted - 2 hours late"))
    assert room.grades("--roster", roster)["Ann_7"][3:] == ["8", "graded; late"]


def test_the_marking_page_reads_the_rows_that_the_run_wrote(room):
    room.course.define(extra=f"due: {DUE.isoformat()}\nlate: {{penalty: 2}}\nattempts: {{most: 1}}")
    history = [{":created_at": "2027-03-01 10:00:00 Z", ":score": 4}]
    details = {":submitters": [{":name": "ann", ":email": "ann"}], ":created_at": "2027-03-05 10:00:00 Z"}
    listed = {"submission_1": details | {":history": history}}
    grades = room.hand_in({"submission_metadata.yml": yaml.dump(listed), "submission_1/main.py": GOOD}).grades()
    [row] = RowBuilder(SavedClass(room.out).load()[0], Gradebook("task")).build_rows()
    assert grades["ann"] == ["4", "10", "0", "4", row.status]
    assert row.result.total == 4
