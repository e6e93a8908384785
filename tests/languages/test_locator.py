"""Which of a submission's files is the entry, and which are the student's tests."""

import pytest

from grader import assignment
from grader.engine.batch.runner import course_files
from grader.groups.student_tests.files import choose_tests
from grader.languages import language_of
from grader.languages.templates import Template
from grader.model.submission import Submission
from tests.notebooks import Markdown, notebook
from tests.support import cli, cli_json, need_program, write

TEMPLATE = '# Name:\ndef f(n):\n    """Add one. Think about it for a good while first."""\n    print("TODO")\n'
WORK = "def f(n):\n    return n + 1\n"
LONG = WORK + "x = 1\n" * 50
C_ENTRY = "{c: {file: '*.c', build: cc *.c, run: ./a.out}}"


def as_bytes(files):
    return {name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()}


def locate(course, files, entry="{python: main.py}", template=None, api="f(n: int) -> int"):
    course.define(api, "- {stdin: '', stdout: x}", entry=entry)
    loaded = assignment.load(course.folder)
    write(loaded.template / loaded.entries[0].language, template or {})
    return language_of(loaded.entries[0]).locate(Submission("", as_bytes(files)), loaded.entries[0], loaded).path


@pytest.mark.parametrize("name", ["main (1).py", "mine/main.py", "old/main.py", "solution.py", "main.ipynb"])
@pytest.mark.parametrize(
    "untouched", [TEMPLATE, TEMPLATE.replace("Name:", "Name: Ada").replace("\n", "\r\n").encode("utf-16")]
)
def test_the_work_wins_over_the_untouched_template(course, name, untouched):
    files = {"main.py": untouched, name: notebook(WORK) if name.endswith(".ipynb") else WORK}
    assert locate(course, files, template={"main.py": TEMPLATE}) == name


@pytest.mark.parametrize(
    ("work", "other"),
    [
        ("Old Town", "scratch"),
        ("copy-editor", "scratch"),
        ("Draft Picks", "scratch"),
        ("Old Town", "Old Town old"),
        ("Old Town", "Copy of Old Town"),
    ],
)
def test_a_folder_whose_name_only_starts_like_a_backups_holds_the_work(course, work, other):
    files = {f"{work}/main.py": LONG, f"{other}/main.py": WORK}
    assert locate(course, files) == f"{work}/main.py"


@pytest.mark.parametrize("backup", ["old", "old2", "old code", "old_town", "town (old)", "Backup Monday", "old_hw3"])
def test_a_backup_folder_loses_even_to_shorter_work(course, backup):
    assert locate(course, {f"{backup}/main.py": LONG, "town/main.py": WORK}) == "town/main.py"


def test_a_template_notebook_that_was_only_run_is_untouched(course):
    ran = notebook(Markdown("By Ada"), TEMPLATE, outputs=[{"output_type": "stream", "text": "TODO"}])
    files = {"lab.ipynb": ran, "lab.py": WORK}
    assert locate(course, files, "{python: lab.ipynb}", {"lab.ipynb": notebook(TEMPLATE)}) == "lab.py"


def test_a_template_that_needs_no_change_stays_the_entry(course):
    driver = "from logic import f\nprint(f(1))\n"
    write(course.root / "course/reference/task/python", {"main.py": driver})
    assert locate(course, {"main.py": driver, "logic.py": WORK}, template={"main.py": driver}) == "main.py"


@pytest.mark.parametrize(("api", "other"), [("f(n: int) -> int", "main_notes.py"), ("", "main_io.py")])
def test_the_template_does_not_give_way_to_a_file_with_another_use(course, api, other):
    template = {"main.py": TEMPLATE, "main_io.py": "def read(): pass"}
    assert locate(course, {"main.py": TEMPLATE, other: "x = 1"}, template=template, api=api) == "main.py"


@pytest.mark.parametrize(
    ("entry", "files"),
    [
        ("main.py", {"main.py": WORK, "examples/main.py": LONG}),
        ("main.py", {"hw/main.py": WORK, "hw/v1/main.py": LONG}),
        ("bin/main.py", {"bin/main.py": WORK, "main.py": LONG}),
        ("main.py", {"work/main.py": WORK, "main.py": "def f(n):\n    pass", "test_main.py": LONG}),
        ("main.py", {"b/main.py": LONG, "a/main.py": WORK, "test_main.py": LONG * 9}),
        ("main.py", {"main (1).py": WORK, "main_old.py": LONG}),
        ("main.py", {"main_v10.py": WORK, "main_v1.py": WORK, "main_v9.py": WORK}),
        ("main.py", {"v2/main.py": WORK, "v1/main.py": WORK}),
        ("main.py", {"main_final.py": WORK, "main (3).py": WORK, "main_draft.py": LONG}),
        ("shop/__init__.py", {"shop/__init__.py": "", "shop/tax/__init__.py": LONG}),
        ("shop/__init__.py", {"src/shop/__init__.py": "from .tax import f", "src/shop/tax/__init__.py": LONG}),
    ],
)
def test_the_first_of_these_files_is_the_entry(course, entry, files):
    assert locate(course, files, f"{{python: {entry}}}") == next(iter(files))


@pytest.mark.parametrize("untouched", [TEMPLATE.replace("Add one.", "By Ada."), TEMPLATE.replace("(n)", " ( n )")])
def test_a_docstring_or_a_formatter_makes_no_work_of_the_template(course, untouched):
    files = {"main.py": untouched, "main (1).py": WORK}
    assert locate(course, files, template={"main.py": TEMPLATE}) == "main (1).py"


def test_a_long_string_can_be_the_work(course):
    template = 'def f(n):\n    return """\nTODO\n"""\n'
    files = {"main.py": template, "main (1).py": template.replace("TODO", "SELECT 1")}
    assert locate(course, files, template={"main.py": template}) == "main (1).py"


def test_work_in_the_starter_folder_wins_over_a_scratch_file(course):
    files = {"hw1-starter/main.py": WORK, "notes/scratch.py": LONG}
    assert locate(course, files, template={"main.py": TEMPLATE}) == "hw1-starter/main.py"


@pytest.mark.parametrize("given", [{}, {"src/logic.py": TEMPLATE}])
def test_an_untouched_driver_stays_the_entry_without_a_reference(course, given):
    driver = "from logic import f\nprint(f(1))\n"
    assert locate(course, {"main.py": driver, "logic.py": WORK}, template={"main.py": driver} | given) == "main.py"


def test_of_equal_entries_that_with_the_finished_helper_wins(course):
    template = {"main.py": "from logic import f\nprint(f(1))\n", "logic.py": TEMPLATE}
    files = template | {"mine/main.py": template["main.py"], "mine/logic.py": WORK}
    assert locate(course, files, template=template) == "mine/main.py"


@pytest.mark.parametrize(("other", "entry"), [("int main() { puts(x); }", "hw3.c"), ("int f() { g(); }", "main.c")])
def test_the_template_gives_way_to_a_renamed_program(course, other, entry):
    template = {"main.c": "int main() { f(); }"}
    commands = "{c: {file: main.c, build: cc *.c, run: ./a.out}}"
    assert locate(course, template | {"hw3.c": other}, commands, template, api="") == entry


def test_the_template_does_not_give_way_to_a_helper_of_its_helper(course):
    template = {"main.py": "import game\ngame.play()"}
    files = template | {"game.py": "from board import play", "board.py": WORK}
    assert locate(course, files, template=template, api="") == "main.py"


@pytest.mark.parametrize("file", ["main.c", "*.c"])
@pytest.mark.parametrize("name", ["main.c", "main (2).c"])
def test_a_backup_is_not_linked_with_the_entry(course, file, name):
    need_program("cc")
    course.define("", "- {stdout: x}", entry=f"{{c: {{file: '{file}', build: cc *.c, run: ./a.out}}}}")
    files = {name: "void say(void);\nint main() { say(); }", "main_old.c": "int main() { return 1; }"}
    assert course.grade(files | {"main_io.c": '#include <stdio.h>\nvoid say(void) { puts("x"); }'}).score == 10


def test_a_java_stub_loses_to_the_work(course):
    source = "import java.util.*;\npublic class Main {{\n  /** Adds. */\n  static int f(int n)\n  {{ return {}; }}\n}}"
    files = {"Main.java": source.format("0"), "src/Main.java": source.format("n + 1")}
    assert locate(course, files, "{java: Main}") == "src/Main.java"


def test_of_folders_with_sources_the_one_with_the_work_is_built(course):
    stub, work = 'int main() { puts("TODO"); }', 'int main() { puts("x"); }'
    files = {"main.c": stub, "done/main.c": work}
    assert locate(course, files, C_ENTRY, {"main.c": stub}, api="") == "done/main.c"
    files = {"main.c": work, "list.c": stub, "lib/a.c": work, "lib/b.c": work, "lib/main.c": work * 9}
    assert locate(course, files, C_ENTRY, {"main.c": stub}, api="") == "main.c"


def test_bundles_know_the_template(course, tmp_path):
    course.define(reference=WORK)
    write(course.root / "course/student_template/task/python", {"main.py": TEMPLATE})
    assert course_files(assignment.load(course.folder))["student_template/task/python/main.py"] == TEMPLATE.encode()
    assert cli("export", course.folder, "--for", "student", "--out", tmp_path / "bundle").returncode == 0
    write(tmp_path / "bundle", {"main (1).py": WORK})
    assert cli_json("check", cwd=tmp_path / "bundle")["score"] == 10


ONE, OTHER = "def test_one(): assert f(1)", "def test_other(): assert f(2)"


@pytest.mark.parametrize(
    ("pattern", "files", "chosen"),
    [
        ("test_k.py", {"old/test_k.py": OTHER, "tests/test_k.py": ONE}, {"tests/test_k.py": "tests/test_k.py"}),
        ("test_k.py", {"a/test_k.py": ONE, "test_k.py": ONE}, {"test_k.py": "test_k.py"}),
        ("test_k.py", {"test_k (1).py": ONE, "test_k (2).py": OTHER}, {"test_k (2).py": "test_k.py"}),
        ("test_k.py", {"test_k.py": "def test_a(): pass", "test_k_v2.py": ONE}, {"test_k_v2.py": "test_k.py"}),
        ("test_*.py", {"doe_12_34_test_k.py.txt": ONE}, {"doe_12_34_test_k.py.txt": "test_k.py"}),
        ("test_*.py", {"test_k.py": ONE, "test_k - Copy.py": ONE}, {"test_k.py": "test_k.py"}),
        ("*Test.java", {"src/KTest (1).java": "class KTest {}"}, {"src/KTest (1).java": "src/KTest.java"}),
        ("test_k.py", {"test_k.py": ONE, "tests/test_k.py": f"{ONE}\n{OTHER}"}, {"tests/test_k.py": "tests/test_k.py"}),
        ("test_k.py", {"test_k.py": ONE, "test_k_old.py": f"{ONE}\n{OTHER}"}, {"test_k.py": "test_k.py"}),
        ("test_*.py", {"test_k.v2.py": ONE}, {"test_k.v2.py": "test_k_v2.py"}),
        ("tests.py", {"my_tests_data.py": ONE}, {}),
    ],
)
def test_the_best_version_of_a_test_file_is_run(course, pattern, files, chosen):
    loaded = assignment.load(course.define().folder)
    suffix = pattern[pattern.index(".") :]
    assert choose_tests(as_bytes(files), [pattern], suffix, Template(loaded, loaded.entries[0])).paths == chosen


@pytest.mark.parametrize("names", [("unit/test_k.py", "whole/test_k.py"), ("test_part-1.py", "test_part-2.py")])
def test_namesakes_with_different_tests_are_both_run(course, names):
    loaded = assignment.load(course.define().folder)
    files = as_bytes(dict(zip(names, (ONE, OTHER), strict=True)))
    chosen = choose_tests(files, ["test_*.py"], ".py", Template(loaded, loaded.entries[0]))
    assert chosen == ({name: name for name in names}, ())
