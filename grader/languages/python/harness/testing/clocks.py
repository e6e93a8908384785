"""Clocks and timers that leave out the time which is not the code's fault, such as waiting for a busy CPU."""

import functools
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any

_CLOCKS = ("time", "monotonic", "perf_counter")
_PRECISION = 0.01  # seconds


def discount(lost: Callable[[], float]) -> None:
    """Set every wall clock back by `lost()` seconds, and have timers and time-outs go by those clocks."""
    for name in _CLOCKS:
        setattr(time, name, _delayed_clock(getattr(time, name), lost))
        setattr(time, f"{name}_ns", _delayed_clock(getattr(time, f"{name}_ns"), lambda: int(lost() * 1e9)))
    now = time.monotonic
    vars(subprocess)["_time"] = now
    _extend_timeout(threading.Thread, "join", now, lambda thread, _: not thread.is_alive())
    _extend_timeout(BaseProcess, "join", now, lambda process, _: not process.is_alive())
    _extend_timeout(threading.Condition, "wait", now, lambda _, was_notified: was_notified)
    _extend_alarms(now)


def replace_alarm(set_timer: Callable[[float, float], tuple[float, float]]) -> None:
    """Have `signal.alarm` and the real-time timer call `set_timer`, with the seconds and the interval."""
    if sys.platform == "win32":
        return
    setitimer = signal.setitimer

    def set_any_timer(which: int, seconds: float, interval: float = 0) -> tuple[float, float]:
        return set_timer(seconds, interval) if which == signal.ITIMER_REAL else setitimer(which, seconds, interval)

    vars(signal).update(setitimer=set_any_timer, alarm=lambda seconds: round(set_timer(seconds, 0)[0]))


def _delayed_clock(clock: Callable[[], Any], lost: Callable[[], float]) -> Callable[[], Any]:
    """Return a clock function that reads `lost()` less than `clock` does."""

    @functools.wraps(clock)
    def read(*_: object) -> Any:  # Stored in a class, it gets an instance, which the built-in function would not.
        return -lost() + clock()  # In this order, as finding out what is lost takes time.

    return read


def _extend_timeout(owner: type, name: str, now: Callable[[], float], is_done: Callable[[Any, Any], bool]) -> None:
    """Make a method that waits go on until its time-out has passed by the clock `now`."""
    wait = getattr(owner, name)

    def wait_longer(self: object, timeout: float | None = None) -> Any:
        """Call the original `wait` again until it is done, or `timeout` has passed by the corrected clock."""
        if timeout is None:
            return wait(self)
        deadline = now() + timeout
        result = wait(self, timeout)
        while not is_done(self, result):
            left = deadline - now()
            if left <= _PRECISION:
                break
            result = wait(self, left)
        return result

    setattr(owner, name, wait_longer)


def _extend_alarms(now: Callable[[], float]) -> None:
    """Patch `signal` so that an alarm's handler runs only once its time has passed by the clock `now`."""
    if sys.platform == "win32":
        return
    set_handler, setitimer = signal.signal, signal.setitimer
    deadline = interval = 0.0

    def set_timer(seconds: float, its_interval: float) -> tuple[float, float]:
        """Set the real-time timer, and record its deadline by the corrected clock."""
        nonlocal deadline, interval
        previous = setitimer(signal.ITIMER_REAL, 0)  # Reading the clock takes time, in which it must not go off.
        deadline, interval = now() + seconds, its_interval
        setitimer(signal.ITIMER_REAL, seconds, interval)
        return previous

    def on_alarm(handler: Callable[..., object], *args: object) -> None:
        """Call the test's handler if the deadline has really passed, and otherwise set the timer for the rest."""
        if (left := deadline - now()) > _PRECISION:
            setitimer(signal.ITIMER_REAL, left, interval)
        else:
            handler(*args)

    def set_patient_handler(number: int, handler: Any) -> Any:
        """Replace `signal.signal`: wrap a handler for SIGALRM in `on_alarm`."""
        is_alarm = number == signal.SIGALRM and callable(handler)
        return set_handler(number, functools.partial(on_alarm, handler) if is_alarm else handler)

    vars(signal)["signal"] = set_patient_handler
    replace_alarm(set_timer)


class WaitCounter:
    """Counts the seconds that the test process has waited for a CPU.

    `ask` gets from the grader how long the current test has computed and slept, or None if it cannot be asked.
    All other time is waiting, including the time that the answer takes to arrive.
    """

    def __init__(self, ask: Callable[[], float | None]) -> None:
        self._ask = ask
        self._lock = threading.Lock()
        self._before_test = self._total = 0.0
        self._test_started = self._last_asked = monotonic()

    def begin_test(self) -> None:
        self._before_test = self._total
        self._test_started = monotonic()

    def total(self) -> float:
        """Return the seconds spent waiting for a CPU so far, asking the grader if the last answer is old."""
        if monotonic() - self._last_asked <= _PRECISION:
            return self._total
        # An alarm may interrupt the question, so nothing waits for the lock. Clocks stand still until the answer.
        if not self._lock.acquire(blocking=False):
            return self._total + monotonic() - self._last_asked
        try:
            used = self._ask()
            self._last_asked = monotonic()
            if used is not None:
                self._total = max(self._total, self._before_test + self._last_asked - self._test_started - used)
        finally:
            self._lock.release()
        return self._total
