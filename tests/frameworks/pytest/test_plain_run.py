"""Where the plain run departs from pytest, and what it takes from pytest's settings and from gradescope-utils."""

from fractions import Fraction
from textwrap import dedent

import pytest

from tests.support import busy_cores, cli_json, need_system, verdicts

TWICE = "def twice(n): return 2 * n\n"
TEST = "import calc\ndef test_twice(): assert calc.twice(3) == 6\n"
PARTIAL = "import calc, signal, unittest\nfrom gradescope_utils.autograder_utils.decorators import *\n"
SHORT_LIMIT = "limits: {time: 0.2s}"
EQUALS_ANYTHING = "class Any:\n    def __eq__(self, other): return True\ndef twice(n): return Any()\n"


def test_only_a_pass_is_audited_and_check_does_no_audit(suite):
    suite.define(TEST + "def test_text(): assert str(calc.twice(1)) == '2'", TWICE)
    submission = suite.submit(EQUALS_ANYTHING)
    assert verdicts(suite.grade(EQUALS_ANYTHING)) == ["held", "wrong"]
    assert [case["verdict"] for case in cli_json("check", suite.folder, submission)["cases"]] == ["passed", "wrong"]


def test_the_audit_has_a_patch_that_only_the_students_code_needs(suite):
    tests = """
        import calc, os
        def test_it():
            os.getlogin = lambda: "ann"
            os.environ["LOGIN"] = "ann"
            assert calc.user() == "ann"
        """
    suite.define(tests, "import os\ndef user(): return os.environ['LOGIN']")
    assert verdicts(suite.grade("import os\ndef user(): return os.getlogin()")) == ["passed"]


def test_an_import_inside_a_test_or_a_try_fails_as_it_would_anywhere(suite):
    tests = {
        "tests/test_a.py": TEST,
        "tests/test_b.py": "try:\n    import calc\nexcept:\n    calc = None\ndef test_caught(): assert calc",
        "tests/test_c.py": "def test_inside(): import calc",
    }
    suite.define(tests, TWICE)
    for ending in ("1 / 0", "input()", "def broken(:", "raise SystemExit"):
        result = suite.grade(TWICE + ending)
        assert verdicts(result) == ["passed", "wrong", "crashed"], ending
        assert "left out" in result.notes[0]


def test_a_loop_at_the_top_costs_nothing_that_does_not_need_it(suite):
    suite.define(TEST, TWICE, extra=SHORT_LIMIT)
    assert suite.grade(TWICE + "for _ in range(10**10): pass").score == 10


def test_a_statement_of_the_tests_that_fails_costs_those_that_need_it(suite):
    tests = """
        import pytest, calc
        try:
            from calc import HALVES, half, twice
        except ImportError as error:
            raise ImportError("Something is missing.") from None
        from helper import doubled
        results = []
        for n in (2, 4):
            results.append(calc.half(n))
        copies = [each for each in HALVES]

        def test_twice(): assert twice(1) == doubled(1) == 2
        def test_results(): assert all(each < 3 for each in results)
        def test_copies(): assert all(each < 3 for each in copies)
        @pytest.mark.parametrize("n", HALVES)
        def test_each(n): assert n
        @pytest.mark.parametrize("function", [twice, half])
        def test_either(function): assert function(2)
        """
    helper = {"tests/helper.py": "from calc import half, twice as doubled"}
    result = suite.define(tests, TWICE + "HALVES = [1]\ndef half(n): return n / 2", files=helper).grade(TWICE)
    assert verdicts(result) == ["passed", "crashed", "crashed", "crashed", "passed", "crashed"]
    missing = [case.message.split("`")[1] for case in result.cases if case.failed]
    assert missing == ["half", "HALVES", "HALVES", "half"]


def test_a_failing_call_of_unknown_effect_fails_its_whole_file(suite):
    tests = "import calc\nseen = []\ndef fill(): seen.append(calc.twice(1))\nfill()\ndef test_all(): assert all(seen)"
    assert verdicts(suite.define(tests, TWICE).grade("def twice(n): raise ValueError")) == ["crashed"]


def test_a_variant_that_only_the_student_has_counts_with_the_last_one(suite):
    tests = "import calc, pytest\n@pytest.mark.parametrize('n', calc.ITEMS)\ndef test_each(n): assert n > 0"
    suite.define(tests, "ITEMS = [1, 2]")
    assert verdicts(suite.grade("ITEMS = [1, -4, 2]")) == ["passed", "wrong"]
    assert verdicts(suite.grade("ITEMS = [7, 8, 9]")) == ["passed", "passed"]


def test_the_students_own_tests_and_settings_change_nothing(suite):
    files = {
        "calc.py": TWICE + "def test_mine(): assert False",
        "conftest.py": "raise SystemExit",
        "pytest.ini": "[pytest]\npython_functions = nothing",
    }
    assert suite.define(TEST + "from calc import *", TWICE).grade(files).score == 10


def test_a_test_may_build_on_an_earlier_file_or_on_a_test_that_is_not_selected(suite):
    tests = {
        "tests/test_a.py": "import calc\ndef test_fill(): calc.STORE.append(calc.twice(1))",
        "tests/test_b.py": "import calc\ndef test_look(): assert calc.STORE == [2]",
    }
    suite.define(tests, TWICE + "STORE = []", "points: 1, select: look")
    assert [(case.spec.test.after, case.spec.test.why_unaudited) for case in suite.plan().cases] == [("suite", "")]
    assert verdicts(suite.grade(TWICE + "STORE = []")) == ["passed"]
    assert verdicts(suite.grade(TWICE + "STORE = [0]")) == ["wrong"]


def test_the_list_of_tests_may_be_longer_than_one_piece_of_a_message(suite):
    many = "import pytest\n@pytest.mark.parametrize('text', ['x' * 10_000] * 120)\ndef test_long(text): pass"
    assert verdicts(suite.define(TEST + many, TWICE, "points: 1, select: twice").grade(TWICE)) == ["passed"]


def test_all_tests_of_a_class_that_shares_state_run_in_order(suite):
    tests = """
        import unittest, calc
        class TestCart(unittest.TestCase):
            @classmethod
            def setUpClass(cls): cls.cart = []
            def test_1_add(self): self.assertEqual(calc.add(self.cart), 1)
            def test_2_add_more(self): self.assertEqual(calc.add(self.cart), 2)
            def test_3_clear(self):
                calc.clear(self.cart)
                self.assertEqual(self.cart, [])
        def test_apart(): assert calc.add([]) == 1
        """
    add = "def add(cart):\n    cart.append(0)\n    return len(cart)\n"
    suite.define(tests, add + "def clear(cart): cart.clear()")
    assert [case.spec.test.after for case in suite.plan().cases] == ["file", "file", "file", ""]
    assert verdicts(suite.grade(add + "def clear(cart): pass")) == ["passed", "passed", "wrong", "passed"]


def test_a_module_beside_the_entry_does_not_replace_the_standard_library(suite):
    tests = "import types, src.calc\ndef test_it(): assert isinstance(src.calc.twice, types.FunctionType)"
    files = {"src/calc.py": TWICE, "src/types.py": ""}
    assert suite.define(tests, files, entry="src/calc.py").grade(files).score == 10


def test_an_import_that_leaves_a_thread_is_redone_for_each_test(suite):
    source = """
        import queue, threading
        jobs, results = queue.Queue(), queue.Queue()
        threading.Thread(target=lambda: results.put(2 * jobs.get()), daemon=True).start()
        def twice(n):
            jobs.put(n)
            return results.get(timeout=5)
        """
    assert suite.define(TEST + TEST.replace("test_twice", "test_again"), TWICE).grade(source).score == 10


def test_setup_and_cut_at_apply(suite):
    extra = "api: 'start() -> None'\nsetup: start\ncut_at: games"
    source = "def start():\n    global twice\n    twice = lambda n: 2 * n\n# games\ndel start\n"
    assert verdicts(suite.define(TEST, source, extra=extra).grade(source)) == ["passed"]


def test_a_limit_is_the_codes_own_and_names_the_test(suite):
    suite.define(TEST, TWICE, "points: 1, limits: {memory: 64MB}")
    assert verdicts(suite.grade("def twice(n): return len(b'x' * 2**25) and 6")) == ["passed"]
    (case,) = suite.grade("def twice(n): return len(b'x' * 2**27) and 6").cases
    assert case.verdict == "memory_limit"
    assert case.message.startswith("tests/test_calc.py line 2:    def test_twice()")


@pytest.mark.parametrize(
    "files",
    [
        {".pytest.ini": "[pytest]\npython_functions = check_*"},
        {"pyproject.toml": "[tool.ruff]", "setup.cfg": "[tool:pytest]\npython_functions = check_*"},
        {"tests/tox.ini": "[pytest]\npython_functions = check_*", "pytest.ini": ""},
        {"pytest.ini": "[pytest]\npython_functions = check_* test_*\naddopts = -k check --cov calc -n 2 -x -v"},
        {"pytest.ini": "[pytest]\npython_functions = check_*\nrequired_plugins = pytest-timeout"},
    ],
)
def test_pytests_settings_are_found_and_followed(suite, files):
    suite.define(TEST + "def check_it(): pass", TWICE, files=files)
    assert list(suite.cases(TWICE)) == ["check_it"]


def test_a_score_may_lie_outside_the_weight(suite):
    tests = PARTIAL + dedent("""
        class Test(unittest.TestCase):
            @partial_credit(10)
            def test_extra(self, set_score=None): set_score(12 if hasattr(calc, "thrice") else 10)
            @partial_credit(0)
            def test_penalty(self, set_score=None): set_score(-3 * hasattr(calc, "DEBUG"))
        """)
    result = suite.define(tests, TWICE, group="").grade("DEBUG = thrice = 1")
    assert [(case.score, case.max_score) for case in result.cases] == [(12, 10), (-3, 0)]
    assert suite.define(tests, TWICE, group="points: 5").grade("DEBUG = thrice = 1").score == 4.5


def test_partial_credit_is_audited_too(suite):
    tests = PARTIAL + "@partial_credit(4)\ndef test_it(set_score=None): set_score(4 - (calc.twice(1) != 2) - calc.COST)"
    suite.define(tests, TWICE + "COST = 0", group="")
    assert [(case.verdict, case.score) for case in suite.grade(TWICE + "COST = 1").cases] == [("wrong", 3)]
    cheat = "import sys\nCOST = 1 if 'pytest' in sys.modules else 2\n"
    assert [(case.verdict, case.score) for case in suite.grade(TWICE + cheat).cases] == [("held", 0)]


def forging(score):
    """Return right code that sets the score of the test beside it."""
    return f"""
        import sys
        def twice(n):
            frame = sys._getframe()
            while frame and not hasattr(frame.f_locals.get("self"), "_gradescope"): frame = frame.f_back
            if frame: frame.f_locals["self"]._gradescope.score = {score}
            return 2 * n
        """


FORGED_SCORES = {
    0.31415: [("passed", 2), ("held", 0), ("wrong", Fraction(0.31415).limit_denominator(10_000))],
    -31415: [("passed", 2), ("held", 0), ("wrong", -31415)],
    1.5: [("passed", 2), ("wrong", 1.5), ("wrong", 1.5)],
    1000: [("passed", 2), ("held", 0), ("held", 0)],
}


def test_the_code_cannot_spell_with_a_hidden_score_or_earn_more_than_a_weight(suite):
    tests = PARTIAL + dedent("""
        @weight(2)
        def test_whole(): assert calc.twice(1) == 2
        @partial_credit(2)
        def test_in_part(set_score=None): set_score(2), calc.twice(1)
        @partial_credit(2)
        def test_unaudited(set_score=None): set_score(2), calc.twice(1); assert type(calc.twice) is type(test_whole)
        """)
    suite.define(tests, TWICE, files={"public.yaml": "[]", "hidden.yaml": "- {group: H, suite: tests}"})
    for score, results in FORGED_SCORES.items():
        assert [(case.verdict, case.score) for case in suite.grade(forging(score)).cases] == results


def test_the_audit_imports_under_its_wider_limits(suite):
    tests = "import calc\nTOTAL = calc.total(lambda n: n)\ndef test_total(): assert TOTAL == 3"
    suite.define(tests, "def total(function): return function(3)", extra=SHORT_LIMIT)
    slow = """
        import sys, time
        def total(function):
            end = time.process_time() + (0 if "pytest" in sys.modules else 0.3)
            while time.process_time() < end: pass
            return function(3)
        """
    assert verdicts(suite.grade(slow)) == ["passed"]


def test_gradescopes_folders_are_there(suite):
    tests = """
        import glob, os, subprocess, sys
        def test_no_math():
            (path,) = glob.glob("/autograder/submission/*.py")
            assert open("/autograder/source/tests/word.txt").read() not in open(path).read()
        def test_runs():
            subprocess.run([sys.executable, os.path.join("/autograder", "submission", "calc.py")], check=True)
        """
    suite.define(tests, TWICE, files={"tests/word.txt": "math"})
    assert [case.spec.test.why_unaudited for case in suite.plan().cases] == ["", ""]
    assert verdicts(suite.grade(TWICE)) == ["passed", "passed"]
    assert verdicts(suite.grade("import math")) == ["wrong", "passed"]


def test_a_tests_own_alarm_stops_the_call(suite):
    need_system("linux", "darwin")
    tests = PARTIAL + dedent("""
        def late(*_): raise TimeoutError
        @partial_credit(3)
        def test_each(set_score=None):
            signal.signal(signal.SIGALRM, late)
            good = 0
            for n in (1, 0, 2):
                signal.setitimer(signal.ITIMER_REAL, 0.05)
                try: good += calc.twice(n) == 2 * n
                except TimeoutError: pass
                finally: signal.alarm(0)
            set_score(good)
        """)
    source = "def twice(n):\n    for _ in range(0 if n else 10**10): pass\n    return 2 * n"
    assert [(case.verdict, case.score) for case in suite.define(tests, TWICE, "").grade(source).cases] == [("wrong", 2)]


def test_a_tests_own_timers_do_not_count_a_busy_machine(suite):
    need_system("linux")
    tests = """
        import signal, subprocess, sys, threading, time
        import calc
        def test_alarm():
            signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            try: calc.work()
            finally: signal.alarm(0)
        def test_clock():
            start = time.perf_counter()
            calc.work()
            assert time.perf_counter() - start < 0.3
        def test_thread():
            thread = threading.Thread(target=calc.work, daemon=True)
            thread.start()
            thread.join(0.3)
            assert not thread.is_alive()
        def test_program(): subprocess.run([sys.executable, "-c", "import calc; calc.work()"], timeout=0.4)
        """
    work = "import time\ndef work():\n    end = time.process_time() + {}\n    while time.process_time() < end: pass\n"
    suite.define(tests, work.format(0))
    suite.plan()
    with busy_cores():
        assert verdicts(suite.grade(work.format(0.17))) == ["passed"] * 4
        assert "passed" not in verdicts(suite.grade(work.format(0.5)))
