"""The course's own tree."""

from collections.abc import Iterable


class Tree:
    def __init__(self, label: int, branches: Iterable["Tree"] = ()) -> None:
        self.label = label
        self.branches = list(branches)

    def __repr__(self) -> str:
        if self.branches:
            return f"Tree({self.label}, {self.branches})"
        return f"Tree({self.label})"
