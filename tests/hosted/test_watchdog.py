import threading
import time

import pytest

from grader.hosted.job import safety_margin, watchdog

LONG = 120  # seconds; only a broken watchdog makes a test wait for it


@pytest.mark.parametrize(("limit", "seconds"), [(10, 5), (180, 18), (600, 60), (2400, 60)])
def test_part_of_the_limit_is_kept_back(limit, seconds):
    assert safety_margin(limit) == seconds


def test_work_that_ends_in_time_is_left_alone():
    calls = []
    with watchdog(time.monotonic() + LONG, 0, lambda: calls.append(1), lambda: calls.append(2)) as expired:
        pass
    assert not expired.is_set()
    assert calls == []


def test_late_work_is_cancelled_until_it_ends():
    cancels = threading.Semaphore(0)
    abandoned = threading.Event()
    with watchdog(time.monotonic(), LONG, cancels.release, abandoned.set) as expired:
        assert cancels.acquire(timeout=LONG)
        assert cancels.acquire(timeout=LONG)
    assert expired.is_set()
    assert not abandoned.is_set()


def test_work_that_cannot_be_cancelled_is_abandoned():
    abandoned = threading.Event()
    with watchdog(time.monotonic(), 0, lambda: None, abandoned.set):
        assert abandoned.wait(LONG)
