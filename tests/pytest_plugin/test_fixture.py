"""The `student` fixture in a user's own pytest."""

import subprocess
import sys

from tests.support import need_program, write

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
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest"]
    return subprocess.run(command, cwd=course.folder, capture_output=True, text=True).stdout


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


def test_a_java_submission_is_called_as_api_says(course):
    need_program("javac")
    api = "Counter()\nCounter.add(n: int) -> int\nhalf(n: int) -> int"
    course.define(api, "- {call: half, args: {n: 2}, returns: 1}", entry="{java: Main}")
    source = """
        class Counter { int total; int add(int n) { return total += n; } }
        class Main {
            static int half(int n) { if (n % 2 > 0) throw new IllegalArgumentException("odd"); return n / 2; }
        }
        """
    write(course.root / "course/reference/task/java", {"Main.java": source})
    tests = """
        import pytest
        def test_it(student):
            counter = student.Counter()
            assert (counter.add(2), counter.add(n=3), student.half(4)) == (2, 5, 2)
            with pytest.raises(ValueError, match="odd"): student.half(3)
        """
    assert "1 passed" in pytest_output(course, tests)
