"""When students see the results of hidden cases."""

from collections.abc import Iterable

VISIBLE = "visible"
VISIBILITIES = (VISIBLE, "after_due_date", "after_published", "hidden")  # Gradescope's, from the earliest


def latest_visibility(visibilities: Iterable[str]) -> str:
    """Return the visibility that shows a result no earlier than any of these."""
    known = [each if each in VISIBILITIES else VISIBILITIES[-1] for each in visibilities]
    return max(known, key=VISIBILITIES.index, default=VISIBLE)
