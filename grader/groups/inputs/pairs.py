"""Finding each input in a folder, with its answer and with its NAME.yaml, which has the keys that Kattis gives it."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.model.assignment import Assignment, Tolerance
from grader.model.errors import Location, suggest
from grader.model.hints import NO_HINT, Hint
from grader.model.matches import MatchKind, TextMatch
from grader.model.text import format_size
from grader.parsing import nodes, values
from grader.parsing.commands import parse_argv
from grader.parsing.inherited import parse_hint
from grader.parsing.nodes import Node, Problems
from grader.storage.assignment_files import private_folders
from grader.storage.folders import is_clutter, list_files

DEFAULT_MATCH = TextMatch("", MatchKind.TOKENS, ignore_case=True)
_BOUNDS = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}
_MAX_FILE_SIZE = 100 * 2**20
_ANSWER_SUFFIXES = (".ans", ".out")
_FILES_SUFFIX = ".files"
_SETTINGS_KEYS = ("args", "output_validator_args", "hint")
_KATTIS_ONLY = (
    "description",
    "input_validator_args",
    "input_visualizer_args",
    "output_visualizer_args",
    "full_feedback",
)


class Pair(NamedTuple):
    """An input file with its answer file. They are read only while the case runs."""

    name: str
    input: str  # by path in the assignment's folder
    answer: str
    input_size: int
    answer_size: int
    files: tuple[str, ...] = ()  # in NAME.files, by path in the assignment's folder
    files_size: int = 0
    settings_file: str = ""  # NAME.yaml, if there is one; it gives the fields below
    argv: tuple[str, ...] = ()
    match: TextMatch | None = None  # in place of the group's
    hint: Hint = NO_HINT

    def working_files(self, root: Path) -> dict[str, bytes]:
        """Read the files in its NAME.files, and return them by their path in the case's working folder."""
        folder = Path(self.input).with_suffix(_FILES_SUFFIX)
        return {Path(name).relative_to(folder).as_posix(): (root / name).read_bytes() for name in self.files}


def find_pairs(node: Node, assignment: Assignment, problems: Problems) -> list[Pair]:
    """Return each NAME.in below the folder that `node` names, with its answer. Add an error for each lone file."""
    name, root = Path(values.parse_inner_path(node)).as_posix(), assignment.folder
    if not (root / name).is_dir():
        present = sorted({path.parent.relative_to(root).as_posix() for path in root.rglob("*.in")})
        raise node.error(f"There is no folder `{name}` in the assignment's folder. {suggest(name, present)}")
    below = list_files(root / name, private=private_folders(assignment)).values()
    files = [path for path in below if not is_clutter(path.relative_to(root))]
    own_files = _files_by_input(files)
    files = list(set(files).difference(*own_files.values()))
    for path in sorted(files):
        if path.suffix in _ANSWER_SUFFIXES and not path.with_suffix(".in").is_file():
            problems.add(Location(str(path)), f"There is no file {path.stem}.in beside it. Add that, or remove this.")
    pairs = []
    for path in sorted((path for path in files if path.suffix == ".in"), key=_natural_order):
        answers = [answer for suffix in _ANSWER_SUFFIXES if (answer := path.with_suffix(suffix)).is_file()]
        if len(answers) != 1:
            problems.add(Location(str(path)), f"It needs exactly one of {path.stem}.ans and {path.stem}.out beside it.")
            continue
        own = own_files.get(path, [])
        for each in (path, answers[0], *own):
            if each.stat().st_size > _MAX_FILE_SIZE:
                problems.add(Location(str(each)), f"This file is over {format_size(_MAX_FILE_SIZE)}. Make it smaller.")
        answer_name = answers[0].relative_to(root).as_posix()
        if assignment.is_handed_to_code(answer_name):
            raise node.error(
                f"Student code can read `files` and `provided`, and `{answer_name}` is an answer. Move it out."
            )
        pair = Pair(
            name=path.relative_to(root / name).with_suffix("").as_posix(),
            input=path.relative_to(root).as_posix(),
            answer=answer_name,
            input_size=path.stat().st_size,
            answer_size=answers[0].stat().st_size,
            files=tuple(each.relative_to(root).as_posix() for each in own),
            files_size=sum(each.stat().st_size for each in own),
        )
        pairs.append(_with_settings(pair, root, problems))
    if not any(path.suffix == ".in" for path in files):
        raise node.error(f"The folder `{name}` has no file like 1.in. Add inputs, each with its answer in 1.ans.")
    return pairs


def _with_settings(pair: Pair, root: Path, problems: Problems) -> Pair:
    """Return the pair with what its NAME.yaml says, if it has one. `root` is the assignment's folder."""
    file = Path(pair.input).with_suffix(".yaml")
    node = nodes.read(root / file, problems) if (root / file).is_file() else None
    if node is None:
        return pair
    fields = problems.fields(node, (*_SETTINGS_KEYS, *_KATTIS_ONLY))
    problems.warn_ignored_keys(fields, _KATTIS_ONLY, "it is only for Kattis")
    if args := fields.get("output_validator_args"):
        try:
            pair = pair._replace(match=parse_validator_args(parse_argv(args)))
        except ValueError as error:
            raise args.error(str(error)) from None
    hint = parse_hint(fields.get("hint"), NO_HINT, problems)
    return pair._replace(settings_file=file.as_posix(), argv=parse_argv(fields.get("args")), hint=hint)


def _files_by_input(files: list[Path]) -> dict[Path, list[Path]]:
    """Return the files in each folder NAME.files, by the NAME.in beside it."""
    inputs = {path.with_suffix(_FILES_SUFFIX): path for path in files if path.suffix == ".in"}
    found: dict[Path, list[Path]] = {}
    for path in sorted(files):
        if folders := [folder for folder in path.parents if folder in inputs]:
            found.setdefault(inputs[folders[-1]], []).append(path)
    return found


def _natural_order(path: Path) -> list[str]:
    """Return a sort key under which 2.in comes before 10.in."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def parse_validator_args(args: Sequence[str]) -> TextMatch:
    """Convert the arguments of Kattis's default output validator to a match with no text. Raises `ValueError`."""
    match = DEFAULT_MATCH
    bounds: dict[str, float] = {}
    words = iter(args)
    for word in words:
        if word == "case_sensitive":
            match = match._replace(ignore_case=False)
        elif word == "space_change_sensitive":
            match = match._replace(exact_spaces=True)
        elif word in _BOUNDS:
            bounds |= dict.fromkeys(_BOUNDS[word], _parse_tolerance_value(word, next(words, "")))
        else:
            known = ", ".join(["case_sensitive", "space_change_sensitive", *_BOUNDS])
            raise ValueError(f"The default validator has no argument `{word}`. It has: {known}.")
    return match._replace(tolerance=Tolerance(**bounds) if bounds else None)


def _parse_tolerance_value(flag: str, text: str) -> float:
    """Parse the number that follows a tolerance `flag`. Raises `ValueError` unless it is finite, and from 0 up."""
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ValueError(f"`{flag}` must be followed by a number from 0 up, not `{text}`.")
