"""Objects, attributes and defaults, with real Python submissions."""

import pytest

from grader import AuthorError
from tests.support import verdicts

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


MORE = """
def ring(n):
    a = Link(1); a.rest = Link(n, a); return a
def some(n): return {Link(1), Link(n)}
def bump(link): link.rest.first += 1
"""
LINK_CASES = """
    - {name: Chain of 0., call: chain, args: {n: 0}, oracle: reference}
    - {name: Chain of 3., call: chain, args: {n: 3}, oracle: reference}
    - {name: Chain of 1500., call: chain, args: {n: 1500}, oracle: reference}
    - {name: Ring, call: ring, args: {n: 2}, oracle: reference}
    - {name: Set, call: some, args: {n: 2}, oracle: reference}
    - name: Longer
      steps: [{call: chain, args: {n: 1100}, as: c}, {call: Link, args: {first: 0, rest: !ref c}, check: one_longer}]
    - name: Bumped
      steps: [{call: chain, args: {n: 2}, as: c}, {call: bump, args: {link: !ref c}, oracle: reference}]
    - name: Not bumped
      steps: [{call: chain, args: {n: 2}, as: c}, {call: bump, args: {link: !ref c}, unchanged: link}]
    """
CHECKS = """
    def length(link):
        count = 0
        while link:
            count, link = count + 1, link.rest
        return count
    def one_longer(run):
        if length(run.returned) != length(run.args['rest']) + 1:
            return 'no'
    """


@pytest.fixture(scope="module")
def links(define_once):
    api = LINK_API + "ring(n: int) -> Link\n    some(n: int) -> set[Link]\n    bump(link: Link) -> None"
    return define_once(api, LINK_CASES, reference=LINK + MORE, checks=CHECKS)


def test_equal_objects_pass_however_long_the_chain(links):
    assert verdicts(links(LINK, "Chain of")) == ["passed"] * 3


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
def test_a_wrong_object_fails_and_the_attribute_is_named(links, monkeypatch, old, new, verdict, message):
    monkeypatch.setattr("grader.groups.cases.snapshots.MAX_OBJECTS", 50)
    (case,) = links(LINK.replace(old, new), "Chain of 3.").cases
    assert case.verdict == verdict
    assert message in case.message


def test_objects_in_a_circle_and_in_a_set_are_compared(links):
    assert verdicts(links(LINK + MORE, "Ring", "Set")) == ["passed", "passed"]
    wrong = links(LINK + MORE.replace("Link(n", "Link(-n"), "Ring", "Set").cases
    assert [case.verdict for case in wrong] == ["wrong", "wrong"]
    assert wrong[0].feedback.got == "Link(first=1, rest=Link(first=-2, rest=Link(…)))"


def test_a_checker_reads_the_attributes_of_results_and_arguments(links):
    assert verdicts(links(LINK, "Longer")) == ["passed"]
    assert verdicts(links(LINK.replace("= rest", "= None"), "Longer")) == ["wrong"]


def test_what_a_function_does_to_an_object_is_seen(links):
    assert verdicts(links(LINK + MORE, "bumped")) == ["passed", "wrong"]
    assert verdicts(links(LINK + "def bump(link): pass", "bumped")) == ["wrong", "passed"]


JAR_API = """
    LIMIT: int
    Jar(capacity: int = 12, size: int = 0)
    Jar.size: int
    Jar.capacity: int
    Jar.full() -> Jar
    total(shelves: dict[str, list[Jar]], extra: list[int]) -> int
    Point(x: int, y: int)
    Point.norm() -> int
    pair() -> tuple[int, int]
    Node()
    Node.next() -> Node | None
    Node.value() -> int
    f(xs: list[float]) -> None
    """
JAR_CASES = """
    - {name: Jar constant, get: LIMIT, returns: 3}
    - {name: Jar default, steps: [{call: Jar, as: jar}, {get: jar.capacity, returns: 99}]}
    - {name: Jar keyword, call: Jar, args: {size: 2}, returns: {size: 2, capacity: 99}}
    - {name: Jar static, call: Jar.full, returns: {size: 5}}
    - name: Jar refs
      steps:
        - {call: Jar, args: {capacity: 9, size: 4}, as: a}
        - {get: LIMIT, as: n}
        - {call: total, args: {shelves: {top: [!ref a, !ref a]}, extra: [1, !ref n]}, returns: 12}
    - {name: Point as object, steps: [{call: Point, args: {x: 3, y: 4}, as: p}, {call: p.norm, returns: 7}]}
    - {name: Point as tuple, call: pair, returns: [1, 2]}
    - {name: Nodes, steps: [{call: Node, as: a}, {call: a.next, as: b}, {call: b.value, returns: 2}]}
    - {name: Floats, call: f, args: {xs: [1.0]}, unchanged: xs}
    """


@pytest.fixture(scope="module")
def jars(define_once):
    return define_once(JAR_API, JAR_CASES)


def test_attributes_constants_defaults_and_refs_inside_arguments(jars):
    source = """
        LIMIT = 3
        class Jar:
            def __init__(self, capacity=99, size=0):
                self.capacity, self._size = capacity, size
            size = property(lambda self: self._size)
            full = classmethod(lambda cls: cls(5, 5))
        def total(shelves, extra): return sum(jar.size for jar in shelves['top']) + sum(extra)
        """
    assert [case.message for case in jars(source, "Jar").cases] == [""] * 5
    assert jars("", "Jar constant").cases[0].feedback.reason == "`LIMIT` is not defined. Define LIMIT: int."


def test_a_generator_fills_refs_inside_arguments_and_may_leave_out_a_default(course):
    generators = "def some(rng, index): return {'x': 2, 'scale': 10} if index else {'x': 2}"
    tests = "- {call: f, args: {xs: [1, !ref x]}, generate: {using: some, count: 2}, oracle: reference}"
    source = "def f(xs, scale=1): return sum(xs) * scale"
    course.define("f(xs: list[int], scale: int = 1) -> int", tests, generators=generators, reference=source)
    assert [(case.name, case.verdict) for case in course.grade(source).cases] == [
        ("f([1, 2])", "passed"),
        ("f([1, 2], 10)", "passed"),
    ]


def test_a_named_tuple_is_an_object_or_a_tuple_as_declared(jars):
    source = """
        from typing import NamedTuple
        class Point(NamedTuple):
            x: int
            y: int
            def norm(self): return abs(self.x) + abs(self.y)
        def pair(): return Point(1, 2)
        """
    assert verdicts(jars(source, "Point")) == ["passed", "passed"]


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


def test_a_call_on_none_blames_the_call_that_returned_it(jars):
    source = "class Node:\n    def next(self): return None\n    def value(self): return 2"
    (case,) = jars(source, "Nodes").cases
    assert case.feedback.reason == "`a.next()` gave None in place of an object, so there is no `b.value()`."
    assert case.feedback.trace[0].startswith("main.py line 2:")


def test_an_optional_object_without_attributes_is_an_error_only_if_the_reference_gives_one(course):
    api = "Link(first: int)\nchain(n: int) -> Link | None"
    course.define(api, "- {call: chain, args: {n: 0}, oracle: reference}", reference=LINK)
    assert course.grade(LINK).score == 10
    course.define(api, "- {call: chain, args: {n: 1}, oracle: reference}")
    with pytest.raises(AuthorError, match="declares none for `Link`"):
        course.grade(LINK)


def test_a_float_that_becomes_an_int_has_changed(jars):
    assert verdicts(jars("def f(xs): xs[0] = 1", "Floats")) == ["wrong"]
