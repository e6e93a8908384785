"""The `student` fixture in a user's own pytest."""

import subprocess
import sys

from tests.support import write

SOURCE = """
    import unittest
    class Empty(IndexError): pass
    class Stack:
        def __init__(self): self.items = []
        def push(self, thing): self.items.append(thing)
        def all(self): return self.items
        def pop(self): raise Empty("nothing")
        def __len__(self): return len(self.items)
        def __iter__(self): return iter(self.items)
    def skip(): raise unittest.SkipTest
    def apply(function): return function(2)
    """
API = "Stack()\nStack.push(item: int) -> None\nStack.all() -> list[int]\nskip() -> None\nabsent() -> None"


def pytest_output(course, tests):
    write(course.folder, {"test_it.py": tests})
    return subprocess.run([sys.executable, "-m", "pytest"], cwd=course.folder, capture_output=True, text=True).stdout


def test_objects_are_proxies_and_declared_calls_are_as_api_says(course):
    course.define(API, "- {call: skip, returns: null}", reference=SOURCE)
    tests = """
        import pytest
        def test_objects(student):
            stack = student.Stack()
            stack.push(item=1)
            before = stack.all()
            stack.push(2)
            assert (before, len(stack), list(stack), type(stack).__name__) == ([1], 2, [1, 2], "Stack")
            with pytest.raises(TypeError, match="must be of type int"): stack.push("a")
            with pytest.raises(IndexError, match="nothing"): stack.pop()
        def test_skip(student): student.skip()
        def test_absent(student):
            with pytest.raises(Exception): student.absent()
        """
    output = pytest_output(course, tests)
    assert "2 failed, 1 passed" in output
    assert "`absent` is not defined" in output


def test_without_an_api_it_is_the_entry(suite):
    suite.define("def test_it(): pass", SOURCE)
    tests = """
        import pytest
        def test_it(student):
            assert student.apply(lambda n: n + 1) == 3
            with pytest.raises(student.Empty): student.Stack().pop()
        """
    assert "2 passed" in pytest_output(suite.course, tests)
