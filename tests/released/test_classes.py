"""Output folders that commit 7848604 wrote, with `book.json` in format 3, give the same grades after an upgrade.

That commit graded each download under `data/7848604`, with `extensions.csv` and `out/given.csv`, and the code behind
its marking page then marked the Canvas class. Only the pages, the sources and the result cache were removed.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

from grader.course import roster_source
from grader.course.release import Release
from grader.course.saved_class import SavedClass
from grader.gradebook.database import Table
from grader.gradebook.output_dir import database_in
from grader.gradebook.tables import read_records
from grader.web.edits import Edit
from grader.web.publisher import Publisher
from grader.web.service import MarkingService, SaveResult
from grader.web.views import page_id
from tests.support import cli, write

DATA = Path(__file__).with_name("data") / "7848604"
NAMES = ("Ann Lee", "Bo Ng", "Cy Oh", "Di Pay", "Ed Qi", "Flo Ray", "Gus Sun", "Hal Tan")
IDS = ("al1", "bn2", "co3", "dp4", "eq5", "fr6", "gs7", "ht8")
COURSE = {
    "course.yaml": "format: 1\ntitle: Course\nroster: students.csv\n",
    "students.csv": "id,name\n" + "".join(f"{each},{name}\n" for each, name in zip(IDS, NAMES, strict=True)),
}
COURSE_IDS = dict(
    zip(
        ("leeann_101", "ngbo_102", "ohcy_103", "paydi_104", "qied_105", "rayflo_106", "sungus_107", "tanhal_108"),
        IDS,
        strict=True,
    )
) | {f"{each}@example.edu": each for each in IDS}
COLUMNS = ("score", "max_score", "manual", "total", "status", "bonus", "late_penalty", "language")
# Canvas calls her work late, with no time. That release took it to be within her extension. Now that needs --times.
HELD = {"paydi_104": "held; extension until 2024-03-04 22:00+00:00; may be late"}
PLACES = ("alone", "moved into a course", "the course's out")


def read_grades(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: {name: row[name] for name in COLUMNS} for row in csv.DictReader(file)}


def read_feedback(folder):
    """Return each case's score and message, which has the marker's comment, and the notes but those on lateness."""
    result = json.loads((folder / "result.json").read_bytes())
    notes = [note for note in result["notes"] if " late" not in note]
    return [(case["name"], case["score"], case["message"]) for case in result["cases"]], notes


class OldClass:
    """A copy of a class, on its own or in a course, with the grades that it must keep."""

    def __init__(self, root, cache, platform, place):
        self.root = shutil.copytree(DATA / platform, root / "course")
        shutil.copytree(DATA / "testcases", self.root / "testcases")
        self.platform, self.is_alone = platform, place == "alone"
        self.out = self.root / ("out" if self.is_alone else "out/task")
        self._cache = cache
        write(self.root, {} if self.is_alone else COURSE)
        if place == "moved into a course":
            old = (self.root / "out").rename(self.root / "old")
            self.out.parent.mkdir()
            old.rename(self.out)

    def key(self, old_key):
        return old_key if self.is_alone else COURSE_IDS[old_key]

    def grade(self, *more):
        shutil.copytree(self._cache, self.out / ".state/cases", dirs_exist_ok=True)
        done = cli("class", "testcases/task", *more, *(["--out", "out"] if self.is_alone else []), cwd=self.root)
        assert "Grades:" in done.stdout, done.stderr
        shutil.copytree(self.out / ".state/cases", self._cache, dirs_exist_ok=True)

    def review(self):
        """Do what `grader review` does when it starts and ends, and return its service."""
        service = MarkingService(self.out if self.is_alone else self.root / "testcases/task")
        publisher = Publisher(service.out)
        publisher.close()
        assert publisher.problems == []
        return service

    def assert_same_grades(self):
        """Compare each row of `grades.csv`, and each student's feedback, with what that release wrote."""
        old_out = DATA / self.platform / "out"
        expected = {}
        for key, row in read_grades(old_out).items():
            row["status"] = row["status"].replace("leeann_101", self.key("leeann_101"))
            held = {"total": "", "late_penalty": "", "status": HELD[key]} if key in HELD else {}
            expected[self.key(key)] = row | held
        grades = read_grades(self.out)
        if not self.is_alone:  # There, missing work is 0 once it is due.
            absent = ["eq5"] if self.platform == "canvas" else ["eq5", "gs7", "ht8"]
            assert [grades.pop(key)["total"] for key in absent] == ["0"] * len(absent)
            expected.pop("eq5", None)
        assert grades == expected
        for folder in (old_out / "students").iterdir():
            if folder.name != "fr6@example.edu":  # The download lacks her files, and the advice is new.
                assert read_feedback(self.out / "students" / self.key(folder.name)) == read_feedback(folder)


@pytest.fixture(scope="module")
def result_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cases")


@pytest.fixture
def old_class(tmp_path, result_cache):
    return lambda platform="canvas", place="alone": OldClass(tmp_path, result_cache, platform, place)


@pytest.mark.parametrize(("platform", "place"), [("gradescope", "alone"), *(("canvas", each) for each in PLACES)])
def test_review_writes_the_same_grades(old_class, platform, place):
    old = old_class(platform, place)
    old.review()
    old.assert_same_grades()


@pytest.mark.parametrize("download", [["download"], []], ids=["with", "without"])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("platform", ["canvas", "gradescope"])
def test_class_gives_the_same_grades_with_or_without_the_download(old_class, platform, place, download):
    old = old_class(platform, place)
    old.grade(*download)
    old.assert_same_grades()


@pytest.mark.parametrize("platform", ["canvas", "gradescope"])
def test_the_same_download_adds_no_attempt_in_a_course(old_class, platform):
    old = old_class(platform, "moved into a course")
    old.grade("download")
    count = len(json.loads((DATA / platform / "out/.state/class.json").read_bytes())["attempts"])
    assert len(database_in(old.root / "out").read(Table.SUBMISSIONS, "task")) == count


def test_times_give_back_the_totals_of_work_that_canvas_only_calls_late(old_class):
    old = old_class()
    write(old.root, {"times.csv": "student,submitted\npaydi_104,2024-03-03 09:00\ntanhal_108,2024-03-02 09:00\n"})
    old.grade("--times", "times.csv")
    assert read_grades(old.out) == read_grades(DATA / "canvas/out")


@pytest.mark.parametrize("place", PLACES)
def test_release_hands_out_the_same_totals_and_comments(old_class, place):
    old = old_class("canvas", place)
    done = cli("release", "out" if old.is_alone else "task", cwd=old.root)
    assert done.returncode == 0, done.stderr
    told = read_records(database_in(old.root / "out"), Table.RELEASES, "task", Release)
    final = {key: row["total"] for key, row in read_grades(DATA / "canvas/out").items() if key not in HELD}
    final["qied_105"] = "" if old.is_alone else "0"
    assert {key: each.grade.total for key, each in told.items()} == {
        old.key(key): total for key, total in final.items() if total
    }
    page = (old.out / "release" / f"{old.key('ngbo_102')}.html").read_text(encoding="utf-8")
    for text in ("Did not write the tests", "Nearly there", "Long lines", "Say why"):
        assert text in page


@pytest.mark.parametrize("place", PLACES)
def test_the_marking_page_has_the_rubric_and_can_undo_the_history(old_class, place):
    old = old_class("canvas", place)
    service, ann = old.review(), page_id(old.key("leeann_101"))
    [style] = (item for item in service.overview()["items"] if item["name"] == "Style")
    assert [line["text"] for line in style["lines"]] == ["No comments", "Poor names", "Long lines"]
    work = service.student(ann)
    assert [(each["text"], each["in_place"]) for each in work["comments"]] == [("Say why", True)]
    assert [each["text"] for each in work["history"]] == [
        "main.py line 3: none → “Say why”",
        "Style: 3 → 2.5 “Nearly there”",
        "Style: none → 3",
        "Style, rubric: none → -0.5 “Long lines”",
    ]
    assert service.apply([Edit(f"undo {n}", undo=work["history"][n]["id"]) for n in range(2)]) == SaveResult(2)
    assert service.student(ann)["comments"] == []
    old.review()
    assert read_grades(old.out)[old.key("leeann_101")]["total"] == "13"


def test_a_course_asks_for_a_run_if_the_old_class_has_no_result_for_missing_work(old_class):
    done = cli("release", "task", cwd=old_class("gradescope", "moved into a course").root)
    assert done.returncode == 2
    assert "Run `grader class task`" in done.stderr


def test_a_submission_whose_copy_is_lost_gets_no_grade_until_its_download_comes_again(old_class):
    old = old_class("canvas", "moved into a course")
    shutil.rmtree(old.out / ".state/works")
    old.grade()
    assert read_grades(old.out)["gs7"]["total"] == ""
    old.grade("download")
    old.assert_same_grades()


def test_marks_outlast_a_damaged_class_file(old_class):
    old = old_class()
    write(old.out, {".state/class.json": "{"})
    old.grade("download", "--roster", "roster.csv")
    old.assert_same_grades()


@pytest.mark.parametrize(("stated", "is_moved"), [({}, True), ({"format": 2}, False)])
def test_only_the_first_class_file_has_notes_for_staff_among_the_students(old_class, stated, is_moved):
    state, note = old_class().out / ".state", "For staff: screening found that Main uses reflection."
    for path, fields in [
        (state / "class.json", stated),
        *((each, {"notes": [note]}) for each in state.glob("graded/*")),
    ]:
        path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))
    results, _ = SavedClass(state.parent).load()
    assert {each.result.notes for each in results.graded.values()} == {() if is_moved else (note,)}


def test_the_roster_is_recalled_with_the_work_that_it_was_given_with(old_class):
    saved = SavedClass(old_class().out)
    results, _ = saved.load()
    given = roster_source.load_saved(saved.output.database, results.info)
    assert given.roster.data == (DATA / "canvas/roster.csv").read_bytes()
    assert given.work == {
        each.person.key: (results.graded[attempt].work,) for each in results.students for attempt in each.attempts
    }
