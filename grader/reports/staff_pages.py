"""What the pages for staff share: histograms, and the script that sorts and searches their tables."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from grader.reports.html import TEMPLATES, templates

BINS = 10


class Bar(NamedTuple):
    low: Fraction
    high: Fraction
    students: int


def histogram(scores: Iterable[Fraction], max_score: Fraction) -> list[Bar]:
    """Count the scores in each tenth of the range. Those outside it count in the bar at that end."""
    bins = Counter(max(0, min(BINS - 1, int(BINS * score / (max_score or 1)))) for score in scores)
    return [Bar(max_score * index / BINS, max_score * (index + 1) / BINS, bins[index]) for index in range(BINS)]


def render_page(template: str, **values: object) -> str:
    """Render a template that extends `staff.html`."""
    script = (TEMPLATES / "overview.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return templates().get_template(template).render(**values, script=script, script_hash=script_hash)
