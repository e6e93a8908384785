"""What `python -m unittest` does with a file, where pytest does otherwise."""

import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pytest


class TestModule(pytest.Module):
    """A test file whose `load_tests` function, if it has one, decides its unittest tests."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        """Yield the file's tests. If it has `load_tests`, its unittest tests are those which that function returns."""
        try:
            nodes = list(super().collect())
        except SystemExit as error:  # pytest would give up on the other files too.
            raise self.CollectError("It exits.") from error
        load_tests = vars(self.obj).get("load_tests")
        if not callable(load_tests):
            yield from nodes
            return

        classes = [node for node in nodes if isinstance(node, pytest.Class) and _is_test_case(node.obj)]
        yield from (node for node in nodes if node not in classes)
        items = {(node.obj, item.name): item for node in classes for item in node.collect()}
        loader = unittest.TestLoader()
        standard = unittest.TestSuite(loader.loadTestsFromTestCase(node.obj) for node in classes)
        names: Counter[str] = Counter()
        for test in _flatten(load_tests(loader, standard, "test*.py")):
            key = type(test), test._testMethodName
            # An instance with other attributes than a fresh one has parameters of its own.
            if key in items and vars(test).keys() == vars(type(test)(test._testMethodName)).keys():
                yield items.pop(key)
            else:
                name = test.id().removeprefix(f"{self.obj.__name__}.")
                names[name] += 1
                yield LoadedTest.from_parent(self, name=f"{name}[{names[name]}]", test=test)


class LoadedTest(pytest.Item):
    """A test that only `load_tests` has made."""

    def __init__(self, *, test: unittest.TestCase, **options: Any) -> None:
        super().__init__(**options)
        self._test = test
        self.obj = getattr(test, "_testFunc", None) or getattr(test, test._testMethodName)

    def runtest(self) -> None:
        """Run the test with unittest, and turn its result into pytest's failure or skip."""
        result = _Result()
        unittest.TestSuite([self._test]).run(result)  # Only a suite sets up the test's class and module.
        if result.raised:
            raise result.raised[0]
        if result.unexpectedSuccesses:
            pytest.fail("Unexpected success")
        if result.expectedFailures or any(test is self._test for test, _ in result.skipped):
            pytest.skip()

    def reportinfo(self) -> tuple[Any, int, str]:
        code = getattr(self.obj, "__code__", None)
        is_here = code and code.co_filename == str(self.path)
        return self.path, code.co_firstlineno - 1 if code and is_here else 0, self.name


class _Result(unittest.TestResult):
    """Keeps the exceptions themselves, and not their text."""

    def __init__(self) -> None:
        super().__init__()
        self.raised: list[BaseException] = []

    def addError(self, test: object, err: Any) -> None:
        self.raised.append(err[1])

    addFailure = addError

    def addSubTest(self, test: object, subtest: object, err: Any) -> None:
        if err:
            self.raised.append(err[1])


def is_only_a_helper(item: pytest.Item, error: BaseException) -> bool:
    """Return whether `item` has failed because pytest took a helper of a unittest file for a test.

    That is a mixin like `TestBase`, or a function like `test_one(case)`.
    """
    if not isinstance(item, pytest.Function) or _is_test_case(item.cls):
        return False
    test_cases = [value for value in vars(item.module).values() if _is_test_case(value)]
    if item.cls:
        return any(issubclass(each, item.cls) for each in test_cases)
    return bool(test_cases) and isinstance(error, pytest.FixtureLookupError)


def _is_test_case(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, unittest.TestCase)


def _flatten(tests: Any) -> Iterator[unittest.TestCase]:
    """Yield the test cases in a unittest suite, however deeply it is nested."""
    if isinstance(tests, unittest.TestCase):
        yield tests
    else:
        for test in tests:
            yield from _flatten(test)
