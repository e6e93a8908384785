"""Putting an imported suite's files into a public group and a hidden one."""

import re
from typing import NamedTuple

from grader.authoring.importers.draft import Draft
from grader.authoring.importers.folder import format_list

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


def add_groups(draft: Draft, files: list[TestFile], entry: str) -> None:
    """Give a draft a public and a hidden group for these test files, and say what is left to do about them."""
    hidden = [file for file in files if file.is_hidden or _is_named_hidden(file.path, entry)]
    public = [file for file in files if file not in hidden]
    has_weights = any(file.has_weight for file in files)
    if not hidden:
        draft.to_do.append(_ALL_PUBLIC)
    if not public:
        draft.to_do.append("No test is public, and a student bundle needs some. Add a group to public.yaml.")
    if not has_weights:
        draft.to_do.append("Set the `points`. No test has a weight, so a group has a point for each test function.")
    for name, members, groups in (("Public tests", public, draft.public), ("Hidden tests", hidden, draft.hidden)):
        paths = [file.path for file in members]
        if members and has_weights and not any(file.has_weight for file in members):
            draft.to_do.append(f"No group has {format_list(paths)}, as no test there has a weight. Give them weights.")
        elif members:
            points = {} if has_weights else {"points": sum(file.test_count for file in members)}
            groups.append({"group": name, **points, "suite": paths})
            draft.decided.append(f"`{name}` has {format_list(paths)}.")
