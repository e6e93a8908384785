"""Running jobs side by side."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from grader.model.errors import GraderError

T = TypeVar("T")


class SlotCount:
    """How many jobs may run at once. Another thread may raise that while they do."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._lock = threading.Lock()
        self._fill: Callable[[], None] | None = None

    def grow_to(self, count: int) -> None:
        with self._lock:
            self.count = max(self.count, count)
            if self._fill:
                self._fill()

    @contextmanager
    def filled_by(self, fill: Callable[[], None]) -> Iterator[None]:
        """Call `fill` now, and whenever there are more slots."""
        try:
            self._fill = fill
            self.grow_to(0)
            yield
        finally:
            with self._lock:
                self._fill = None


def run_parallel(
    jobs: Sequence[T], work: Callable[[T, int], None], slots: SlotCount, cancelled: threading.Event
) -> None:
    """Start the jobs in order, each with the number of a slot that is free."""
    pending = iter(jobs)
    taking = threading.Lock()
    errors: list[BaseException] = []
    threads: list[threading.Thread] = []

    def drive(slot: int) -> None:
        try:
            while not cancelled.is_set():
                with taking:
                    job = next(pending, None)
                if job is None:
                    return
                work(job, slot)
        except BaseException as error:
            errors.append(error)
            cancelled.set()

    def fill() -> None:
        for slot in range(len(threads) + 1, min(slots.count, len(jobs))):
            threads.append(threading.Thread(target=drive, args=(slot,)))
            threads[-1].start()

    try:
        with slots.filled_by(fill):
            drive(0)
        for thread in threads:
            thread.join()
    except BaseException:
        cancelled.set()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
        raise
    finally:
        interrupted = cancelled.is_set()
        cancelled.clear()
    if errors or interrupted:
        raise errors[0] if errors else GraderError("Grading was interrupted.")
