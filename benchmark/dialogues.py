"""Twenty dialogues of five lines with a Python program."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import yaml

from benchmark.classes import check50_command
from benchmark.timing import GRADER, Row, compare, run, write

_PROGRAM = """total = 0
for _ in range(5):
    total += int(input("Number: "))
print("Total:", total)
"""
_DIALOGUES = [range(first, first + 5) for first in range(20)]


def _case(numbers: range) -> dict[str, object]:
    turns = [turn for number in numbers for turn in ({"expect": "Number:"}, {"send": str(number)})]
    return {"dialogue": [*turns, {"expect": f"Total: {sum(numbers)}"}], "exit_code": 0}


def _check(numbers: range) -> str:
    typing = "".join(f'.stdin("{number}")' for number in numbers)
    return (
        f'@check50.check()\ndef from{numbers[0]}():\n    """adds five numbers"""\n'
        f'    check50.run("python3 add.py"){typing}.stdout("Total: {sum(numbers)}").exit(0)\n'
    )


def rows(root: Path) -> Iterator[Row]:
    folder = write(root / "testcases/add/assignment.yaml", "format: 1\ntitle: Add\nentry: {python: add.py}\n")
    write(folder / "public.yaml", yaml.dump([{"group": "All", "points": 20, "tests": list(map(_case, _DIALOGUES))}]))
    student = write(root / "student/add.py", _PROGRAM)
    ours = partial(run, root, GRADER, "grade", folder, student)
    theirs = partial(run, student, *check50_command(root / "checks", list(map(_check, _DIALOGUES))))
    yield compare("20 dialogues of five lines, against check50", 0.5, ours, theirs, 7)
