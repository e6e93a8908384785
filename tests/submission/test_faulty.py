"""Faulty solutions, from the diffs that the real tools write."""

import shutil
import subprocess

import pytest

from grader import assignment
from grader.model.errors import AuthorError
from grader.submission import faulty
from tests.support import ROOT, need_program, write

MAIN = b"".join(b"line %d\n" % number for number in range(1, 21))
BEFORE = {"main.py": MAIN, "old.py": b"gone\n", "lib/tail.py": b"-- a\nno end"}
AFTER = {"main.py": MAIN.replace(b"line 2\n", b"").replace(b"18", b"eighteen"), "lib/tail.py": b"++ a\nan end\n"}
AFTER["lib/caf\u00e9 new.py"] = b"new"
DIFF = "--- a/main.py\n+++ b/main.py\n@@ -4,3 +4,3 @@\n line 4\n-line 5\n+five\n line 6\n"


@pytest.fixture
def reference(course):
    course.define(entry="{python: main.py, java: Main}")
    folder = course.root / "course/reference/task"
    write(folder / "python", BEFORE)
    write(folder / "java", {"src/Main.java": "class Main {}\n"})
    return folder


def read(reference, files):
    loaded = assignment.load(reference.parents[1] / "testcases/task")
    return faulty.read(loaded, write(reference / "faulty/one", files))


def changed(reference, diff):
    return read(reference, {"change.diff": diff if isinstance(diff, bytes) else diff.encode()}).submission.files


def output(command, folder):
    need_program(command.split()[0])
    return subprocess.run(command.split(), cwd=folder, capture_output=True, check=False).stdout


@pytest.mark.parametrize(
    "command", ["diff -ruN python copy", "diff -rN -U0 python copy", "git diff --no-index python copy"]
)
def test_a_diff_of_two_folders_changes_adds_and_deletes(reference, command):
    write(reference / "copy", AFTER)
    assert changed(reference, output(command, reference)) == AFTER


@pytest.mark.parametrize("top", ["../../..", "../..", "..", "."])
@pytest.mark.parametrize("options", ["", "--no-prefix"])
def test_git_may_start_from_any_folder(reference, top, options):
    folder = reference / "python"
    output("git init", folder / top)
    output("git add .", folder)
    tree = output("git write-tree", folder).decode()
    after = AFTER | {"lib/moved.py": BEFORE["old.py"], "empty.py": b""}
    (folder / "old.py").unlink()
    output("git add -A .", write(folder, after))
    diff = output(f"git diff --cached -M {options} {tree}", folder)
    shutil.rmtree(folder / "lib")
    (folder / "empty.py").unlink()
    assert changed(write(folder, BEFORE).parent, diff) == after


@pytest.mark.parametrize("names", ["python/main.py broken.py", "broken.py.orig python/main.py"])
def test_either_name_may_be_that_of_a_copy(reference, names):
    old, new = names.split()
    diff = DIFF.replace("a/main.py", old).replace("b/main.py", new)
    assert changed(reference, diff) == BEFORE | {"main.py": MAIN.replace(b"line 5", b"five")}


def test_the_names_choose_the_language(reference):
    diff = "--- Main.java\n+++ Main.java\n@@ -1 +1 @@\n-class Main {}\n+class Other {}\n"
    assert changed(reference, diff) == {"src/Main.java": b"class Other {}\n"}


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "diff", [DIFF.encode(), DIFF.replace("\n", "\r\n").encode(), DIFF.encode("utf-16")], ids=range(3)
)
def test_line_ends_and_shifted_lines_do_not_matter(reference, diff, ending):
    main = (b"more\n" * 7 + MAIN).replace(b"\n", ending)
    write(reference, {"python/main.py": main})
    assert changed(reference, diff)["main.py"] == main.replace(b"line 5", b"five")


def test_of_two_places_that_fit_the_nearer_is_changed(reference):
    write(reference, {"python/main.py": MAIN + MAIN})
    assert changed(reference, DIFF.replace("-4,3", "-22,3"))["main.py"] == MAIN + MAIN.replace(b"line 5", b"five")


@pytest.mark.parametrize(
    ("diff", "line", "said"),
    [
        (DIFF.replace("line 5", "line V"), 3, "no longer applies to python/main.py: it has no line `line V`"),
        (DIFF.replace("line 5", "line 9"), 3, "in this order"),
        (DIFF.replace("main.py", "other.py"), 1, "The reference has no file `a/other.py`"),
        (DIFF.removesuffix(" line 6\n"), 3, "as many lines"),
        (DIFF + "+more\n", 3, "as many lines"),
        (DIFF + "Only in copy: new.py\n", 8, "diff -ruN"),
        (DIFF + "--- Main.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-class Main {}\n", 8, "two references"),
        ("--- /dev/null\n+++ b/python/main.py\n@@ -0,0 +1 @@\n+x\n", 1, "has already"),
        ("--- /dev/null\n+++ b/python/../x.py\n@@ -0,0 +1 @@\n+x\n", 1, "from the language's folder"),
        ("--- /dev/null\n+++ b/x.py\n@@ -0,0 +1 @@\n+x\n", 1, "from the language's folder"),
        ("5c5\n< line 5\n---\n> five\n", 1, "not a unified diff"),
        ("", 1, "empty"),
    ],
    ids=range(12),
)
def test_a_bad_diff_is_the_authors_error(reference, diff, line, said):
    with pytest.raises(AuthorError) as caught:
        changed(reference, diff)
    assert f"change.diff:{line}: " in str(caught.value)
    assert said in str(caught.value)


def test_a_whole_solution_is_read_without_its_notes(reference):
    solution = read(reference, {"main.py": "x", "hint.txt": "It is\r\nwrong.\n", "fails.txt": "A\n\nB c\n"})
    assert solution.submission.files == {"main.py": b"x"}
    assert solution.hint == "It is wrong."
    assert solution.fails == ("A", "B c")


def test_a_diff_beside_a_whole_solution_gets_a_warning(reference):
    solution = read(reference, {"main.py": "x", "change.diff": DIFF})
    assert solution.submission.files == {"main.py": b"x"}
    assert "no effect" in solution.warnings[0].text


@pytest.mark.parametrize("name", ["boggle", "hw7", "wordladder"])
def test_every_bundled_diff_applies_and_has_a_hint(name):
    loaded = assignment.load(ROOT / "testcases" / name)
    solutions = [faulty.read(loaded, folder) for folder in faulty.folders(loaded)]
    assert solutions
    assert [solution.name for solution in solutions if solution.warnings or not solution.hint] == []
