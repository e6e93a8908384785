"""Code that depends on chance or on addresses gets the same result in every case, slot and run."""

import pytest

from tests.support import need_system

SETS = """
    class Node:
        def __init__(self, n):
            self.n = n

    def f(n):
        if n:
            return str([0] * n)  # Other work for the fork server in between.
        nodes = {Node(n) for n in range(300)}
        return repr(hash(tuple([node.n for node in nodes] + [n for n, _ in {(n, None) for n in range(50)}])))
    """


def answers(course, source, extra="", **options):
    tests = "- {call: f, args: {n: 0}, returns: '?'}\n- {call: f, args: {n: 900}, returns: '?'}\n" * 3
    result = course.define("f(n: int) -> str", tests, extra).grade(source, **options)
    assert {case.verdict for case in result.cases} == {"wrong"}, result.cases[0].message
    return {case.feedback.got for case in result.cases[::2]}


def test_sets_of_objects_have_one_order(course):
    need_system("linux")
    found = answers(course, SETS, slots=1) | answers(course, SETS, slots=3)
    for level in ("landlock", "basic"):
        found |= answers(course, SETS, level=level, slots=2)
    assert len(found) == 1


@pytest.mark.parametrize(
    ("imports", "first", "second"),
    [
        ("import random", "random.Random().random()", "random.Random().random()"),
        ("from random import seed, random", "seed() or random()", "seed() or random()"),
        ("import numpy", "numpy.random.rand()", "numpy.random.default_rng().random()"),
        ("import numpy", "numpy.random.seed() or numpy.random.rand()", "numpy.random.RandomState().rand()"),
    ],
)
def test_unseeded_generators_repeat_but_differ_from_each_other(course, imports, first, second):
    source = f"{imports}\ndef f(n):\n    a, b = {first}, {second}\n    assert a != b\n    return str(a + b)"
    assert len(answers(course, source, "packages: numpy" if "numpy" in imports else "", slots=2)) == 1


def test_forked_processes_get_generators_that_repeat_but_differ(course):
    need_system("linux", "darwin")
    source = """
        import os, random
        def draw():
            reader, writer = os.pipe()
            if not os.fork():
                os.write(writer, str(random.random()).encode())
                os._exit(0)
            return os.read(reader, 99).decode()
        def f(n):
            drawn = [draw(), draw(), str(random.random())]
            assert len(set(drawn)) == 3
            return " ".join(drawn)
        """
    assert len(answers(course, source, slots=2)) == 1
