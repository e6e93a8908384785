"""Running pytest and unittest suites: the grader's end. The test process is `harness/testing`."""

from grader.frameworks.framework import Framework, SuiteRunner
from grader.frameworks.pytest.info import DISTRIBUTIONS, PytestInfo
from grader.languages import Runner


class PytestFramework(Framework):
    """Tests Python code by importing it, and a program in any other language by running it."""

    name = "pytest"
    suffix = ".py"
    test_patterns = ("**/test*.py", "**/*_test.py")
    setup_files = ("conftest.py", "__init__.py")
    what_a_test_is = "A test is a function or method whose name starts with `test`."
    info_type = PytestInfo
    distributions = DISTRIBUTIONS

    def open(self, runner: Runner) -> SuiteRunner:
        from grader.frameworks.pytest.runner import PytestRunner  # Most assignments have no suite.

        return PytestRunner(runner)
