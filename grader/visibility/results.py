"""When students see the results of hidden cases."""

from collections.abc import Iterable

VISIBLE = "visible"
VISIBILITIES = (VISIBLE, "after_due_date", "after_published", "hidden")  # Gradescope's, from the earliest


def latest_visibility(visibilities: Iterable[str]) -> str:
    """Return the visibility among these that shows a result last. An unknown one counts as `hidden`."""
    known = [each if each in VISIBILITIES else VISIBILITIES[-1] for each in visibilities]
    return max(known, key=VISIBILITIES.index, default=VISIBLE)
