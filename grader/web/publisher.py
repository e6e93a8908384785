"""Keeping up with a class that `grader class` may grade again at any moment."""

import threading
from pathlib import Path

from grader.course import saved_class
from grader.exports import outputs
from grader.gradebook.class_results import ClassResults
from grader.gradebook.output_dir import BOOK, OutputDir, version_of
from grader.model.errors import GraderError, UsageError

_QUIET_SECONDS = 1.0  # The overview of a large class is slow to write, so it waits for a pause.
_RETRY_SECONDS = 3.0


class ClassWatcher:
    def __init__(self, out: Path) -> None:
        self._state = out / ".state"
        self._version = version_of(self._state / saved_class.FILE)
        self._roll, self.roster = saved_class.load(self._state)
        self.folder = OutputDir(out, self._roll.facts.scheme.id)

    def roll(self) -> ClassResults:
        if (version := version_of(self._state / saved_class.FILE)) != self._version:
            self._roll, self.roster = saved_class.load(self._state)
            self._version = version
        return self._roll

    def revision(self) -> str:
        """Return a text that changes with the results and with the book."""
        return str([version_of(self._state / name) for name in (saved_class.FILE, BOOK)])


class Publisher:
    """Writes the sheets and pages in a thread of its own: at the start, and whenever it is woken."""

    def __init__(self, out: Path) -> None:
        self.problems: list[str] = []  # for the marker
        self._followed = ClassWatcher(out)
        self._written: dict[str, object] = {}
        self._written_roll: ClassResults | None = None
        self._is_due = threading.Event()
        self._is_closing = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._is_due.set()
        self._thread.start()

    def wake(self) -> None:
        self._is_due.set()

    def close(self) -> None:
        """Returns once all is written."""
        self._is_closing = True
        self._is_due.set()
        self._thread.join()

    def _work(self) -> None:
        patience: float | None = None
        while True:
            has_changed = self._is_due.wait(patience)
            self._is_due.clear()
            is_last = self._is_closing
            try:
                self._publish(with_overview=is_last or not has_changed)
                patience = _QUIET_SECONDS if has_changed else None
            except Exception as error:  # If this thread ended, the sheets would fall behind unseen.
                is_expected = isinstance(error, (GraderError, UsageError, OSError))
                cause = str(error) if is_expected else f"The grader failed: {type(error).__name__}: {error}"
                self.problems = [f"The marks are saved, but the sheets and pages are behind. {cause}"]
                patience = _RETRY_SECONDS
            if is_last:
                return

    def _publish(self, with_overview: bool) -> None:
        folder = self._followed.folder
        with folder.lock_exports():
            current = self._followed.roll()
            if current is not self._written_roll:
                self._written, self._written_roll = {}, current
            writer = outputs.ExportWriter(folder, current, self._followed.roster)
            writer.write_sheets()
            writer.write_students(self._written)
            if with_overview:
                writer.write_overview()
        self.problems = writer.left_alone
