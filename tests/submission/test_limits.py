import gzip
import io
import tarfile

import pytest

from grader.submission import archives, read, reader
from tests.submission.test_finding import GOOD, tarred, zipped
from tests.support import write

MB = 2**20


@pytest.fixture(params=["folder", "zip", "reversed zip", "tgz"])
def read_packed(request, tmp_path):
    """Reads the same files, handed in in each of several ways."""

    def run(files):
        if request.param == "folder":
            return read(write(tmp_path / "work", files))
        if request.param == "reversed zip":
            files = dict(reversed(files.items()))
        pack = tarred if request.param == "tgz" else zipped
        return read(write(tmp_path, {"work.zip": pack(files)}) / "work.zip")

    return run


def test_the_limits_are_the_documented_ones():
    assert (reader.MAX_FILES, reader.MAX_READ_BYTES) == (2000, 64 * MB)


def test_ignored_files_are_not_counted(read_packed, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILES", 20)
    monkeypatch.setattr(reader, "MAX_READ_BYTES", MB)
    clutter = {f".venv/lib/{number}.py": b"" for number in range(21)}
    clutter[".venv/lib/big.so"] = bytes(2 * MB)
    submission = read_packed(clutter | {"main.py": GOOD})
    assert submission.files == {"main.py": GOOD}
    assert submission.notes == ()


@pytest.mark.parametrize("home", ["", "env/"])
def test_an_environment_is_known_by_its_marker(read_packed, home):
    environment = {f"{home}pyvenv.cfg": b"", f"{home}bin/activate_this.py": b"", f"{home}Scripts/python.exe": b""}
    assert read_packed(environment | {"main.py": GOOD}).files == {"main.py": GOOD}


def test_a_video_is_left_out_with_a_note(read_packed, monkeypatch):
    monkeypatch.setattr(reader, "MAX_READ_BYTES", MB)
    submission = read_packed({"demo.mp4": bytes(2 * MB), "main.py": GOOD})
    assert submission.files == {"main.py": GOOD}
    assert submission.notes == ("Only 1 MB of a submission's files are read, so demo.mp4 was left out.",)


def test_generated_files_give_way_to_code_and_data(read_packed, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILES", 200)
    outputs = {f"out{number:04}.txt": b"" for number in range(300)}
    submission = read_packed(outputs | {"src/main.py": GOOD, "words.txt": b"word\n" * 999})
    assert list(submission.files)[-3:] == ["out0197.txt", "src/main.py", "words.txt"]
    assert submission.notes == (
        "Only 200 files of a submission are read, so out0198.txt, out0199.txt, out0200.txt and 99 more were left out.",
    )


def test_source_wins_and_then_small_files(read_packed, monkeypatch):
    monkeypatch.setattr(reader, "MAX_READ_BYTES", 100)
    submission = read_packed({"a.bin": bytes(45), "b.txt": bytes(10), "c.txt": bytes(20), "main.py": bytes(60)})
    assert list(submission.files) == ["b.txt", "c.txt", "main.py"]


def test_an_inner_archive_may_be_larger_than_what_is_read(read_packed, monkeypatch):
    monkeypatch.setattr(reader, "MAX_READ_BYTES", 100)
    inner = zipped({"demo.mp4": bytes(range(256)), "main.py": GOOD})
    assert read_packed({"inner.zip": inner}).files == {"inner.zip/main.py": GOOD}


@pytest.mark.parametrize("bomb", [gzip.compress(bytes(2 * MB)), tarred({"big": bytes(2 * MB)})], ids=["gz", "tgz"])
def test_a_stream_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, bomb):
    monkeypatch.setattr(reader, "MAX_BYTES", MB)
    folder = write(tmp_path, {"bomb.gz": bomb, "main.py": GOOD})
    assert "unpacks to more than 1 MB" in read(folder / "bomb.gz").problem
    assert read(folder).files == {"main.py": GOOD}
    assert read(folder).notes[0].startswith("bomb.gz was left out")


def test_archives_side_by_side_share_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", MB)
    files = {f"{number}.gz": gzip.compress(bytes(MB // 2)) for number in range(3)}
    submission = read(write(tmp_path, files | {"work.tgz": tarred({"main.py": GOOD})}))
    assert submission.files == {"work.tgz/main.py": GOOD}


def test_too_many_files_to_list_are_refused(tmp_path, monkeypatch):
    archive = write(tmp_path, {"a.zip": zipped({f"{number}.txt": b"" for number in range(11)})}) / "a.zip"
    monkeypatch.setattr(reader, "MAX_LISTED", 10)
    assert "more than 10 files" in read(archive).problem
    monkeypatch.setattr(archives, "_MAX_DIRECTORY_BYTES", 100)
    assert "too many files" in read(archive).problem


def test_a_tar_of_endless_clutter_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", MB)
    archive = tarred({f".cache/{number}": b"" for number in range(300)})
    assert "too many files" in read(write(tmp_path, {"a.tgz": archive}) / "a.tgz").problem


def test_a_tar_header_that_points_backwards_is_damage(tmp_path):
    buffer = io.BytesIO()
    for name, size in (("a", 0), ("b", -512)):
        info = tarfile.TarInfo(name)
        info.size = size
        buffer.write(info.tobuf(tarfile.GNU_FORMAT))
    assert "damaged" in read(write(tmp_path, {"a.tar": buffer.getvalue() + bytes(1024)}) / "a.tar").problem


def test_archives_are_opened_four_deep(tmp_path):
    data = zipped({"main.py": GOOD})
    for _ in range(3):
        data = zipped({"a.zip": data})
    write(tmp_path, {"four.zip": data, "five.zip": zipped({"a.zip": data})})
    assert list(read(tmp_path / "four.zip").files.values()) == [GOOD]
    assert "nested more than 4 deep" in read(tmp_path / "five.zip").notes[0]
