"""A forged pass, from the audit to the final grade: on the command line."""

import csv
import json

from tests.held import FORGED, SUITE, SUITE_TESTS
from tests.room import GOOD, rows
from tests.support import cli


def test_grade_exits_1_and_tells_staff_why(course):
    course.define(public=SUITE, test_f=SUITE_TESTS, reference=GOOD)
    done = cli("grade", course.folder, course.submit(FORGED), "--json", "-")
    result = json.loads(done.stdout)
    assert (done.returncode, result["score"], result["total"]) == (1, 2, None)
    assert "f(4711)" in result["cases"][1]["message"]


def test_a_class_is_held_until_its_sheet_is_filled_in_and_again_after_a_resubmission(room):
    room.course.define(hidden=SUITE, test_f=SUITE_TESTS, reference=GOOD)
    room.hand_in({"ann/main.py": GOOD, "bo/main.py": FORGED, "cy/main.py": f"{FORGED}\n# Mine"})
    roster = "Student,ID,SIS Login ID,Section,Task (7)\nAnn,1,ann,A,\nBo,2,bo,A,\nCy,3,cy,A,\n"
    assert room.grades("--roster", room.sheet("canvas.csv", roster))["bo"] == ["12", "14", "0", "", "held"]
    assert [row[-1] for row in rows(room.out / "canvas-upload.csv")[1:]] == ["14"]
    assert "4711" in (room.out / "students/bo/report.html").read_text(encoding="utf-8").partition("<h2>Code")[0]

    feedback = (room.out / "students/bo/feedback.html").read_text(encoding="utf-8")
    assert "a person will look" in feedback
    assert "f(4711)" not in feedback

    sheet = room.out / "marks.csv"
    headings, bo, cy = rows(sheet)
    bo[2], cy[2] = "accept", "reject"
    with sheet.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headings, bo, cy])
    grades = room.grades("--marks", sheet)
    assert [row[3:] for row in grades.values()] == [["14", "graded"], ["14", "graded"], ["12", "graded"]]

    room.hand_in({"bo/main.py": f"{FORGED}\n# Again"})
    assert [row[3] for row in room.grades("--marks", sheet).values()] == ["14", "", "12"]
