"""A term of 12 assignments, and what the gradebook adds to a class's first run."""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from benchmark.classes import source, write_class
from benchmark.single import write_assignment
from benchmark.timing import GRADER, Cost, Row, compare, memory_row, run, write

_ASSIGNMENTS = 12
_VARIANTS = 40  # of the submissions: few enough to grade quickly, and more than `term` keeps in memory
_COURSE = """\
format: 1
timezone: America/New_York
roster: roster.csv
exceptions: exceptions.csv
late: {penalty: 10%, per: 1d, free_days: 3, closes: 5d}
categories:
  homework: {assignments: "hw*", weight: 100, drop_lowest: 1}
"""


def write_course(root: Path, size: int) -> Path:
    """Write a course and grade all of it. A fifth of the work is late, and one student in 20 has an extension."""
    course = root / f"course{size}"
    students = [f"s{number}" for number in range(size)]
    write(course / "course.yaml", _COURSE)
    write(course / "roster.csv", "id,name,section\n" + "".join(f"{each},Name {each},{each[-1]}\n" for each in students))
    write(course / "exceptions.csv", "student,assignment,change\n" + "".join(f"{s},*,+2d\n" for s in students[::20]))
    for number, student in enumerate(students):
        write(course / "download" / student / "solution.py", source(number % _VARIANTS))

    seeded = random.Random(size)
    for week in range(_ASSIGNMENTS):
        due = datetime(2026, 9, 7, 22) + timedelta(weeks=week)
        folder = shutil.copytree(write_assignment(root, 40), course / "testcases" / f"hw{week}")
        with (folder / "assignment.yaml").open("a") as file:
            file.write(f"due: {due:%Y-%m-%d %H:%M}\n")
        times = [f"{each},{due + timedelta(minutes=seeded.randint(-28_000, 7000))}\n" for each in students]
        write(course / "times.csv", "student,submitted\n" + "".join(times))
        run(course, GRADER, "class", f"hw{week}", "download", "--times", "times.csv")
    return course


def rows(root: Path) -> Iterator[Row]:
    small, large = (partial(run, write_course(root, size), GRADER, "term") for size in (250, 2500))
    row = compare("`term` for 2,500 students, against 250", 12, large, small, 3, warm_up=False)
    yield row
    yield memory_row("Memory of `term` for 2,500 students", row.peak_mb, 300)


def against_commit(commit: str, root: Path) -> Iterator[Row]:
    """Compare a class's first run in this checkout with one at an earlier commit. Both run from their sources."""
    checkout = Path(__file__).parents[1]
    archive = subprocess.check_output(["git", "archive", commit, "grader"], cwd=checkout)
    (earlier := root / "earlier").mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
    folder = write_assignment(root, 40)

    def grade(code: Path, submissions: Path) -> Cost:
        shutil.rmtree(root / "out", ignore_errors=True)
        python = "env", f"PYTHONPATH={code}", sys.executable
        return run(root, *python, "-m", "grader", "class", folder, submissions, "--out", "out")

    for size, pairs in ((20, 15), (200, 5)):
        ours, theirs = (partial(grade, code, root / f"class{size}") for code in (checkout, earlier))
        write_class(root, size)
        yield compare(f"A first run of {size} submissions, against {commit}", 1.1, ours, theirs, pairs)
