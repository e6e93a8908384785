"""Folders of inputs and answers."""

import tracemalloc

import pytest

from grader import assignment, engine
from grader.model.errors import AuthorError
from tests.support import verdicts, write

SUM = "import sys\nprint('Sum', sum(map(float, sys.stdin.buffer.read().decode('ascii').split(' '))))"


def define(course, files, group=""):
    course.define("", public=f"- {{group: G, points: 4, inputs: data{group}}}", checks=CHECKS)
    write(course.folder / "data", files)
    return course


CHECKS = """
    def starts_alike(run, reference):
        if run.stdout[:5] != reference.stdout[:5]:
            return f"Not for {run.stdin}."
    """


def test_each_pair_is_a_case_that_is_compared_as_kattis_does(course):
    files = {"10.in": "1 2", "10.ans": "SUM\r\n\r\n3.0", "2.in": "2 2\r\n".encode("utf-16"), "2.out": "sum 4.0"}
    result = define(course, files | {"more/a.in": b"\xef\xbb\xbf1 1\n", "more/a.ans": "sum 3"}).grade(SUM)
    assert [(case.name, case.failed) for case in result.cases] == [("2", False), ("10", False), ("more/a", True)]
    assert result.cases[2].message.startswith("the program with input data/more/a.in\n  | 1 1\nexpected  sum 3\n")


def test_match_and_check_change_how_an_output_is_judged(course):
    options = ["", "match: {tolerance: 0.01}", "match: {tolerance: 0.01, ignore_case: false}", "check: starts_alike"]
    groups = [f"- {{group: G{number}, points: 1, inputs: data, {each}}}" for number, each in enumerate(options)]
    course.define("", public="\n".join(groups), checks=CHECKS)
    write(course.folder / "data", {"1.in": "1 2", "1.ans": "sum 3.001"})
    result = course.grade(SUM)
    assert verdicts(result) == ["wrong", "passed", "wrong", "wrong"]
    assert ["Not for 1 2." in case.message for case in result.cases] == [False, False, False, True]


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"1.in": ""}, r"1\.in: It needs exactly one of 1\.ans"),
        ({"1.in": "", "1.ans": "", "2.ans": ""}, "no file 2.in"),
    ],
)
def test_a_file_without_its_partner_is_an_error(course, files, text):
    with pytest.raises(AuthorError, match=text):
        define(course, files).grade(SUM)


def test_large_files_are_not_held(course):
    """They are past the default limits on disk and output, too."""
    line = b"1234567_" * 150 + b"\n"
    define(course, {"1.in": line * 70_000, "1.ans": b"70000", "2.in": line * 2000, "2.ans": line * 2000 + b"x"})
    source = "import os, sys\nlarge = os.fstat(0).st_size > 10**7\n"
    source += "print(sum(1 for _ in sys.stdin.buffer) if large else sys.stdin.read() + 'y')"
    tracemalloc.start()
    try:
        result = course.grade(source)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert verdicts(result) == ["passed", "wrong"]
    assert 'Word 2001 of the output, on line 2001, is "y"' in result.cases[1].message
    assert peak < 30 * 2**20


def test_an_answer_cannot_be_among_the_files_that_code_reads(course):
    define(course, {"1.in": "", "1.ans": ""}).define(
        "", extra="files: data/1.ans", public="- {group: G, points: 1, inputs: data}"
    )
    with pytest.raises(AuthorError, match="is an answer"):
        engine.make_plan(assignment.load(course.folder))


@pytest.mark.parametrize(
    ("files", "group", "text"),
    [
        ({"1.yaml": "arg: [a]"}, "", r"1\.yaml.*Did you mean `args`"),
        ({"1.yaml": "output_validator_args: [loose]"}, "", "no argument `loose`"),
        ({}, ", requires: G", "no earlier group of `inputs` called `G`"),
    ],
)
def test_wrong_settings_are_errors(course, files, group, text):
    with pytest.raises(AuthorError, match=text):
        define(course, {"1.in": "", "1.ans": ""} | files, group).grade(SUM)
