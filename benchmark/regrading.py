"""Classes whose time goes into their own code: regrading, a `setup` that never ends, and one slow submission."""

import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median

from benchmark.timing import GRADER, Cost, Row, compare, run, write

_HEAD = "format: 1\ntitle: Work\nentry: {python: work.py}\napi: ['work(n: int) -> int', 'start() -> None']\n"
_SOLUTION = """import time
STUDENT = {number}
def start():
    while True:
        pass
def work(n):
    while time.process_time() < {seconds}:
        pass
    return n
"""
_STUDENTS = _CASES = 20
_SECONDS = 0.1  # of each case
_TIME_LIMIT = 1


def _group(name: str, numbers: list[int], points: int = 10) -> str:
    tests = ", ".join(f"{{call: work, args: {{n: {n}}}, returns: {n}}}" for n in numbers)
    return f"- {{group: {name}, points: {points}, hint: Worth {points}., tests: [{tests}]}}\n"


def _write_class(folder: Path, seconds: list[float]) -> Path:
    for number, each in enumerate(seconds):
        write(folder / f"student{number:02}/work.py", _SOLUTION.format(number=number, seconds=each))
    return folder


def rows(root: Path) -> Iterator[Row]:
    folder = write(root / "testcases/work/assignment.yaml", _HEAD)
    numbers = list(range(_CASES))
    even = _write_class(root / "even", [_SECONDS] * _STUDENTS)

    def grade(students: Path, cases: list[int], points: int = 10) -> Cost:
        write(folder / "public.yaml", _group("All", cases, points))
        return run(root, GRADER, "class", folder, students, "--out", "out")

    def afresh(students: Path) -> Cost:
        shutil.rmtree(root / "out", ignore_errors=True)
        return grade(students, numbers)

    rounds = [(afresh(even), grade(even, numbers, 7), grade(even, [*numbers[1:], 99])) for _ in range(3)]
    for position, change in ((1, "new points and hints"), (2, "one case of 20 changes")):
        ratio = median(costs[position].seconds / costs[0].seconds for costs in rounds)
        after, first = (median(costs[each].seconds for costs in rounds) for each in (position, 0))
        yield Row(
            f"A regrade after {change}, against the first run",
            ratio,
            0.1,
            f"{after:.2f} s against {first:.2f} s; 3 pairs",
        )

    uneven = _write_class(root / "uneven", [_SECONDS / 2] * (_STUDENTS - 1) + [_SECONDS / 2 * (_STUDENTS - 1)])
    ideal = Cost(_SECONDS * (_STUDENTS - 1) * _CASES / 2)
    measure = "20 submissions, the last with half of the work, against their CPU time ÷ cores"
    yield compare(measure, 1.15, lambda: afresh(uneven), lambda: ideal, 3, warm_up=False)
    yield _endless_setup(root, even / "student00")


def _endless_setup(root: Path, submission: Path) -> Row:
    folder = write(root / "testcases/stuck/assignment.yaml", f"{_HEAD}setup: start\nlimits: {{time: {_TIME_LIMIT}s}}\n")
    write(folder / "public.yaml", "".join(_group(f"G{number}", [1, 2, 3]) for number in range(16)))
    write(root / "stuck/student/work.py", (submission / "work.py").read_text())
    outs = (f"stuck-{number}" for number in count())

    def grade() -> Cost:
        return run(root, GRADER, "class", folder, "stuck", "--out", next(outs), "--jobs", "1")

    return compare(
        "A `setup` that never ends, 48 cases, in time limits", 6, grade, lambda: Cost(_TIME_LIMIT), 3, warm_up=False
    )
