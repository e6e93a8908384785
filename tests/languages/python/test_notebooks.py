"""Notebooks as entries: reading them, their magics, and their cells that fail."""

import json
from importlib.util import find_spec

import pytest

from grader.model import notebook as notebooks
from grader.reports import html
from tests.notebooks import Markdown, notebook
from tests.support import cli, need, verdicts, write

DOUBLE = "def f(n):\n    return 2 * n"
ENTRY = "{python: lab.ipynb}"


def grade(course, *cells, **assignment):
    return course.define(entry=ENTRY, **assignment).grade({"lab.ipynb": notebook(*cells)})


@pytest.mark.parametrize("version", [3, 4])
def test_it_reads_what_nbformat_writes(version):
    need(find_spec("nbformat"), "nbformat")
    import nbformat

    sources = ["Some *text*", "x = 1\n\ny = 'é'\n", "", "%time f()"]
    cells = [nbformat.v4.new_markdown_cell(sources[0]), *map(nbformat.v4.new_code_cell, sources[1:])]
    data = nbformat.writes(nbformat.v4.new_notebook(cells=cells), version).encode()
    expected = list(zip([1, 2, 3, 4], ["markdown", "code", "code", "code"], sources, strict=True))
    assert list(notebooks.read(data).cells) == expected


def test_a_source_may_be_one_text():
    data = json.dumps({"cells": [{"cell_type": "code", "source": "a\r\nb"}]}).encode()
    assert notebooks.read(data).cells[0].source == "a\nb"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(b"", "is empty", id="empty"),
        pytest.param(b"<html>", "is not a notebook", id="html"),
        pytest.param(notebook(DOUBLE)[:-30], "is damaged: its JSON ends too early", id="cut short"),
        pytest.param(b'{"cells": [\n<<<<<<< HEAD\n', "merge conflict at line 2", id="conflict"),
        pytest.param(b'{"cells": 3}', "no list of cells", id="no cells"),
        pytest.param(b'{"cells": [1]}', "cell 1 has no type", id="no type"),
        pytest.param(b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 is not text", id="no text"),
        pytest.param(b'{"a":' + b"[" * 200_000, "is damaged", id="deep"),
        pytest.param(b'{"a":[' + b"0," * 5_000_001, "Clear its outputs", id="many values"),
        pytest.param(notebook(*["1"] * 5001), "more than 5,000 cells", id="many cells"),
    ],
)
def test_a_notebook_that_cannot_be_read_says_why(data, message):
    with pytest.raises(notebooks.NotebookError, match=message):
        notebooks.read(data)


def test_what_jupyter_offers_costs_nothing(course):
    result = grade(
        course,
        "from __future__ import annotations\n%load_ext autoreload\n!pip install nothing",
        """
        from IPython.display import display, HTML, Markdown
        from IPython.display import *
        from IPython import get_ipython as shell, display as module
        from IPython.core.interactiveshell import InteractiveShell
        InteractiveShell.ast_node_interactivity = "all"
        shell().run_line_magic("matplotlib", "inline")
        module.display(HTML("<b>"), Image(url="a"))
        """,
        "import asyncio\nasync def begin():\n    return asyncio.create_task(asyncio.sleep(0.01, 2))",
        "task = await begin()",
        "%%time\nfactor = await task",
        "import inspect\ndef f(n: Unknown):\n    assert 'Unknown' in inspect.getsource(f)\n    return factor * n",
        "if __name__ == '__main__':\n    display(f(21))",
        tests="""
            - {call: f, args: {n: 1}, returns: 2}
            - {stdin: "", stdout: "<IPython object>\\n<IPython object>\\n42"}
            """,
    )
    assert result.notes == ()
    assert verdicts(result) == ["passed", "passed"]


REST = "so the rest of that cell was left out, except for its imports and definitions."


@pytest.mark.parametrize(
    ("fault", "note"),
    [
        ("1 / 0", f"it raised ZeroDivisionError (division by zero) while the notebook was loading, {REST}"),
        ("input()", f"input() ran while the notebook was loading, {REST}"),
        ("exit()", f"it ended the program while the notebook was loading, {REST}"),
        ("for _ in range(10**9): pass", f"it did not finish while the notebook was loading, {REST}"),
        ("[bytearray(2**20) for _ in range(150)]", f"it ran out of memory while the notebook was loading, {REST}"),
        ("x = = 1", "SyntaxError: invalid syntax. That statement and the rest of that cell were left out, except"),
    ],
)
def test_a_cell_that_fails_is_left_out_with_one_note(course, fault, note):
    result = grade(
        course,
        Markdown("# Lab"),
        "ran = []",
        f"ran.append(1)\n{fault}\nran.append(2)\n1 / 0\nimport math\nTEN = 10\ndef f(n): return math.floor(TEN), ran",
        "ran.append(3)",
        api="f(n: int) -> tuple[int, list[int]]",
        tests="- {call: f, args: {n: 1}, returns: [10, [1, 3]]}",
        extra="limits: {time: 0.5s, memory: 100MB}",
    )
    assert verdicts(result) == ["passed"]
    assert len(result.notes) == 1
    assert result.notes[0].startswith(f"lab.ipynb cell 3 line 2: {note}")


def test_an_import_that_fails_costs_only_what_needs_it(course):
    result = grade(course, "import absent\nfactor = int('2')\nabsent.go()", "def f(n): return factor * n")
    assert verdicts(result) == ["passed"]
    assert len(result.notes) == 1
    assert "cell 1 line 1: an import failed" in result.notes[0]
    assert "Then line 3 failed" in result.notes[0]


def test_a_fault_in_a_module_beside_it_costs_only_that_statement(course):
    files = {"lab.ipynb": notebook("from helper import f"), "helper.py": f"1 / 0\n{DOUBLE}"}
    result = course.define(entry=ENTRY).grade(files)
    assert verdicts(result) == ["passed"]
    assert [note.partition(":")[0] for note in result.notes] == ["helper.py line 1"]


def test_after_many_syntax_errors_sound_cells_still_count(course):
    result = grade(course, *["not Python at all\n" * 150] * 2, "x = 1\nx = = 2", DOUBLE)
    assert verdicts(result) == ["passed"]
    assert [note.partition(":")[0] for note in result.notes] == [
        "lab.ipynb cell 1 line 1",
        "lab.ipynb cell 2 line 1",
        "lab.ipynb cell 3 line 2",
    ]


def test_a_name_that_was_left_out_says_which_cell(course):
    result = grade(course, "1 / 0\nfactor = int('2')", "def f(n): return factor * n")
    assert "`factor` was left out: lab.ipynb cell 1 line 1" in result.cases[0].message


def test_without_lenience_a_cell_that_fails_is_not_built(course):
    result = grade(course, DOUBLE, "x = 1\n1 / 0", extra="lenient: false")
    assert verdicts(result) == ["not_built"]
    assert "lab.ipynb cell 2 line 2: it raised ZeroDivisionError" in result.cases[0].message


def test_traces_rules_and_the_page_name_the_cell(course):
    public = """
        - {group: G, points: 1, tests: [{call: f, args: {n: 0}, returns: 2}]}
        - {group: Loops, penalty: 1, rule: {forbid: [while]}}
        - {group: Imports, penalty: 1, rule: {imports: []}}
        - {group: Recursion, penalty: 1, rule: {recursive: [f]}}
        - {group: Name, penalty: 1, rule: {header: [Ada]}}
        """
    result = grade(
        course,
        Markdown("By Ada\n# Part one\n# Part two"),
        "%matplotlib inline\nimport math\ndef f(n): pass",
        "def g(n):\n    while n: pass\n    return math.pi / n",
        "%%time\ndef f(n):\n    return g(n) + f(n)",
        public=public,
    )
    crash, loops, imports, *others = result.cases
    assert "lab.ipynb cell 4 line 3, in f:    return g(n) + f(n)" in crash.message
    assert "lab.ipynb cell 3 line 3, in g:    return math.pi / n" in crash.message
    assert "lab.ipynb cell 3 line 2, in g:    while n: pass" in loops.message
    assert "lab.ipynb cell 2 line 2:    import math" in imports.message
    assert [case.verdict.value for case in others] == ["passed", "passed"]
    assert "<summary>lab.ipynb cell 3</summary>" in html.render(result)


@pytest.mark.parametrize("marker", ["x = 1\n# SCRATCH\n1 / 0", Markdown("## Scratch")])
def test_cut_at_may_be_a_comment_or_a_heading(course, marker):
    result = grade(course, DOUBLE, marker, "def f(n): return 0", extra="cut_at: SCRATCH")
    assert verdicts(result) == ["passed"]
    assert result.notes == ()


RUNS_ITSELF = """
    import subprocess, sys
    def f(n):
        return int(subprocess.run([sys.executable, "lab.py"], capture_output=True).stdout)
    if __name__ == "__main__":
        print(2)
    """


@pytest.mark.parametrize(
    ("wanted", "name", "data"),
    [
        ("lab.py", "Lab (1).ipynb", notebook("global x\n!ls\nimport asyncio\nawait asyncio.sleep(0)", RUNS_ITSELF)),
        ("lab.py", "mine.py", RUNS_ITSELF),
        ("lab.ipynb", "lab.py", f"get_ipython().run_line_magic('matplotlib', 'inline')\n{DOUBLE}"),
        ("lab.ipynb", "Untitled.ipynb", notebook("x = = 1", "from __future__ import annotations", RUNS_ITSELF)),
    ],
    ids=["a notebook for a file", "another name", "a file for a notebook", "a broken cell"],
)
def test_another_name_or_kind_is_graded_with_a_note(course, wanted, name, data):
    result = course.define(entry=f"{{python: {wanted}}}").grade({name: data})
    assert verdicts(result) == ["passed"]
    assert result.notes[0] == f"{name} was taken as {wanted}."


def test_the_kind_that_is_asked_for_wins_and_checkpoints_never_do(course):
    course.define(entry=ENTRY)
    checkpoint = {".ipynb_checkpoints/lab-checkpoint.ipynb": notebook(DOUBLE)}
    assert verdicts(course.grade(checkpoint)) == ["not_built"]
    assert verdicts(course.grade({"lab.py": DOUBLE, "lab.ipynb": notebook("f = abs")} | checkpoint)) == ["wrong"]


def test_images_are_not_source_but_code_is(course):
    course.define(entry=ENTRY)
    image = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "A" * 5 * 2**20}}
    assert verdicts(course.grade({"lab.ipynb": notebook(DOUBLE, outputs=[image])})) == ["passed"]
    result = course.grade({"lab.ipynb": notebook(DOUBLE, "#" * 2 * 2**20)})
    assert result.cases[0].message.startswith("lab.ipynb has more than 2 MB of code.")


def test_play_runs_a_notebook_beside_its_data(course):
    course.define(entry=ENTRY, extra="files: [data/n.txt]")
    write(course.folder, {"data/n.txt": "4"})
    cells = ("%matplotlib inline\nfrom helper import f", "display(f(int(open('n.txt').read())))")
    write(course.root / "course/reference/task/python", {"lab.ipynb": notebook(*cells), "helper.py": DOUBLE})
    assert cli("play", course.folder).stdout == "8\n"
