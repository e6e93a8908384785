"""A notebook does here what it does in Jupyter, or else the student is told why not."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.notebooks import Markdown, notebook
from tests.support import Course, need, need_system, verdicts, write

ENTRY = "{python: lab.ipynb}"
# The cells of work/lab.ipynb, each of which sets `answer` to "yes", and the files around it.
NOTEBOOKS = {
    "writefile": (
        ["%%writefile tool.py\na = 'y'", "%%writefile -a tool.py\nb = 'es'", "import tool\nanswer = tool.a + tool.b"],
        {"work/tool.py": "a = b = 'stale'"},
    ),
    "a written data file": (
        [
            "name = 'a b'\n!mkdir -p out/deep",
            '%%writefile "out/deep/{name}.txt"\nyes',
            "answer = open('out/deep/a b.txt').read()[:-1]",
        ],
        {},
    ),
    "cd": (
        ["cd sub", "from deep import y\n%cd -\n%cd absent\nhere = %pwd", "answer = y + open(here + '/es.txt').read()"],
        {"work/sub/deep.py": "y = 'y'", "work/es.txt": "es"},
    ),
    "env": (
        [
            "e = 'e'\n%env A=y\n%env B $e\n%set_env C = s",
            "import os\nc = %env C",
            "answer = os.environ['A'] + os.environ['B'] + c",
        ],
        {},
    ),
    "capture": (
        [
            "import sys",
            "%%capture out\nprint('y', end='')\nprint('es', end='', file=sys.stderr)",
            "print('no')\nanswer = out.stdout + out.stderr",
        ],
        {},
    ),
    "a capture that fails": (
        ["import sys\nreal = sys.stdout", "%%capture\n1 / 0", "answer = 'yes' * (sys.stdout is real)"],
        {},
    ),
    "the main guard": (
        ["parts = ['y']", "if '__main__' == __name__:\n    parts.append('es')\nanswer = ''.join(parts)"],
        {},
    ),
    "another notebook": (
        ["y = 'y'\n%run ./tools.ipynb\nanswer = ye + 's'"],
        {"work/tools.ipynb": notebook("%matplotlib?", "ye = y + 'e'")},
    ),
    "a module of its own name": (
        ["import os, lab\nfrom lab import es", "answer = lab.y + es"],
        {"work/lab.py": "y, es = 'y', 'es'"},
    ),
    "a written module of its own name": (["%%writefile lab.py\nanswer = 'yes'", "%run lab.py"], {}),
    "a script": (
        [
            "import sys\n%run ./my-tools/make e\nfirst = _y + e\n%run -n my-tools/make.py s",
            "%run -i last.py\n%run -i last.py\nanswer = text * (len(sys.argv) == 1 and is_main == [True, True])",
        ],
        {
            "work/my-tools/make.py": "import sys\nfrom near import _y\ns = sys.argv[1]\n"
            "if __name__ == '__main__':\n    e, is_main = s, []\n    sys.exit()",
            "work/my-tools/near.py": "_y = 'y'",
            "work/last.py": "is_main.append(__name__ == '__main__')\ntext = first + s",
        },
    ),
    "a script that fails": (
        ["hidden = 1\n%run ../tool.py\nanswer = ye + 's'"],
        {"tool.py": "ye = 'ye'\nhidden\nye = 'no'"},
    ),
    "the last outputs": (
        ["'y'", "é = 'E'; (é\n.lower())  # shown", "'no';", "print()", "answer = __ + _ + 's'"],
        {},
    ),
    "a timed magic": (["%time %env A=ye\nye = %time %env A\nanswer = ye + 's'"], {}),
    "a folder that it makes": (
        [
            "import os, shutil\nout = '../out'\nif os.path.exists(out):\n    shutil.rmtree(out)",
            "if not os.path.isdir(out):\n    os.mkdir(out)",
            "open(out + '/yes', 'w').close()\n(answer,) = os.listdir(out)",
        ],
        {},
    ),
    "variables named like magics": (
        ["cd = 6; ls = 4", "cd /= 2", "ls -1", "%prun -q -l 5 n = int(cd)", "answer = 'yes!'[:n]"],
        {},
    ),
    "files above it": (
        [
            "import glob, os, pathlib, sys\nsys.path.append('../src')\nfrom tool import y",
            "e = open(glob.glob('../data/*.txt')[0]).read()",
            "os.makedirs('../out', exist_ok=True)\npathlib.Path('../out/s').write_text('s')",
            "answer = y + e + pathlib.Path('../out').resolve().joinpath('s').read_text()",
        ],
        {"src/tool.py": "y = 'y'", "data/e.txt": "e"},
    ),
    "a computed parent": (
        [
            "import os, pathlib, tempfile\ndata = pathlib.Path.cwd().parent / 'data'",
            "os.rename(next(data.iterdir()), data / 'new')",
            "with tempfile.TemporaryDirectory():\n    answer = (data / 'new').read_text()",
        ],
        {"data/old": "yes"},
    ),
    "a path in its module": (
        ["from tool import load\nanswer = load()"],
        {"work/tool.py": "def load(): return open(file='../data/word').read()", "data/word": "yes"},
    ),
    "a copy into its folder": (
        ["import shutil\nshutil.copy('../word', '.')\nanswer = open('word').read()"],
        {"word": "yes"},
    ),
    "cd to the top": (
        ["%cd ..", "from src.tool import y\nanswer = y + open('data/es').read()"],
        {"src/tool.py": "y = 'y'", "data/es": "es"},
    ),
}
IN_IPYTHON = """
import json, os, sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
folders, sys.argv[1:] = sys.argv[1:], []
shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
for folder in folders:
    if not os.fork():  # Starting IPython takes far longer than a notebook does.
        os.chdir(folder)
        shell.user_ns["_dh"][:] = [folder]  # the folders that `%cd` has been in
        for cell in json.load(open("lab.ipynb"))["cells"]:
            shell.run_cell("".join(cell["source"]), store_history=True)
        with open(f"{folder}/answer.json", "w") as file:
            json.dump(shell.user_ns["answer"], file)
        sys.stdout.flush()
        os._exit(0)
    os.wait()
"""


def files_of(name):
    cells, files = NOTEBOOKS[name]
    return {"work/lab.ipynb": notebook(*cells), **files}


def define(course, extra="", **more):
    return course.define("answer: str", "- {get: answer, returns: 'yes'}", extra, entry=ENTRY, **more)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_gives_the_answer(course, name):
    result = define(course).grade(files_of(name))
    assert verdicts(result) == ["passed"], result.notes


def test_ipython_gives_the_same_answer(tmp_path, monkeypatch):
    need_system("linux", "darwin")
    need(find_spec("IPython"), "IPython")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "settings"))
    folders = {name: write(tmp_path / name, files_of(name)) / "work" for name in NOTEBOOKS}
    command = [sys.executable, "-c", IN_IPYTHON, *folders.values()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    for name, folder in folders.items():
        assert (folder / "answer.json").exists(), f"{name}\n{done.stdout}{done.stderr}"
        assert (folder / "answer.json").read_text() == '"yes"', name


@pytest.mark.parametrize(
    "cells",
    [
        ["answer = open('../../data/word.txt').read()"],
        ["from pathlib import Path\nanswer = (Path('/content') / 'data' / 'word.txt').read_text()"],
        ["from pathlib import Path\nanswer = next(Path('/content').glob('w*.txt')).read_text()"],
        ["import os\nif os.path.exists('/content'):\n    import google.colab\nanswer = open('word.txt').read()"],
        [
            "import os, pathlib\nraw = '../raw'\nassert os.path.exists(raw) and os.path.isdir(raw)",
            "assert pathlib.Path(raw).exists() and not os.path.exists(raw + '/absent.txt')",
            "answer = open(os.path.join(raw, 'word.txt')).read()",
        ],
        [
            "from pathlib import Path\nfolder = Path.home() / 'Downloads'\nassert folder.is_dir()",
            "answer = (folder / 'word.txt').read_text()",
        ],
        [r"answer = open(r'C:\Users\Ada\word.txt').read()"],
        [
            "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive/MyDrive/lab",
            "print(open('word.txt').read(), end='', file=open('/content/copy.txt', 'w'))",
            "answer = open('/content/copy.txt').read()",
        ],
    ],
    ids=["above", "Colab", "a folder", "a test for Colab", "exists", "home", "Windows", "Drive"],
)
def test_a_path_of_another_computer_leads_to_the_assignments_file(course, cells):
    write(course.folder, {"word.txt": "yes"})
    result = define(course, "files: [word.txt]").grade({"lab.ipynb": notebook(*cells), "data/word.txt": "stale"})
    assert verdicts(result) == ["passed"]
    assert result.notes == ()


def test_numpy_and_pandas_follow_such_a_path(course):
    need(find_spec("pandas"), "pandas")
    write(course.folder, {"n.csv": "3"})
    cells = [
        "import numpy, pandas\npandas.DataFrame([numpy.loadtxt('/content/n.csv')]).to_csv('/content/drive/out.csv')",
        "answer = 'yes!'[: int(pandas.read_csv('/content/drive/out.csv')['0'][0])]",
    ]
    result = define(course, "files: [n.csv]\npackages: [pandas]").grade({"lab.ipynb": notebook(*cells)})
    assert verdicts(result) == ["passed"], result.notes


def test_a_file_that_is_nowhere_is_named_as_the_student_wrote_it(course):
    result = define(course).grade({"lab.ipynb": notebook("answer = open('/content/absent.txt').read()")})
    assert "'/content/absent.txt'" in result.cases[0].message


BOXES = """
from dataclasses import dataclass
class Empty(Exception): ...
@dataclass
class Box:
    size: int
    def take(self): raise Empty
"""
SUITE = """
import pytest
from lab import Box, Empty, answer
def test_answer():
    assert answer == "yes"
def test_classes():
    assert Box(1) == Box(1)
    with pytest.raises(Empty):
        Box(0).take()
"""


@pytest.fixture(scope="module")
def with_a_suite(tmp_path_factory):
    """The cases of a notebook that is graded by `SUITE`, and then as a program."""
    public = """
        - {group: Suite, points: 2, suite: test_lab.py}
        - {group: Program, points: 1, tests: [{stdin: "typed", stdout: "yes"}]}
        """
    course = Course(tmp_path_factory.mktemp("suite")).define("", entry=ENTRY, public=public, test_lab=SUITE)
    write(course.root / "course/reference/task/python", {"lab.ipynb": notebook(BOXES, "answer = 'yes'")})
    cells = [
        "%%writefile lab.py\ndef read(): return open('/content/word.txt').read()",
        "%%writefile /content/word.txt\nyes",
        "%%capture out\nimport lab\nprint(lab.read())",
        "%run boxes.py",
        "if __name__ == '__main__':\n    answer = out.stdout.strip()\n    print(answer)",
    ]
    return course.grade({"lab.ipynb": notebook(*cells), "boxes.py": f"{BOXES}input()"}, slots=1).cases


def test_a_suite_and_a_program_see_the_same_notebook(with_a_suite):
    answer, _, program = with_a_suite
    assert (answer.verdict, program.verdict) == ("passed", "passed"), (answer.message, program.message)


def test_a_suite_uses_the_classes_of_a_script(with_a_suite):
    _, classes, _ = with_a_suite
    assert classes.verdict == "passed", classes.message


def test_an_exported_notebook_keeps_its_magics(course):
    source = r"""
        get_ipython().run_cell_magic('writefile', 'tool.py', "y = 'y'\n")
        get_ipython().run_line_magic('env', 'REST=es')
        get_ipython().run_cell_magic('capture', 'out', "import os, tool\nprint(tool.y + os.environ['REST'], end='')")
        answer = out.stdout
        """
    assert verdicts(define(course).grade({"lab.py": source})) == ["passed"]


def test_rules_read_the_code_that_a_notebook_writes_or_runs(course):
    rules = "- {group: A, points: 1, rule: {forbid: [while]}}\n- {group: B, points: 1, rule: {forbid: [lambda]}}"
    cells = ["%%writefile tool.py\nwhile False: pass", "import tool\n%run more.ipynb"]
    result = define(course, public=rules).grade({"lab.ipynb": notebook(*cells), "more.ipynb": notebook("lambda: 1")})
    assert "tool.py line 1" in result.cases[0].message
    assert "more.ipynb cell 1 line 1" in result.cases[1].message


def test_rules_read_a_timed_cell_of_an_exported_notebook(course):
    rules = "- {group: A, points: 1, rule: {forbid: [while]}}\n- {group: B, points: 1, rule: {recursive: f}}"
    source = r"get_ipython().run_cell_magic('time', '', 'def f(): g()\ndef g():\n    while 1: f()')"
    loops, recursion = define(course, public=rules).grade({"lab.py": f"x = 1\n{source}"}).cases
    assert [where.line for where in loops.feedback.lines] == [2]
    assert recursion.verdict == "passed"


def test_rules_read_a_module_that_an_exported_notebook_writes(course):
    source = r"get_ipython().run_cell_magic('writefile', 'tool.py', 'while False: pass\n')"
    rule = "- {group: A, points: 1, rule: {forbid: [while]}}"
    (case,) = define(course, public=rule).grade({"lab.py": f"{source}\nimport tool"}).cases
    assert "tool.py line 1" in case.message


def test_rules_read_a_script_and_know_its_names(course):
    rules = "- {group: A, points: 1, rule: {forbid: [while]}}\n- {group: B, points: 1, rule: {forbid: [math.sqrt]}}"
    files = {"lab.ipynb": notebook("%run tool\nroot(4)"), "tool.py": "from math import sqrt as root\nwhile False: pass"}
    result = define(course, public=rules).grade(files)
    assert "tool.py line 2" in result.cases[0].message
    assert "lab.ipynb cell 1 line 2" in result.cases[1].message


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ("name = 'tool1'\n%run $name", ["tool1.py"]),
        ("name = 'tool1.py'\n%run -i '{name}' 3", ["tool1.py"]),
        ("import os\n%run {os.path.join('.', 'tool1.py')}", ["tool1.py"]),
        ("folder = '.'\n%run $folder/tool1", ["tool1.py"]),
        ("for n in 1, 2:\n    %run tool{n}.py", ["tool1.py", "tool2.py"]),
        ("import glob\nfor name in glob.glob('[st]*'):\n    %run $name", ["scratch.py", "tool1.py", "tool2.py"]),
    ],
)
def test_rules_read_a_script_whose_name_is_computed(course, cell, read):
    public = """
        - {group: A, points: 1, rule: {forbid: [while]}}
        - {group: B, points: 1, tests: [{get: answer, returns: "yes"}]}
        """
    scripts = dict.fromkeys(["scratch.py", "tool1.py", "tool2.py"], "while False: pass\nanswer = 'yes'")
    result = define(course, public=public).grade({"lab.ipynb": notebook(cell), **scripts})
    assert verdicts(result) == ["wrong", "passed"]
    assert sorted(where.file for where in result.cases[0].feedback.lines) == read


def test_a_script_that_asks_for_input_is_named_and_keeps_its_functions(course):
    course.define("f() -> int", "- {call: f, returns: 1}", entry=ENTRY)
    tool = "def f():\n    return 1 // 0\nif __name__ == '__main__':\n    input()"
    result = course.grade({"lab.ipynb": notebook("%run tool.py\nf = f"), "tool.py": tool})
    assert "tool.py line 2" in result.cases[0].message
    assert "input() ran while the notebook was loading, so tool.py did not run to its end" in result.notes[0]


def test_a_guard_that_asks_for_input_costs_nothing(course):
    cell = "if __name__ == '__main__':\n    input()\nanswer = 'YES'.lower()"
    result = define(course).grade({"lab.ipynb": notebook(cell)})
    assert verdicts(result) == ["passed"]
    assert result.notes == ()


@pytest.mark.parametrize(
    ("cell", "extra", "cause"),
    [
        (Markdown("answer = 'yes'"), "", "cell 1 is a markdown cell"),
        ("%%timeit\nanswer = 'yes'", "", "cell 1 starts with `%%timeit`"),
        ("if __name__ == '__main__':\n    answer = 'yes'", "lenient: false", "cell 1 line 1: the `if` that tests for"),
    ],
)
def test_a_name_that_is_written_but_never_run_says_why(course, cell, extra, cause):
    assert cause in define(course, extra).grade({"lab.ipynb": notebook(cell, "x = 1")}).cases[0].message


def test_a_command_that_is_not_run_is_named_before_what_fails_without_it(course):
    result = define(course).grade({"lab.ipynb": notebook("x = 1\n!unzip a.zip", "answer = open('a.txt').read()")})
    assert result.notes[0].startswith("lab.ipynb cell 1 line 2: the grader does not run `!unzip a.zip`.")
