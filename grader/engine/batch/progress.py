"""How far the grading of a class has got."""

import time
from typing import NamedTuple

from grader.model.text import clip, format_duration

_SLOW_SECONDS = 10
_MAX_NAMED = 3
_SECONDS_BEFORE_MORE_SLOTS = 1  # A new pytest or Java slot takes longer to start than a quick submission.


class BatchProgress(NamedTuple):
    done: int  # cases
    total: int
    remark: str


class ProgressTracker:
    """Counts the cases of the submissions that have to be graded, each of which has a name of its own."""

    def __init__(self, submission_count: int, case_count: int) -> None:
        self._submission_count = submission_count
        self._case_count = case_count
        self._finished = 0
        self._running: dict[str, tuple[float, int]] = {}  # when each was first heard of, and its cases that are done

    def update(self, name: str, done: int) -> None:
        """Record that the submission `name` is running, and has finished `done` cases."""
        started, _ = self._running.get(name, (time.monotonic(), 0))
        self._running[name] = started, done

    def finish(self, name: str) -> None:
        self._running.pop(name, None)
        self._finished += 1

    def needs_more_slots(self) -> bool:
        """Return whether a submission has run for so long that more slots would end it sooner."""
        return any(time.monotonic() - started >= _SECONDS_BEFORE_MORE_SLOTS for started, _ in self._running.values())

    def snapshot(self) -> BatchProgress:
        """Return the counts of cases for the progress bar, with a remark that names slow submissions."""
        done = self._finished * self._case_count + sum(cases for _, cases in self._running.values())
        remark = f"{self._finished} of {self._submission_count} submissions"
        now = time.monotonic()
        slow = [
            f"{clip(name, 30)} ({format_duration(now - started)}, {cases} of {self._case_count} cases)"
            for name, (started, cases) in self._running.items()
            if now - started >= _SLOW_SECONDS
        ]
        if slow:
            remark += f". Slow: {', '.join(slow[:_MAX_NAMED])}"
        return BatchProgress(done, self._submission_count * self._case_count, remark)
