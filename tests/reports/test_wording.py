"""How a failure reads, in each report that a student gets."""

import re
from fractions import Fraction

import pytest

from grader.hosted.feedback import failures_text
from grader.model.errors import AuthorError
from grader.model.result import CaseResult, Feedback, Result, Verdict
from grader.reports import html, markup, terminal
from tests.support import need_program

REPORTS = pytest.mark.parametrize("render", [terminal.render, html.render, failures_text])


def failed(feedback, hint="", hidden=False):
    return CaseResult("G", "one", hidden, Verdict.WRONG, Fraction(0), Fraction(1), feedback, hint)


def result_of(*cases):
    return Result("a", "A", "ann", "python", "namespaces", cases)


def test_a_regex_is_shown_as_text_or_by_its_example(course):
    tests = """
        - {stdout: {regex: 'Sum: \\d+'}}
        - {stdout: {regex: '(\\d)\\1', example: "77"}}
        - {stdout: {regex: '(\\d)\\1'}}
        """
    assert [case.feedback.reason for case in course.define("", tests).grade("print(1)").cases] == [
        'The output must contain text like "Sum: ‹digits›".',
        'The output must contain text like "77".',
        "Nothing in the output fits the regular expression `(\\d)\\1`.",
    ]


def test_an_example_must_fit_its_regex(course):
    with pytest.raises(AuthorError, match="does not find this example"):
        course.define("", "- {stdout: {regex: a, example: b}}").grade("")


def test_arguments_are_shown_as_a_command_line(course):
    tests = """
        - {argv: ["42"], stdout: a}
        - {argv: [two words, ""], stdin: x, stdout: a}
        - {argv: ["-v"], dialogue: [{expect: a}]}
        """
    cases = course.define("", tests).grade("print(1)").cases
    assert [case.feedback.call for case in cases] == [
        "$ python3 main.py 42",
        "$ python3 main.py 'two words' ''\nwith input \"x\"",
        "$ python3 main.py -v\nwith what was typed in « »\n  | 1",
    ]
    assert cases[0].name == 'the program with argument "42"'


def test_the_failing_one_of_several_calls_is_marked(course):
    tests = """
        - steps: [{call: f, args: {n: 1}, returns: 2}, {call: f, args: {n: 2}, returns: 3}]
        - {call: f, args: {n: 2}, returns: 3}
        """
    cases = course.define(tests=tests).grade("def f(n): return 2").cases
    assert [case.feedback.call for case in cases] == ["f(1)\nf(2)    ← fails here", "f(2)"]


@REPORTS
def test_a_groups_hint_is_shown_once(render):
    cases = [failed(Feedback(reason, reason), "Mind the gap.", reason == "c") for reason in "abc"]
    assert render(result_of(*cases).for_student()).count("Mind the gap.") == 1


@REPORTS
def test_a_hint_that_repeats_the_reason_is_left_out(render):
    case = failed(Feedback("You wrote no tests.", "none"), "You wrote no tests.", hidden=True)
    assert render(result_of(case)).count("You wrote no tests.") == 1
    assert render(result_of(case).for_student()).count("You wrote no tests.") == 1


@REPORTS
def test_a_student_sees_neither_backticks_nor_the_isolation(render):
    case = failed(Feedback("`a<b` is not defined.", "m", advice="Define `a`."), "See `len`.")
    report = render(result_of(case).for_student())
    assert "`" not in report
    assert "namespaces" not in report
    assert ("<code>a&lt;b</code>" if render is html.render else "‘a<b’") in report


@pytest.mark.parametrize("render", [terminal.render, html.render])
def test_staff_see_the_isolation(render):
    assert "isolation: namespaces" in render(result_of())


@pytest.mark.parametrize(
    "text",
    [
        'Word 1 is "`a`".',
        "assert '`a`' == 1",
        "main.js line 2:    say(`a`)",
        "It differs:\n  expected  `a`",
        "undefined reference to `a' and `b'",
    ],
)
def test_backticks_in_quoted_data_stay(text):
    assert markup.backticks_to_quotes(text) == text


@pytest.mark.parametrize(
    ("program", "entry", "files"),
    [
        ("gcc", "{c: {build: gcc main.c, run: ./a.out}}", {"main.c": "int main(void) {\n  return x;\n}"}),
        ("javac", "{java: Main}", {"src/Main.java": "class Main {\n  int n = x;\n}"}),
        ("python3", "{python: main.py}\nlenient: false", {"main.py": "x = 1\nprint(x 2)\n"}),
    ],
)
def test_a_compile_error_links_to_its_line(course, program, entry, files):
    need_program(program)
    page = html.render(course.define("", "- {stdout: a}", entry=entry).grade(files).for_student())
    assert re.findall(r'href="#(line-[\d-]+)"', page) == ["line-0-2"]
    assert 'id="line-0-2"' in page


def test_a_function_that_was_left_out_links_to_its_syntax_error(course):
    page = html.render(course.grade("def f(n):\n    return n +* 1\n").for_student())
    assert 'href="#line-0-2"' in page
