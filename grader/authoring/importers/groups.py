"""Putting an imported suite's files into a public group and a hidden one."""

import re
from typing import NamedTuple

from grader.authoring.importers.folder import listed

Group = dict[str, object]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_WORDS = {"hidden", "secret", "private", "heldout", "holdout"}


class TestFile(NamedTuple):
    path: str  # from the assignment's folder
    is_secret: bool  # as a whole. A single marked test is hidden wherever its file is.
    has_weight: bool
    test_count: int


def _is_named_hidden(path: str, entry: str) -> bool:
    """The words of the entry's name say nothing, as in secret_handshake_test.py."""
    words, own = ({word.lower() for word in _WORD.findall(text)} for text in (path, entry))
    return bool(_HIDING_WORDS & words - own)


def make_groups(files: list[TestFile], entry: str, decided: list[str]) -> tuple[list[Group], list[Group], list[str]]:
    """The public groups, the hidden ones, and what is left to do about them."""
    secret = [file for file in files if file.is_secret or _is_named_hidden(file.path, entry)]
    shown = [file for file in files if file not in secret]
    has_weights = any(file.has_weight for file in files)
    to_do = []
    if secret:
        decided.append(
            f"hidden.yaml has {_listed(secret)}: the name of each, or the visibility of its tests, hides it."
        )
    else:
        to_do.append(
            "Every test without a visibility is public. To hide a file, move its name to a group in hidden.yaml."
        )
    if not shown:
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
            to_do.append(
                f"No test in {_listed(members)} has a weight above 0, so no group has them. Give them weights."
            )
            return []
        return [group | {"suite": [file.path for file in members]}]

    return groups("Public tests", shown), groups("Hidden tests", secret), to_do


def _listed(files: list[TestFile]) -> str:
    return listed(file.path for file in files)
