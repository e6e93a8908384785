import csv
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
import xmlschema

from tests.support import cli, shared_file, write

GOOD, BAD = "def f(n): return n + 1", "def f(n): return 0"
STYLE = "- {group: Style, points: 5, manual: Neat}\n"
STYLE += "- {group: H, points: 0, tests: [{call: f, args: {n: 424242}, returns: 1}]}"
CANVAS = "Student,ID,SIS Login ID,Section,Other (7),Task (8)\n    Points Possible,,,,3,10\n"


def rows(path, delimiter=","):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter=delimiter))


class Class:
    def __init__(self, course):
        self.course, self.root, self.out = course.define(), course.root, course.root / "out"

    def command(self, *more):
        return ["class", self.course.folder, self.source, "--out", self.out, *more]

    def hand_in(self, files, zipped=False):
        self.source = write(self.root / "download", files)
        self.source = shutil.make_archive(str(self.source), "zip", self.source) if zipped else self.source
        return self

    def sheet(self, name, content):
        return write(self.root, {name: content}) / name

    def grades(self, *more, status=0):
        self.done = cli(*self.command(*more))
        assert self.done.returncode == status, self.done
        return {row[0]: row[1:6] for row in rows(self.out / "grades.csv")[1:]}

    def scores(self, *more):
        return {student: row[0] for student, row in self.grades(*more).items()}

    def start(self, *more):
        return subprocess.Popen(
            [sys.executable, "-m", "grader", *map(str, self.command(*more))], stderr=subprocess.PIPE
        )

    def wait_for_results(self, number):
        deadline = time.monotonic() + 120
        while len(list(self.out.glob(".state/results/[!.]*"))) < number:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.fixture
def room(course):
    return Class(course)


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
    grades = room.grades("--roster", room.sheet("roster.csv", "student\nab12\nCD34\nbo\nzed\n"))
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
    xmlschema.validate(str(room.out / "junit.xml"), str(shared_file("junit-10.xsd")))


def test_a_canvas_download_fills_in_the_teachers_sheet(room):
    room.course.define(extra="late: {penalty: 15%, per: 1d}")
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
    assert grades["leeann_102"][3:] == ["8.5", "graded; late (by how much is not known)"]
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


def test_a_grader_error_is_an_empty_cell_and_stops_nobody_else(room):
    room.course.define(tests="- {call: f, args: {n: 1}, check: c}", checks="def c(run): 1 / run.returned")
    grades = room.hand_in({"ann/main.py": BAD, "bo/main.py": GOOD}).grades(status=3)
    assert grades == {"ann": ["", "10", "0", "", "grader_error"], "bo": ["10", "10", "0", "10", "graded"]}


def test_a_second_run_grades_only_what_changed(room):
    def graded():
        room.grades()
        return room.done.stdout.splitlines()[1].split()[0]

    room.hand_in({"ann/main.py": BAD, "bo/main.py": GOOD})
    assert [graded(), graded()] == ["2", "0"]
    room.hand_in({"ann/main.py": GOOD + "\n"})
    assert graded() == "1"
    room.course.define(extra="limits: {time: 3s}")
    assert graded() == "2"


def slow_class(room):
    source = "import time\ndef f(n):\n    time.sleep(0.3)\n    return {} % 3"
    room.hand_in({f"s{n:02}/main.py": source.format(n) for n in range(24)})
    return {f"s{n:02}": "10" if n % 3 == 2 else "0" for n in range(24)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on_and_a_second_one_is_refused(room, number):
    expected = slow_class(room)
    with room.start("--jobs", "1") as first:
        room.wait_for_results(2)
        assert "Another run" in cli(*room.command()).stderr
        first.send_signal(number)
        assert b"Traceback" not in first.communicate()[1]
    assert room.scores() == expected and "24 submissions had" not in room.done.stdout


def test_a_full_disk_loses_nothing(room, monkeypatch):
    from grader import cli as command

    room.hand_in({"ann/main.py": BAD}).grades()
    before = (room.out / "grades.csv").read_bytes()
    room.hand_in({"ann/main.py": GOOD})

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert command.run(list(map(str, room.command()))) == 3 and (room.out / "grades.csv").read_bytes() == before
    assert room.scores() == {"ann": "10"}


def test_a_cluster_gives_the_same_grades_though_a_worker_dies(room):
    expected = slow_class(room)
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL, "cwd": room.root}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    room.hand_in({"spy/main.py": f"import socket\ndef f(n): socket.create_connection(('127.0.0.1', {port})); return 2"})
    started = [subprocess.Popen([*dask, "scheduler", "--port", str(port), *local], **quiet)]
    started += [
        subprocess.Popen([*dask, "worker", address, "--no-nanny", "--nthreads", "1", *local], **quiet) for _ in "12"
    ]
    try:
        with room.start("--cluster", address) as run:
            room.wait_for_results(8)
            started[1].kill()
            assert run.wait(300) == 0, run.stderr.read()
    finally:
        for process in started:
            process.kill()
            process.wait()
    assert room.scores() == expected | {"spy": "0"} and "0 submissions had" in room.done.stdout


def test_the_overview_sorts_and_searches_500_students(room, browser):
    room.hand_in(
        {f"s{n:03}/main.py": GOOD if n % 5 else "def f(n): print(2)" for n in range(499)} | {"<img src=x>/main.py": BAD}
    )
    room.grades()
    page = browser.new_page()
    page.goto((room.out / "index.html").as_uri())
    assert (
        "100 students · f: prints instead of returning" in page.inner_text("body") and page.locator("img").count() == 0
    )
    assert page.locator("svg rect").count() == 10
    for first in ("0", "10"):
        page.click("#students th:has-text('Score') button")
        assert page.inner_text("#students tbody td:nth-child(3)") == first
    page.fill("#search", "<IMG")
    page.click("#students tbody tr:visible a")
    assert "<img src=x>" in page.title()
    assert json.loads((room.out / "students/s001/result.json").read_text())["submission"] == "s001"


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
