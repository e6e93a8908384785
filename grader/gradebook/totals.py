"""Computing a student's categories and total from their points in each assignment."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from grader.model.course import Category
from grader.model.term import TermCell


class Totals(NamedTuple):
    """A student's percentages. Each is None while any part of it is not final, or if it has no parts."""

    categories: dict[str, Fraction | None]
    left_out: frozenset[str]  # by `drop_lowest`
    total: Fraction | None


def compute_totals(
    cells: Mapping[str, TermCell], points: Mapping[str, Fraction | None], categories: Sequence[Category]
) -> Totals:
    """Return the mean percentage in each category, and the weighted mean of those. `points` are the assignments'.

    Excused work is left out. So is a category that has only such work, and the others then share its weight.
    Without categories, all assignments count alike.
    """
    means: dict[str, Fraction | None] = {}
    weights = {}
    left_out: set[str] = set()
    for category in categories or [Category("", tuple(cells), Fraction(100))]:
        counted = [name for name in category.assignments if not cells[name].is_excused and points[name] != 0]
        shares = sorted((share, name) for name in counted if (share := _percent(cells[name], points[name])) is not None)
        means[category.name] = None
        if counted and category.weight:
            weights[category.name] = category.weight
        if counted and len(shares) == len(counted):
            dropped = min(category.drop_lowest, len(shares) - 1)
            left_out.update(name for _, name in shares[:dropped])
            means[category.name] = sum((share for share, _ in shares[dropped:]), Fraction()) / (len(shares) - dropped)

    parts = [weight * mean for name, weight in weights.items() if (mean := means[name]) is not None]
    total = sum(parts, Fraction()) / sum(weights.values()) if parts and len(parts) == len(weights) else None
    return Totals(means if categories else {}, frozenset(left_out), total)


def _percent(cell: TermCell, points: Fraction | None) -> Fraction | None:
    return None if cell.points is None or not points else 100 * cell.points / points
