"""Finding each input in a folder, with its answer."""

import re
from pathlib import Path
from typing import NamedTuple

from grader.model.assignment import Assignment
from grader.model.errors import Where, suggest
from grader.model.files import is_clutter
from grader.model.text import size
from grader.reading import paths
from grader.reading.nodes import Node, Problems

LARGEST_FILE = 100 * 2**20
_ANSWER_SUFFIXES = (".ans", ".out")


class Pair(NamedTuple):
    """Its files are read only while its case runs."""

    name: str
    input: str  # by path in the assignment's folder
    answer: str
    input_size: int
    answer_size: int


def find_pairs(node: Node, assignment: Assignment, problems: Problems) -> list[Pair]:
    name, root = Path(paths.inner_path(node)).as_posix(), assignment.folder
    if not (root / name).is_dir():
        present = sorted({path.parent.relative_to(root).as_posix() for path in root.rglob("*.in")})
        raise node.error(f"There is no folder `{name}` in the assignment's folder. {suggest(name, present)}")
    files = [path for path in (root / name).rglob("*") if path.is_file() and not is_clutter(path.relative_to(root))]
    for path in files:
        if path.suffix in _ANSWER_SUFFIXES and not path.with_suffix(".in").is_file():
            problems.add(Where(str(path)), f"There is no file {path.stem}.in beside it. Add that, or remove this.")
    pairs = []
    for path in sorted((path for path in files if path.suffix == ".in"), key=_natural_order):
        answers = [answer for suffix in _ANSWER_SUFFIXES if (answer := path.with_suffix(suffix)).is_file()]
        if len(answers) != 1:
            problems.add(Where(str(path)), f"It needs exactly one of {path.stem}.ans and {path.stem}.out beside it.")
            continue
        for each in (path, answers[0]):
            if each.stat().st_size > LARGEST_FILE:
                problems.add(Where(str(each)), f"This file is over {size(LARGEST_FILE)}. Make it smaller.")
        answer_name = answers[0].relative_to(root).as_posix()
        if assignment.is_handed_to_code(answer_name):
            raise node.error(
                f"Student code can read `files` and `provided`, and `{answer_name}` is an answer. Move it out."
            )
        title = path.relative_to(root / name).with_suffix("").as_posix()
        pairs.append(
            Pair(title, path.relative_to(root).as_posix(), answer_name, path.stat().st_size, answers[0].stat().st_size)
        )
    if not any(path.suffix == ".in" for path in files):
        raise node.error(f"The folder `{name}` has no file like 1.in. Add inputs, each with its answer in 1.ans.")
    return pairs


def _natural_order(path: Path) -> list[str]:
    """2 comes before 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]
