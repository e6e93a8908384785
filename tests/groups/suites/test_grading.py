"""Points, feedback, and the author's errors."""

import shutil
import subprocess
import sys

import pytest

from grader.model.errors import AuthorError
from tests.support import cli, cli_json, need_program, verdicts, write

CALC = "def add(a, b):\n    return a + b\n\ndef sub(a, b):\n    return a - b\n"
TESTS = """
    from calc import add, sub

    def test_add():
        '''Adds two numbers.'''
        assert add(2, 3) == 5

    def test_sub():
        assert sub(5, 3) == 2
    """
WEIGHTED = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import *
    from calc import add, sub

    class TestCalc(unittest.TestCase):
        @weight(1.5)
        def test_add(self): self.assertEqual(add(2, 3), 5)

        @hide_errors("Think again.")
        @weight(0.5)
        def test_sub(self): self.assertEqual(sub(5, 3), 2)

        @partial_credit(4)
        def test_both(self, set_score=None): set_score((add(1, 1) == 2) + 3 * (sub(1, 1) == 0))

        @weight(3)
        @leaderboard("speed", "asc")
        def test_speed(self, set_leaderboard_value=None): set_leaderboard_value(1)
    """
WRONG_SUB = CALC.replace("a - b", "a + b")


def errors(suite):
    with pytest.raises(AuthorError) as caught:
        suite.plan()
    return str(caught.value).replace(str(suite.folder), "").replace("\\", "/")


def test_a_file_that_only_exits_earns_nothing(suite):
    result = suite.define(TESTS, CALC).grade("import sys\nsys.exit()")
    assert (result.score, result.max_score) == (0, 10)


def test_a_failure_shows_the_line_the_values_and_the_students_code(suite):
    cases = suite.define(TESTS, CALC).cases("def add(a, b):\n    print('hi')\n    return 6\ndef sub(a, b):\n    a / 0")
    assert cases["test_add"].message.split("\n") == [
        "Adds two numbers.",
        "tests/test_calc.py line 5:    assert add(2, 3) == 5",
        "printed   hi",
        "assert 6 == 5",
        " +  where 6 = add(2, 3)",
        "calc.py line 1:    def add(a, b):",
    ]
    assert cases["test_sub"].message.split("\n")[1:] == [
        "It raised ZeroDivisionError: division by zero",
        "calc.py line 5, in sub:    a / 0",
    ]


def test_one_mistake_costs_once(suite):
    suite.define(TESTS + "\n    FIVE = sub(6, 1)\n    def test_five(): assert FIVE == 5\n", CALC)
    misspelt = suite.grade(CALC.replace("sub", "subb"))
    assert verdicts(misspelt) == ["passed", "crashed", "crashed"]
    assert "`sub` is not defined. You have `subb`" in misspelt.cases[1].message
    broken = suite.grade(CALC.replace("a - b", "a -") + "n = int(input())\n")
    assert verdicts(broken) == ["passed", "crashed", "crashed"]
    assert "`sub` was left out: calc.py line 5" in broken.cases[1].message
    assert "input() ran while the file was loading" in broken.notes[1]


def test_what_the_tests_do_about_an_error_in_their_import_is_left_to_them(suite):
    tests = """
        import calc
        from calc import gone
        from shop import money
        try:
            from calc import bonus
        except ImportError:
            bonus = None
        paint = getattr(calc, "colour", None) or calc.color
        def test_bonus(): assert bonus is not None
        def test_paint(): assert paint() == money.ONE
        class TestGone:
            made = gone()
            def test_made(self): assert self.made is not None
        """
    shop = {"shop/__init__.py": "", "shop/money.py": "ONE = 1"}
    suite.define(tests, {"calc.py": "import shop.money\ncolour = bonus = gone = lambda: 1", **shop})
    assert verdicts(suite.grade({"calc.py": "def color(): return 1", **shop})) == ["wrong", "passed", "crashed"]


def test_a_right_solution_may_be_built_differently(suite):
    tests = """
        import pytest, calc
        def test_in_place():
            bag = calc.Bag(1)
            bag *= 3
            assert bag.count == 3
        def test_in(): assert 1 in calc.Bag(1)
        @pytest.mark.parametrize("bag", [calc.Bag(1), calc.Bag(2)], ids=lambda bag: bag.name)
        def test_named(bag): assert bag.count
        """
    reference = """
        class Bag:
            def __init__(self, count): self.count, self.name = count, f"bag{count}"
            def __mul__(self, times): return Bag(self.count * times)
            def __getitem__(self, index): return [self.count][index]
        """
    other = reference.replace("__mul__", "__imul__").replace("bag{", "b{").replace("__getitem__", "__contains__")
    assert suite.define(tests, reference).grade(other.replace("[self.count][index]", "True")).score == 10


def test_a_script_is_imported_with_the_tests_input(suite):
    tests = """
        from unittest.mock import patch
        def test_it(capsys):
            with patch("builtins.input", return_value="4"):
                import calc
            assert capsys.readouterr().out == "8\\n"
        """
    result = suite.define(tests, "print(2 * int(input()))").grade("n = int(input('n? '))\nprint(n + n)")
    assert (result.score, result.notes) == (10, ())
    suite.define(tests.replace('return_value="4"', 'side_effect=["4"]'), "print(2 * int(input()))")
    message = suite.grade("input()\ninput()").cases[0].message
    assert message.endswith("calc.py line 2:    input()\nIt asked for more input than the test gives.")


def test_an_import_that_differs_each_time_is_redone(suite):
    tests = "from calc import TOKEN, token\n" + "def test_{}(): assert TOKEN == token()\n" * 3
    source = "import os\nTOKEN = os.urandom(8)\ndef token(): return TOKEN"
    assert suite.define(tests.format(*"abc"), source).grade(source).score == 10


STATES_AND_USES = [
    ("SEEN = []", "SEEN.append(1); assert SEEN == [1]"),
    ("n = 0", "global n; n += 1; assert n == 1"),
    ("class Seen: n = 0", "Seen.n += 1; assert Seen.n == 1"),
    ("def seen(so_far=[]): so_far.append(1); return so_far", "assert seen() == [1]"),
    ("SEEN = iter([1])", "assert next(SEEN) == 1"),
    ("import decimal", "assert decimal.getcontext().prec == 28; decimal.getcontext().prec = 3"),
    ("import random; random.seed(1)", "assert random.randint(1, 99) == 18"),
    ("from unittest.mock import patch; import math", "assert math.pi > 3; patch('math.pi', 3).start()"),
    ("", "open('new', 'x')"),
]


def test_no_test_sees_what_another_has_left(suite):
    files = {}
    for number, (state, use) in enumerate(STATES_AND_USES):
        files[f"tests/test_{number}.py"] = f"{state}\ndef test_a():\n    {use}\ndef test_b():\n    {use}\n"
    assert len(suite.define(files, CALC).plan().cases) == 2 * len(STATES_AND_USES)


def test_weights_give_the_points(suite):
    result = suite.define(WEIGHTED, CALC, group="").grade(WRONG_SUB)
    assert [(case.score, case.max_score) for case in result.cases] == [(1.5, 1.5), (1, 4), (0, 0.5)]
    assert result.cases[1].message == "The test gives it 1 of 4."
    assert result.cases[2].message == "Think again."
    assert "6 points" in cli("list", cwd=suite.folder.parent.parent).stdout


def test_weights_share_the_groups_points(suite):
    assert suite.define(WEIGHTED, CALC, group="points: 12").grade(WRONG_SUB).score == 5


def test_only_the_reference_decides_what_is_skipped(suite):
    tests = """
        import pytest, calc
        @pytest.mark.skip
        def test_never(): pass
        @pytest.mark.xfail
        def test_known(): assert False
        def test_bonus():
            if not hasattr(calc, "sub"): pytest.skip()
        def test_add(): assert calc.add(1, 1) == 2
        """
    result = suite.define(tests, CALC).grade("def add(a, b): return a + b")
    assert [(case.name, case.score) for case in result.cases] == [("test_bonus", 0), ("test_add", 5)]


def test_the_author_hears_of_a_file_that_is_skipped_whole(suite):
    suite.define(
        {"tests/test_calc.py": TESTS, "tests/test_plot.py": "import pytest\npytest.importorskip('plot')"}, CALC
    )
    (warning,) = suite.plan().warnings
    assert "test_plot.py:1: This whole file is skipped" in str(warning)


def test_a_suite_may_use_the_assignments_packages(suite):
    tests = """
        import junit_xml
        from calc import add
        def test_add(): assert junit_xml.TestCase(add(1, 1)).name == 2
        """
    assert suite.define(tests, CALC, extra="packages: [junit-xml]").grade(CALC).score == 10


def test_select(suite):
    assert list(suite.define(TESTS, CALC, "points: 1, select: not add").cases(CALC)) == ["test_sub"]


def test_an_entry_in_a_package_has_both_names(suite):
    tests = "import calc, src.calc\ndef test_it(): assert calc.add is src.calc.add\n"
    assert suite.define(tests, CALC, entry="src/calc.py").grade(CALC).score == 10


def test_the_entry_may_be_a_package(suite):
    files = {"shop/__init__.py": "from .core import add", "shop/core.py": CALC}
    tests = "import shop.core\ndef test_it(): assert shop.add is shop.core.add\n"
    assert suite.define(tests, files, entry="shop/__init__.py").grade(files).score == 10


def test_a_leftover_of_the_references_output_is_refused(suite):
    tests = "from calc import save\ndef test_it(): save(); assert open('out.txt').read() == 'x'\n"
    suite.define(tests, "def save(): open('out.txt', 'w').write('x')", files={"out.txt": "x"})
    assert "The reference writes out.txt, which the tests have too" in errors(suite)


def test_a_copy_of_the_solution_beside_the_tests_is_not_what_is_tested(suite):
    suite.define(TESTS, CALC, files={"calc.py": CALC, "tests/calc.py": CALC})
    assert suite.grade(WRONG_SUB).score == 5


def test_a_suite_runs_a_program_in_another_language(suite):
    need_program("gcc")
    tests = """
        import subprocess
        def test_one(): assert subprocess.check_output(["./twice", "1"]) == b"2"
        def test_two(): assert subprocess.check_output(["./twice", "2"]) == b"4"
        """
    source = '#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **a) { printf("%d", 2 * atoi(a[1])); }'
    head = "format: 1\ntitle: T\nentry: {c: {build: gcc -o twice twice.c, run: ./twice}}"
    write(suite.define(tests, "").folder, {"assignment.yaml": head})
    write(suite.reference, {"c/twice.c": source})
    assert verdicts(suite.grade({"twice.c": source.replace("2 *", "1 +")})) == ["passed", "wrong"]


SUBCLASS = """
    from calc import Base
    class Mine(Base):
        def part(self): return 2
    def test_plain(): assert Base().whole() == 2
    def test_mine():
        assert Mine().whole() == 4
    """
BASE = "class Base:\n    def part(self): return 1\n    def whole(self): return 2 * self.part()\n"


def test_verify_lists_the_tests_that_cannot_be_audited(suite):
    result = suite.define(SUBCLASS, BASE).grade(BASE.replace("self.part()", "1"))
    assert (verdicts(result), result.notes) == (["passed", "wrong"], ())
    assert verdicts(suite.grade(BASE)) == ["passed", "passed"]
    said = cli("verify", suite.folder).stdout
    assert "1 test cannot be audited" in said
    assert "G: test_mine: The test's class `Mine` inherits from a class of the code under test." in said


def test_same_process_does_without_the_audit(suite):
    result = suite.define(SUBCLASS, BASE, "points: 10, same_process: true").grade(BASE.replace("self.part()", "1"))
    assert verdicts(result) == ["passed", "wrong"]
    assert "same process" in result.notes[0]
    assert suite.grade("import os\nos._exit(0)").score == 0
    equals_anything = "class Base:\n    def whole(self): return self\n    def __eq__(self, other): return True\n"
    assert suite.grade(equals_anything).score == 10


# By the name of each group's test file: its source, the group's further keys, and the error.
BROKEN = {
    "syntax": ("def test_a():\n    pass\ndef test_b(:\n", "", "test_syntax.py:3: The suite cannot be loaded: Syn"),
    "import": ("x = 1\nimport nowhere\n", "", "test_import.py:2: The suite cannot be loaded: ModuleNotFound"),
    "empty": ("def check(): pass\n", "", "test_empty.py:1: This file has no tests"),
    "fails": (TESTS.replace("== 2", "== 3"), "", "test_fails.py:8: `test_sub` fails on the reference: assert"),
    "fixture": ("def test_a(nothing): pass", "", "there is no fixture `nothing`"),
    "none": (TESTS, "select: mul", "public.yaml:6: No test fits `select: mul`"),
    "select": (TESTS, "select: 'add and'", "Wrong expression"),
}


@pytest.fixture(scope="module")
def all_errors(warm_suite):
    tests, groups = {}, []
    for name, (source, keys, _) in BROKEN.items():
        tests[f"tests/test_{name}.py"] = source
        groups.append(f"- {{group: {name}, points: 1, suite: tests/test_{name}.py, {keys}}}")
    return errors(warm_suite.clear().define(tests, CALC, files={"public.yaml": "\n".join(groups)}))


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_suite_is_the_authors_error(all_errors, name):
    assert BROKEN[name][2] in all_errors


def test_a_suite_needs_points_or_weights(suite):
    assert "public.yaml:1: No test of this suite has a weight" in errors(suite.define(TESTS, CALC, ""))


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("java: Calc", "public.yaml:1: The folder `tests` has no file like **/*.java"),
        ("python: calc.py, java: Calc", "public.yaml:1: The same tests cannot run on both the python and the java"),
    ],
)
def test_a_suite_must_be_in_the_language_of_the_entry(suite, entry, text):
    write(suite.define(TESTS, CALC).folder, {"assignment.yaml": f"format: 1\ntitle: T\nentry: {{{entry}}}"})
    assert text in errors(suite)


def test_a_broken_conftest_is_named(suite):
    suite.define(TESTS, CALC, files={"tests/conftest.py": "\n1 / 0\n"})
    assert "tests/conftest.py:1: The suite cannot be loaded: ZeroDivisionError" in errors(suite)


def test_a_changed_suite_is_listed_again(suite):
    assert len(suite.define(TESTS, CALC).cases(CALC)) == 2
    assert len(suite.define(TESTS + "\n    def test_more(): pass\n", CALC).cases(CALC)) == 3
    assert "fails on the reference" in errors(suite.define(TESTS, WRONG_SUB))


def test_a_hidden_python_test_sees_java_files_that_the_reference_does_not_open(suite):
    files = {
        "secret/test_secret.py": "import os\ndef test_samples(): assert os.listdir('samples') == ['A.java']",
        "samples/A.java": "class A {}",
        "hidden.yaml": "- {group: H, points: 5, suite: secret}",
    }
    assert suite.define(TESTS, CALC, files=files).grade(CALC).score == 15


def test_hidden_tests_stay_out_of_reports_and_bundles(suite, tmp_path):
    files = {
        "conftest.py": "import calc, pytest\n@pytest.fixture\ndef five(): return int(open('tests/five.txt').read())",
        "tests/five.txt": "5",
        "secret/test_secret.py": "from calc import *\ndef test_zebra(): assert sub(977, 1) == int(*open('n.txt'))",
        "n.txt": "976",
        "hidden.yaml": "- {group: H, points: 5, suite: secret, hint: Mind the sign.}",
    }
    suite.define(TESTS + "\n    def test_five(five): assert add(1, 4) == five\n", CALC, "points: 3", files=files)
    write(suite.folder.parents[1] / "student_template/task/python", {"calc.py": "def add(a, b): ..."})
    shown = cli("grade", suite.folder, suite.submit(WRONG_SUB), "--audience", "student", "--json", "-").stdout
    assert "Mind the sign." in shown
    for secret in ("zebra", "977", "976", "test_secret"):
        assert secret not in shown

    bundle = tmp_path / "bundle"
    assert cli("export", suite.folder, "--for", "student", "--out", bundle).returncode == 0
    names = {path.name for path in (bundle / "public_cases").rglob("*")}
    assert {"test_calc.py", "five.txt"} <= names
    assert not {"test_secret.py", "n.txt"} & names
    assert "zebra" not in (bundle / "public_cases/frozen.json").read_text()
    shutil.rmtree(suite.folder.parents[1])
    (bundle / "calc.py").write_text(WRONG_SUB)
    assert cli_json("check", cwd=bundle)["score"] == 2
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=bundle, capture_output=True, text=True)
    assert "1 failed, 2 passed, 1 skipped" in done.stdout


def test_a_failed_subtest_fails_its_test_and_a_suite_can_reach_the_terminal_reporter(suite):
    tests = """
        import unittest
        from calc import add, sub

        class TestCalc(unittest.TestCase):
            def test_each(self):
                for b in (3, 0):
                    with self.subTest(b=b):
                        self.assertEqual(sub(5, b), 5 - b)

        def test_add(pytestconfig):
            pytestconfig.pluginmanager.get_plugin("terminalreporter").write_line("adding")
            assert add(2, 3) == 5
        """
    result = suite.define(tests, CALC).grade(WRONG_SUB)
    assert verdicts(result) == ["wrong", "passed"]
    assert "8 != 2" in result.cases[0].message
