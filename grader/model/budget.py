"""The time budget for running a submission again, to explain its failures."""

import threading

_MIN_SECONDS = 2.0
_SHARE = 0.25


class Budget:
    """A quarter of the time that the submission's cases have taken, but at least two seconds. It is thread-safe."""

    def __init__(self) -> None:
        self._earned = 0.0
        self._spent = 0.0
        self._lock = threading.Lock()

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return max(0.0, max(_MIN_SECONDS, self._earned * _SHARE) - self._spent)

    def earn(self, seconds: float) -> None:
        """Count the time that a case took, of which the budget is a share."""
        with self._lock:
            self._earned += seconds

    def spend(self, seconds: float) -> None:
        """Take the time of a run that explained a failure off the budget."""
        with self._lock:
            self._spent += seconds
