"""Running jobs in parallel, with a thread for each slot."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from grader.model.errors import GraderError

T = TypeVar("T")


def run_parallel(
    jobs: Sequence[T], work: Callable[[T, int], None], slot_count: Callable[[], int], cancelled: threading.Event
) -> None:
    """Call `work(job, slot)` for each job, starting them in order, each on a free slot.

    `slot_count` is asked before each job, as it may grow. The first exception is raised once all slots have stopped.
    If another thread sets `cancelled`, raise `GraderError`.
    """
    pending = iter(jobs)
    lock = threading.Lock()
    errors: list[BaseException] = []
    threads: list[threading.Thread] = []  # Slot 0 is the calling thread.

    def run_slot(slot: int) -> None:
        """Take jobs and run them on this slot until none is left. An exception cancels all slots."""
        try:
            while not cancelled.is_set():
                with lock:
                    for new_slot in range(len(threads) + 1, min(slot_count(), len(jobs))):
                        threads.append(threading.Thread(target=run_slot, args=(new_slot,)))
                        threads[-1].start()
                    job = next(pending, None)
                if job is None:
                    return
                work(job, slot)
        except BaseException as error:
            errors.append(error)
            cancelled.set()

    try:
        run_slot(0)
        for thread in filter(threading.Thread.is_alive, threads):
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
