import csv
import gzip
import io
import os
import tarfile
import zipfile

import pytest

from grader import assignment, engine
from tests.support import Course, cli, verdicts, write

GOOD, BAD = b"def f(n):\n    return n + 1\n", b"def f(n):\n    return n - 1\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
        if link:
            info = tarfile.TarInfo(link)
            info.type, info.linkname = tarfile.SYMTYPE, "elsewhere"
            archive.addfile(info)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    """Grade the submission at a path, with one `Grader` for the whole module."""
    course = Course(tmp_path_factory.mktemp("finding")).define()
    with engine.Grader(assignment.load(course.folder)) as grader:
        plan = grader.plan()
        yield lambda path: grader.grade(grader.read(path), plan)


def saved(course, name, data):
    return write(course.root / "ødd [folder] #1", {name: data}) / name


@pytest.mark.parametrize(
    "name", ["a/b/main.py", "MAIN.PY", "main (1).py", "main-2.py", "doe_12_34_main.py", "main.py.txt", "answer.py"]
)
def test_a_moved_or_renamed_file_is_found_with_a_note(grade, course, name):
    result = grade(course.submit({name: GOOD, "notes.txt": "f"}))
    assert result.score == 10
    assert result.notes == (f"{name} was taken as main.py.",)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("main.py", GOOD),
        ("a.zip", zipped({"x\\main.py": GOOD, "__MACOSX/x/._main.py": b"\0"})),
        ("a.tar.gz", tarred({"./x/main.py": GOOD})),
        ("really-a-zip.gz", zipped({"main.py": GOOD})),
        ("a.gzip", gzip.compress(zipped({"main.py": GOOD}))),
        ("main.py.gz", gzip.compress(GOOD)),
        ("outer.zip", zipped({"inner.tgz": tarred({"main.py": GOOD})})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives_are_told_apart_by_content(grade, course, name, data):
    assert grade(saved(course, name, data)).score == 10


@pytest.mark.parametrize(
    ("taken", "other", "why"),
    [
        ("main.py", "main (1).py", "name is closest"),
        ("main (2).py", "main (1).py", "latest download"),
        ("main.py", "a/main.py", "nearest the top"),
        ("work/src/main.py", "backup/main.py", "backup"),
    ],
)
def test_of_two_candidates_the_result_says_which_was_taken_and_why(grade, course, taken, other, why):
    result = grade(course.submit({taken: GOOD, other: BAD}))
    assert result.score == 10
    assert result.notes[0].startswith(f"{taken} was graded, not {other}")
    assert why in result.notes[0]


def test_links_are_left_out_with_a_note(grade, course):
    folder = course.submit({"other.txt": ""})
    os.symlink(course.submit({"main.py": GOOD}) / "main.py", folder / "main.py")
    os.mkfifo(folder / "pipe")
    result = grade(folder)
    assert verdicts(result) == ["not_built"]
    assert result.notes[0] == "Links and special files are not read, so main.py and pipe were left out."
    assert "so x was left out" in grade(saved(course, "a.tgz", tarred({"main.py": GOOD}, link="x"))).notes[0]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"main.py": GOOD})[:-30], "damaged"),
        (lambda: tarred({"main.py": GOOD * 999})[:-12], "damaged"),
        (lambda: b"", "damaged"),
        (lambda: zipped({"main.py": GOOD, "../up.py": b""}), "leads out"),
        (lambda: tarred({"main.py": GOOD, "/etc/x": b""}), "leads out"),
        (lambda: zipped({"main.py": GOOD + bytes(70 * 2**20)}), "main.py was left out"),
        (lambda: gzip.compress(bytes(2**20)) * 600, "unpacks to more than 512 MB"),
        (lambda: zipped({}), "no main.py"),
    ],
)
def test_an_unusable_archive_is_not_built(grade, course, make, reason):
    result = grade(saved(course, "work.zip", make()))
    assert verdicts(result) == ["not_built"]
    assert result.score == 0
    assert reason in result.cases[0].message


def test_a_damaged_archive_beside_the_answer_costs_nothing(grade, course):
    result = grade(course.submit({"main.py": GOOD, "old.zip": b"PK broken"}))
    assert result.score == 10
    assert "old.zip was left out" in result.notes[0]


def test_a_submission_is_never_written_to(grade, course):
    folder = course.submit({"main.py": "import helper\ndef f(n): open('out', 'w'); return 2", "helper.py": ""})
    assert grade(folder).score == 10
    assert sorted(path.name for path in folder.rglob("*")) == ["helper.py", "main.py"]


def test_a_big_zip_inside_a_class_download_is_graded(course):
    work = io.BytesIO()
    with zipfile.ZipFile(work, "w", zipfile.ZIP_STORED) as archive:
        archive.writestr("demo.mp4", bytes(70 * 2**20))
        archive.writestr("main.py", GOOD)
    write(course.root, {"canvas.zip": zipped({"doeann_123_456_work.zip": work.getvalue()})})
    done = cli("class", course.define().folder, course.root / "canvas.zip", "--out", course.root / "out")
    assert done.returncode == 0, done.stderr
    (row,) = csv.DictReader((course.root / "out" / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["total"] == "10"
