"""A failure shows the assertion that failed, and only the same failures are said to be the same."""

import pytest

from grader.judge.output import last_output
from grader.model.observation import StepOutcome
from grader.reports.causes import group_failures
from tests.support import need_program, need_system, write

NOISE = "".join(f"step {number}\n" for number in range(40))


def titles(result):
    return [failure.title for failure in group_failures(result)]


@pytest.mark.parametrize(
    "assertion",
    [
        "stack_test.cpp:9: Failure\nExpected equality of these values:\n  top()\n    Which is: 2\n  3",
        "not ok 3 - pop gives the last item",
        "test.c:4:test_pop:FAIL: Expected 3 Was 2",
        f"check: check.c:8: main: Assertion `{'size(list) == 2 && ' * 12}1' failed.",
    ],
)
def test_a_failed_assertion_is_shown_wherever_it_stands(assertion):
    shown = last_output(StepOutcome(stdout=f"suite one: 0 failed\n{NOISE}{assertion}\n{NOISE}the end"))
    assert assertion in shown
    assert shown.endswith("step 39\nthe end")
    assert len(shown.split("\n")) < 25


def test_a_c_drivers_last_words_are_shown_however_it_ends(course):
    need_system("linux")
    need_program("gcc")
    driver = r"""
        #include <assert.h>
        #include <stdio.h>
        #include <stdlib.h>
        int half(int n);
        int main(int count, char **words) {
            int got = half(8);
            if (*words[1] == 'a') assert(got == 4);
            printf("%s: half(8) is %d\n", *words[1] == 'z' ? "FAIL" : "oops", got);
            if (*words[1] == 'b') abort();
            return *words[1] == 's';
        }
        """
    source = r"""
        #include <stdio.h>
        int half(int n) { for (int i = 0; i < 30; i++) { puts("out"); fputs("err\n", stderr); } return 5; }
        """
    tests = "\n".join(f"- {{argv: [{way}], stdout: all good, exit_code: 0}}" for way in "absz")
    entry = "{c: {file: half.c, build: gcc -o check check.c half.c, run: ./check}}"
    write(course.define("", tests, "provided: support", entry=entry).folder, {"support/check.c": driver})
    first, *others = course.grade({"half.c": source}).cases
    assert "Assertion `got == 4' failed" in first.message
    assert ["half(8) is 5" in case.message for case in others] == [True] * 3


@pytest.mark.parametrize(
    ("source", "sizes"),
    [
        ("print('Welcome'); print(input())", [3]),
        ("print(input().upper())", [3]),
        ("print({'a': 'x', 'b': 'y'}.get(input(), 'c'))", [1, 1]),
        ("input(); raise SystemExit(1)", [1, 1, 1]),
        ("print('no list'); raise SystemExit(1)", [3]),
        ("print(int(input()))", [3]),
    ],
)
def test_a_programs_failures_are_merged_only_if_they_are_the_same(course, source, sizes):
    expected = "Hello\\n" if "Welcome" in source else ""
    course.define("", "\n".join(f'- {{stdin: {word}, stdout: "{expected}{word}"}}' for word in "abc"))
    assert [len(failure.cases) for failure in group_failures(course.grade(source))] == sizes


def test_one_causes_many_failures_neither_hide_another_nor_fill_the_page(course):
    course.define("", "\n".join(f"- {{stdin: '{number}', stdout: '{number}'}}" for number in range(15)))
    result = course.grade("number = int(input())\nif number < 14: print(-1 - number)")
    found = group_failures(result)
    assert found[1].cases[0].feedback.reason == "There is nothing in the output."
    assert [len(failure.cases) for failure in found] == [1] * 11 + [4]
    assert found[-1].title == "G: 4 cases fail, such as this one"


@pytest.mark.parametrize(("body", "title"), [("n", "fail, such as this one"), ("str(n)", "fail the same way")])
def test_a_functions_wrong_values_are_not_called_the_same(course, body, title):
    course.define(tests="- {call: f, args: {n: 1}, returns: 2}\n- {call: f, args: {n: 2}, returns: 4}")
    assert titles(course.grade(f"def f(n): return {body}")) == [f"G: 2 cases {title}"]
