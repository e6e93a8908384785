"""The part of a program's output that says what went wrong, as a test driver's failed assertion does."""

import re

from grader.judge.texts import output_lines
from grader.model.observation import StepOutcome
from grader.model.text import clip

# As `assert`, GoogleTest, Catch2, Unity, TAP and most drivers of a course's own put it, but not "0 failed".
_FAILURE = re.compile(r"(?<!\b0 )\b(?:fail(?:s|ed|ure)?|mismatch|wrong|not ok)\b(?!:? 0\b)", re.IGNORECASE)
_MAX_LINES, _BEFORE, _AFTER = 12, 1, 6
_MAX_WIDTH, _MAX_FAILURE_WIDTH = 160, 500
_MAX_SEARCHED = 2**20  # characters, from the end


def mentions_failure(text: str) -> bool:
    """Return whether output reports a failed test, with a word like "FAILED" or "not ok"."""
    return bool(_FAILURE.search(text[-_MAX_SEARCHED:]))


def last_output(outcome: StepOutcome) -> str:
    """Return the last lines of stdout and of stderr; empty for a dialogue, whose transcript is shown anyway."""
    return "" if outcome.replies else "\n".join(filter(None, map(_relevant_lines, (outcome.stdout, outcome.stderr))))


def _relevant_lines(text: str) -> str:
    """Return the lines around a failure near the end of `text`, and the last lines, with "…" for each gap."""
    lines = output_lines(text[-_MAX_SEARCHED:])
    numbers = set(range(len(lines))[-_MAX_LINES:])
    failure = next((number for number, line in enumerate(lines) if _FAILURE.search(line)), None)
    if failure is not None:
        numbers.update(range(len(lines))[max(failure - _BEFORE, 0) : failure + _AFTER + 1])
    shown = []
    for number in sorted(numbers):
        if number and number - 1 not in numbers:
            shown.append("…")
        shown.append(clip(lines[number], _MAX_FAILURE_WIDTH if _FAILURE.search(lines[number]) else _MAX_WIDTH))
    return "\n".join(shown)
