"""A command that is killed at any write loses nothing and gives no wrong grade, and can be run again."""

import os
import re
import shutil
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import pytest

from grader.gradebook.database import Table
from grader.gradebook.output_dir import database_in
from grader.model.grouping import group_pairs
from grader.web.edits import Edit, MarkEdit
from grader.web.publisher import Publisher
from grader.web.service import MarkingService, SaveResult
from grader.web.views import page_id
from tests.course.kills import run_forked
from tests.course.small_course import COURSE, FIRST, LATER, make, run, term_points
from tests.released.test_classes import COURSE as OLD_COURSE
from tests.support import ROOT, write

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork, to kill a copy of the test's process"),
    pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning"),
]

RELEASED = ROOT / "tests/released/data"
CACHE = "out/task/.state/cases"
CHANGES = "out/task/changes.csv"
RELEASE = ("release", "task")
OLD_CLASS = ("class", "course/testcases/shop", "class", "--out", "out", "--roster", "roster.csv")
_TIME = re.compile(r'"time":"[^"]*"')


def command(*args):
    return lambda root: run(root, *args)


def after(*commands, files=None, is_course=True):
    """Return a function that makes the small course, runs the commands in it, and then writes the files."""

    def prepare(root, cache):
        shutil.copytree(cache, make(root, is_course) / CACHE)
        for args in commands:
            run(root, *args)
        write(root, files or {})

    return prepare


def mark_ann(root):
    """Change a mark as the marking page does, which sends the same edit again if it got no answer."""
    service = MarkingService(root / "out/task")
    seen = service.overview()["students"][0]["context"], "", "1"
    assert service.apply([Edit("a", MarkEdit(page_id("ann"), "Style", seen, score="2"))]) == SaveResult(1)
    Publisher(service.out).close()


def prepare_format_1(root, cache):
    first = shutil.copytree(RELEASED, root.with_name("first"), ignore=shutil.ignore_patterns("7848604"))
    shutil.copytree(first, root, ignore=shutil.ignore_patterns("bundle", "results"))
    run(first, *OLD_CLASS)
    shutil.copytree(first / "out/.state/cases", root / "out/.state/cases")


def prepare_format_3(root, cache):
    shutil.copytree(RELEASED / "7848604/testcases", write(root, OLD_COURSE) / "testcases")
    shutil.copytree(RELEASED / "7848604/canvas/out", root / "out/task")


class Scenario(NamedTuple):
    prepare: Callable
    action: Callable
    points: str  # of each student in the term's sheet, once it has run; empty without a course
    old_file: str = ""  # that it imports. Once that is put aside, it goes on like another scenario.


NEW_ROSTER = {"roster.csv": "id,name,login\nann,Ann Lee,\nbo2,Bo Ng,bo\ndi,Di Pay,\ned,Ed Qi,\n"}
SCENARIOS = {
    "first class": Scenario(after(), command(*FIRST), "14,3,0,7"),
    "later download": Scenario(after(FIRST), command(*LATER), "15,12,9,7"),
    "marking": Scenario(after(FIRST), mark_ann, "12,3,0,7"),
    "roster change": Scenario(after(FIRST, LATER, files=NEW_ROSTER), command("term"), "15,12,7,0"),
    "first release": Scenario(after(FIRST), command(*RELEASE), "14,3,0,7"),
    "second release": Scenario(after(FIRST, RELEASE, LATER), command(*RELEASE), "15,12,9,7"),
    "backup": Scenario(after(FIRST), command("backup", "backup.zip"), "14,3,0,7"),
    "format 1": Scenario(prepare_format_1, command(*OLD_CLASS), "", "book.json"),
    "format 3": Scenario(prepare_format_3, command("term"), "12.5,11.5,9,,0,0,15,", "book.json"),
    "adoption": Scenario(after(FIRST, files=COURSE, is_course=False), command("term"), "14,3,0,7", "gradebook.sqlite"),
}


def stored_rows(root):
    """Return every row and blob of the gradebook, with those that later ones have replaced."""
    if not (database := database_in(root / "out")).revision():
        return set()
    with closing(sqlite3.connect(database.path)) as connection:
        names = ("changes", "blobs", *Table)
        return {(name, *row) for name in names for row in connection.execute(f"SELECT * FROM {name}")}


def current_records(root):
    """Return the current value of each key in the gradebook, without the times."""
    database = database_in(root / "out")
    return {
        (table, name, key): _TIME.sub("", value)
        for name in ("", "task", "shop")
        for table in Table
        for key, value in database.read(table, name).items()
    }


def read_files(root):
    """Return each file's contents by its path. A gradebook has only its name, and a zip file its listing."""
    files = {}
    for path in filter(os.path.isfile, root.rglob("*")):
        data = b"" if path.suffix == ".sqlite" else path.read_bytes()
        if path.suffix == ".zip" and path.parent == root:
            with zipfile.ZipFile(path) as archive:
                data = [(each.filename, len(archive.read(each))) for each in archive.infolist()]
        files[path.relative_to(root).as_posix()] = data
    return files


def points_in_a_copy(root):
    copy = root.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    return list(term_points(shutil.copytree(root, copy)).values())


def choose_writes(writes, old_file):
    """Return the first and the last commit and rename, and the last insert and unlink, until `old_file` is put aside.

    A kill before a file is opened, or a folder is made, leaves much the same as one before the rename that follows.
    """
    ends = [each.number + 1 for each in writes if each.kind == "rename" and each.target.endswith(f"/{old_file}")]
    by_kind = group_pairs((each.kind, each) for each in writes[: min(ends, default=None)])
    first = [each for kind in ("COMMIT", "rename") for each in by_kind.get(kind, [])[:1]]
    last = [each for kind in ("COMMIT", "rename", "INSERT", "unlink") for each in by_kind.get(kind, [])[-1:]]
    assert last
    return sorted({*first, *last})


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    root = make(tmp_path_factory.mktemp("cache"))
    run(root, *FIRST)
    run(root, *LATER)
    return root / CACHE


@pytest.mark.parametrize("is_exhaustive", [False, pytest.param(True, marks=pytest.mark.lengthy)], ids=["some", "all"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_killed_command_loses_nothing_and_can_run_again(tmp_path, cache, name, is_exhaustive):
    scenario, root, start = SCENARIOS[name], tmp_path / "root", tmp_path / "start"
    scenario.prepare(root, cache)
    shutil.copytree(root, start)
    old_files, old_rows, old_records = read_files(root), stored_rows(root), current_records(root)
    old_points = points_in_a_copy(root) if scenario.points else []
    writes = run_forked(scenario.action, root)
    files, records = read_files(root), current_records(root)
    if scenario.points:
        assert points_in_a_copy(root) == scenario.points.split(",")

    for fatal in writes if is_exhaustive else choose_writes(writes, scenario.old_file):
        print("Killed before", fatal)
        shutil.rmtree(root)
        shutil.copytree(start, root)
        run_forked(scenario.action, root, kill_before=fatal.number)

        killed = read_files(root)
        for path, data in killed.items():
            if "/." not in f"/{path}":
                assert data in (old_files.get(path), files.get(path)), f"{path} is half done"
        if scenario.points:
            points = points_in_a_copy(root)
            is_unchanged = current_records(root) == old_records
            assert points in ([old_points] if is_unchanged else [scenario.points.split(","), [""] * len(points)])
        assert stored_rows(root) >= old_rows

        if not (root / "backup.zip").exists():
            scenario.action(root)
        again = read_files(root)
        if killed.get(CHANGES) == files.get(CHANGES):  # The killed run has listed them, so the next one need not.
            again |= {path: data for path, data in killed.items() if path == CHANGES}
        assert again == files
        assert current_records(root) == records


def test_a_transaction_that_is_killed_when_the_file_is_half_written_is_rolled_back(tmp_path):
    def write_rows(root):
        database = database_in(root)
        with database.transaction():
            database.append(Table.MARKS, "task", {"ann": "2"})
            database.append(Table.EVENTS, "task", {str(number): "x" * 3000 for number in range(20)})

    root, trial = tmp_path / "root", tmp_path / "trial"
    with closing(database_in(root)) as database:
        database.append(Table.MARKS, "task", {"ann": "1"})
    before = database.path.read_bytes()
    commit = run_forked(write_rows, shutil.copytree(root, trial))[-1]
    run_forked(write_rows, root, kill_before=commit.number)
    assert database.path.read_bytes()[: len(before)] != before
    assert database.read(Table.MARKS, "task") == {"ann": "1"}
    assert database.path.stat().st_size == len(before)
