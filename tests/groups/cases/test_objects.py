"""Objects, attributes and defaults, with real Python submissions."""

import pytest

from grader import AuthorError
from tests.support import Course, shared_grader, verdicts

LINK_API = """
    Link(first: int, rest: Link | None = None)
    Link.first: int
    Link.rest: Link | None
    chain(n: int) -> Link | None
    """
LINK = """
class Link:
    def __init__(self, first, rest=None):
        self.first = first
        self.rest = rest

def chain(n):
    head = None
    for value in range(n):
        head = Link(value, head)
    return head
"""


def by_oracle(course, n):
    return course.define(LINK_API, f"- {{call: chain, args: {{n: {n}}}, oracle: reference}}", reference=LINK)


@pytest.fixture(scope="module")
def grade_chain_of_3(tmp_path_factory):
    with shared_grader(by_oracle(Course(tmp_path_factory.mktemp("chain")), 3)) as grade:
        yield grade


@pytest.mark.parametrize("n", [0, 3, 3000])
def test_equal_objects_pass_however_long_the_chain(course, n):
    assert verdicts(by_oracle(course, n).grade(LINK)) == ["passed"]


@pytest.mark.parametrize(
    ("old", "new", "verdict", "message"),
    [
        ("Link(value,", "Link(value or -999,", "wrong", "result.rest.rest.first is -999, but it must be 0."),
        ("range(n)", "range(1, n)", "wrong", "result.rest.rest is None, but it must be an object of the class Link."),
        ("Link(value,", "Link(str(value),", "wrong", 'result.first is a str ("2"), but it must be of type int.'),
        ("return head", "head.rest.rest.rest = head; return head", "wrong", "result.rest.rest.rest is an object"),
        ("return head", "return [2, 1, 0]", "wrong", "The result is a list"),
        ("return head", "return object()", "crashed", "which has no attribute `first`. Define Link.first: int."),
        ("self.rest = rest", "pass\n    def rest(self): pass", "crashed", "`rest` is a method"),
        ("self.rest = rest", "pass\n    rest = property(lambda self: 1 / 0)", "crashed", "raised ZeroDivisionError"),
        ("self.rest = rest", "pass\n    rest = property(lambda self: Link(0))", "wrong", "far too large"),
    ],
)
def test_a_wrong_object_fails_and_the_attribute_is_named(grade_chain_of_3, monkeypatch, old, new, verdict, message):
    monkeypatch.setattr("grader.groups.cases.snapshots.MAX_OBJECTS", 500)
    (case,) = grade_chain_of_3(LINK.replace(old, new)).cases
    assert case.verdict == verdict
    assert message in case.message


def test_objects_in_a_circle_and_in_a_set_are_compared(course):
    api = LINK_API + "ring(n: int) -> Link\n    some(n: int) -> set[Link]"
    more = "def ring(n):\n    a = Link(1); a.rest = Link(n, a); return a\ndef some(n): return {Link(1), Link(n)}"
    tests = "- {call: ring, args: {n: 2}, oracle: reference}\n- {call: some, args: {n: 2}, oracle: reference}"
    course.define(api, tests, reference=LINK + more)
    assert verdicts(course.grade(LINK + more)) == ["passed", "passed"]
    wrong = course.grade(LINK + more.replace("Link(n", "Link(-n")).cases
    assert [case.verdict for case in wrong] == ["wrong", "wrong"]
    assert wrong[0].feedback.got == "Link(first=1, rest=Link(first=-2, rest=Link(…)))"


def test_a_checker_reads_the_attributes_of_results_and_arguments(course):
    checks = """
        def length(link):
            count = 0
            while link:
                count, link = count + 1, link.rest
            return count
        def one_longer(run):
            if length(run.returned) != length(run.args['rest']) + 1:
                return 'no'
        """
    steps = "[{call: chain, args: {n: 2000}, as: c}, {call: Link, args: {first: 0, rest: !ref c}, check: one_longer}]"
    course.define(LINK_API, f"- steps: {steps}", checks=checks)
    assert verdicts(course.grade(LINK)) == ["passed"]
    assert verdicts(course.grade(LINK.replace("= rest", "= None"))) == ["wrong"]


def test_what_a_function_does_to_an_object_is_seen(course):
    api = LINK_API + "bump(link: Link) -> None"
    tests = """
        - steps: [{call: chain, args: {n: 2}, as: c}, {call: bump, args: {link: !ref c}, oracle: reference}]
        - steps: [{call: chain, args: {n: 2}, as: c}, {call: bump, args: {link: !ref c}, unchanged: link}]
        """
    bump = "def bump(link): link.rest.first += 1"
    course.define(api, tests, reference=LINK + bump)
    assert verdicts(course.grade(LINK + bump)) == ["passed", "wrong"]
    assert verdicts(course.grade(LINK + "def bump(link): pass")) == ["wrong", "passed"]


def test_attributes_constants_defaults_and_refs_inside_arguments(course):
    api = """
        LIMIT: int
        Jar(capacity: int = 12, size: int = 0)
        Jar.size: int
        Jar.capacity: int
        Jar.full() -> Jar
        total(shelves: dict[str, list[Jar]], extra: list[int]) -> int
        """
    tests = """
        - {get: LIMIT, returns: 3}
        - steps: [{call: Jar, as: jar}, {get: jar.capacity, returns: 99}]
        - {call: Jar, args: {size: 2}, returns: {size: 2, capacity: 99}}
        - {call: Jar.full, returns: {size: 5}}
        - steps:
            - {call: Jar, args: {capacity: 9, size: 4}, as: a}
            - {get: LIMIT, as: n}
            - {call: total, args: {shelves: {top: [!ref a, !ref a]}, extra: [1, !ref n]}, returns: 12}
        """
    source = """
        LIMIT = 3
        class Jar:
            def __init__(self, capacity=99, size=0):
                self.capacity, self._size = capacity, size
            size = property(lambda self: self._size)
            full = classmethod(lambda cls: cls(5, 5))
        def total(shelves, extra): return sum(jar.size for jar in shelves['top']) + sum(extra)
        """
    assert [case.message for case in course.define(api, tests).grade(source).cases] == [""] * 5
    assert course.grade("").cases[0].feedback.reason == "`LIMIT` is not defined. Define LIMIT: int."


def test_a_generator_fills_refs_inside_arguments_and_may_leave_out_a_default(course):
    generators = "def some(rng, index): return {'x': 2, 'scale': 10} if index else {'x': 2}"
    tests = "- {call: f, args: {xs: [1, !ref x]}, generate: {using: some, count: 2}, oracle: reference}"
    source = "def f(xs, scale=1): return sum(xs) * scale"
    course.define("f(xs: list[int], scale: int = 1) -> int", tests, generators=generators, reference=source)
    assert [(case.name, case.verdict) for case in course.grade(source).cases] == [
        ("f([1, 2])", "passed"),
        ("f([1, 2], 10)", "passed"),
    ]


def test_a_named_tuple_is_an_object_or_a_tuple_as_declared(course):
    api = "Point(x: int, y: int)\nPoint.norm() -> int\npair() -> tuple[int, int]"
    tests = """
        - steps: [{call: Point, args: {x: 3, y: 4}, as: p}, {call: p.norm, returns: 7}]
        - {call: pair, returns: [1, 2]}
        """
    source = """
        from typing import NamedTuple
        class Point(NamedTuple):
            x: int
            y: int
            def norm(self): return abs(self.x) + abs(self.y)
        def pair(): return Point(1, 2)
        """
    assert course.define(api, tests).grade(source).score == 10


def test_methods_of_one_name_are_told_apart(course):
    api = "Tree()\nTree.size(n: int) -> int\nChain()\nChain.size(n: int) -> int"
    hidden = """
        - {group: Tree, points: 1, rule: {recursive: Tree.size}}
        - {group: Chain, points: 1, rule: {recursive: Chain.size}}
        - {group: Only Tree, points: 1, rule: {not_recursive: true, except_in: Tree.size}}
        - {group: Only Chain, points: 1, rule: {not_recursive: true, except_in: Chain.size}}
        """
    source = """
        class Tree:
            def size(self, n): return n and 1 + self.size(n - 1)
        class Chain:
            def size(self, n): return n
        """
    tests = "- steps: [{call: Tree, as: t}, {call: t.size, args: {n: 2}, returns: 99}]"
    result = course.define(api, tests, hidden=hidden).grade(source)
    assert verdicts(result) == ["wrong", "passed", "wrong", "passed", "wrong"]
    assert result.cases[0].feedback.trace[0].startswith("main.py line 2:")


def test_a_call_on_none_blames_the_call_that_returned_it(course):
    api = "Node()\nNode.next() -> Node | None\nNode.value() -> int"
    tests = "- steps: [{call: Node, as: a}, {call: a.next, as: b}, {call: b.value, returns: 2}]"
    source = "class Node:\n    def next(self): return None\n    def value(self): return 2"
    (case,) = course.define(api, tests).grade(source).cases
    assert case.feedback.reason == "`a.next()` gave None in place of an object, so there is no `b.value()`."
    assert case.feedback.trace[0].startswith("main.py line 2:")


def test_an_optional_object_without_attributes_is_an_error_only_if_the_reference_gives_one(course):
    api = "Link(first: int)\nchain(n: int) -> Link | None"
    course.define(api, "- {call: chain, args: {n: 0}, oracle: reference}", reference=LINK)
    assert course.grade(LINK).score == 10
    course.define(api, "- {call: chain, args: {n: 1}, oracle: reference}")
    with pytest.raises(AuthorError, match="declares none for `Link`"):
        course.grade(LINK)


def test_a_float_that_becomes_an_int_has_changed(course):
    course.define("f(xs: list[float]) -> None", "- {call: f, args: {xs: [1.0]}, unchanged: xs}")
    assert verdicts(course.grade("def f(xs): xs[0] = 1")) == ["wrong"]
