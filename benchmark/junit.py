"""A course's own JUnit 5 suite, with 40 tests: on one submission, and on a class."""

import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmark.single import cases
from benchmark.timing import GRADER, Cost, Row, compare, run, write

_JARS = Path("/usr/share/java")
_SOLUTION = """public class Gcd {{
    static final int STUDENT = {};

    public static int gcd(int a, int b) {{
        return b == 0 ? a : gcd(b, a % b);
    }}
}}
"""


def _tests() -> str:
    methods = [
        f"    @Test void case{n}() {{ Assertions.assertEquals({c}, Gcd.gcd({a}, {b})); }}\n"
        for n, (a, b, c) in enumerate(cases(40))
    ]
    return f"import org.junit.jupiter.api.*;\n\nclass GcdTest {{\n{''.join(methods)}}}\n"


def _plain_junit(tests: Path, submission: Path) -> Cost:
    """Time what a course's own script does: `javac`, and JUnit's console in one JVM."""
    names = ("junit-jupiter-api", "junit-jupiter-engine", "junit-platform-console", "junit-platform-launcher")
    path = ":".join(["classes", *(str(_JARS / f"{name}.jar") for name in names)])
    compiling = run(submission, "javac", "-cp", path, "-d", "classes", "Gcd.java", tests)
    console = ("org.junit.platform.console.ConsoleLauncher", "--select-class", "GcdTest", "--fail-if-no-tests")
    running = run(submission, "java", "-cp", path, *console)
    shutil.rmtree(submission / "classes")
    return Cost(compiling.seconds + running.seconds)


def rows(root: Path) -> Iterator[Row]:
    if not shutil.which("javac") or not (_JARS / "junit-platform-console.jar").exists():
        sys.exit("The JUnit part needs Debian's default-jdk-headless and junit5.")
    folder = write(root / "testcases/gcd/GcdTest.java", _tests())
    write(folder / "assignment.yaml", "format: 1\ntitle: GCD\nentry: {java: Gcd}\n")
    write(folder / "public.yaml", "- {group: All, points: 100, suite: GcdTest.java}\n")
    write(root / "reference/gcd/java/Gcd.java", _SOLUTION.format(-1))
    students = [write(root / f"class/student{number}/Gcd.java", _SOLUTION.format(number)) for number in range(20)]
    theirs = partial(_plain_junit, folder / "GcdTest.java")

    def grade_class() -> Cost:
        shutil.rmtree(root / "out", ignore_errors=True)
        return run(root, GRADER, "class", folder, "class", "--out", "out")

    def two_at_a_time() -> Cost:
        start = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(theirs, students))
        return Cost(time.perf_counter() - start)

    grade = partial(run, root, GRADER, "grade", folder, students[0])
    plain = partial(theirs, students[0])
    yield compare("40 JUnit tests, against javac and JUnit 5 in one JVM", 1.5, grade, plain, 7)
    yield compare("20 submissions of those, against the same", 0.7, grade_class, two_at_a_time, 3, warm_up=False)
