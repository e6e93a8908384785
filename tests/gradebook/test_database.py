"""The gradebook's SQLite file."""

import errno
import json
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from unittest.mock import Mock

import pytest

from grader.gradebook import database as module
from grader.gradebook.book import EventValue, Mark, StudentRecord
from grader.gradebook.book_store import BookStore
from grader.gradebook.database import FORMAT, Database, Table
from grader.gradebook.submissions import SubmissionStore, work_digest
from grader.model.errors import GraderError, UsageError
from tests.support import need_system

MARKS = Table.MARKS
NOT_UTF8 = b"Zo\xeb".decode(errors="surrogateescape")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "gradebook.sqlite"


@pytest.fixture
def database(path):
    with closing(Database(path)) as database:
        database.append(MARKS, "hw1", {"ann": "1"})
        yield database


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def give_mark(store, key, score):
    with store.edit() as book:
        record = book.students.setdefault(key, StudentRecord())
        before = record.value("Style")
        record.marks["Style"] = Mark(Fraction(score), "", None)
        book.log_event(key, "Style", before, record.value("Style"))


def test_reading_creates_no_file(path):
    assert Database(path).read(MARKS, "hw1") == {}
    assert not path.parent.exists()


def test_a_new_file_is_private(database, path):
    need_system("linux", "darwin")
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path.parent, *path.parent.iterdir())] == [0o700, 0o600]


def test_a_transaction_that_raises_stores_nothing(database, path):
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt), database.transaction():
        database.append(MARKS, "hw1", {"ann": "2"})
        database.append(Table.EVENTS, "hw1", {"1": "x"})
        database.write_blob(b"file")
        raise KeyboardInterrupt
    assert database.read(MARKS, "hw1") == {"ann": "1"}
    assert path.read_bytes() == before


def test_others_see_a_transaction_only_at_its_end_and_as_one_change(database, path):
    other = Database(path)
    with database.transaction():
        database.append(MARKS, "hw1", {"ann": "2"})
        database.append(MARKS, "hw1", {"bo": "3"})
        assert other.read(MARKS, "hw1") == {"ann": "1"}
    assert other.read(MARKS, "hw1") == {"ann": "2", "bo": "3"}
    assert other.revision() == 2


def test_replacing_values_with_the_same_is_no_change(database):
    database.replace(MARKS, "hw1", {"ann": "1"})
    assert database.revision() == 1


def test_a_removed_key_stays_in_the_history(database):
    database.replace(MARKS, "hw1", {"bo": "2"})
    assert database.read(MARKS, "hw1") == {"bo": "2"}
    assert database.read(MARKS, "hw1", as_of=1) == {"ann": "1"}


def test_each_assignment_has_its_own_rows_and_revision(database):
    database.replace(MARKS, "hw2", {"bo": "2"})
    assert database.read(MARKS, "hw1") == {"ann": "1"}
    assert [database.revision([MARKS], name) for name in ("hw1", "hw2", "hw3")] == [1, 2, 0]


def test_sql_reads_back_each_earlier_mark_with_its_author_and_time(path, monkeypatch):
    for day, author, score in [(1, "tess", 3), (2, "uma", 5)]:
        monkeypatch.setattr(module, "now", Mock(return_value=datetime(2027, 3, day, tzinfo=UTC)))
        monkeypatch.setattr(module, "current_user", Mock(return_value=author))
        give_mark(BookStore(Database(path), "hw1"), "ann", score)
    rows = sql(path, "SELECT time, author, value FROM marks JOIN changes ON change = id WHERE key = 'ann' ORDER BY id")
    assert [(time, author, json.loads(value)["marks"]["Style"]["score"]) for time, author, value in rows] == [
        ("2027-03-01T00:00:00+00:00", "tess", "3"),
        ("2027-03-02T00:00:00+00:00", "uma", "5"),
    ]


@pytest.mark.parametrize("statement", ["UPDATE {} SET rowid = 99", "DELETE FROM {}"])
def test_no_table_lets_a_row_be_overwritten(database, path, statement):
    with database.transaction():
        database.write_blob(b"file")
        for table in Table:
            database.append(table, "hw1", {"key": "1"})
    names = [name for (name,) in sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    assert set(names) > set(Table)
    for name in names:
        with pytest.raises(sqlite3.IntegrityError, match="history is never overwritten"):
            sql(path, statement.format(name))


def test_events_that_are_too_old_to_undo_are_kept(path):
    store = BookStore(Database(path), "hw1")
    for _ in range(3):
        with store.edit() as book:
            for _ in range(300):
                book.log_event("", "Style", EventValue(), EventValue())
    assert sql(path, "SELECT key FROM events ORDER BY rowid") == [(str(number),) for number in range(1, 901)]
    for each in (store, BookStore(Database(path), "hw1")):
        assert [event.number for event in each.read().history] == list(range(401, 901))


def test_events_follow_a_student_to_a_new_key(path):
    store = BookStore(Database(path), "hw1")
    give_mark(store, "ann", 3)
    with store.edit() as book:
        book.enrol({"al1": ("key:ann",)})
    for each in (store, BookStore(Database(path), "hw1")):
        assert [event.student for event in each.read().history] == ["al1"]


def test_an_edit_that_raises_does_not_stay_in_the_cache(path):
    store = BookStore(Database(path), "hw1")
    give_mark(store, "ann", 3)
    with pytest.raises(KeyboardInterrupt), store.edit() as book:
        book.students.clear()
        raise KeyboardInterrupt
    assert store.read().students["ann"].marks["Style"].score == 3


def test_a_snapshot_neither_sees_nor_blocks_a_writer(database, path):
    with database.snapshot():
        Database(path).append(MARKS, "hw1", {"ann": "2"})
        with database.snapshot():
            assert database.read(MARKS, "hw1") == {"ann": "1"}
        assert database.read_last(MARKS, "hw1", 5) == ["1"]
        assert database.revision() == 1
    assert database.read(MARKS, "hw1") == {"ann": "2"}


def test_a_merged_gradebook_keeps_its_history_and_files(database, tmp_path):
    other = Database(tmp_path / "other")
    other.append(MARKS, "hw2", {"bo": "1"})
    other.append(MARKS, "hw2", {"bo": "2"})
    name = other.write_blob(b"file")
    database.merge(other)
    assert [database.read(MARKS, "hw2", as_of=number) for number in (1, 2, 3)] == [{}, {"bo": "1"}, {"bo": "2"}]
    assert database.read_blob(name) == b"file"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:50],
        lambda data: data[:-4096],
        lambda data: data[:-10],
        lambda data: bytes(len(data)),
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: b"student,score\n" * 99,
    ],
    ids=["empty", "cut in the header", "a page short", "bytes short", "zeros", "bad pages", "text"],
)
def test_a_damaged_file_is_refused_and_left_alone(database, path, damage):
    database.close()
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(UsageError, match=r"is damaged: .* Restore a backup"):
        database.read(MARKS, "hw1")
    with pytest.raises(UsageError, match="is damaged"):
        database.append(MARKS, "hw1", {"bo": "2"})
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("value", ["'{'", "'[]'", "CAST(x'ff' AS TEXT)"])
def test_a_damaged_row_is_refused(database, path, value):
    sql(path, f"INSERT INTO marks VALUES (1, 'hw2', 'ann', {value})")
    with pytest.raises(UsageError, match="is damaged"):
        BookStore(database, "hw2").read()


@pytest.mark.parametrize(("version", "message"), [(FORMAT + 1, "written by a newer grader"), (0, "holds no gradebook")])
def test_a_file_of_another_format_is_refused_and_left_alone(database, path, version, message):
    sql(path, f"PRAGMA user_version = {version}")
    before = path.read_bytes()
    with pytest.raises(UsageError, match=message):
        Database(path).append(MARKS, "hw1", {"bo": "2"})
    assert path.read_bytes() == before


COUNTER = """
import sys
from pathlib import Path
from grader.gradebook.database import Database, Table

print(flush=True)
input()
database = Database(Path(sys.argv[1]))
for _ in range(25):
    with database.transaction():
        count = int(database.read(Table.MARKS, "hw1").get("count", 0))
        database.append(Table.MARKS, "hw1", {"count": str(count + 1)})
"""


def test_processes_that_create_and_write_the_file_at_once_lose_nothing(path):
    command = [sys.executable, "-c", COUNTER, path]
    writers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(2)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    for writer in writers:
        writer.communicate(timeout=120)
    assert sql(path, "SELECT value FROM marks ORDER BY rowid") == [(str(count),) for count in range(1, 51)]


def test_a_writer_that_waits_too_long_says_why(database, path, monkeypatch):
    monkeypatch.setattr(module, "_LOCK_TIMEOUT", 0.01)
    with database.transaction(), pytest.raises(GraderError, match="Another command has been using it"):
        Database(path).append(MARKS, "hw1", {"bo": "2"})


def test_a_full_disk_stores_nothing_until_there_is_room(database):
    def write():
        with database.transaction():
            database.append(MARKS, "hw1", {"ann": "2"})
            database.write_blob(bytes(100_000))

    database._execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk.
    with pytest.raises(GraderError, match="Free some space"):
        write()
    assert database.read(MARKS, "hw1") == {"ann": "1"}
    database._execute("PRAGMA max_page_count = 1000")
    write()
    assert database.read(MARKS, "hw1") == {"ann": "2"}


def test_a_disk_that_is_too_full_for_a_new_file_is_explained(path, monkeypatch):
    monkeypatch.setattr(Path, "touch", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(GraderError, match="Free some space"):
        Database(path).append(MARKS, "hw1", {"ann": "1"})


def test_keys_that_are_not_utf8_stay_apart(path):
    values = {NOT_UTF8: "1", "Zo\udcec": "2", "Zo": "3", "Zoë": "4", "Zo\0": "5", "007": "6", "7": "7"}
    Database(path).append(MARKS, "hw1", values)
    assert Database(path).read(MARKS, "hw1") == values


def test_a_student_whose_key_is_not_utf8_keeps_their_mark(path):
    give_mark(BookStore(Database(path), "hw1"), NOT_UTF8, 3)
    assert BookStore(Database(path), "hw1").read().students[NOT_UTF8].marks["Style"].score == 3


def test_a_submission_keeps_its_files_whatever_their_names_and_bytes(database):
    files, store = {f"{NOT_UTF8}.py": b"\xff\0", "empty": b"", "a/b.txt": b"\xff\0"}, SubmissionStore(database)
    store.save(work_digest(files), files)
    assert store.read(work_digest(files)) == files
