"""Mutants, exports and hand-in checks, where the solution is a notebook."""

import zipfile

import pytest

from tests.notebooks import Markdown, notebook
from tests.support import cli, write

FUNCTION = "%%time\ndef f(n):\n    !echo\n    doubled_number = n + n\n    return max(doubled_number, 0)"
VARIABLE = "total = sum(number * number for number in range(10) if number % 2)"
API = "f(n: int) -> int\ntotal: int"


@pytest.fixture
def root(course):
    course.define(API, entry="{python: lab.ipynb}")
    write(course.root / "course/reference/task/python", {"lab.ipynb": notebook(Markdown("# Lab"), FUNCTION, VARIABLE)})
    return course.root / "course"


def test_mutants_name_the_cell_and_line(root):
    done = cli("verify", "task", "--mutants", cwd=root)
    assert "lab.ipynb cell 2 line 5: no case notices this change" in done.stdout
    assert "The cases catch 4 of 6 mutants" in done.stdout


@pytest.mark.parametrize(
    ("cell", "what"),
    [(FUNCTION, "`f`"), (Markdown(FUNCTION), "`f`"), (VARIABLE, "`total`")],
    ids=["code", "text", "variable"],
)
def test_export_sees_a_solution_inside_a_notebook(root, cell, what):
    write(root / "student_template/task/python", {"lab.ipynb": notebook("import math", cell)})
    done = cli("export", "task", "--for", "student", "--out", "bundle", cwd=root)
    assert done.returncode == 2
    assert f"lab.ipynb would give away {what} from lab.ipynb" in done.stderr


def test_export_leaves_checkpoints_behind(root):
    files = {"lab.ipynb": notebook("total = ..."), ".ipynb_checkpoints/lab-checkpoint.ipynb": notebook(VARIABLE)}
    write(root / "student_template/task/python", files)
    assert cli("export", "task", "--for", "student", "--out", "bundle", cwd=root).returncode == 0
    assert not (root / "bundle/.ipynb_checkpoints").exists()


def test_an_archive_is_stale_only_if_its_cells_differ(course):
    course.define(entry="{python: lab.ipynb}")
    output = {"output_type": "stream", "name": "stdout", "text": "2"}
    folder = course.submit({"lab.ipynb": notebook(FUNCTION, outputs=[output])})
    for cell, is_stale in ((FUNCTION, False), (f"{FUNCTION}\nx = 1", True)):
        with zipfile.ZipFile(folder / "lab.zip", "w") as archive:
            archive.writestr("lab.ipynb", notebook(cell))
        done = cli("check", course.folder, cwd=folder)
        assert ("pack it again" in done.stdout + done.stderr) is is_stale


def test_export_clears_saved_outputs_and_lists_what_it_hands_out(root):
    output = {"output_type": "stream", "name": "stdout", "text": "987654"}
    write(root / "student_template/task/python", {"lab.ipynb": notebook("total = ...", outputs=[output])})
    done = cli("export", "task", "--for", "student", "--out", "bundle", cwd=root)
    assert "\n  lab.ipynb\n  public_cases/assignment.yaml\n" in done.stdout
    assert "total = ..." in (root / "bundle/lab.ipynb").read_text()
    assert "987654" not in (root / "bundle/lab.ipynb").read_text()
