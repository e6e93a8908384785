"""JUnit suites. They run in the JVM of the code that they test; docs/reference/isolation.md says what guards them."""

from typing import ClassVar

from grader.frameworks.framework import Framework, SuiteRunner
from grader.frameworks.junit.info import JUnitInfo
from grader.languages import Runner

_SAMPLE_TESTS = """
public class SampleTest {{
    @{package}.Test public void right() {{ {package}.{assertions}.assertEquals(42, Main.twice(21)); }}
    @{package}.Test public void wrong() {{ {package}.{assertions}.assertEquals(2, Main.twice(1)); }}
}}
"""


class JUnitFramework(Framework):
    """JUnit 4 and 5, which run in the JVM of the code that they test."""

    name = "junit"
    suffix = ".java"
    test_patterns = ("**/*.java",)
    setup_files = ("module-info.java", "package-info.java")
    what_a_test_is = "A test is a method with JUnit's `@Test`, in a class that is not abstract."
    info_type = JUnitInfo
    debian_packages = ("junit4", "junit5")
    has_optional_audit = False
    compiles_all_sources = True
    needs_entry = False
    samples: ClassVar = {
        "JUnit 4": ("SampleTest.java", _SAMPLE_TESTS.format(package="org.junit", assertions="Assert")),
        "JUnit 5": ("SampleTest.java", _SAMPLE_TESTS.format(package="org.junit.jupiter.api", assertions="Assertions")),
    }

    def open(self, runner: Runner) -> SuiteRunner:
        from grader.frameworks.junit.runner import JUnitRunner  # Most assignments have no suite.

        return JUnitRunner(runner)
