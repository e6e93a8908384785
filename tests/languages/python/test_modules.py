"""Provided code, entries inside packages, and submissions of several modules."""

import pytest

from tests.support import cli, need_program, verdicts, write

NODE = "class Node:\n    def __init__(self, value):\n        self.value = value\ndef fail(): return 1 / 0"


@pytest.fixture
def provided(course):
    files = {"node.py": NODE, "lib/__init__.py": "", "lib/two.py": "TWO = 2", "data/n.txt": "2"}
    write(course.folder / "support", files)
    return course.define(extra="provided: support")


@pytest.mark.parametrize(
    "source",
    [
        "from node import Node\ndef f(n): return Node(2).value",
        "import lib.two\ndef f(n): return lib.two.TWO",
        "def f(n): return int(open('data/n.txt').read())",
    ],
)
@pytest.mark.parametrize("path", ["main.py", "hw/src/main.py"])
def test_provided_files_lie_in_the_source_root(provided, source, path):
    result = provided.grade({path: source})
    assert result.score == 10
    assert list(result.sources) == ["main.py"]


def test_the_courses_copy_wins_with_a_note_if_it_differs(provided):
    source = "from node import Node\ndef f(n): return Node(2).value"
    same = provided.grade({"main.py": source, "node.py": NODE.replace("\n", "\r\n").encode()})
    assert (same.score, same.notes) == (10, ())
    changed = provided.grade({"main.py": source, "node.py": NODE.replace("= value", "= 0")})
    assert changed.score == 10
    assert changed.notes == ("Your node.py differs from the one that the course provides. The course's was used.",)


def test_a_provided_file_is_never_taken_for_the_entry(provided):
    provided.define("Node(value: int)\nf(n: int) -> int", extra="provided: support")
    assert verdicts(provided.grade({"node.py": NODE})) == ["not_built"]


def test_cases_use_provided_names_that_the_student_never_imports(provided):
    tests = "- steps: [{call: Node, args: {value: 2}, as: a}, {call: f, args: {node: !ref a}, returns: 2}]"
    provided.define("Node(value: int)\nf(node: Node) -> int", tests, "provided: support")
    assert provided.grade("def f(node): return node.value").score == 10


def test_rules_and_tracebacks_ignore_provided_code(provided):
    hidden = "- {group: A, points: 1, rule: {forbid: class}}\n- {group: B, points: 1, rule: {imports: []}}"
    result = provided.define(extra="provided: support", hidden=hidden).grade("import node\ndef f(n): node.fail()")
    assert verdicts(result) == ["crashed", "passed", "passed"]
    assert [line.split(":")[0] for line in result.cases[0].feedback.trace] == ["main.py line 2, in f"]


def test_provided_code_may_import_the_students(provided):
    write(provided.folder / "support", {"game.py": "import player\ndef play(): return player.move()"})
    provided.define("play() -> int", "- {call: play, returns: 2}", "provided: support")
    assert provided.grade({"main.py": "", "player.py": "input()\ndef move(): return 2"}).score == 10


def test_provided_code_that_does_not_compile_is_not_the_students_fault(provided):
    write(provided.folder / "support", {"node.py": "class"})
    (case,) = provided.grade("import node\ndef f(n): return 2").cases
    assert case.verdict == "grader_error"
    assert "node.py does not compile. Line 1" in case.message


def test_a_build_command_sees_provided_files(course):
    need_program("gcc")
    write(course.folder / "support", {"main.c": '#include <stdio.h>\nint f(void);\nint main() { printf("%d", f()); }'})
    entry = "{c: {file: '*.c', build: gcc -o main main.c list.c, run: ./main}}"
    course.define("", "- {stdout: '2'}", "provided: support", entry=entry)
    result = course.grade({"list.c": "int f(void) { return 2; }", "main.c": "broken"})
    assert (result.score, list(result.sources)) == (10, ["list.c"])


PACKAGE_TESTS = "- {call: f, returns: 2}\n- {stdout: '2'}"
USES_TWO = "\ndef f(): return two()\nif __name__ == '__main__': print(f())"


@pytest.mark.parametrize("imports", ["from shop.util import two", "from .util import two", "from util import two"])
@pytest.mark.parametrize("folder", ["shop/", "hw/src/shop/", ""])
def test_an_entry_inside_a_package_imports_its_neighbours(course, imports, folder):
    course.define("f() -> int", PACKAGE_TESTS, entry="{python: shop/core.py}")
    result = course.grade({f"{folder}core.py": imports + USES_TWO, f"{folder}util.py": "def two(): return 2"})
    assert [case.message for case in result.cases] == ["", ""]


def test_a_package_may_import_its_entry_and_share_a_librarys_name(course):
    course.define("f() -> int", "- {call: f, returns: 2}", entry="{python: code/core.py}")
    files = {"code/core.py": "print(1 / 0)\nfrom .util import two" + USES_TWO, "code/util.py": "def two(): return 2"}
    assert course.grade(files).score == 10
    result = course.grade(files | {"code/__init__.py": "from .core import f"})
    assert result.score == 10
    assert result.notes[0].startswith("code/core.py line 1: it raised ZeroDivisionError")


def test_an_entry_in_a_folder_that_needs_no_package_runs_from_that_folder(course):
    course.define("f() -> int", "- {call: f, returns: 2}", entry="{python: src/main.py}")
    assert course.grade({"src/main.py": "def f(): return int(open('n').read())", "src/n": "2"}).score == 10


def test_play_runs_a_package_with_provided_code(provided):
    write(provided.root / "course/reference/task/python", {"shop/core.py": "from . import util\nprint(util.TWO)"})
    write(provided.root / "course/reference/task/python", {"shop/util.py": "from lib.two import TWO"})
    provided.define(extra="provided: support", entry="{python: shop/core.py}")
    assert cli("play", provided.folder).stdout == "2\n"


def test_api_may_name_other_modules_and_a_missing_one_costs_only_its_cases(course):
    api = "f() -> int\nprices.total(n: int) -> int\nshapes.Square()\nSquare.side: int"
    tests = """
        - {call: f, returns: 2}
        - {call: prices.total, args: {n: 2}, returns: 3}
        - {call: Square, returns: {side: 1}}
        """
    course.define(api, tests, hidden="- {group: R, points: 1, rule: {recursive: prices.total}}")
    files = {"main.py": "def f(): return 2", "prices.py": "input()\ndef total(n): return n and n + total(n - 1)"}
    result = course.grade(files)
    assert verdicts(result) == ["passed", "passed", "crashed", "passed"]
    assert result.cases[2].feedback.reason == "The submission has no file shapes.py."
    assert course.grade(files | {"shapes.py": "class Square: side = 1"}).score == 11
