"""`grader backup`, and a stored class that joins a course or gets another roster."""

import shutil
import sqlite3
import stat
import threading
import zipfile
from contextlib import closing

import pytest

from grader.gradebook.class_store import ClassStore
from grader.gradebook.database import Database, Table
from grader.gradebook.output_dir import database_in
from tests.course.small_course import ASSIGNMENT, COURSE, FIRST, LATER, column, make, run, term_points
from tests.support import ROOT, cli, need_system, write

GRADEBOOK = "out/.state/gradebook.sqlite"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """A course after two downloads, and beside it a class of its own after the first."""
    top = tmp_path_factory.mktemp("graded")
    run(make(top / "course"), *FIRST)
    run(top / "course", *LATER)
    shutil.copytree(top / "course/out/task/.state/cases", top / "alone/out/task/.state/cases")
    run(make(top / "alone", is_course=False), *FIRST)
    return top


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded / "course", tmp_path / "course")


@pytest.fixture
def alone(graded, tmp_path):
    return shutil.copytree(graded / "alone", tmp_path / "alone")


def unpack(backup, folder):
    shutil.unpack_archive(backup, folder)
    return folder


def test_a_restored_course_has_the_same_term_without_a_regrade(course, tmp_path):
    run(course, "backup", "../backups/1.zip")
    restored = write(unpack(tmp_path / "backups/1.zip", tmp_path / "new"), ASSIGNMENT)
    assert term_points(restored) == {"ann": "15", "bo": "12", "cy": "9", "di": "7"}


def test_a_restored_course_regrades_to_the_same_grades(course, tmp_path):
    run(course, "backup", "../1.zip")
    restored = write(unpack(tmp_path / "1.zip", tmp_path / "new"), ASSIGNMENT)
    run(restored, "class", "task")
    assert (restored / "out/task/grades.csv").read_text() == (course / "out/task/grades.csv").read_text()


def test_a_restored_class_regrades_to_the_same_grades(alone):
    run(alone, "backup", "1.zip", "--out", "out/task")
    restored = unpack(alone / "1.zip", alone / "new")
    run(alone, "class", "testcases/task", "--out", "new")
    assert (restored / "grades.csv").read_text() == (alone / "out/task/grades.csv").read_text()


def test_the_folder_of_one_assignment_stands_for_its_course(course):
    run(course, "backup", "1.zip", "--out", "out/task")
    with zipfile.ZipFile(course / "1.zip") as archive:
        assert set(archive.namelist()) >= {GRADEBOOK, *COURSE}


def test_sheets_of_one_name_from_outside_the_course_are_both_kept(course):
    (course / "course.yaml").write_text("format: 1\nroster: ../a/sheet.csv\nexceptions: ../b/sheet.csv\n")
    write(course.parent, {"a/sheet.csv": COURSE["roster.csv"], "b/sheet.csv": COURSE["exceptions.csv"]})
    run(course, "backup", "1.zip")
    with zipfile.ZipFile(course / "1.zip") as archive:
        for role in ("roster", "exceptions"):
            assert archive.read(f"out/{role}-sheet.csv").decode() == COURSE[f"{role}.csv"]


def test_a_backup_is_private(course):
    need_system("linux", "darwin")
    run(course, "backup", "1.zip")
    assert stat.S_IMODE((course / "1.zip").stat().st_mode) == 0o600


def test_a_backup_waits_for_a_write_and_has_all_of_it(course, tmp_path):
    database = database_in(course / "out")
    backup = threading.Thread(target=run, args=(course, "backup", "../1.zip"))
    with database.transaction():
        database.append(Table.SHEETS, "other", {"first": "true"})
        name = database.write_blob(bytes(5_000_000))  # More than SQLite caches, so the file itself is half written.
        backup.start()
        backup.join(0.3)
        assert backup.is_alive()
        database.append(Table.SHEETS, "other", {"second": "true"})
    backup.join()
    restored = Database(unpack(tmp_path / "1.zip", tmp_path / "new") / GRADEBOOK)
    assert restored.read(Table.SHEETS, "other").keys() == {"first", "second"}
    assert restored.read_blob(name) == bytes(5_000_000)


def test_the_journal_of_a_crash_does_not_change_a_restored_gradebook(course):
    run(course, "backup", "1.zip")
    database, journal = database_in(course / "out"), course / f"{GRADEBOOK}-journal"
    database.append(Table.SHEETS, "other", {"after the backup": "true"})
    with database.transaction():
        database.append(Table.SHEETS, "other", {"in the crash": "true"})
        database.write_blob(bytes(5_000_000))
        left_by_a_crash = journal.read_bytes()
    database.close()
    journal.write_bytes(left_by_a_crash)
    unpack(course / "1.zip", course)
    assert database.read(Table.SHEETS, "other") == {}


def test_a_damaged_gradebook_gives_no_backup(course):
    with closing(sqlite3.connect(course / GRADEBOOK)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'blobs'")
    with (course / GRADEBOOK).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "is damaged" in cli("backup", "1.zip", cwd=course).stderr
    assert list(course.glob("*1.zip*")) == []


def test_a_backup_replaces_no_file(course):
    assert "exists already" in cli("backup", "roster.csv", cwd=course).stderr
    assert (course / "roster.csv").read_text() == COURSE["roster.csv"]


@pytest.mark.parametrize(("more", "message"), [((), "no course.yaml"), (("--out", "typo"), "no gradebook at typo")])
def test_a_backup_of_nothing_is_refused(alone, more, message):
    assert message in cli("backup", "1.zip", *more, cwd=alone).stderr
    assert not (alone / "1.zip").exists()


def test_a_backup_has_the_class_that_has_just_joined_the_course(alone, tmp_path):
    run(write(alone, COURSE), "backup", "../1.zip")
    restored = write(unpack(tmp_path / "1.zip", tmp_path / "new"), ASSIGNMENT)
    assert term_points(restored) == {"ann": "14", "bo": "3", "cy": "0", "di": "7"}


@pytest.mark.parametrize("out", ["out/hw0", "out"])
def test_a_backup_that_would_lack_the_marks_of_format_1_is_refused(course, out):
    book = (ROOT / "tests/released/data/out/.state/book.json").read_text().replace('"shop"', '"hw0"')
    write(course, {name.replace("task", "hw0"): text for name, text in ASSIGNMENT.items()})
    write(course, {f"{out}/.state/book.json": book})
    assert "Run `grader class` with its download" in cli("backup", "1.zip", cwd=course).stderr
    assert not (course / "1.zip").exists()


@pytest.mark.parametrize("was_out", ["out/task", "out"])
def test_a_class_that_joins_a_course_goes_on_as_if_it_had_begun_there(alone, course, was_out):
    if was_out == "out":
        (alone / "out/task").rename(alone / "old").replace(alone / "out")
    run(write(alone, COURSE), *LATER)
    assert (alone / "out/task/grades.csv").read_text() == (course / "out/task/grades.csv").read_text()


def test_a_class_that_joins_a_course_keeps_its_history(alone):
    events = database_in(alone / "out/task").read(Table.EVENTS, "task")
    term_points(write(alone, COURSE))
    assert len(events) == 2
    assert database_in(alone / "out").read(Table.EVENTS, "task") == events


def test_a_class_that_joins_a_course_does_not_count_its_download_twice(alone):
    run(write(alone, COURSE), *FIRST)
    assert len(database_in(alone / "out").read(Table.SUBMISSIONS, "task")) == 2
    assert column(alone / "out/task/grades.csv") == {"ann": "14", "bo": "3", "cy": "0", "di": "7"}


def test_a_class_is_not_merged_into_a_course_that_has_its_own_marks_for_it(alone, course):
    own = shutil.copy(alone / "out/task/.state/gradebook.sqlite", course / "out/task/.state")
    assert "Both" in cli("term", cwd=course).stderr
    assert (course / own).exists()


def test_identical_work_follows_a_student_to_a_new_id(course):
    write(course, {"roster.csv": "id,name,login\nann,Ann Lee,\nbn2,Bo Ng,bo\ncy,Cy Oh,\ndi,Di Pay,\n"})
    run(course, "term")
    stored = ClassStore(database_in(course / "out"), "task").read_class()
    assert stored.info.identical == (("ann", "bn2", "cy"),)
