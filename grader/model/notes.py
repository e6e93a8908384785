"""Wording that the notes of several packages share."""

from collections.abc import Collection

_MAX_NAMED = 3


def left_out_names(names: Collection[str]) -> str:
    """A clause that stays short however many files it is about: "a, b, c and 7 more were left out"."""
    shown = sorted(names)[:_MAX_NAMED]
    if len(names) == 1:
        return f"{shown[0]} was left out"
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown):,} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]} were left out"
