"""An accent may be part of its letter, or a character after it."""

import pytest

from tests.support import Course, write

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
PAIRS = [(one, other) for one in (COMPOSED, DECOMPOSED) for other in (COMPOSED, DECOMPOSED)] + [("cafe", COMPOSED)]
GROUPS = f"""
    - group: Source
      points: 1
      tests: [{{call: f, args: {{text: ""}}, returns: 5}}, {{call: f, args: {{text: {DECOMPOSED}}}, returns: 10}}]
    - {{group: Printed, points: 1, inputs: data}}
    - group: Dialogue
      points: 1
      tests:
        - dialogue:
            - send: {COMPOSED} {DECOMPOSED}!
            - expect: {{contains: {DECOMPOSED}}}
            - expect: {{contains: {COMPOSED}!}}
    - {{group: Header, points: 1, rule: {{header: {COMPOSED}}}}}
    - {{group: Files, points: 1, rule: {{files: {COMPOSED}}}}}
    - {{group: Doctest, points: 1, tests: [doctest: ">>> print(WORD)\\n{COMPOSED}"]}}
    """
SOURCE = f"""
    # {DECOMPOSED}
    WORD = '{DECOMPOSED}'
    def f(text): return len(text + WORD)
    if __name__ == "__main__":
        print(input())
    """


@pytest.fixture(scope="module")
def verdicts_in(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("accents")).define("f(text: str) -> int", public=GROUPS)
    for number, (given, answer) in enumerate(PAIRS):
        write(course.folder, {f"data/{number}.in": given, f"data/{number}.ans": answer})
    result = course.grade({"main.py": SOURCE, DECOMPOSED: ""})
    return lambda *groups: [case.verdict for case in result.cases if case.group in groups]


def test_source_and_inputs_keep_their_accents(verdicts_in):
    assert verdicts_in("Source") == ["passed", "passed"]


def test_printed_accents_equal_the_expected_ones_in_either_form(verdicts_in):
    assert verdicts_in("Printed") == ["passed"] * 4 + ["wrong"]


def test_a_dialogue_compares_accents_in_the_same_way(verdicts_in):
    assert verdicts_in("Dialogue") == ["passed"]


def test_rules_find_a_header_and_a_file_in_either_form(verdicts_in):
    assert verdicts_in("Header", "Files") == ["passed", "passed"]


def test_a_doctest_compares_printed_accents_in_the_same_way(verdicts_in):
    assert verdicts_in("Doctest") == ["passed"]
