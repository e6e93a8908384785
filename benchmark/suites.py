"""A course's own pytest suite: on a class, and on a notebook."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark.classes import source, two_at_a_time, write_class
from benchmark.single import FORKED, PYTEST, SOLUTION, write_pytest
from benchmark.timing import GRADER, Cost, Row, compare, run, write

_CELLS = (
    "import time\nimport pandas as pd\n",
    "end = time.process_time() + 2\nwhile time.process_time() < end:\n    pass\n",
    "table = pd.DataFrame({'kind': [n % 40 for n in range(400)], 'size': range(400)})\n",
    "def total(kind):\n    return table[table['kind'] == kind]['size'].sum()\n",
)
_NOTEBOOK_TESTS = """
import pytest
from lab import total

@pytest.mark.parametrize("kind", range(40))
def test_total(kind):
    assert total(kind) == 10 * kind + 1800
"""


def _write_assignment(root: Path, name: str, settings: str, tests: str, reference: dict[str, str]) -> Path:
    folder = root / "testcases" / name
    folder.mkdir(parents=True)
    (folder / "assignment.yaml").write_text(f"format: 1\ntitle: {name}\n{settings}\n")
    (folder / "public.yaml").write_text("- {group: All, points: 100, suite: test_it.py}\n")
    (folder / "test_it.py").write_text(tests)
    (root / "reference" / name / "python").mkdir(parents=True)
    for file, text in reference.items():
        (root / "reference" / name / "python" / file).write_text(text)
    return folder


def _small_suite_rows(root: Path) -> Iterator[Row]:
    folders = [write_pytest(root / f"pytest{number}", source(number)) for number in range(20)]
    tests = (folders[0] / "test_gcd.py").read_text()
    assignment = _write_assignment(root, "gcd", "entry: {python: solution.py}", tests, {"solution.py": SOLUTION})
    submissions = write_class(root, 20)

    def grade() -> Cost:
        shutil.rmtree(root / "out", ignore_errors=True)
        return run(root, GRADER, "class", assignment, submissions, "--out", "out")

    measure = "20 submissions of a 40-test suite, audit included, against pytest-forked"
    yield compare(measure, 1, grade, partial(two_at_a_time, folders, *FORKED), 7)

    write(root / "student_template/gcd/python/solution.py", "def gcd(a, b):\n    raise NotImplementedError\n")
    run(root, GRADER, "export", assignment, "--for", "student", "--out", "bundle")
    bundle = write(root / "bundle/solution.py", source(0))
    check = partial(run, bundle, GRADER, "check")
    yield compare("`check` on that suite, against plain pytest", 1.5, check, partial(run, folders[0], *PYTEST), 15)


def _notebook_row(root: Path) -> Row:
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": cell} for cell in _CELLS]
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    settings = "entry: {python: lab.ipynb}\npackages: [pandas]"
    assignment = _write_assignment(root, "lab", settings, _NOTEBOOK_TESTS, {"lab.ipynb": notebook})
    (root / "lab.ipynb").write_text(notebook)
    (root / "lab.py").write_text("".join(_CELLS))
    grade = partial(run, root, GRADER, "grade", assignment, "lab.ipynb")
    measure = "A notebook with 40 tests, against running it once"
    return compare(measure, 3, grade, partial(run, root, sys.executable, "lab.py"), 5)


def rows(root: Path) -> Iterator[Row]:
    yield from _small_suite_rows(root)
    yield _notebook_row(root)
