"""`grader new --from` a folder with tests and a solution."""

import json
import zipfile
from pathlib import PurePosixPath

import pytest

from grader.authoring.importers import folder, import_folder, python
from grader.authoring.importers.draft import ImportFlags
from grader.authoring.importers.python.stubs import make_stubs
from grader.model.errors import UsageError
from tests.notebooks import Markdown, notebook
from tests.support import cli, need_program, need_system, write

SOLUTION = "def double(n):\n    return n * 2\n"
STUB = "def double(n):\n    pass\n"
TEST = "from calc import double\n\ndef test_double():\n    assert double(2) == 4\n"
WEIGHED = """
import unittest
from gradescope_utils.autograder_utils.decorators import visibility, weight
from calc import double

class TestDouble(unittest.TestCase):
    @weight(2)
    @visibility("{}")
    def test_it(self):
        self.assertEqual(double({}), {})
"""
AUTOGRADER = {
    "run_autograder": "cp /autograder/submission/calc.py /autograder/source/\n",
    "requirements.txt": "gradescope-utils>=0.3\npytest\n",
    "tests/__init__.py": "",
    "tests/test_shown.py": WEIGHED.format("visible", 2, 4),
    "tests/test_late.py": WEIGHED.format("after_due_date", 3, 6),
    "solution/calc.py": "from factor import FACTOR\n\ndef double(n):\n    return n * FACTOR\n",
    "factor.py": "FACTOR = 2\n",
    "framework.py": STUB,
    "incorrect_1/calc.py": "def double(n):\n    return n * n\n",
    "incorrect_2/calc.py": "def double(n):\n    return abs(n) * 2\n",
}


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def names(files):
    return sorted(map(str, files))


def draft(tmp_path, files, **flags):
    return python.make_draft(folder.read_source(write(tmp_path / "old", files))[0], ImportFlags(**flags))


def imported(tmp_path, files, **flags):
    return import_folder(tmp_path / "course", "calc", write(tmp_path / "old", files), ImportFlags(**flags))


def test_an_autograder_becomes_an_assignment(tmp_path):
    source = write(tmp_path / "old", {"README.md": ""} | {f"src/{name}": text for name, text in AUTOGRADER.items()})
    before = contents(source)
    course = write(tmp_path / "course", {})
    done = cli("new", "calc", "--from", source, cwd=course)
    assert done.stdout.endswith("grader verify calc\n"), done.stderr
    assert "src/incorrect_2 passes every test" in done.stdout
    assert contents(source) == before
    written = contents(course)
    assert written["reference/calc/faulty/src-incorrect_1/fails.txt"] == b"Hidden tests\n"
    assert written["student_template/calc/python/calc.py"] == STUB.encode()
    assert written["testcases/calc/tests/test_late.py"] == before["src/tests/test_late.py"]
    assert "The reference passes 2 of 2 tests" in done.stdout


PROGRAM_TEST = """
import subprocess32

def test_twice():
    assert subprocess32.check_output(["./double", "4"]) == b"8"
"""
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include "twice.h"
int main(int count, char **words) { printf("%d", twice(atoi(words[1]))); }
"""
TWICE = '#include "factor.h"\nint twice(int n) { return n * FACTOR; }\n'


def compiled_autograder(language):
    main, twice = f"main.{language}", f"twice.{language}"
    solution = {"twice.h": "int twice(int n);\n", main: MAIN, twice: TWICE}
    wrong = solution | {twice: TWICE.replace("*", "+")}
    return {
        "run_autograder": "".join(f"cp /autograder/submission/{name} .\n" for name in solution),
        "requirements.txt": "gradescope-utils\nsubprocess32\n",
        "tests/test_program.py": PROGRAM_TEST,
        "factor.h": "#define FACTOR 2\n",
        **solution,
        **{f"wrong/{name}": text for name, text in wrong.items()},
    }


@pytest.mark.parametrize(("language", "compiler"), [("c", "gcc"), ("cpp", "g++")])
def test_a_compiled_program_gets_a_build_and_an_empty_template(tmp_path, language, compiler):
    made = draft(tmp_path, compiled_autograder(language))
    build = f"{compiler} -O2 -o double main.{language} twice.{language} -lm"
    entry = {"file": f"main.{language}", "build": build, "run": "./double"}
    assert made.settings == {"entry": {language: entry}, "provided": "provided"}
    assert names(made.stubs) == [f"main.{language}", f"twice.{language}", "twice.h"]
    assert not any(b"twice" in data for data in made.stubs.values())
    assert [other.origin for other in made.others] == ["wrong"]


def test_an_autograder_of_a_compiled_program_becomes_an_assignment(tmp_path):
    need_program("gcc")
    source, course = write(tmp_path / "old", compiled_autograder("c")), write(tmp_path / "course", {})
    done = cli("new", "double", "--from", source, cwd=course)
    assert "The reference passes 1 of 1 test" in done.stdout, done.stdout + done.stderr
    assert (course / "reference/double/faulty/wrong/fails.txt").read_text() == "Public tests\n"
    assert sorted(contents(course / "student_template/double/c")) == ["main.c", "twice.c", "twice.h"]


@pytest.mark.parametrize("name", ["../calc.py", "C:/calc.py"])
def test_a_zip_file_with_a_path_that_leads_out_is_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "")
    with pytest.raises(UsageError, match="may lead out"):
        folder.read_source(tmp_path / "a.zip")


def test_clutter_and_links_that_lead_outside_are_not_read(tmp_path):
    need_system("linux", "darwin")
    source = write(tmp_path / "old", dict.fromkeys(["a.py", ".git/HEAD", "env/pyvenv.cfg", "env/lib/b.py"], ""))
    (source / "key.txt").symlink_to(write(tmp_path, {"key.txt": ""}) / "key.txt")
    files, notes = folder.read_source(source)
    assert names(files) == ["a.py"]
    assert notes == ["Links that lead outside were not read: key.txt."]


def test_a_zip_file_is_read_like_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "autograder.zip", "w") as archive:
        for name, text in AUTOGRADER.items():
            archive.writestr(f"top/{name}", text)
    made = python.make_draft(folder.read_source(tmp_path / "autograder.zip")[0], ImportFlags())
    assert made.settings == {"entry": {"python": "calc.py"}, "provided": "provided"}
    assert made.public == [{"group": "Public tests", "suite": ["tests/test_shown.py"]}]
    assert made.hidden == [{"group": "Hidden tests", "suite": ["tests/test_late.py"]}]


PARTIAL = """
from gradescope_utils.autograder_utils.decorators import partial_credit
from calc import double

@partial_credit(10)
def test_double(set_score=None):
    set_score(double(2))
"""


def test_a_starter_that_does_as_well_as_the_solution_is_not_handed_out(tmp_path):
    files = {"test_calc.py": PARTIAL, "solution/calc.py": SOLUTION, "calc.py": SOLUTION.replace("* 2", "+ n")}
    report = imported(tmp_path, files)
    assert "does not earn all the points of test_double" in "".join(report.to_do)
    template = tmp_path / "course/student_template/calc/python/calc.py"
    assert template.read_text() == "def double(n):\n    raise NotImplementedError\n"


def test_a_suite_that_fails_on_the_solution_is_the_first_thing_to_do(tmp_path):
    report = imported(tmp_path, {"test_calc.py": TEST, "calc.py": STUB})
    assert "`test_double` fails on the reference" in report.to_do[0]


PACKAGE = {
    "src/shop/__init__.py": "from .calc import double",
    "src/shop/calc.py": SOLUTION,
    "tests/test_a.py": TEST.replace("calc", "shop"),
    "tests/conftest.py": "",
    "pyproject.toml": "",
}
EXERCISE = {
    ".meta/config.json": json.dumps({"files": {"solution": ["calc.py"], "example": [".meta/example.py"]}}),
    ".meta/example.py": SOLUTION,
    "calc.py": STUB,
    "calc_test.py": "import test_tools\n" + TEST,
    "test_tools.py": "",
    "data/table.csv": "",
}
SCRIPT = "import subprocess\n\ndef test_it():\n    subprocess.run('python3 -u game.py'.split())\n"


@pytest.mark.parametrize(
    ("files", "entry", "reference", "own"),
    [
        ({"calc.py": SOLUTION, "test_calc.py": TEST, "notes.py": ""}, "calc.py", ["calc.py"], ["test_calc.py"]),
        ({"calc_solution.py": SOLUTION, "test_a.py": TEST}, "calc.py", ["calc.py"], ["test_a.py"]),
        ({"calc.ipynb": notebook(SOLUTION), "test_a.py": TEST}, "calc.ipynb", ["calc.ipynb"], ["test_a.py"]),
        ({"game.py": "print(1)", "test_a.py": SCRIPT}, "game.py", ["game.py"], ["test_a.py"]),
        (EXERCISE, "calc.py", ["calc.py"], ["calc_test.py", "data/table.csv", "test_tools.py"]),
        (
            PACKAGE,
            "shop/__init__.py",
            ["shop/__init__.py", "shop/calc.py"],
            ["pyproject.toml", "tests/conftest.py", "tests/test_a.py"],
        ),
        (
            {
                "calc.py": "import node\nopen('a.txt')",
                "node.py": "",
                "a.txt": "",
                "test_calc.py": "import node\n" + TEST,
            },
            "calc.py",
            ["calc.py"],
            ["a.txt", "provided/a.txt", "provided/node.py", "test_calc.py"],
        ),
    ],
    ids=["flat", "renamed", "notebook", "script", "exercism", "package", "provided"],
)
def test_layouts(tmp_path, files, entry, reference, own):
    made = draft(tmp_path, files)
    assert made.settings["entry"] == {"python": entry}
    assert names(made.references["python"]) == reference
    assert names(made.files) == own


def test_a_package_whose_entry_only_passes_names_on_can_be_graded(tmp_path):
    report = imported(tmp_path, PACKAGE)
    assert "The reference passes 1 of 1 test." in report.decided
    assert "from .calc import double" in (tmp_path / "course/student_template/calc/python/shop/__init__.py").read_text()


UNCLEAR = {
    "test_a.py": "import other\n" + TEST,
    "other.py": "",
    "calc.py": STUB,
    "a/calc.py": SOLUTION,
    "b/calc.py": "# b",
    "mine.py": "# mine",
}


@pytest.mark.parametrize(
    ("solution", "starter", "origins"),
    [
        ("a", None, ["a", "calc.py", "b"]),
        ("a/calc.py", "b/", ["a", "b", "calc.py"]),
        ("mine.py", "./calc.py", ["mine.py", "calc.py", "a", "b"]),
        ("a", "mine.py", ["a", "mine.py", "b", "calc.py"]),
    ],
)
def test_flags_name_the_solution_and_the_starter(tmp_path, solution, starter, origins):
    made = draft(tmp_path, UNCLEAR, entries=("calc.py",), solution=solution, starter=starter)
    assert made.decided[:2] == ["Students write calc.py, as --entry says.", f"The reference is {origins[0]}."]
    assert names(made.references["python"]) == ["calc.py"]
    assert [version.origin for version in (made.starter, *made.others)] == origins[1:]
    assert names(made.files) == ["other.py", "test_a.py"]


def test_the_first_of_several_files_is_the_entry(tmp_path):
    made = draft(tmp_path, UNCLEAR, entries=("other.py", "calc.py"))
    assert made.settings["entry"] == {"python": "other.py"}
    assert names(made.references["python"]) == ["calc.py", "other.py"]


@pytest.mark.parametrize(
    ("files", "flags", "error"),
    [
        (UNCLEAR, {"entries": ("../calc.py",)}, "--entry needs"),
        (UNCLEAR, {"entries": ("calc.py",), "solution": "c"}, "--solution c is no version.*: a, b, calc.py"),
        ({"problem.yaml": "", "data/secret/1.in": ""}, {"starter": "a"}, "only for --from a folder with Python tests"),
    ],
)
def test_a_flag_that_cannot_have_its_effect_is_refused(tmp_path, files, flags, error):
    with pytest.raises(UsageError, match=error):
        imported(tmp_path, files, **flags)


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ("--entry calc.py", "only for --from"),
        ("--from ../old --entry calc.py --solution c", "--solution c is no version of calc.py"),
        ("--from ../old --entry calc.py --solution a --starter d", "--starter d is no version of calc.py"),
    ],
)
def test_the_command_passes_its_flags_on(tmp_path, flags, error):
    write(tmp_path / "old", UNCLEAR)
    assert error in cli("new", "calc", *flags.split(), cwd=write(tmp_path / "course", {})).stderr


def test_requirements_become_packages(tmp_path):
    requirements = "# tools\n-r other.txt\nnumpy>=1.2  # arrays\nGradescope_Utils\npytest==8\npandas[plot]\n"
    made = draft(tmp_path, {"calc.py": SOLUTION, "test_calc.py": TEST, "requirements.txt": requirements})
    assert made.settings["packages"] == ["numpy", "pandas"]


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"calc.py": SOLUTION}, "no tests"),
        ({"test_calc.py": TEST}, "neither import nor run"),
        ({"test_main.py": PROGRAM_TEST, "main.rs": ""}, "another language, write the assignment by hand"),
        ({"test_main.py": PROGRAM_TEST, "run_autograder": "cp /submission/a.c .", "a.py": ""}, "there is no solution"),
        ({"test_calc.py": TEST, "starter/calc.py": STUB}, "there is no solution"),
        ({"test_calc.py": TEST + "(", "calc.py": SOLUTION}, "test_calc.py is not valid Python"),
        ({"test_calc.py": TEST, "calc.py": "def ("}, "cannot be read as Python"),
        ({"test_calc.py": TEST, "a/calc.py": SOLUTION, "b/calc.py": STUB}, "may be the solution: a, b"),
        ({"test_a.py": "import other\n" + TEST, "calc.py": SOLUTION, "other.py": ""}, "with --entry"),
        ({"test_a.py": "import kit\ndef test(): kit.load()", "kit.py": "", "src/calc.py": SOLUTION}, "with --entry"),
        ({"test_calc.py": TEST, "calc.py": STUB, "key/calc.py": SOLUTION}, "calc.py, key. Name one with --solution"),
        (AUTOGRADER | {"starter/calc.py": ""}, "framework.py, starter. Name one with --starter"),
        ({"a/run_autograder": "", "b/run_autograder": "", "a/test_a.py": TEST}, "several assignments"),
        ({**EXERCISE, ".meta/config.json": "[1]"}, "config.json"),
    ],
)
def test_an_unusable_folder_writes_nothing(tmp_path, files, error):
    with pytest.raises(UsageError, match=error):
        imported(tmp_path, files)
    assert not (tmp_path / "course").exists()


def test_the_course_cannot_be_inside_the_folder(tmp_path):
    write(tmp_path, {"calc.py": SOLUTION, "test_calc.py": TEST})
    with pytest.raises(UsageError, match="outside it"):
        import_folder(tmp_path, "calc", tmp_path, ImportFlags())


SECRETS = '''
import secret_module
from dataclasses import dataclass
TABLE = {"secret": 1}
Alias = list["secret"]
short = lambda: "secret"

def _secret_wrapper(function):
    return function

@dataclass
class Jar:
    size: int = len("secret")

    @property
    def full(self) -> Alias | None:
        """Whether it is full."""
        return "secret"  # secret

@_secret_wrapper
async def fill(jar, key=lambda: "secret", *, most=-1):
    def secret(): ...

if __name__ == "__main__":
    print("secret")
'''


def test_a_generated_template_has_only_signatures_and_docstrings():
    (stub,) = make_stubs({PurePosixPath("jar.py"): SECRETS.encode()}, {"TABLE", "short"}).values()
    assert b"secret" not in stub
    assert b"async def fill(jar, key=..., *, most=-1):" in stub
    scope = {}
    exec(stub, scope)
    assert scope["Jar"].full.__doc__ == "Whether it is full."
    with pytest.raises(NotImplementedError):
        _ = scope["Jar"]().full


def test_a_generated_notebook_has_no_text_or_output():
    solution = notebook(Markdown("secret"), "%time\n" + SECRETS, outputs=[{"text": "secret"}])
    (stub,) = make_stubs({PurePosixPath("lab.ipynb"): solution}, set()).values()
    assert b"secret" not in stub
    assert b"class Jar" in stub


@pytest.mark.parametrize("name", ["tests/test_hidden.py", "tests/secret/test_more.py", "tests/private_test.py"])
def test_a_file_that_is_named_as_hidden_is(tmp_path, name):
    made = draft(tmp_path, AUTOGRADER | {name: WEIGHED.format("visible", 5, 10)})
    assert name in made.hidden[0]["suite"]


def test_one_marked_test_does_not_hide_its_file(tmp_path):
    mixed = AUTOGRADER["tests/test_late.py"] + "    def test_open(self): pass\n"
    assert draft(tmp_path, AUTOGRADER | {"tests/test_late.py": mixed}).hidden == []


def test_the_runners_visibility_holds_the_unmarked_tests_back(tmp_path):
    unmarked = AUTOGRADER["tests/test_shown.py"].replace('@visibility("visible")', "")
    runner = "JSONTestRunner(visibility='after_published').run(suite)"
    made = draft(tmp_path, AUTOGRADER | {"tests/test_plain.py": unmarked, "run_tests.py": runner})
    assert made.hidden[0]["suite"] == ["tests/test_late.py", "tests/test_plain.py"]
    assert made.settings["hidden_results"] == "after_published"


def test_settings_and_data_that_tests_need_are_copied(tmp_path):
    needed = [".pytest.ini", "tests/pytest.ini", "tests/data/.sample", "samples/loop.py", "README.md"]
    test = AUTOGRADER["tests/test_shown.py"] + "FILES = 'samples/loop.py', 'README.md'\n"
    made = draft(tmp_path, AUTOGRADER | dict.fromkeys([*needed, ".gitignore"], "") | {"tests/test_shown.py": test})
    assert set(needed) <= set(names(made.files))
    assert ".gitignore" not in names(made.files)
