"""The classes that are being marked, and who has which student open."""

import asyncio
import time
from dataclasses import dataclass, field

from grader.model.course import Course
from grader.model.grouping import group_pairs
from grader.web.api import MarkingApi
from grader.web.publisher import Publisher
from grader.web.service import MarkingService

_PRESENCE_SECONDS = 10  # An open page reports every 3 s.
_IDLE_SECONDS = 1800  # after which a class's memory is freed


@dataclass
class OpenClass:
    api: MarkingApi
    last_used: float = 0
    _presence: dict[str, tuple[str, float]] = field(default_factory=dict)  # by marker, a student and when

    def report_presence(self, marker: str, student: str) -> dict[str, list[str]]:
        """Record which student a marker has open. Return the other markers, by the student that each has open."""
        now = time.monotonic()
        self._presence[marker] = student, now
        present = {other: at for other, (at, seen) in self._presence.items() if now - seen < _PRESENCE_SECONDS}
        return group_pairs((at, other) for other, at in present.items() if other != marker)


class OpenClasses:
    def __init__(self) -> None:
        self._classes: dict[str, OpenClass] = {}
        self._lock = asyncio.Lock()

    async def get(self, course: Course, assignment: str) -> OpenClass:
        """Return a class, loading it if it is not open. Raise UsageError if it has not been graded."""
        async with self._lock:
            for name in [name for name, each in self._classes.items() if _is_idle(each)]:
                await asyncio.to_thread(self._classes.pop(name).api.close)
            if assignment not in self._classes:
                self._classes[assignment] = await asyncio.to_thread(_open, course, assignment)
            self._classes[assignment].last_used = time.monotonic()
            return self._classes[assignment]

    def close(self) -> None:
        for each in self._classes.values():
            each.api.close()


def _open(course: Course, assignment: str) -> OpenClass:
    out = course.out / assignment
    return OpenClass(MarkingApi(MarkingService(out, course), Publisher(out, course)))


def _is_idle(open_class: OpenClass) -> bool:
    return time.monotonic() - open_class.last_used > _IDLE_SECONDS
