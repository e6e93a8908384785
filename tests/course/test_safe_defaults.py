"""What `grader class` refuses unless it is named, and who can read its folder."""

import os
import pickle
import stat

import pytest

from grader import cli as command
from grader.engine.batch import addresses
from grader.model.errors import UsageError
from tests.room import GOOD, STYLE, rows
from tests.support import cli, write

LOCAL = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def run_here(room, *more):
    return command.run(list(map(str, room.command(*more))))


def test_basic_is_refused_before_anything_is_written_unless_it_is_named(room, monkeypatch, capsys):
    room.hand_in({"ann/main.py": GOOD})
    monkeypatch.delattr(os, "fork")  # `auto` then finds only `basic`.
    assert run_here(room) == 2
    message = capsys.readouterr().err
    assert all(word in message for word in ("WSL 2", "Dockerfile", "--isolation basic"))
    assert not room.out.exists()
    assert run_here(room, "--isolation", "basic") == 0
    assert rows(room.out / "grades.csv")[1][:2] == ["ann", "10"]


def test_a_worker_that_has_only_basic_stops_the_run(room, monkeypatch, capsys):
    from distributed import LocalCluster

    room.hand_in({"ann/main.py": GOOD})
    with LocalCluster(processes=False, protocol="tcp", **LOCAL) as cluster:
        monkeypatch.delattr(os, "fork")
        assert run_here(room, "--cluster", cluster.scheduler_address, "--isolation", "landlock") == 2
    assert "cannot confine student code" in capsys.readouterr().err
    assert not (room.out / "students").exists()


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:8786", "127.0.0.2:1", "localhost:8786", "tcp://[::1]:8786", "tls://head.invalid:8786"]
)
def test_a_cluster_on_loopback_or_with_tls_needs_no_flag(address):
    addresses.validate(address, allow_unencrypted=False)


@pytest.mark.parametrize(
    "address",
    [
        "tcp://192.0.2.1:8786",
        "head.invalid:8786",
        "tcp://0.0.0.0:8786",
        "tcp://:8786",
        "tcp://127.0.0.1.invalid:8786",
        "tcp://localhost.invalid:8786",
        "tcp://127.0.0.1:1@head.invalid:8786",
        "tcp://[2001:db8::1]:8786",
        "ws://head.invalid:8786",
    ],
)
def test_any_other_cluster_must_be_allowed(address):
    with pytest.raises(UsageError, match="--allow-unencrypted"):
        addresses.validate(address, allow_unencrypted=False)
    addresses.validate(address, allow_unencrypted=True)


def test_the_command_checks_the_address_first(room, capsys):
    room.hand_in({"ann/main.py": GOOD})
    assert run_here(room, "--cluster", "nothing://no address") == 2  # Dask has no such protocol to connect with.
    assert "--allow-unencrypted" in capsys.readouterr().err
    assert run_here(room, "--allow-unencrypted") == 2
    assert not room.out.exists()


def test_a_clusters_updates_arrive_but_leave_no_feedback_in_its_event_log(room, monkeypatch):
    from distributed import LocalCluster

    from grader.engine.cache.records import RecordStore

    updates = []
    monkeypatch.setattr(RecordStore, "add", lambda self, submission, records: updates.append(records))
    cases = ", ".join(f"{{call: f, args: {{n: {n}}}, returns: 1}}" for n in (424242, 0))
    room.course.define(hidden=f"- {{group: H, points: 1, tests: [{cases}]}}", extra="limits: {time: 20s}")
    room.hand_in({"ann/main.py": "import time\ndef f(n):\n    time.sleep(0 if n else 3)\n    return 2 if n else 1"})
    with LocalCluster(processes=False, protocol="tcp", **LOCAL) as cluster:
        monkeypatch.setattr("grader.engine.batch.cluster.ClusterPool.share_idle_cores", lambda self, count: None)
        assert run_here(room, "--cluster", cluster.scheduler_address) == 0
        log = pickle.dumps(cluster.scheduler.get_events())
    assert "f(424242)" in repr(updates)
    assert b"f(424242)" not in log


def open_to_others(folder):
    """Return the files below a folder that other users can reach and read."""
    if not folder.stat().st_mode & (stat.S_IXGRP | stat.S_IXOTH):
        return []
    found = [path.name for path in folder.iterdir() if path.is_file() and path.stat().st_mode & 0o066]
    return found + [name for path in folder.iterdir() if path.is_dir() for name in open_to_others(path)]


def test_a_new_folder_and_an_earlier_one_are_private(room):
    room.hand_in({"ann/main.py": GOOD}).grades()
    assert stat.S_IMODE(room.out.stat().st_mode) == 0o700
    for path in (room.out, *room.out.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    room.grades()
    assert stat.S_IMODE(room.out.stat().st_mode) == 0o700


def test_a_folder_with_other_things_stays_open_but_not_what_the_grader_writes(room):
    room.course.define(hidden=STYLE)
    room.hand_in({"zoë/main.py": GOOD})
    shared = write(room.root / "shared", {"syllabus.txt": "Ours", ".video.part": ""})
    for path in (shared, *shared.iterdir()):
        path.chmod(0o755)
    for _ in range(2):
        assert cli("class", room.course.folder, room.source, "--out", ".", cwd=shared, umask=0o022).returncode == 0
        assert sorted(open_to_others(shared)) == [".video.part", "syllabus.txt"]
        for path in shared.rglob("*"):  # as an earlier release left them
            path.chmod(0o755)
