"""An accent may be part of its letter, or a character after it."""

from tests.support import verdicts, write

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


def test_source_and_inputs_keep_their_accents(course):
    tests = f"""
        - {{call: f, args: {{text: ""}}, returns: 5}}
        - {{call: f, args: {{text: {DECOMPOSED}}}, returns: 10}}
        """
    result = course.define("f(text: str) -> int", tests).grade(f"def f(text): return len(text + '{DECOMPOSED}')")
    assert verdicts(result) == ["passed", "passed"]


def test_printed_accents_equal_the_expected_ones_in_either_form(course):
    pairs = [(one, other) for one in (COMPOSED, DECOMPOSED) for other in (COMPOSED, DECOMPOSED)] + [("cafe", COMPOSED)]
    for number, (given, answer) in enumerate(pairs):
        write(course.folder, {f"data/{number}.in": given, f"data/{number}.ans": answer})
    course.define("", public="- {group: G, points: 5, inputs: data}")
    assert verdicts(course.grade("print(input())")) == ["passed"] * 4 + ["wrong"]


def test_a_dialogue_compares_accents_in_the_same_way(course):
    turns = f"[{{expect: {{contains: {DECOMPOSED}}}}}, {{expect: {{contains: {COMPOSED}!}}}}]"
    course.define("", f"- {{dialogue: {turns}}}")
    assert verdicts(course.grade(f"print('{COMPOSED} {DECOMPOSED}!')")) == ["passed"]


def test_rules_find_a_header_and_a_file_in_either_form(course):
    groups = [f"- {{group: {kind}, points: 1, rule: {{{kind}: {COMPOSED}}}}}" for kind in ("header", "files")]
    course.define(public="\n".join(groups))
    assert verdicts(course.grade({"main.py": f"# {DECOMPOSED}\nf = abs", DECOMPOSED: ""})) == ["passed", "passed"]


def test_a_doctest_compares_printed_accents_in_the_same_way(course):
    course.define("", f'- doctest: ">>> print(f())\\n{COMPOSED}"')
    assert verdicts(course.grade(f"def f(): return '{DECOMPOSED}'")) == ["passed"]
