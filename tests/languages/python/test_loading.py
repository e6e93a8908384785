import pytest

from tests.support import verdicts

GOOD = "def f(n):\n    return n + 1\n"
TWO = {"api": "f(n: int) -> int\ng() -> int", "tests": "- {call: f, args: {n: 1}, returns: 2}\n- {call: g, returns: 0}"}


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ("name = input()", "input() ran"),
        ("for _ in range(10**6):\n    try: input()\n    except: pass", "input() ran"),
        ("import sys; sys.exit(1)", "ended the program"),
        ("exit()", "ended the program"),
        ("import os; os._exit(0)", "ended the program"),
        ("assert 1 == 2", "AssertionError"),
        ("import cs112", "cs112"),
        ("from cs112 import *", "cs112"),
        ("for _ in range(10**9): pass", "did not finish"),
        ("import time; time.sleep(20)", "did not finish"),
        ("for _ in range(10**6): print('x' * 50)", "printed too much"),
        ("big = bytearray(2 * 2**30)", "memory"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
    ],
)
def test_a_failing_top_level_statement_is_left_out_with_a_note(course, statement, note):
    result = course.define(extra="limits: {time: 300ms, memory: 64MB}").grade(f"{statement}\n{GOOD}")
    assert result.score == 10
    (said,) = result.notes
    assert said.startswith("main.py line 1:")
    assert note in said


def test_one_missing_module_does_not_cost_the_others_on_its_line(course):
    assert course.grade("import cs112, math\ndef f(n): return math.isqrt(4)").score == 10


def test_a_helper_is_treated_as_leniently_as_the_entry(course):
    result = course.grade({"main.py": "from helper import f", "helper.py": f"input()\n{GOOD}"})
    assert result.score == 10
    assert result.notes[0].startswith("helper.py line 1")


def test_a_case_of_a_function_with_a_syntax_error_names_the_line(course):
    result = course.define(**TWO).grade(f"{GOOD}def g():\n    print 'zero'\n")
    assert verdicts(result) == ["passed", "crashed"]
    assert "`g` was left out: main.py line 4: this is Python 2 syntax" in result.cases[1].message


def test_a_syntax_error_in_a_class_costs_only_its_method(course):
    source = """
        class Main:
            @staticmethod
            def g():
                return (

            @staticmethod
            def f(n):
                return 2
        """
    assert verdicts(course.define(**TWO).grade(source)) == ["passed", "crashed"]


@pytest.mark.parametrize("fault", ["input()", "def g(:"])
def test_an_assignment_can_switch_leniency_off(course, fault):
    result = course.define(extra="lenient: false").grade(f"{GOOD}{fault}\n")
    assert verdicts(result) == ["not_built"]
    assert "main.py line 3" in result.cases[0].message


def test_a_program_runs_as_it_is(course):
    course.define(api="", tests='- {stdin: "Al\\n", stdout: "Hi Al"}')
    assert course.grade("print('Hi', input())").score == 10
    assert verdicts(course.grade("import cs112\nprint('Hi', input())")) == ["crashed"]
    assert "line 2" in course.grade("print('Hi', input())\ndef g(:").cases[0].message


def test_what_is_below_the_marker_is_cut(course):
    result = course.define(**TWO, extra="cut_at: ignore_rest").grade(
        f"{GOOD}#ignore_rest\nprint 1\ndef g(): return 0\n"
    )
    assert verdicts(result) == ["passed", "crashed"]
    assert "below the ignore_rest line" in result.cases[1].message
    assert not result.notes


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-16", "\r\n"), ("cp1252", "\r")])
def test_files_are_read_however_they_were_saved(course, encoding, line_end):
    course.define("f() -> str", "- {call: f, returns: “café”€}")
    files = {"main.py": "# coding: utf-8\nfrom words import f\n", "words.py": "def f():\n    return '“café”€'\n"}
    assert (
        course.grade({name: text.replace("\n", line_end).encode(encoding) for name, text in files.items()}).score == 10
    )


def test_a_comment_in_another_code_page_costs_nothing(course):
    assert course.grade({"main.py": f"# 二倍にする。\n{GOOD}".encode("shift_jis")}).score == 10


def test_helpers_cannot_shadow_the_harness(course):
    shadows = {
        f"{name}.py": "raise SystemExit" for name in ("json", "_json", "marshal", "os", "io", "harness", "traceback")
    }
    files = shadows | {"main.py": "import os, collections\nfrom tools.add import f", "tools/add.py": GOOD}
    assert course.grade(files | {"collections.py": "mine = 1"}).score == 10
    assert course.grade({"main.py": "from collections import f", "collections.py": GOOD}).score == 10


def test_a_student_can_read_their_own_data_file(course):
    assert course.grade({"main.py": "def f(n): return int(open('two.txt').read())", "two.txt": "2"}).score == 10


def test_randomness_and_hashing_are_the_same_every_time(course):
    source = "import random\ndef f(n): return hash('a') + random.getrandbits(60)"
    assert course.grade(source).cases[0].message == course.grade(source).cases[0].message


def test_slow_loading_does_not_use_up_a_quick_case(course):
    course.define(tests="- {call: f, args: {n: 1}, returns: 2, limits: {time: 100ms}}")
    assert course.grade(f"import time\nwhile time.process_time() < 0.25: pass\n{GOOD}").score == 10


def test_a_crash_of_the_interpreter_is_told_in_words(course):
    (case,) = course.grade("import ctypes\ndef f(n): ctypes.string_at(0)").cases
    assert case.verdict == "crashed"
    assert "memory that is not its own" in case.message


def test_a_traceback_has_only_the_students_frames(course):
    (case,) = course.grade("import json\ndef f(n):\n    return g()\ndef g():\n    return json.loads('')").cases
    assert case.feedback.trace == (
        "main.py line 3, in f:    return g()",
        "main.py line 5, in g:    return json.loads('')",
    )
    assert "/" not in case.message


def test_a_misspelt_function_and_wrong_parameters_are_pointed_out(course):
    course.define("isLegal(n: int) -> bool", "- {call: isLegal, args: {n: 1}, returns: true}")
    assert "You have `islegal`" in course.grade("def islegal(n): return True").cases[0].message
    assert "isLegal(n: int) -> bool" in course.grade("def isLegal(): return True").cases[0].message


@pytest.mark.parametrize(
    "source",
    [
        "import sys\ndef f(n): return len(sys.argv) + 1",
        "import os\nos.mkdir(os.path.dirname(__file__) + '/cache')\ndef f(n): return len(open(__file__).read(2))",
        "'ab'\n'other'\ndef f(n): return len(__doc__)",
        "def f(n):\n\xa0 \xa0 return 2",
        "# Write above the\n# ignore_rest line.\ndef f(n): return 2\n#ignore_rest\nf = 1",
    ],
)
def test_code_finds_what_it_would_at_home(course, source):
    result = course.define(extra="cut_at: ignore_rest").grade(source, level="basic")
    assert (result.score, result.notes) == (10, ())


def test_a_program_is_not_blamed_for_what_it_never_runs(course):
    course.define(api="", tests="- {stdin: a, stdout: a}")
    result = course.grade({"main.py": "def t():\n    import old\nprint(input())", "old.py": "print 1"})
    assert (result.score, result.notes) == (10, ())


READS_AT_IMPORT = "WORDS = open('words.txt').read().split()\ndef f(n): return len(WORDS)"
WITH_WORDS = "- {call: f, args: {n: 1}, files: {words.txt: a b c}, returns: 3}\n"


@pytest.mark.parametrize("extra", ["", "lenient: false"])
def test_a_module_may_read_a_cases_files_as_it_loads(course, extra):
    tests = WITH_WORDS + "- {call: f, args: {n: 1}, files: {words.txt: a}, returns: 1}"
    result = course.define(tests=tests, extra=extra).grade(READS_AT_IMPORT)
    assert (result.score, result.notes) == (10, ())


def test_a_statement_is_left_out_only_of_the_cases_in_which_it_fails(course):
    course.define(TWO["api"], WITH_WORDS + "- {call: g, returns: 0}")
    assert verdicts(course.grade(READS_AT_IMPORT + "\ndef g(): return 0\ninput()")) == ["passed", "passed"]


def test_loading_has_the_cases_memory_limit(course):
    course.define(
        tests="- {call: f, args: {n: 1}, returns: 2, limits: {memory: 256MB}}", extra="limits: {memory: 32MB}"
    )
    assert course.grade("TABLE = b'x' * (100 << 20)\ndef f(n): return len(TABLE[:2])").score == 10


def test_a_limit_is_charged_to_the_statement_that_passed_it(course):
    course.define(extra="limits: {output: 1KB}")
    result = course.grade("print('x' * 2000)\n" + "A = 1\n" * 50 + "def f(n): return n + A")
    assert result.score == 10
    assert [note.partition(":")[0] for note in result.notes] == ["main.py line 1"]


def test_a_note_does_not_quote_a_hidden_cases_files(course):
    hidden = "- {group: H, points: 1, tests: [{call: f, args: {n: 1}, files: {a.txt: swordfish}, returns: 2}]}"
    result = course.define(public="", hidden=hidden).grade(f"int(open('a.txt').read())\n{GOOD}")
    assert result.notes == ("main.py line 1: it failed while the file was loading, so that line was left out.",)


@pytest.mark.parametrize(
    "reading",
    [
        "open(0).read()",
        "b''.join(iter(lambda: os.read(0, 999), b''))",
        "open(sys.stdin.fileno(), closefd=False).read()",
        "open('/dev/stdin').read()",
        "sys.stdin.buffer.read()",
        "subprocess.check_output('cat')",
    ],
)
def test_a_calls_input_is_on_descriptor_0(course, reading):
    short, long = (f"{{call: f, stdin: {'x' * size}, returns: {size}}}" for size in (3, 100_000))
    course.define("f() -> int", f"- steps: [{short}, {short}]\n- {long}")
    assert verdicts(course.grade(f"import os, subprocess, sys\ndef f(): return len({reading})")) == ["passed"] * 2


@pytest.mark.parametrize(
    "reading",
    [
        "importlib.resources.files('tables').joinpath('two.txt').read_text()",
        "pkgutil.get_data('tables', 'two.txt')",
        "pkgutil.get_data(__name__, 'tables/two.txt')",
        "inspect.getsource(f).count('\\n') + 1",
    ],
)
def test_a_package_can_read_its_own_data(course, reading):
    source = f"import importlib.resources, inspect, pkgutil, tables\ndef f(n): return int({reading})\n"
    assert course.grade({"main.py": source, "tables/__init__.py": "", "tables/two.txt": "2"}).score == 10
