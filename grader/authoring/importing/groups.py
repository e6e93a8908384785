"""Putting an imported suite's files into a public group and a hidden one."""

from typing import NamedTuple

from grader.authoring.importing.folder import listed

Group = dict[str, object]


class TestFile(NamedTuple):
    path: str  # from the assignment's folder
    is_secret: bool
    has_weight: bool
    test_count: int


def make_groups(files: list[TestFile], decided: list[str]) -> tuple[list[Group], list[Group], list[str]]:
    """The public groups, the hidden ones, and what is left to do about them."""
    secret = [file for file in files if file.is_secret]
    shown = [file for file in files if not file.is_secret]
    has_weights = any(file.has_weight for file in files)
    to_do = []
    if secret:
        decided.append(f"hidden.yaml has {_listed(secret)}: each has a test that Gradescope does not show at once.")
    else:
        to_do.append("Every test is public. To hide a file of tests, move its name to a group in hidden.yaml.")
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
