"""Limits on how often something may be asked for."""

import time
from collections import defaultdict, deque


class RateLimit:
    """Allows each key `count` uses within any `seconds`. The keys must be few, such as accounts."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count, self._seconds = count, seconds
        self._uses: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=count))

    def take(self, key: str) -> bool:
        """Count a use and return True, unless the key has had all its uses."""
        uses, now = self._uses[key], time.monotonic()
        if len(uses) == self._count and now - uses[0] < self._seconds:
            return False
        uses.append(now)
        return True
