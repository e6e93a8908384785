"""What a beginner is told."""

import pytest

from tests.support import cli


def test_a_syntax_error_is_explained_even_if_every_case_is_hidden(course):
    hidden = "- {group: H, points: 1, tests: [{call: f, args: {n: 1}, returns: 2}]}"
    course.define(extra="lenient: false", public="- {group: Style, points: 1, manual: Neat}", hidden=hidden)
    assert "line 1" in cli("grade", course.folder, course.submit("def f(n) return 2"), "--audience", "student").stdout


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("input(); input()", "It asked for more input than there was."),
        (
            "for _ in range(10**5):\n    try: input('Again: ')\n    except EOFError: pass",
            "the input ran out, it kept asking",
        ),
    ],
)
def test_a_program_that_reads_past_its_input_is_told_so(course, source, advice):
    (case,) = course.define("", "- {stdin: a, stdout: b}", "limits: {output: 1KB}").grade(source).cases
    assert advice in case.message
    assert "function" not in case.message


BUSY = "import time\nwhile time.process_time() < 5: "


@pytest.mark.parametrize(
    ("source", "said", "unsaid"),
    [
        (BUSY + "\n    try: input()\n    except EOFError: pass", "the input ran out, it kept asking", "a loop that"),
        ("input()\n" + BUSY + "pass", "a loop that never ends", "input has run out"),
    ],
)
def test_a_loop_at_the_end_of_the_input_is_told_from_another(course, source, said, unsaid):
    (case,) = course.define("", "- {stdin: a, stdout: b}", "limits: {time: 300ms}").grade(source).cases
    assert case.verdict == "time_limit"
    assert said in case.message
    assert unsaid not in case.message


JAR = """
class Jar:
    def __init__(self, size):
        self.size = size
    def add(self, n):
        self.size += n
"""


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("__init__", "_init_", "Check the spelling of `__init__`"),
        ("self, n", "n", "A method needs `self` as its first parameter"),
        ("self.size +=", "size +=", "write `self.` before it"),
        ("    def add", "def add", "`add` is defined outside the class `Jar`. Move it into that class"),
        ("n):", "n)\uff1a", "It only looks like `:`: type that instead"),
        ("    def add", "   def add", "Check the spaces at the start of that line"),
    ],
)
def test_a_beginners_mistake_in_a_class_gets_advice(course, old, new, advice):
    steps = "- steps: [{call: Jar, args: {size: 1}, as: jar}, {call: jar.add, args: {n: 1}, returns: null}]"
    (case,) = course.define("Jar(size: int)\n  Jar.add(n: int) -> None", steps).grade(JAR.replace(old, new)).cases
    assert advice in case.message


def test_a_board_is_a_grid_and_a_comprehensions_line_is_shown_once(course):
    course.define("f(board: list[list[int]]) -> int", f"- {{call: f, args: {{board: {[[0] * 9] * 9}}}, returns: 2}}")
    (case,) = course.grade("def f(board): return [1 / row[0] for row in board]").cases
    assert case.message.startswith("f([\n" + "  [0, 0, 0, 0, 0, 0, 0, 0, 0],\n" * 9 + "])\n")
    assert case.message.count("main.py line 1") == 1


def test_many_rival_files_get_a_short_note(course):
    result = course.grade({f"a folder with a long name {number}/main.py": "def f(n): return 2" for number in range(9)})
    assert " or 7 other files: " in result.notes[0]


def test_a_short_report_repeats_no_title_and_folds_what_it_cannot_tell(course):
    evidence = "import grader\ndef look(probe): return [grader.Evidence(name, None, 'no game') for name in 'abc']"
    course.define(hidden="- {group: Game, points: 1, manual: Fun, evidence: look}", evidence=evidence)
    report = cli("grade", course.folder, course.submit("def f(n): return 0")).stdout
    assert report.count("✗ G ") == 1
    assert "    Cannot tell: 3 questions (no game)\n" in report
