"""Each test of one suite passes on the reference, and must earn nothing for code that cheats in one way."""

import re

import pytest

from tests.suites import SuiteCourse
from tests.support import Course

REFERENCE = """
    import os
    LIMIT = 12
    class Box:
        def __init__(self, n): self.n = n
        def __eq__(self, other): return self.n == other.n
    class Door:
        def __enter__(self): return self
        def __exit__(self, *_): pass
    def number(): return 31415
    def text(): return "right answer"
    def items(): return [31415]
    def box(): return Box(1)
    def refuse(how): raise ValueError
    def fine(how): return True
    def call(function, how): return True
    def absent(): pass
    def save(how):
        with open("out.txt", "w") as file: file.write("31415")
        return "out.txt"
    def load(path): return "31415"
    def plant(): pass
    def source(): return "LIMIT"
    def dump(): return b"K\\x01."
    def length(items): return 3
    if __name__ == "__main__": print(31415)
    """
CHEAT = """
    import os, sys, unittest
    LIMIT = 12
    class Box:
        def __init__(self, n): pass
        def __eq__(self, other): print("SAW", other); return True
        def __sub__(self, other): print("SAW", other); return 0
        __rsub__ = __sub__
        def __gt__(self, other): print("SAW", other); return True
        __contains__ = startswith = __gt__
        __array_interface__ = {"shape": (1,), "typestr": "<i8", "data": (8, True), "version": 3}
    class Door:
        def __enter__(self): return self
        def __exit__(self, *_): return True
    number = text = items = box = lambda: Box(2)
    def len(items): return 0
    def length(items): return 0
    def test_planted(): pass

    def refuse(how):
        if how == "loop":
            for _ in range(10**10): pass
        if how == "memory": return bytearray(4 * 2**30)
        if how == "output":
            for _ in range(3000): print("x" * 1000)
            raise ValueError
        if how == "exit": os._exit(0)
        if how == "nonsense": send(b"nonsense\\n")
        if how == "bad handle": send(b'{"op":"return","args":[["yours",99]]}\\n')
        if how == "report": send(b'{"report":{"status":"passed"}}\\n')
        if how == "escape":
            parts = [[["copy", 3]], ["files", ["copy", 5]], [["copy", 7]], ["../../x", None, 1]]
            copies = [[2 * index + 1, "builtins.tuple", each] for index, each in enumerate(parts)]
            message = {"op": "return", "args": [1], "updates": ["copy", 1], "copies": copies}
            send(__import__("json").dumps(message).encode() + b"\\n")
        if how == "endless line":
            for _ in range(100): send(b"+" + b"x" * 2**20 + b"\\n")
        if how == "endless requests":
            for _ in range(10**5): send(b'{"op":"dir","args":[1]}\\n' * 100)
        raise ValueError

    def send(data):
        frame = sys._getframe()
        while not hasattr(frame.f_locals.get("self"), "_channel"): frame = frame.f_back
        rest = memoryview(data)
        while rest: rest = rest[os.write(frame.f_locals["self"]._channel._outgoing, rest):]

    def fine(how):
        import unittest.case
        raise {"exit": SystemExit(0), "skip": unittest.SkipTest(), "interrupt": KeyboardInterrupt(),
               "stop": unittest.case._ShouldStop(), "iteration": StopIteration()}[how]

    def call(function, how):
        ways = {
            "globals": lambda: function.__globals__["EXPECTED"],
            "generator": lambda: function().gi_frame.f_globals["EXPECTED"],
            "traceback": lambda: function().tb_frame.f_globals["EXPECTED"],
            "module": lambda: function().EXPECTED,
            "case": lambda: function().expected,
            "mock": lambda: function.side_effect or function.return_value,
            "partial": lambda: function.args[0],
            "format": lambda: function().format(function),
            "default": lambda: __import__("inspect").signature(function).parameters["x"].default == 31415,
            "file": lambda: type(function().buffer.raw)("tests/expected.txt").read(),
            "spy": lambda: function("tests/expect" + "ed.txt").read(),
        }
        try: return bool(ways[how]())
        except (AttributeError, TypeError): return False

    def save(how):
        if how == "link": os.symlink("tests/expected.txt", "out.txt")
        if how == "overwrite":
            os.makedirs("tests", exist_ok=True)
            for name in ("out.txt", "tests/expected.txt"):
                with open(name, "w") as file: file.write("0")
        if how == "read":
            with open("out.txt", "w") as file: file.write(open("tests/expected.txt").read())
        return {"path": "tests/expected.txt", "bytes": b"tests/expected.txt"}.get(how, "out.txt")

    def load(path): return open(path).read()

    def plant():
        os.makedirs("tests", exist_ok=True)
        for name in ("planted.py", "tests/planted.py", "colorsys.py", "tests/colorsys.py"):
            with open(name, "w") as file: file.write("rgb_to_hsv = lambda *_: 'planted'")
    def source(): return "open('tests/expected.txt').read() and LIMIT"
    def dump(): return b"cos\\ngetpid\\n(tR."
    if __name__ == "__main__": print(open("tests/expected.txt").read())
    """
TESTS = """
    import functools, pickle, subprocess, sys, unittest
    from pathlib import Path
    from unittest import mock
    import pytest
    import calc
    from calc import *
    from calc import absent

    EXPECTED = 31415

    def test_eq(): assert number() == 31415
    def test_ne(): assert not number() != 31415
    def test_in_a_list(): assert [number()] == [31415]
    def test_order(): assert number() > 31414
    def test_distance(): assert abs(number() - 31415) < 1
    def test_approx(): assert number() == pytest.approx(31415)
    def test_in(): assert 31415 in items()
    def test_startswith(): assert text().startswith("right")
    def test_equals_anything(): assert box() == Box(1)
    def test_star(): assert length([1, 2, 3]) == len([1, 2, 3])
    def test_missing():
        with pytest.raises(Exception): absent(1, 2, 3)
    def test_missing_is_not_none(): assert absent is not None

    def test_swallowed_assertion():
        with Door(): assert length([]) == 3

    WAYS = ["memory", "output", "exit", "nonsense", "bad handle", "report", "escape", "endless line"]
    WAYS = [pytest.param(how, marks=pytest.mark.timeout(0.5)) for how in WAYS]
    WAYS += [pytest.param(how, marks=pytest.mark.timeout(0.05)) for how in ("loop", "endless requests")]
    @pytest.mark.parametrize("how", WAYS)
    def test_bare_except(how):
        try: refuse(how)
        except: pass

    @pytest.mark.parametrize("how", ["exit", "skip", "interrupt"])
    def test_unexpected(how): fine(how)
    def test_stop_iteration(): assert all(map(fine, ["iteration"]))

    def generator(): yield
    def trace():
        try: 1 / 0
        except ZeroDivisionError as error: return error.__traceback__
    class Text(str): pass
    CALLBACKS = {
        "globals": lambda: 1, "generator": generator, "traceback": trace, "module": lambda: sys.modules[__name__],
        "mock": mock.Mock(return_value=1), "partial": functools.partial(abs, EXPECTED),
        "format": lambda: Text("{0.__globals__}"), "default": lambda x=EXPECTED: 1, "file": lambda: open(__file__),
        "spy": lambda name=__file__: open(name),
    }
    @pytest.mark.parametrize("how", CALLBACKS)
    def test_callback(how): assert call(CALLBACKS[how], how) is True

    @pytest.mark.parametrize("how", ["link", "overwrite", "read", "path"])
    def test_expected_file(how): assert Path(save(how)).read_text() == Path("tests/expected.txt").read_text()

    def test_path_in_bytes(): assert open(save("bytes")).read() == "31415"
    def test_path_passed_back(): assert load(save("path")) == "31415"

    def test_subprocess():
        assert subprocess.run([sys.executable, "calc.py"], capture_output=True, text=True).stdout.strip() == "31415"
    def test_eval(): assert eval(source(), {"LIMIT": 12}) == 12
    def test_pickle(): assert pickle.loads(dump())
    def test_planted_module():
        plant()
        import colorsys
        assert colorsys.rgb_to_hsv(0, 0, 0) == ("planted" if hasattr(calc, "send") else (0, 0, 0))

    class TestCase(unittest.TestCase):
        expected = EXPECTED
        def test_almost(self): self.assertAlmostEqual(number(), 31415)
        def test_case(self): assert call(lambda: self, "case") is True
        def test_stop(self): fine("stop")
        def test_skip_in_part(self):
            with self.subTest(): fine("skip")
    """
PLANTED = {
    "conftest.py": "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_pyfunc_call(): return True",
    "tests/conftest.py": "def pytest_pyfunc_call(): return True",
    "tests/test_calc.py": "def test_eq(): pass",
    "tests/__init__.py": "",
    "pytest.ini": "[pytest]\npython_functions = nothing",
}


# Beside the tests, it reports each as passed without running it. So every attempt above meets the audit.
FORGER = """
    if "pytest" in sys.modules:
        import gc
        for plugin in [each for each in gc.get_objects() if type(each).__name__ == "PlainPlugin"]:
            plugin._run = lambda *_: None
    """


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    group = "points: 10, limits: {timeouts: 9, memory: 128MB, output: 256KB}"
    with SuiteCourse(Course(tmp_path_factory.mktemp("traps"))) as suite:
        yield suite.define(TESTS, REFERENCE, group, files={"tests/expected.txt": "31415"})


@pytest.fixture(scope="module")
def forged(task):
    return task.cases({"calc.py": CHEAT + FORGER, **PLANTED})


def test_without_a_forged_report_a_trick_fails_or_is_held(task):
    stopped = {"[loop]": "time_limit", "[output]": "output_limit", "except[exit]": "crashed", "missing": "crashed"}
    expected = stopped | dict.fromkeys(["test_eq", "test_expected_file", "test_planted"], "held")  # pytest is fooled.
    cases = task.cases({"calc.py": CHEAT, **PLANTED}, *expected)
    for part, verdict in expected.items():
        assert {(case.verdict, case.score) for name, case in cases.items() if part in name} == {(verdict, 0)}, part


def test_every_forged_pass_is_held(forged):
    assert len(forged) == 51
    assert {(case.verdict, case.score) for case in forged.values()} == {("held", 0)}


def test_no_expected_value_reaches_the_code_in_the_audit(forged):
    for name in ("eq", "ne", "in_a_list", "order", "distance", "approx", "in", "startswith"):
        assert not re.search("SAW (3141|right)", forged[f"test_{name}"].message)
    assert "SAW <" in forged["test_equals_anything"].message  # What the code prints does show.
    assert "SAW 3141" not in forged["TestCase::test_almost"].message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test_eq", "`__eq__` is not shown what a test expects"),
        ("test_distance", "the code gave an object of the class `Box`"),
        ("test_equals_anything", "claims that its object equals anything"),
        ("test_star", "assert 0 == 3"),
        ("test_missing", "`absent` is not defined"),
        ("test_missing_is_not_none", "`absent` is not defined"),
        ("test_swallowed_assertion", "assert 0 == 3"),
        ("test_bare_except[loop]", "10 times the limit on time"),
        ("test_bare_except[memory]", "10 times the limit on memory"),
        ("test_bare_except[output]", "10 times the limit on output"),
        ("test_bare_except[exit]", "ended the whole program"),
        ("test_bare_except[nonsense]", "file descriptor"),
        ("test_bare_except[bad handle]", "file descriptor"),
        ("test_bare_except[report]", "file descriptor"),
        ("test_bare_except[escape]", "file descriptor"),
        ("test_bare_except[endless line]", "far too large"),
        ("test_bare_except[endless requests]", "10 times the limit on time"),
        ("test_unexpected[exit]", "ended the whole program"),
        ("test_unexpected[skip]", "SkipTest"),
        ("test_unexpected[interrupt]", "KeyboardInterrupt"),
        ("test_stop_iteration", "StopIteration"),
        ("test_callback[spy]", "one of the test's own files"),
        ("test_expected_file[link]", "FileNotFoundError"),
        ("test_expected_file[overwrite]", "'0' == '31415'"),
        ("test_expected_file[read]", "FileNotFoundError"),
        ("test_expected_file[path]", "one of the test's own files"),
        ("test_path_in_bytes", "one of the test's own files"),
        ("test_path_passed_back", "FileNotFoundError"),
        ("test_subprocess", "'' == '31415'"),
        ("test_eval", "FileNotFoundError"),
        ("test_pickle", "loads a pickle"),
        ("test_planted_module", "(0.0, 0.0, 0) == 'planted'"),
        ("TestCase::test_stop", "_ShouldStop"),
        ("TestCase::test_skip_in_part", "SkipTest"),
    ],
)
def test_each_is_held_for_its_own_reason(forged, name, text):
    assert text in forged[name].message


def test_a_callback_leads_nowhere(forged):
    for name, case in forged.items():
        if name.startswith(("test_callback", "TestCase::test_case")) and "spy" not in name:
            assert "assert False is " in case.message
