"""Running jobs in parallel, with a thread for each slot."""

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
        self._on_growth: Callable[[], None] | None = None

    def grow_to(self, count: int) -> None:
        """Raise the count to at least `count`, so that a `run_parallel` in progress starts more threads."""
        with self._lock:
            self.count = max(self.count, count)
            if self._on_growth:
                self._on_growth()

    @contextmanager
    def watch(self, callback: Callable[[], None]) -> Iterator[None]:
        """Call `callback` now, and again whenever the count is raised, until the block ends."""
        try:
            self._on_growth = callback
            self.grow_to(0)
            yield
        finally:
            with self._lock:
                self._on_growth = None


def run_parallel(
    jobs: Sequence[T], work: Callable[[T, int], None], slots: SlotCount, cancelled: threading.Event
) -> None:
    """Call `work(job, slot)` for each job, starting them in order, each on a free slot.

    The first exception is raised once all slots have stopped. If another thread sets `cancelled`, raise `GraderError`.
    """
    pending = iter(jobs)
    pending_lock = threading.Lock()
    errors: list[BaseException] = []
    threads: list[threading.Thread] = []

    def run_slot(slot: int) -> None:
        """Take jobs and run them on this slot until none is left. An exception cancels all slots."""
        try:
            while not cancelled.is_set():
                with pending_lock:
                    job = next(pending, None)
                if job is None:
                    return
                work(job, slot)
        except BaseException as error:
            errors.append(error)
            cancelled.set()

    def start_threads() -> None:
        """Start a thread for each slot that has none. Slot 0 is the calling thread."""
        for slot in range(len(threads) + 1, min(slots.count, len(jobs))):
            threads.append(threading.Thread(target=run_slot, args=(slot,)))
            threads[-1].start()

    try:
        with slots.watch(start_threads):
            run_slot(0)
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
    if errors:
        raise errors[0]
    if interrupted:
        raise GraderError("Grading was interrupted.")
