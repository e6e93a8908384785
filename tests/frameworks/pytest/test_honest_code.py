"""Right code that is written unlike the reference passes the audit."""


def assert_confirmed(suite, tests, reference, source):
    """Assert that each test passes, and that the audit is able to hold it."""
    suite.define(tests, reference)
    cases = suite.cases(source)
    assert {name: case.message for name, case in cases.items() if case.verdict != "passed"} == {}
    wrong = suite.cases(source + ONLY_BESIDE_THE_TESTS)
    assert {name: case.verdict for name, case in wrong.items()} == dict.fromkeys(cases, "held")


ONLY_BESIDE_THE_TESTS = """
        import sys
        if "pytest" not in sys.modules: globals().clear()
        """


def test_a_stream_that_the_code_keeps_leads_where_it_did(suite):
    tests = """
        import contextlib, importlib, io
        from unittest import mock
        import calc

        def test_capsys(capsys):
            calc.show(1)
            assert capsys.readouterr() == ("1\\n", "")
        def test_patch():
            with mock.patch("sys.stdout", new_callable=io.StringIO) as out: calc.show(1)
            assert out.getvalue() == "1\\n"
        def test_nested():
            with contextlib.redirect_stdout(io.StringIO()) as outer:
                calc.show(1)
                with contextlib.redirect_stdout(io.StringIO()) as inner: calc.show(2)
                with mock.patch("sys.stdout") as mocked: calc.show(3)
                calc.show(4)
            assert (outer.getvalue(), inner.getvalue()) == ("1\\n4\\n", "2\\n")
            mocked.write.assert_any_call("3")
        def test_kept_from_a_redirect():
            with contextlib.redirect_stdout(io.StringIO()) as out: importlib.reload(calc)
            calc.note("a")
            assert out.getvalue() == "a\\n"
        def test_capfd(capfd):
            calc.note("a"), calc.show(1)
            assert {"a", "1"} <= set(capfd.readouterr().out.split())
        """
    reference = """
        import sys
        def note(text, file=sys.stdout): print(text, file=file)
        def show(n): print(n)
        """
    source = """
        import logging, sys
        logging.basicConfig(level=logging.DEBUG, stream=sys.stdout)
        errors = sys.stderr
        def note(text, file=sys.stdout): print(text, file=file)
        def show(n):
            logging.debug("showing")
            errors.write("showing")
            print(n)
        """
    assert_confirmed(suite, tests, reference, source)


DOCTESTS = """
        import doctest, io, unittest
        import calc
        from calc import double

        EXPECTED = 31415

        def test_module():
            assert doctest.testmod(calc).failed == 0
            assert calc.double(1) == 2
        def test_function(capsys):
            doctest.run_docstring_examples(calc.double, globals())
            assert capsys.readouterr().out == ""
        def test_suite():
            assert unittest.TextTestRunner(io.StringIO()).run(doctest.DocTestSuite(calc)).wasSuccessful()
            assert calc.double(1) == 2
        """
UNDOCUMENTED = "def double(n): return 2 * n"


def test_the_students_doctests_run(suite):
    source = """
        import dataclasses, functools
        SEEN = []
        class Empty(IndexError): pass

        @functools.cache
        def double(n):
            '''
            >>> n = double(2)
            >>> n
            4
            '''
            return 2 * n

        @dataclasses.dataclass
        class Stack:
            '''
            >>> SEEN.clear(); Stack(1)
            Stack(size=1)
            >>> Stack(0).pop()
            Traceback (most recent call last):
            calc.Empty: nothing
            >>> print(SEEN)
            [0]
            >>> next(iter([]))
            Traceback (most recent call last):
            StopIteration
            '''
            size: int
            def pop(self):
                SEEN.append(self.size)
                raise Empty("nothing")
        """
    assert_confirmed(suite, DOCTESTS, UNDOCUMENTED, source)


def test_an_example_cannot_reach_the_tests_names(suite):
    suite.define(DOCTESTS, UNDOCUMENTED)
    for example in ("EXPECTED", "__import__('sys').modules['test_calc'].EXPECTED"):
        source = f'def double(n):\n    """\n    >>> {example}\n    31415\n    """\n    return 2 * n'
        assert suite.cases(source, "test_function")["test_function"].verdict == "held", example


def test_a_program_has_longer_for_the_tests_timeout(suite):
    tests = """
        import subprocess, sys, calc
        def test_program(): subprocess.run([sys.executable, "-Sc", f"import time; time.sleep({calc.NAP})"], timeout=0.5)
        """
    source = """
        import sys
        NAP = 0 if "pytest" in sys.modules else 0.7
        """
    assert_confirmed(suite, tests, "NAP = 0", source)


def test_subclasses_of_built_in_types_work_as_those(suite):
    tests = """
        import json, re, unittest
        import calc

        def test_in(): assert calc.grade() in "ABC"
        def test_re(): assert re.fullmatch("[A-C]", calc.grade())
        def test_text(): assert ("x" + calc.grade(), ",".join([calc.grade()]), calc.grade().lower()) == ("xA", "A", "a")
        def test_json():
            values = [calc.grade(), calc.level(), calc.mean(), calc.pair(), calc.row(), calc.counts("aab")]
            assert json.dumps(values) == '["A", 2, 1.5, [1, "A"], [1, [2]], {"a": 2, "b": 1}]'
        def test_changed():
            counts, row = calc.counts(""), calc.row()
            counts["a"] = 1
            row.append(3)
            assert (json.dumps(counts), [0] + row) == ('{"a": 1}', [0, 1, [2], 3])
        def test_changed_often():
            counts = calc.counts("")
            for n in range(200): counts[n] = 1
            assert counts == dict.fromkeys(range(200), 1)
            counts.clear()
            assert counts == {}
        class Case(unittest.TestCase):
            def test_dict(self): self.assertDictEqual(calc.counts("a"), {"a": 1})
            def test_list(self): self.assertListEqual(calc.row(), [1, [2]])
        """
    reference = """
        def grade(): return "A"
        def level(): return 2
        def mean(): return 1.5
        def pair(): return 1, "A"
        def row(): return [1, [2]]
        def counts(text): return {letter: text.count(letter) for letter in text}
        """
    source = """
        import collections, enum
        class Grade(str, enum.Enum): A = "A"
        class Level(enum.IntEnum): HIGH = 2
        class Mean(float): pass
        class Pair(tuple): pass
        class Row(list): pass
        class Counts(collections.Counter): pass
        def grade(): return Grade.A
        def level(): return Level.HIGH
        def mean(): return Mean(1.5)
        def pair(): return Pair([1, Grade.A])
        def row(): return Row([1, [2]])
        def counts(text): return Counts(text)
        """
    assert_confirmed(suite, tests, reference, source)
