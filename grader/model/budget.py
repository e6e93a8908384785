"""The time for looking again at a submission's failures."""

import threading

_LEAST = 2.0  # seconds
ONE_IN = 4


class Budget:
    """A quarter of what the submission's cases have taken, or two seconds. Any slot may use it."""

    def __init__(self) -> None:
        self._own = 0.0
        self._spent = 0.0
        self._lock = threading.Lock()

    @property
    def left(self) -> float:
        return max(0.0, max(_LEAST, self._own / ONE_IN) - self._spent)

    def earn(self, seconds: float) -> None:
        with self._lock:
            self._own += seconds

    def spend(self, seconds: float) -> None:
        with self._lock:
            self._spent += seconds
