"""The `student` fixture in a user's own pytest."""

import pytest

from tests.suites import SuiteCourse
from tests.support import need_program, write

SOURCE = """
    import unittest
    class Empty(IndexError): pass
    class Stack:
        def __init__(self): self.items = []
        def push(self, thing): self.items.append(thing)
        def all(self): return self.items
        def drain(self, items): items.clear()
        def pop(self): raise Empty("nothing")
        def __len__(self): return len(self.items)
        def __iter__(self): return iter(self.items)
    def skip(): raise unittest.SkipTest
    def same(stack): return stack
    def apply(function): return function(2)
    """
API = """
    Stack()
    Stack.push(item: int) -> None
    Stack.all() -> list[int]
    Stack.drain(items: list[int]) -> None
    same(stack: Stack) -> Stack
    skip() -> None
    absent() -> None
    """


@pytest.fixture
def pytest_output(course, capsys, monkeypatch):
    """A function that runs tests in the course's assignment with a nested pytest, and returns what that prints."""

    def run(tests):
        file = write(course.folder, {f"{course.root.name}.py": tests}) / f"{course.root.name}.py"
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        pytest.main([str(file), "-p", "grader.pytest_plugin", "--import-mode=importlib", "--capture=sys"])
        return capsys.readouterr().out

    return run


def test_objects_are_proxies_and_declared_calls_are_as_api_says(course, pytest_output):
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
            assert student.same(stack) is stack
            with pytest.raises(IndexError, match="nothing"): stack.pop()
        def test_copies(student):
            items = [1]
            student.Stack().drain(items)
            assert items == [1]
        def test_skip(student): student.skip()
        def test_absent(student):
            with pytest.raises(Exception): student.absent()
        """
    output = pytest_output(tests)
    assert "2 failed, 2 passed" in output
    assert "`absent` is not defined" in output


def test_without_an_api_it_is_the_entry(course, pytest_output):
    SuiteCourse(course).define("def test_it(): pass", SOURCE)
    tests = """
        import pytest
        def test_it(student):
            assert student.apply(lambda n: n + 1) == 3
            with pytest.raises(student.Empty): student.Stack().pop()
        """
    assert "1 passed" in pytest_output(tests)


def test_a_java_submission_is_called_as_api_says(course, pytest_output):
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
    assert "1 passed" in pytest_output(tests)
