"""Mistakes in the keys for objects, provided code and allowances are the author's, and are named."""

import pytest

from grader import assignment, engine
from tests.support import write

API = """
    Jar(capacity: int = 12, label: str = "#1")  # a comment
    Jar.size: int
    Jar.fill(n: int) -> None
    Lid()
    LIMIT: int
    lid() -> Lid | None
    jars(all: list[Jar]) -> dict[Jar, int]
    tools.Scale()
    Scale.unit: str
    tools.weigh(jar: Jar) -> float
    """


def test_api_is_read(course):
    api = assignment.load(course.define(API, "- {get: LIMIT, returns: 1}").folder).api
    assert str(api.functions["Jar"]) == "Jar(capacity: int = 12, label: str = '#1')"
    assert {name: str(type) for name, type in api.attributes_of("Jar").items()} == {"size": "int"}
    assert (api.functions["Scale"].module, api.attributes["Scale.unit"].module) == ("tools", "tools")
    assert api.functions["tools.weigh"].name == "weigh"


@pytest.mark.parametrize(
    ("case", "call"),
    [
        ("{call: Jar, oracle: reference}", "Jar()"),
        ("{call: Jar, args: {capacity: 3}, oracle: reference}", "Jar(3)"),
        ("{call: Jar, args: {label: x}, oracle: reference}", 'Jar(label="x")'),
        ("{call: tools.Scale, oracle: reference}", "tools.Scale()"),
        ("{get: Jar.size, returns: 1}", "Jar.size"),
    ],
)
def test_a_case_is_named_as_a_student_would_type_it(course, case, call):
    (planned,) = engine.make_plan(assignment.load(course.define(API, f"- {case}").folder)).cases
    assert planned.name == call


@pytest.mark.parametrize(
    ("case", "error"),
    [
        ("{call: Lid, oracle: reference}", "declares none for `Lid`"),
        ("{call: lid, returns: {size: 1}}", "declares none for `Lid`"),
        ("{call: jars, args: {all: []}, returns: {{size: 1}: 1}}", "its keys are objects"),
        ("{call: Jar, returns: {sise: 1}}", "Did you mean `size`?"),
        ("{call: Jar, returns: {}}", "at least one attribute"),
        ("{call: Jar, returns: 3}", "the attributes of a Jar"),
        ("{call: LIMIT, returns: 1}", "Write `get: LIMIT`"),
        ("{get: lid, returns: null}", "Write `call: lid`"),
        ("{get: LIMIT, args: {}, returns: 1}", "does not go with `get`"),
        ("{get: jar.size, returns: 1}", "No earlier step made `jar`"),
        ("{call: lid, message: x, stdout: ''}", "Add `raises`"),
        ("{call: lid, raises: E, message: {contains: a, regex: b}}", "exactly one of"),
        ("{call: lid, raises: E, message: {regex: '('}}", "not a regular expression"),
        ("{call: lid, raises: E, message: {contains: ''}}", "something to look for"),
        ("{call: lid, raises: E, message: {contains: a, tolerance: 1}}", "goes with `tokens`"),
        ("{call: lid, raises: E, message: {file: ../secret}}", "outside the assignment's folder"),
        ("{call: lid, raises: E, message: {file: absent.txt}}", "There is no file"),
        ("{call: lid, raises: E, hint: {slow: x}}", "Unknown kind of failure `slow`"),
        ("{call: jars, args: {all: [!ref a]}, stdout: ''}", "No earlier step has `as: a`"),
        ("steps: [{call: Lid, as: a}, {call: jars, args: {all: [!ref a]}, stdout: ''}]", "of type Lid"),
        ("steps: [{get: LIMIT, as: a}, {get: LIMIT, returns: !ref a}]", "only be used in an argument"),
        ("{call: Jar, unchanged: capacity}", "is not passed"),
    ],
)
def test_a_mistake_in_a_case(error_in, case, error):
    assert error in error_in(API, f"- {case}")


def test_a_language_without_keywords_can_leave_out_only_the_last_arguments(error_in):
    case = "- {call: Jar, args: {label: x}, stdout: ''}"
    assert "In java, only the last arguments" in error_in(API, case, entry="{python: main.py, java: Main}")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("Jar.size: int", "The class `Jar` is not declared"),
        ("LIMIT: itn", "Did you mean `int`?"),
        ("LIMIT: int = 3", "Write it like `Jar.size: int`"),
        ("f: int", "declared twice"),
        ("KEYS: Input", "is for a parameter"),
        ("g(*n: int) -> int", "leave out `*`"),
    ],
)
def test_a_mistake_in_api(error_in, line, error):
    assert error in error_in(f"f(n: int) -> int\n{line}")


@pytest.mark.parametrize(
    ("key", "error"),
    [
        ("provided: suport", "Did you mean `support`?"),
        ("provided: .", "a folder of its own"),
        ("provided: ../..", "outside the assignment's folder"),
        ("provided: whole", "would replace every student's own main.py"),
        ("allow: [{name: Slip, using: fix}]", "needs `name`, `cost` and `using`"),
        ("allow: [{name: Slip, cost: 1, using: fixx}]", "Did you mean `fix`?"),
        ("allow: [{name: Slip, cost: 1, using: two}]", "`two(step)`"),
        ("allow: [{name: g, cost: 1, using: fix}]", "is called `g` already"),
        (f"allow: [{'{name: A, cost: 1, using: fix}, ' * 7}]", "up to 6 allowances"),
    ],
)
def test_a_mistake_in_assignment_yaml(course, error_in, key, error):
    write(course.folder, {"support/node.py": "", "whole/main.py": ""})
    assert error in error_in(extra=key, checks="def fix(step): pass\ndef two(a, b): pass")
