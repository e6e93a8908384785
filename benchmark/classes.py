"""Classes of Python submissions that all differ, with 40 cases each."""

import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmark.single import FORKED, PYTEST, SOLUTION, cases, write_assignment, write_pytest
from benchmark.timing import GRADER, Cost, Row, compare, memory_row, run, write


def source(number: int) -> str:
    return f"STUDENT = {number}\n{SOLUTION}"


def write_class(root: Path, size: int) -> Path:
    for number in range(size):
        (folder := root / f"class{size}" / f"student{number}").mkdir(parents=True)
        (folder / "solution.py").write_text(source(number))
    return root / f"class{size}"


def _grade(root: Path, submissions: Path, afresh: bool = True) -> Cost:
    if afresh:
        shutil.rmtree(root / "out", ignore_errors=True)
    return run(root, GRADER, "class", write_assignment(root, 40), submissions, "--out", "out")


def two_at_a_time(folders: list[Path], *command: str | Path) -> Cost:
    """Run a command in each folder, two at a time, and return the total time."""
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda folder: run(folder, *command), folders))
    return Cost(time.perf_counter() - start)


def check50_command(folder: Path, checks: list[str]) -> tuple[str | Path, ...]:
    """Write the checks into `folder`, and return the command that runs them."""
    write(folder / ".cs50.yml", "check50: true\n")
    write(folder / "__init__.py", "\n".join(["import check50\nimport check50.py\n", *checks]))
    return (Path(sys.executable).with_name("check50"), "--dev", folder, "-o", "json", "--log-level", "error")


def _gcd_checks() -> list[str]:
    return [
        f'@check50.check()\ndef case{n}():\n    """case {n}"""\n'
        f'    if check50.py.import_("solution.py").gcd({a}, {b}) != {c}:\n        raise check50.Failure("wrong")\n'
        for n, (a, b, c) in enumerate(cases(40))
    ]


def rows(root: Path) -> Iterator[Row]:
    ours = partial(_grade, root, write_class(root, 20))
    folders = [write_pytest(root / f"pytest{number}", source(number)) for number in range(20)]
    check50 = check50_command(root / "checks", _gcd_checks())
    for name, max_ratio, command in (
        ("plain pytest", 0.75, PYTEST),
        ("pytest-forked", 0.16, FORKED),
        ("check50", 1 / 2, check50),
    ):
        yield compare(
            f"20 submissions, against {name}",
            max_ratio,
            ours,
            partial(two_at_a_time, folders, *command),
            5,
            warm_up=False,
        )


def growth(root: Path) -> Iterator[Row]:
    small, large = (partial(_grade, root, write_class(root, size)) for size in (200, 2000))
    row = compare("2,000 submissions, against 200", 11, large, small, 3, warm_up=False)
    yield row
    yield memory_row("Memory for 2,000 submissions", row.peak_mb, 500)
    yield compare(
        "200 submissions again, against the first time", 1 / 5, partial(small, afresh=False), small, 1, warm_up=False
    )
