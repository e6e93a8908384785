"""One assignment's uploads by student, and those that wait. Keeping it current costs only as much as what is new."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from grader.gradebook.site_records import Outcome, Upload


class UploadIndex:
    """Uploads and outcomes are only ever added, so the new ones are the last of their tables."""

    def __init__(self, current_id: Callable[[str], str]) -> None:
        self._current_id = current_id
        self._counts = 0, 0, 0
        self.by_student: dict[tuple[str, bool], list[Upload]] = {}  # by their id, and whether those are checks
        self.waiting: dict[str, Upload] = {}

    def update(self, hand_ins: dict[str, Upload], checks: dict[str, Upload], outcomes: dict[str, Outcome]) -> None:
        known_hand_ins, known_checks, known_outcomes = self._counts
        for table, known in ((hand_ins, known_hand_ins), (checks, known_checks)):
            for key in _new_keys(table, known):
                upload = self.waiting[key] = table[key]
                self.by_student.setdefault((self._current_id(upload.student), upload.is_check), []).append(upload)
        for key in _new_keys(outcomes, known_outcomes):
            del self.waiting[key]
        self._counts = len(hand_ins), len(checks), len(outcomes)


def _new_keys(table: dict[str, Any], known: int) -> list[str]:
    return list(islice(reversed(table.keys()), len(table) - known))[::-1]
