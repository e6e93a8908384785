"""Which of the optional stages of grading are run."""

from typing import NamedTuple


class GradingOptions(NamedTuple):
    """The optional stages of grading. Only `audit`, `allow` and `stop_at_failure` can change a score."""

    audit: bool = True  # Confirm the passes that the code could have forged, and hold the others.
    allow: bool = True  # Try the assignment's allowances on cases that fail.
    diagnose: bool = True  # Run a failed case again in part, for better advice.
    shrink: bool = True  # Look for a smaller input that fails alike. This needs the reference.
    evidence: bool = False  # Gather facts for whoever marks the manual items.
    stop_at_failure: bool = False  # Leave all the cases after the first failure out of the result.
    first: frozenset[tuple[str, str]] = frozenset()  # The cases to start with, by group and name.


DEFAULT_OPTIONS = GradingOptions()
VERDICTS_ONLY = GradingOptions(audit=False, allow=False, diagnose=False, shrink=False)
