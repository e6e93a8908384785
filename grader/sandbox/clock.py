"""A process tree's own time: its computing and sleeping, and not its waiting for a CPU or for the grader."""

from grader.sandbox.child import ResourceUsage

SAMPLE_INTERVAL = 0.02  # seconds between two samples of a process tree


class Clock:
    """Adds up CPU time and sleep from samples of a process tree. Times are in seconds."""

    def __init__(self, now: float) -> None:
        self.last_sample = now
        self.asleep = 0.0
        self.stalled = 0.0  # since it last computed or slept
        self._cpu_total = 0.0
        self._cpu_at_start = 0.0
        self._was_asleep = False

    @property
    def cpu(self) -> float:
        return self._cpu_total - self._cpu_at_start

    def restart(self, now: float) -> None:
        """Count CPU time, sleep and stalling from zero again."""
        self.last_sample = now
        self.asleep = self.stalled = 0.0
        self._cpu_at_start = self._cpu_total
        self._was_asleep = False

    def note_cpu(self, total: float) -> None:
        """Record the tree's total CPU time, which never goes down."""
        self._cpu_total = max(self._cpu_total, total)

    def note_request(self) -> None:
        """Record that a request was sent, so that the wait for it is not counted as sleep."""
        self._was_asleep = False

    def add_sample(self, usage: ResourceUsage, now: float) -> None:
        """Count the time since the last sample as sleep, stalling or computing, according to `usage`."""
        gap = min(now - self.last_sample, 10 * SAMPLE_INTERVAL)  # The grader itself may have been suspended.
        if usage.busy and usage.cpu_seconds <= self._cpu_total:
            self.stalled += gap
        else:
            self.stalled = 0.0
        if not usage.busy:
            # A late sample says nothing of the time before it, unless the last one found the tree asleep too.
            self.asleep += gap if self._was_asleep else min(gap, SAMPLE_INTERVAL)
        self._was_asleep = not usage.busy
        self.last_sample = now
        self.note_cpu(usage.cpu_seconds)
