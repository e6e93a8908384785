"""Each test's verdict is that of the framework itself, for right code and for code with a seeded change."""

import json
import os
import random
import re
import subprocess
import sys
from textwrap import dedent

from grader.languages.python.mutations import mutants
from tests.support import write

REFERENCE = dedent("""
    import abc, datetime, logging, warnings

    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self): ...
        def describe(self):
            return f"{type(self).__name__} of {self.area()}"

    class Square(Shape):
        def __init__(self, side):
            if side < 0:
                raise ValueError("negative side")
            self.side = side
        def area(self):
            return self.side * self.side
        def __eq__(self, other):
            return self.area() == (other.area() if isinstance(other, Shape) else other)

    class Till:
        def __init__(self):
            self.coins = []
        def add(self, coin):
            if coin > 100:
                logging.getLogger("till").warning("large coin")
            self.coins.append(coin)
        def total(self):
            return sum(self.coins)

    def evens(count):
        return (2 * n for n in range(count))

    def odds(count):
        return range(1, 2 * count, 2)

    def doubled(numbers):
        return [2 * n for n in numbers]

    def factorial(n):
        return 1 if n < 2 else n * factorial(n - 1)

    def largest(numbers):
        best = numbers[0]
        for n in numbers:
            if n > best:
                best = n
        return best

    def length(link):
        return 0 if link is None else 1 + length(link.rest)

    def age(born):
        return datetime.date.today().year - born

    def old_name():
        warnings.warn("use age", DeprecationWarning)
        return 1

    def counted(function):
        return lambda *args: function(*args) + 1

    def greet():
        print("Hello,", input("Name? "))
    """)
UNDER_PYTEST = {
    "tests/pytest.ini": "[pytest]\naddopts = -m 'not optional' --strict-markers\nmarkers = optional\n"
    "python_functions = test_* check_*\nfilterwarnings = error",
    "tests/conftest.py": """
        import pytest, calc
        @pytest.fixture(scope="module")
        def till(): return calc.Till()
        """,
    "tests/test_process.py": """
        import builtins, datetime, pickle, sys, tracemalloc, types
        from unittest import mock
        import pytest
        import calc

        def test_is_lazy():
            tracemalloc.start()
            first = next(iter(calc.evens(100_000)))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert (first, peak < 200_000) == (0, True)

        def test_is_recursive():
            calls = []
            sys.setprofile(lambda frame, event, _: calls.append((event, frame.f_code.co_name)))
            try: result = calc.factorial(4)
            finally: sys.setprofile(None)
            assert (result, calls.count(("call", "factorial")) > 1) == (24, True)

        def test_without_max():
            real, builtins.max = builtins.max, None
            try: result = calc.largest([1, 5, 2])
            finally: builtins.max = real
            assert result == 5

        def test_without_math():
            with mock.patch.dict(sys.modules, math=None): assert calc.factorial(3) == 6

        def test_assigned_date():
            class Frozen(datetime.date):
                today = classmethod(lambda cls: cls(2000, 1, 1))
            real, datetime.date = datetime.date, Frozen
            try: assert calc.age(1990) == 10
            finally: datetime.date = real

        def test_warns():
            with pytest.deprecated_call(): assert calc.old_name() == 1
        def test_does_not_warn(): assert list(calc.odds(2)) == [1, 3]
        def test_logs(caplog):
            calc.Till().add(100), calc.Till().add(101)
            assert caplog.messages == ["large coin"]
        def test_prints(capsys, monkeypatch, record_property):
            monkeypatch.setattr("builtins.input", lambda prompt: "Ann")
            calc.greet()
            assert capsys.readouterr().out == "Hello, Ann\\n"

        def test_generator(): assert type(calc.evens(1)) is types.GeneratorType
        def test_list_or_map(): assert type(calc.doubled([1])) in (list, map)
        def test_class(): assert calc.Square(1).__class__.__name__ == "Square"
        def test_equal(): assert calc.Square(2) == 4
        def test_unequal(): assert calc.Square(2) != "4"
        def test_pickle(): assert pickle.loads(pickle.dumps(calc.Square(3))).side == 3
        def test_subclass():
            class Dot(calc.Shape):
                def area(self): return 0
            assert Dot().describe() == "Dot of 0"
        def test_decorator():
            class Mine:
                @calc.counted
                def one(self): return 1
            assert Mine().one() == 2
        def test_own_objects():
            Link = types.SimpleNamespace
            assert calc.length(Link(rest=Link(rest=None))) == 2
        """,
    "tests/test_values.py": """
        import pytest
        from calc import Square, Till, doubled, factorial

        @pytest.mark.parametrize(("n", "wanted"), [(0, 1), (2, 2), (5, 120)])
        def test_factorial(n, wanted): assert factorial(n) == wanted
        def check_doubled(): assert list(doubled([1, 3])) == [2, 6]
        def test_refused():
            Square(0)
            with pytest.raises(ValueError, match="negative"): Square(-1)
        def test_total():
            till = Till()
            till.add(3)
            assert (till.total() == 3, till.total() > 2, till.coins) == (True, True, [3])
        @pytest.mark.optional
        def test_optional(): assert False

        def test_first_coin(till):
            till.add(2)
            assert till.total() == 2
        def test_second_coin(till):
            till.add(3)
            assert till.total() == 5
        """,
}
UNDER_UNITTEST = {
    "tests/test_story.py": """
        import doctest, unittest
        import calc

        def test_one(case, n, wanted):
            case.assertEqual(calc.factorial(n), wanted)

        class TestMixin:
            def test_area(self): self.assertEqual(calc.Square(self.side).area(), self.side**2)
        class Large(TestMixin, unittest.TestCase):
            side = 3

        class Story(unittest.TestCase):
            @classmethod
            def setUpClass(cls): cls.till = calc.Till()
            def test_1(self):
                self.till.add(2)
                self.assertEqual(self.till.total(), 2)
            def test_2(self):
                self.till.add(3)
                self.assertEqual(self.till.total(), 5)

        class Table(unittest.TestCase):
            def test_rows(self):
                for n, wanted in ((1, 1), (None, None), (3, 6)):
                    with self.subTest(n=n):
                        if n is None: self.skipTest("not this year")
                        test_one(self, n, wanted)

        class Dropped(unittest.TestCase):
            def test_never(self): self.fail()

        def load_tests(loader, tests, pattern):
            suite = unittest.TestSuite(map(loader.loadTestsFromTestCase, (Large, Story, Table)))
            for numbers in ([1, 2], [4, 3]):
                def check(numbers=numbers): assert calc.largest(numbers) == max(numbers)
                suite.addTest(unittest.FunctionTestCase(check))
            return suite
        """
}
# Each is right, and passes by the framework's own verdict, so none may be held.
OTHER_SOLUTIONS = {
    "map": ("return [2 * n for n in numbers]", "return map(lambda n: 2 * n, numbers)"),
    "own list": ("self.coins = []", "self.coins = __import__('collections').UserList()"),
    "own number": (
        "return sum(self.coins)",
        "return type('Sum', (), {'__float__': lambda _: float(sum(self.coins)), '__int__': lambda _: sum(self.coins),"
        " '__eq__': lambda a, b: int(a) == b, '__gt__': lambda a, b: int(a) > b})()",
    ),
    "descriptor": (
        "return lambda *args: function(*args) + 1",
        "return type('Counted', (), {'__get__': lambda _, instance, owner: lambda: function(instance) + 1})()",
    ),
    "marks": ("return 0 if link", "if link: link._seen = True; assert link._seen\n    return 0 if link"),
}
# Only a test that watches the process can tell these from right code.
WRONG_WAYS = {
    "eager": ("return (2 * n for n in range(count))", "return iter([2 * n for n in range(count)])"),
    "math": ("return 1 if n < 2 else n * factorial(n - 1)", "import math; return math.factorial(n)"),
    "max": ("best = numbers[0]", "best = max(numbers)"),
    "warns": ("def odds(count):", "def odds(count):\n    warnings.warn('soon gone')"),
    "equal": ("return self.area() == (other", "return isinstance(other, str) or self.area() == (other"),
}
RUN_UNITTEST = """
import json, unittest
class Result(unittest.TestResult):
    passed = []
    def startTest(self, test): self.before = len(self.failures + self.errors)
    def stopTest(self, test): self.passed.append(len(self.failures + self.errors) == self.before)
unittest.defaultTestLoader.discover("tests").run(Result())
print(json.dumps(Result.passed))
"""


def changed(changes):
    source = REFERENCE
    for old, new in changes.values():
        assert old in source
        source = source.replace(old, new)
    return source


def seeded_mutants(names):
    """Return three sources that have ten changes among them, to the functions that have one of these names."""
    lines = REFERENCE.split("\n")
    numbers = [number for number, line in enumerate(lines, 1) if re.search(f"def ({names})", line)]
    sources = [list(lines) for _ in range(3)]
    for index, mutant in enumerate(random.Random(1).sample(list(mutants(REFERENCE, numbers)), 10)):
        for number, (old, new) in enumerate(zip(lines, mutant.text.split("\n"), strict=True)):
            if new != old:
                sources[index % 3][number] = new
    return ["\n".join(source) for source in sources]


def passes_under_pytest(folder):
    command = [sys.executable, "-m", "pytest", "tests", "-v", "--tb=no"]
    variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=120).stdout
    return [verdict == "PASSED" for verdict in re.findall(r"^tests/\S+ (PASSED|FAILED|ERROR) ", output, re.MULTILINE)]


def passes_under_unittest(folder):
    return json.loads(subprocess.check_output([sys.executable, "-c", RUN_UNITTEST], cwd=folder, timeout=120))


def compare(suite, root, tests, passes_there, sources):
    """Assert that each source gets the framework's own verdicts. Return the names of the tests that each fails."""
    suite.define(tests, REFERENCE)
    failures = []
    for number, source in enumerate(sources):
        expected = passes_there(write(root / f"plain{number}", {**tests, "calc.py": source}))
        result = suite.grade(source)
        assert [case.message for case in result.cases if case.verdict == "held"] == []
        named = zip([case.name for case in result.cases], expected, strict=True)
        assert [(case.name, case.verdict == "passed") for case in result.cases] == list(named), source
        failures.append({case.name.partition("::")[2] or case.name for case in result.cases if case.failed})
    return failures


def test_right_code_passes_as_under_pytest(suite, tmp_path):
    sources = [REFERENCE, changed(OTHER_SOLUTIONS)]
    assert compare(suite, tmp_path, UNDER_PYTEST, passes_under_pytest, sources) == [set(), set()]


def test_a_test_that_watches_the_process_fails_as_under_pytest(suite, tmp_path):
    (failures,) = compare(suite, tmp_path, UNDER_PYTEST, passes_under_pytest, [changed(WRONG_WAYS)])
    watching = ("is_lazy", "generator", "is_recursive", "without_math", "without_max", "does_not_warn", "unequal")
    assert failures == {f"test_{name}" for name in watching}


def test_changed_code_has_pytests_verdicts(suite, tmp_path):
    assert all(compare(suite, tmp_path, UNDER_PYTEST, passes_under_pytest, seeded_mutants(".")))


def test_changed_code_has_unittests_verdicts(suite, tmp_path):
    sources = [REFERENCE, *seeded_mutants("area|total|fact|largest")]
    failures = compare(suite, tmp_path, UNDER_UNITTEST, passes_under_unittest, sources)
    assert list(map(bool, failures)) == [False, True, True, True]
