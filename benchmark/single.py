"""One Python submission."""

import subprocess
import sys
from collections.abc import Iterator
from math import gcd
from pathlib import Path

from benchmark.timing import GRADER, Cost, Row, compare, memory_row, run

SOLUTION = "def gcd(a, b):\n    while b:\n        a, b = b, a % b\n    return a\n"
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "pytest_timeout", "--timeout", "10", "--junitxml", "pytest.xml")
FORKED = (*PYTEST, "-p", "pytest_forked", "--forked")
_BARE_FORK = """
import os, time
start = time.perf_counter()
for _ in range(2000):
    read, write = os.pipe()
    if not (pid := os.fork()):
        os.write(write, b"1")
        os._exit(0)
    os.close(write), os.read(read, 1), os.close(read), os.waitpid(pid, 0)
print((time.perf_counter() - start) / 2000)
"""


def cases(count: int) -> list[tuple[int, int, int]]:
    return [(a, b, gcd(a, b)) for a, b in ((6 * n + 12, 4 * n + 30) for n in range(count))]


def write_assignment(root: Path, count: int) -> Path:
    folder = root / "testcases" / f"gcd{count}"
    folder.mkdir(parents=True, exist_ok=True)
    head = "format: 1\ntitle: GCD\nentry: {python: solution.py}\napi: |\n  gcd(a: int, b: int) -> int\n"
    (folder / "assignment.yaml").write_text(head)
    tests = "".join(f"    - {{call: gcd, args: {{a: {a}, b: {b}}}, returns: {c}}}\n" for a, b, c in cases(count))
    (folder / "public.yaml").write_text(f"- group: GCD\n  points: 100\n  tests:\n{tests}")
    return folder


def write_pytest(folder: Path, source: str = SOLUTION) -> Path:
    folder.mkdir(parents=True)
    (folder / "solution.py").write_text(source)
    head = f"import pytest\nfrom solution import gcd\n\n@pytest.mark.parametrize('a, b, c', {cases(40)})\n"
    (folder / "test_gcd.py").write_text(f"{head}def test_gcd(a, b, c):\n    assert gcd(a, b) == c\n")
    return folder


def rows(root: Path) -> Iterator[Row]:
    tests = write_pytest(root / "pytest")
    folders = {count: write_assignment(root, count) for count in (40, 1000, 10_000)}

    def grade(count: int) -> Cost:
        return run(root, GRADER, "grade", folders[count], tests / "solution.py", "--junit", "report.xml")

    def one_more_case() -> Cost:
        return Cost((grade(1000).seconds - grade(40).seconds) / 960)

    def bare_fork() -> Cost:
        return Cost(float(subprocess.check_output([sys.executable, "-I", "-S", "-c", _BARE_FORK])))

    yield compare("40 cases, against plain pytest", 1.1, lambda: grade(40), lambda: run(tests, *PYTEST), 15)
    yield compare("40 cases, against pytest-forked", 0.5, lambda: grade(40), lambda: run(tests, *FORKED), 15)
    yield compare("One more case, against a bare fork, pipe and wait", None, one_more_case, bare_fork, 9, warm_up=False)
    row = compare("10,000 cases, against 1,000", 11, lambda: grade(10_000), lambda: grade(1000), 3, warm_up=False)
    yield row
    yield memory_row("Memory for 10,000 cases", row.peak_mb, 200)
