"""Putting an imported suite's files into a public group and a hidden one."""

import re
from typing import NamedTuple

from grader.authoring.importers.folder import format_list

Group = dict[str, object]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_WORDS = {"hidden", "secret", "private", "heldout", "holdout"}
_ALL_PUBLIC = "Every test without a visibility is public. To hide a file, move its name to a group in hidden.yaml."


class TestFile(NamedTuple):
    path: str  # from the assignment's folder
    is_hidden: bool  # as a whole. A single marked test is hidden wherever its file is.
    has_weight: bool
    test_count: int


def _is_named_hidden(path: str, entry: str) -> bool:
    """Return whether a path has a word like `hidden`. The entry's own words, as in secret_code.py, do not count."""
    words = set(map(str.lower, _WORD.findall(path))) - set(map(str.lower, _WORD.findall(entry)))
    return bool(_HIDING_WORDS & words)


def make_groups(files: list[TestFile], entry: str, decided: list[str]) -> tuple[list[Group], list[Group], list[str]]:
    """Return the public groups, the hidden groups, and what is left to do about them. Add to `decided`."""
    hidden = [file for file in files if file.is_hidden or _is_named_hidden(file.path, entry)]
    public = [file for file in files if file not in hidden]
    has_weights = any(file.has_weight for file in files)
    to_do = []
    if hidden:
        paths = format_list(file.path for file in hidden)
        decided.append(f"hidden.yaml has {paths}: the name of each, or the visibility of its tests, hides it.")
    else:
        to_do.append(_ALL_PUBLIC)
    if not public:
        to_do.append("No test is public, and a student bundle needs some. Add a group to public.yaml.")
    if has_weights:
        decided.append("The points are the tests' weights.")
    else:
        to_do.append("Set the `points`. The tests have no weights, so a group has a point for each test function.")

    def groups(name: str, members: list[TestFile]) -> list[Group]:
        if not members:
            return []
        group: Group = {"group": name}
        if not has_weights:
            group["points"] = sum(file.test_count for file in members)
        elif not any(file.has_weight for file in members):
            paths = format_list(file.path for file in members)
            to_do.append(f"No test in {paths} has a weight above 0, so no group has them. Give them weights.")
            return []
        return [group | {"suite": [file.path for file in members]}]

    return groups("Public tests", public), groups("Hidden tests", hidden), to_do
