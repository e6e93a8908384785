"""Running `grader class` again, interrupting it, and running it on a cluster."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from grader.course.receiving import store_files
from tests.room import BAD, GOOD, STYLE
from tests.support import ROOT, cli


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
    room.hand_in({f"s{n:02}/main.py": source.format(n) for n in range(6)})
    return {f"s{n:02}": "10" if n % 3 == 2 else "0" for n in range(6)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on_and_a_second_one_is_refused(room, number):
    expected = slow_class(room)
    with room.start("--jobs", "1") as first:
        room.wait_for_results(3)  # The third may be only begun.
        first.send_signal(signal.SIGSTOP)  # or it might end before the second run has started
        try:
            second = cli(*room.command())
        finally:
            first.send_signal(number)
            first.send_signal(signal.SIGCONT)
        assert b"Traceback" not in first.communicate()[1]
    assert "Another run" in second.stderr
    assert room.scores() == expected
    graded_again = int(room.done.stdout.splitlines()[1].split()[0])
    assert 0 < graded_again <= len(expected) - 2


def test_a_full_disk_loses_nothing(room, monkeypatch):
    room.hand_in({"ann/main.py": BAD}).grades()
    before = (room.out / "grades.csv").read_bytes()
    room.hand_in({"ann/main.py": GOOD})

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    room.grades(status=3)
    assert (room.out / "grades.csv").read_bytes() == before
    message = room.done.stderr
    assert f"Cannot write {room.out}" in message
    assert "No space left on device. Free some space" in message
    monkeypatch.undo()
    assert room.scores() == {"ann": "10"}


@pytest.fixture
def cluster():
    """A scheduler with no worker yet. Those that `scale` adds run in this process."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=0, processes=False, protocol="tcp", **options) as cluster:
        yield cluster


def test_a_cluster_waits_for_a_worker_and_gives_the_same_grades_though_it_dies(room, cluster):
    expected = slow_class(room)
    address = cluster.scheduler_address
    port = address.rpartition(":")[2]
    room.hand_in({"spy/main.py": f"import socket\ndef f(n): socket.create_connection(('127.0.0.1', {port})); return 2"})
    command = [sys.executable, "-m", "dask", "worker", address, "--no-nanny", "--nthreads", "1"]
    command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with room.start("--cluster", address) as run, ExitStack() as stack:
        stack.callback(run.kill)
        assert b"has no worker" in run.stderr.readline()
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=room.root) as worker:
            try:
                room.wait_for_results(2)
            finally:
                worker.kill()
        cluster.scale(1)
        assert run.wait(300) == 0, run.stderr.read()
    assert room.scores() == expected | {"spy": "0"}
    assert "0 submissions had" in room.done.stdout


def test_a_cluster_runs_a_suite_whose_weights_give_the_points(room, cluster):
    tests = "from gradescope_utils.autograder_utils.decorators import weight\nfrom main import f\n"
    tests += "@weight(3)\ndef test_f(): assert f(2) == 3\n"
    room.course.define(hidden="- {group: H, suite: test_f.py}", test_f=tests, reference=GOOD)
    room.hand_in({"ann/main.py": GOOD, "bob/main.py": "def f(n): return 2"})
    cluster.scale(1)
    grades = room.grades("--cluster", cluster.scheduler_address)
    assert {student: row[:2] for student, row in grades.items()} == {"ann": ["13", "13"], "bob": ["10", "13"]}


def test_a_result_whose_evidence_failed_is_not_kept(room):
    hidden = "- {group: Style, points: 5, manual: Neat, evidence: look}"
    room.course.define(hidden=hidden, evidence="def look(probe):\n    raise OSError(28, 'No space left')\n    yield")
    room.hand_in({"ann/main.py": GOOD}).grades()
    assert "No space left" in (room.out / "marks.csv").read_text(encoding="utf-8")
    room.grades()
    assert "1 submission had to be graded" in room.done.stdout


def test_a_submission_that_changes_during_the_run_is_graded_next_time(room, monkeypatch):
    def change_first(*arguments):
        room.hand_in({"ann/main.py": BAD})
        store_files(*arguments)

    room.hand_in({"ann/main.py": GOOD})
    monkeypatch.setattr("grader.course.receiving.store_files", change_first)
    assert "The submission of ann changed while it was being read" in cli(*room.command()).stderr
    assert not room.out.exists()
    monkeypatch.undo()
    assert room.hand_in({"ann/main.py": GOOD}).scores() == {"ann": "10"}


def test_a_student_who_leaves_loses_their_page_and_keeps_their_marks(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"ann/main.py": GOOD, "bo/main.py": GOOD, "cy/main.py": GOOD})
    sheet = room.sheet("m.csv", "student,group,score\nbo,Style,4")
    room.grades("--marks", sheet)
    (room.out / "students/cy/notes.txt").write_text("Ours")
    shutil.rmtree(room.source / "bo")
    shutil.rmtree(room.source / "cy")

    assert list(room.grades("--marks", sheet)) == ["ann"]
    assert "The marks of bo are kept" in room.done.stderr
    assert not (room.out / "students/bo").exists()
    assert os.listdir(room.out / "students/cy") == ["notes.txt"]
    assert room.hand_in({"bo/main.py": GOOD}).grades()["bo"][3:] == ["14", "graded"]


def test_a_bundle_is_refused_by_name_and_gets_a_warning_by_path(tmp_path, monkeypatch):
    data = ROOT / "tests/released/data"
    shutil.copytree(data / "bundle", tmp_path / "shop")
    shutil.copytree(data / "course/testcases", tmp_path / "testcases")
    shutil.copytree(data / "class/ann", tmp_path / "class/ann")

    monkeypatch.chdir(tmp_path)
    refused = cli("class", "shop", "class", "--out", "out")
    assert refused.returncode == 2
    assert "`shop` is a student bundle" in refused.stderr
    assert os.path.join("testcases", "shop") in refused.stderr
    assert not (tmp_path / "out").exists()

    allowed = cli("class", "./shop", "class", "--out", "out")
    assert allowed.returncode == 0
    assert "only its public cases count" in allowed.stderr
