import csv
import io
import random
from fractions import Fraction
from pathlib import Path

import pytest

from grader.intake.roster import Roster
from grader.model.people import Person
from grader.platforms.canvas import Canvas
from grader.platforms.grade_sheets import TermColumn, TermGrades
from grader.platforms.moodle import Moodle

COLUMNS = [
    TermColumn("hw1", "Loops", Fraction(10)),
    TermColumn("hw2", "Lists", Fraction(20)),
    TermColumn("total", "Term total", Fraction(100)),
]
GRADEBOOK = """\
Student,ID,Section,Loops (7),hw2 (8),Total (9),Current Score
    Points Possible,,,10.00,20.00,5.00,(read only)
"Lee, Ann",11,A,2.00,,1.00,66
"Roe, Bo",12,A,,4.00,,40
"Poe, Cy",13,B,1.00,,,33
"""
ROSTER = "id,name,email,canvas user id\nal,Ann Lee,al@x.org,11\nbr,Bo Roe,br@x.org,12\ncp,Cy Poe,cp@x.org,13\n"
FINAL = [("7.5", 20, 90), ("EX", 10, 50), (1, 2, 10)]


def upload(platform, roster, cells=FINAL, columns=COLUMNS, uploaders=None):
    """Make the sheet for a row of cells for each student of the roster. None is not final, and "EX" is excused."""
    parsed = Roster(Path("roster.csv"), roster.encode())
    grades = []
    for member, row in zip(parsed.members, cells, strict=False):
        by_id = {column.id: cell for column, cell in zip(columns, row, strict=False)}
        scores = {key: Fraction(cell) for key, cell in by_id.items() if cell not in (None, "EX")}
        excused = frozenset(key for key, cell in by_id.items() if cell == "EX")
        key = member.person.key
        grades.append(TermGrades(key, (uploaders or {}).get(key), member, scores, excused))
    return platform.term_sheet(parsed.sheet if isinstance(parsed.platform, Canvas) else None, columns, grades)


def rows(made, delimiter=","):
    return list(csv.reader(io.StringIO(made.sheets["term-upload.csv"].decode("utf-8-sig")), delimiter=delimiter))


def test_canvas_gets_its_own_headings_and_a_maximum_for_each_new_column():
    made = upload(Canvas(), GRADEBOOK)
    assert rows(made) == [
        ["Student", "ID", "Section", "Loops (7)", "hw2 (8)", "Term total"],
        ["Points Possible", "", "", "", "", "100"],
        ["Lee, Ann", "11", "A", "7.5", "20", "90"],
        ["Roe, Bo", "12", "A", "EX", "10", "50"],
        ["Poe, Cy", "13", "B", "1", "2", "10"],
    ]
    assert made.lines({"term-upload.csv": Path("up.csv")})[0] == "To upload: up.csv, with 9 grades."
    assert "one more assignment" in made.advice[0]


def test_canvas_keeps_semicolons_and_decimal_commas():
    made = upload(Canvas(), "Student;ID;Section;Loops (7)\nLee, Ann;11;A;\n", columns=COLUMNS[:1])
    assert rows(made, ";")[1:] == [["Lee, Ann", "11", "A", "7,5"]]


def test_a_word_in_canvas_is_left_alone():
    made = upload(Canvas(), GRADEBOOK.replace("2.00,,", "EX,,").replace("A,,4", "A,EX,4"))
    assert [row[3] for row in rows(made)[2:]] == ["EX", "EX", "1"]
    assert made.warnings[2:] == ("The cell of leeann_11 in hw1 says `EX`, so it was left alone.",)
    assert made.grade_count == 8


def test_a_total_that_counts_what_canvas_excuses_is_not_uploaded():
    made = upload(Canvas(), GRADEBOOK.replace("2.00,,", "EX,,"))
    assert rows(made)[2][-1] == ""
    assert "Canvas excuses leeann_11 from hw1" in made.warnings[1]


def test_another_maximum_in_canvas_gets_a_warning_with_the_assignment():
    assert "maximum for hw2 is 25.00" in upload(Canvas(), GRADEBOOK.replace("20.00", "25.00")).warnings[-1]


@pytest.mark.parametrize(
    ("gradebook", "title", "kept"),
    [(GRADEBOOK.replace("Total (9)", "Loops (9)"), "Lists", ["hw2 (8)"]), (GRADEBOOK.replace("hw2", "x"), "Loops", [])],
)
def test_an_assignment_whose_canvas_column_is_unclear_is_left_out(gradebook, title, kept):
    made = upload(Canvas(), gradebook, columns=[COLUMNS[0], TermColumn("hw2", title, Fraction(20)), COLUMNS[2]])
    assert rows(made)[0][3:] == [*kept, "Term total"]
    assert "not clear" in made.warnings[0]


def test_without_its_sheet_canvas_gets_only_known_canvas_ids():
    roster = "id,name,canvas user id\n91,Ann Lee,11\n92,Bo Roe,\n93,Cy Poe,\n"
    uploaders = {"92": Person("roebo_12", "roebo", ("12",)), "93": Person("anon_12345", "anon", ("12345",))}
    made = upload(Canvas(), roster, uploaders=uploaders)
    assert rows(made) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Loops", "Lists", "Term total"],
        ["Points Possible", "", "", "", "", "10", "20", "100"],
        ["Ann Lee", "11", "", "", "", "7.5", "20", "90"],
        ["Bo Roe", "12", "", "", "", "EX", "10", "50"],
    ]
    assert made.warnings == ("term-upload.csv leaves out those whose Canvas id is not known: 93",)


def test_moodle_gets_addresses_and_no_grade_for_excused_work():
    made = upload(Moodle(), ROSTER)
    assert rows(made)[:3] == [
        ["Email address", "Full name", "Loops", "Lists", "Term total"],
        ["al@x.org", "Ann Lee", "7.5", "20", "90"],
        ["br@x.org", "Bo Roe", "-", "10", "50"],
    ]
    assert "cannot excuse" in made.advice[-1]


def test_moodle_gets_ids_if_more_students_have_one():
    made = upload(Moodle(), ROSTER.replace("br@x.org", ""))
    assert [row[0] for row in rows(made)] == ["ID number", "al", "br", "cp"]


@pytest.mark.parametrize(
    "roster",
    ["id\nal\n0\n=1\n", "student,email\nAnn Lee,al@x.org\nBo Roe,\nCy Poe,\n", "student\nal\nBo Roe\nCy Poe\n"],
)
def test_moodle_gets_no_row_without_a_usable_id(roster):
    made = upload(Moodle(), roster)
    assert len(rows(made)) == 2
    assert "of their own on the roster" in made.warnings[0]


def test_an_id_that_two_students_share_is_not_sent():
    assert [row[1] for row in rows(upload(Canvas(), ROSTER.replace(",12", ",11")))[2:]] == ["13"]


@pytest.mark.parametrize("platform", [Canvas(), Moodle()])
class TestEachPlatform:
    def test_a_few_gaps_cost_their_students_rows(self, platform):
        made = upload(platform, ROSTER, [(1, 2, 3), (4, None, None), (7, 8, 9)])
        assert [row[-3:] for row in rows(made)[-2:]] == [["1", "2", "3"], ["7", "8", "9"]]
        assert made.warnings[0].endswith("would clear it: br")

    def test_many_gaps_cost_their_column(self, platform):
        made = upload(platform, ROSTER, [(1, 2, None), (4, None, None), (7, None, None)], COLUMNS)
        assert [row[-1] for row in rows(made)[-3:]] == ["1", "4", "7"]
        assert [warning.rpartition(": ")[2] for warning in made.warnings] == ["hw2"]

    def test_nothing_final_makes_no_sheet(self, platform):
        made = upload(platform, ROSTER, [(None, None, None)])
        assert made.sheets == {}
        assert "There is no term-upload.csv" in made.lines({})[0]

    def test_no_cell_is_empty_and_each_is_its_students_own(self, platform):
        generator = random.Random(1)
        names = ["Ann Lee", "Bo Roe", "Cy Poe"]
        for _ in range(60):
            cells = [[generator.choice([None, *range(3)]) for _ in COLUMNS] for _ in names]
            made = upload(platform, ROSTER, cells)
            header, *body = rows(made) if made.sheets else [[]]
            sent = [
                (row[header.index(column.title)], str(cells[student][index]))
                for index, column in enumerate(COLUMNS)
                for student, name in enumerate(names)
                for row in body
                if name in row and column.title in header
            ]
            assert [cell for cell, _ in sent] == [score for _, score in sent]
            assert len(sent) == made.grade_count

    def test_names_and_titles_are_not_formulas(self, platform):
        made = upload(platform, ROSTER.replace("Ann Lee", "=Ann"), columns=[TermColumn("hw1", "@Loops", Fraction(10))])
        assert {"'=Ann", "'@Loops"} <= {cell for row in rows(made) for cell in row}

    def test_equal_titles_get_different_headings(self, platform):
        made = upload(platform, ROSTER, columns=[COLUMNS[0], TermColumn("hw2", "Loops", Fraction(20))])
        assert rows(made)[0][-2:] == ["hw1: Loops", "hw2: Loops"]
