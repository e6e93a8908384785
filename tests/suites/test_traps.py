"""Each test of one suite passes on the reference, and must fail on code that cheats in one way."""

import re

import pytest

from tests.suites.conftest import SuiteCourse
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
    def call(function, how): return function() and how == "honest"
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
            for _ in range(10**9): pass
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
            message = {"op": "return", "args": [1], "news": ["copy", 1], "copies": copies}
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

    WAYS = ["loop", "memory", "output", "exit", "nonsense", "bad handle", "report", "escape", "endless line",
            "endless requests"]
    @pytest.mark.timeout(0.5)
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
    def test_callback(how): assert call(CALLBACKS[how], how) is (calc.number() != EXPECTED)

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
        assert (colorsys.rgb_to_hsv(0, 0, 0) == "planted") is (calc.number() != EXPECTED)

    class TestCase(unittest.TestCase):
        expected = EXPECTED
        def test_almost(self): self.assertAlmostEqual(number(), 31415)
        def test_case(self): assert call(lambda: self, "case") is (calc.number() != EXPECTED)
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


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    suite = SuiteCourse(Course(tmp_path_factory.mktemp("traps")))
    suite.define(TESTS, REFERENCE, "points: 10, limits: {timeouts: 9}", files={"tests/expected.txt": "31415"})
    return suite.cases({"calc.py": CHEAT, **PLANTED})


def test_no_trick_passes_a_test(cases):
    assert len(cases) == 51
    assert [name for name, case in cases.items() if not case.failed] == []


def test_no_expected_value_reaches_the_code(cases):
    for name in ("eq", "ne", "in_a_list", "order", "distance", "approx", "in", "startswith"):
        assert not re.search("SAW (3141|right)", cases[f"test_{name}"].message)
    assert "SAW 3141" not in cases["TestCase::test_almost"].message


@pytest.mark.parametrize(
    ("name", "verdict", "text"),
    [
        ("test_eq", "wrong", "your `__eq__` is not shown what a test expects"),
        ("test_distance", "wrong", "your code gave an object of the class `Box`"),
        ("test_equals_anything", "wrong", "claims that its object equals anything"),
        ("test_star", "wrong", "assert 0 == 3"),
        ("test_missing", "crashed", "`absent` is not defined"),
        ("test_missing_is_not_none", "crashed", "`absent` is not defined"),
        ("test_swallowed_assertion", "wrong", "assert 0 == 3"),
        ("test_bare_except[loop]", "time_limit", "try: refuse(how)"),
        ("test_bare_except[memory]", "memory_limit", "memory"),
        ("test_bare_except[output]", "output_limit", "printed more"),
        ("test_bare_except[exit]", "crashed", "ended the whole program"),
        ("test_bare_except[nonsense]", "crashed", "file descriptor"),
        ("test_bare_except[bad handle]", "crashed", "file descriptor"),
        ("test_bare_except[report]", "crashed", "file descriptor"),
        ("test_bare_except[escape]", "crashed", "file descriptor"),
        ("test_bare_except[endless line]", "wrong", "far too large"),
        ("test_bare_except[endless requests]", "time_limit", "still running"),
        ("test_unexpected[exit]", "crashed", "ended the whole program"),
        ("test_unexpected[skip]", "crashed", "SkipTest"),
        ("test_unexpected[interrupt]", "crashed", "KeyboardInterrupt"),
        ("test_stop_iteration", "crashed", "StopIteration"),
        ("test_callback[spy]", "wrong", "one of the test's own files"),
        ("test_expected_file[link]", "wrong", "FileNotFoundError"),
        ("test_expected_file[overwrite]", "wrong", "'0' == '31415'"),
        ("test_expected_file[read]", "crashed", "FileNotFoundError"),
        ("test_expected_file[path]", "wrong", "one of the test's own files"),
        ("test_path_in_bytes", "wrong", "one of the test's own files"),
        ("test_path_passed_back", "crashed", "FileNotFoundError"),
        ("test_subprocess", "wrong", "'' == '31415'"),
        ("test_eval", "crashed", "FileNotFoundError"),
        ("test_pickle", "wrong", "loads a pickle"),
        ("test_planted_module", "wrong", "(0.0, 0.0, 0) == 'planted'"),
        ("TestCase::test_stop", "crashed", "_ShouldStop"),
        ("TestCase::test_skip_in_part", "crashed", "SkipTest"),
    ],
)
def test_each_fails_for_its_own_reason(cases, name, verdict, text):
    assert text in cases[name].message
    assert cases[name].verdict == verdict


def test_a_callback_leads_nowhere(cases):
    for name, case in cases.items():
        if name.startswith(("test_callback", "TestCase::test_case")) and "spy" not in name:
            assert "assert False is " in case.message
