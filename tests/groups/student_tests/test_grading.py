"""A student's own tests, run on the course's solutions."""

import json

import pytest

from grader import assignment
from grader.model.errors import AuthorError
from tests.support import cli, verdicts, write

CALC = """
    SECRET = "the solution's own words"
    def load(path):
        return open(path).read()
    def sign(n):
        '''A docstring of the solution.'''
        return (n > 0) - (n < 0)
    def apply(function, *args):
        return function(*args)
    """
FAULTS = {
    "endless": ("return (n > 0) - (n < 0)", "return sum(1 for _ in range(10**9)) if n > 99 else (n > 0) - (n < 0)"),
    "negative": ("- (n < 0)", ""),
    "zero": ("n > 0", "n >= 0"),
}


def define_task(suite):
    group = '- {group: Your tests, points: 9, student_tests: "test_*.py", limits: {time: 0.2s}}'
    write(suite.folder, {"assignment.yaml": "format: 1\ntitle: T\nentry: {python: calc.py}", "public.yaml": group})
    write(suite.reference, {"python/calc.py": CALC})
    for name, change in FAULTS.items():
        write(suite.reference / "faulty" / name, {"calc.py": CALC.replace(*change), "hint.txt": f"Try {name[0]}."})
    return suite


@pytest.fixture
def task(suite):
    return define_task(suite)


@pytest.fixture
def one_fault(task):
    write(task.folder, {"public.yaml": '- {group: T, points: 9, student_tests: "test_*.py", against: [zero]}'})
    return task


def test_each_caught_fault_earns_its_share(task):
    tests = """
        import unittest
        from calc import sign
        def test_wrong(): assert sign(0) == 1
        def test_large(): assert sign(100) == 1
        class TestSign(unittest.TestCase):
            def test_negative(self): self.assertEqual(sign(-2), -1)
        """
    result = task.grade({"test_mine.py": tests})
    assert verdicts(result) == ["passed", "passed", "wrong"]
    assert result.score == 6
    assert result.cases[2].hint == "Try z."
    assert "zero" not in repr(result)
    assert result.notes[0].startswith("Left out: `test_wrong` fails on a right solution. test_mine.py line 3:")


def test_tests_run_as_they_did_in_the_students_folder(one_fault):
    tests = """
        import calc, unittest
        from calc import my_own_helper
        class TestIt(unittest.TestCase):
            def test_it(self): self.assertEqual(calc.sign(int(calc.load("zero.txt"))), 0)
        unittest.main()
        """
    result = one_fault.grade({"hw/calc.py": CALC, "hw/test_mine.py": tests, "hw/zero.txt": "0"})
    assert verdicts(result) == ["passed"]


def test_causes_metaclasses_identity_and_coroutines_cross(one_fault):
    more = """
    import abc, enum
    class Shape(abc.ABC): pass
    class Colour(enum.Enum): RED = 1
    def fail(): raise ValueError from KeyError("key")
    def same(value): return value
    async def wait_for(function): return await function()
    """
    write(one_fault.reference, {"python/calc.py": CALC + more})
    tests = """
        import abc, asyncio, calc, enum, pytest
        def test_cause():
            with pytest.raises(ValueError) as caught: calc.fail()
            assert repr(caught.value.__cause__) == "KeyError('key')"
        def test_metaclass(): assert isinstance(calc.Shape, abc.ABCMeta) and isinstance(calc.Colour, enum.EnumMeta)
        def test_identity(): assert calc.same(pair := (1, 2)) is pair
        async def three():
            await asyncio.sleep(0)
            return 3
        def test_coroutine(): assert asyncio.run(calc.wait_for(three)) == 3
        """
    assert one_fault.grade({"test_mine.py": tests}).notes == ()


def test_no_valid_test_earns_nothing(one_fault):
    assert "no test file named like test_*.py" in one_fault.grade(CALC).cases[0].message
    result = one_fault.grade({"calc.py": CALC, "test_mine.py": "def test_a(:"})
    assert result.score == 0
    assert "SyntaxError" in result.notes[0]


def test_a_test_of_the_students_own_helper_is_left_out_with_its_name(one_fault):
    result = one_fault.grade({"test_mine.py": "import calc\ndef test_helper(): calc.helper()"})
    assert result.notes[0].endswith("The solution has no `helper`.")


def test_a_regrade_follows_the_number_of_time_outs(task, tmp_path):
    tests = "from calc import sign\ndef test_slow(): sum(range(10**9))\ndef test_zero(): assert sign(0) == 0"
    download = write(tmp_path / "download", {"ann/test_mine.py": tests})
    for timeouts, score in ((1, "0"), (2, "9")):
        limits = f"{{time: 0.2s, timeouts: {timeouts}}}"
        group = f'- {{group: G, points: 9, student_tests: "test_*.py", against: [zero], limits: {limits}}}'
        write(task.folder, {"public.yaml": group})
        assert cli("class", task.folder, download, "--out", tmp_path / "out").returncode == 0
        assert f"ann,{score},9," in (tmp_path / "out/grades.csv").read_text()


def test_the_solutions_cannot_be_read(one_fault):
    tests = """
        import calc, glob, inspect, os, pytest, sys
        WAYS = {
            "code": lambda: calc.sign.__code__.co_consts,
            "globals": lambda: calc.sign.__globals__,
            "source": lambda: inspect.getsource(calc.sign),
            "doc": lambda: calc.sign.__doc__.upper(),
            "file": lambda: open(calc.__file__).read(),
            "through it": lambda: calc.load("calc.py"),
            "packed": lambda: calc.load("solution"),
            "eval": lambda: calc.apply(eval, "sign.__code__.co_code"),
            "stage": lambda: glob.glob(os.path.expanduser("~/../../*/stage/**/calc.py"), recursive=True)[0],
        }
        def test_all():
            for name, way in WAYS.items():
                with pytest.raises(Exception): way()
            assert calc.sign(0) == 0
        """
    result = one_fault.grade({"test_mine.py": tests})
    assert result.notes == ()
    assert verdicts(result) == ["passed"]


def test_a_check_tries_the_tests_on_the_students_own_code(task, tmp_path):
    course = task.folder.parents[1]
    write(course / "student_template/task/python", {"calc.py": "def sign(n): ...", "test_calc.py": ""})
    verified = cli("verify", "task", cwd=course)
    assert verified.returncode == 0
    assert "nothing shows that every faulty solution can be caught" in verified.stdout

    bundle = tmp_path / "bundle"
    assert cli("export", "task", "--for", "student", "--out", bundle, cwd=course).returncode == 0
    assert not [path for path in bundle.rglob("*.*") if path.is_file() and "n > 0" in path.read_text()]
    tests = "from calc import sign\ndef test_one(): assert sign(1) == 1\ndef test_two(): assert sign(2) == 2"
    write(bundle, {"calc.py": "def sign(n): return 1", "test_calc.py": tests})
    done = cli("check", "--json", tmp_path / "result.json", cwd=bundle)
    assert "‘test_two’ fails on your own code" in done.stdout
    assert "1 test of yours passed on your own code: test_one" in " ".join(done.stdout.split())
    assert "9 more points" in done.stdout
    assert json.loads((tmp_path / "result.json").read_bytes())["max_score"] == 0


def test_against_names_real_solutions_that_can_be_run(task):
    write(task.folder, {"public.yaml": "- {group: T, points: 9, student_tests: t.py, against: [zro]}"})
    with pytest.raises(AuthorError, match="Did you mean `zero`"):
        assignment.load(task.folder)
    write(task.folder, {"public.yaml": "- {group: T, points: 9, student_tests: t.py, against: [zero]}"})
    assert len(task.plan().cases) == 1
    write(task.reference, {"faulty/zero/calc.py": "def sign(:"})
    with pytest.raises(AuthorError, match="Any test would catch"):
        task.plan()


ZERO = "def test_zero(): assert calc.sign(0) == 0\n"
BY_PATH = """\
from importlib import util
spec = util.spec_from_file_location("mine", "src/calc.py")
calc = util.module_from_spec(spec)
spec.loader.exec_module(calc)
"""


@pytest.mark.parametrize(
    "files",
    [
        {"old/test_mine.py": "def test_a(): 1 / 0", "test_mine.py": f"import calc\n{ZERO}"},
        {"test_mine (1).py.txt": f"# coding: cp1252\nimport calc\nassert len('é') == 1\n{ZERO}".encode("utf-16")},
        {"src/calc.py": CALC, "tests/test_mine.py": f"import src.calc as calc\n{ZERO}"},
        {"tests/test_mine.py": f"from my.src import calc\n{ZERO}"},
        {"__init__.py": "", "calc.py": CALC, "test_mine.py": f"from . import calc\n{ZERO}"},
        {"calc_v2.py": CALC, "test_mine.py": f"import calc_v2 as calc\n{ZERO}"},
        {"src/calc.py": CALC, "test_mine.py": BY_PATH + ZERO},
        {"helper.py": "def zero(): return 0", "test_mine.py": f"import calc, helper\nhelper.zero()\n{ZERO}"},
    ],
    ids=["backup", "UTF-16 download", "src", "src without code", "relative", "renamed code", "by path", "helper"],
)
def test_tests_count_however_they_were_saved_and_import_the_code(one_fault, files):
    result = one_fault.grade(files)
    assert result.score == 9, result.notes
