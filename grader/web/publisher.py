"""Keeping a class's sheets and pages up to date while it is being marked."""

import threading
from dataclasses import replace
from pathlib import Path

from grader.course.saved_class import SavedClass
from grader.exports import outputs
from grader.gradebook.class_results import ClassResults
from grader.gradebook.database import now
from grader.model.course import Course
from grader.model.errors import GraderError, UsageError
from grader.storage.digests import digest

_GATHER_SECONDS = 0.3  # for more changes, so that fast typing does not write the sheets for each key
_QUIET_SECONDS = 1.0  # The overview of a large class is slow to write, so it waits for a pause.
_RETRY_SECONDS = 3.0


class ClassWatcher:
    """Holds a saved class, which `grader class` or a change to its course may replace at any moment."""

    def __init__(self, saved: SavedClass, syncs: bool = False) -> None:
        """With `syncs`, a changed roster is entered in the gradebook, so call `results` outside a transaction."""
        self._saved = saved
        self._syncs = syncs
        self.output, self.notices = self._saved.output, self._saved.notices
        self._version = self._saved.version()
        self._results, self.roster = self._saved.load()

    def results(self) -> ClassResults:
        """Return the class, reloading it and `roster` first if it has changed."""
        if (version := self._saved.version()) != self._version:
            self._saved.reload()
            if self._syncs:
                self._saved.sync()
            self._results, self.roster = self._saved.load()
            self._version = version
        rules = self._results.rules
        return replace(self._results, rules=replace(rules, now=now())) if rules else self._results

    def revision(self) -> str:
        """Return a text that changes with the results and with the book."""
        return digest({}, self.output.book.revision(), self._saved.version())


class Publisher:
    """Writes the sheets and pages in a thread of its own: at the start, and whenever it is woken."""

    def __init__(self, out: Path, last_valid: Course | None = None) -> None:
        """Start the thread, which writes the files of the class at once. The arguments are those of `SavedClass`."""
        self.problems: list[str] = []  # for the marker
        self._watcher = ClassWatcher(SavedClass(out, last_valid), syncs=True)
        self._written: dict[str, object] = {}
        self._wake_event = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._wake_event.set()
        self._thread.start()

    def wake(self) -> None:
        """Ask for the files to be written again, without waiting for that."""
        self._wake_event.set()

    def close(self) -> None:
        """Write everything once more, and stop the thread."""
        self._closing.set()
        self._wake_event.set()
        self._thread.join()

    def _run(self) -> None:
        """Publish after each wake-up, the overview only after a pause. Report a failure in `problems`, and retry."""
        timeout: float | None = None
        while True:
            has_changed = self._wake_event.wait(timeout)
            self._closing.wait(_GATHER_SECONDS if has_changed else 0)
            self._wake_event.clear()
            is_last = self._closing.is_set()
            try:
                self._publish(with_overview=is_last or not has_changed)
                timeout = _QUIET_SECONDS if has_changed else None
            except Exception as error:  # If this thread ended, the sheets would fall behind unseen.
                is_expected = isinstance(error, (GraderError, UsageError, OSError))
                cause = str(error) if is_expected else f"The grader failed: {type(error).__name__}: {error}"
                self.problems = [f"The marks are saved, but the sheets and pages are behind. {cause}"]
                timeout = _RETRY_SECONDS
            if is_last:
                return

    def _publish(self, with_overview: bool) -> None:
        """Write the sheets and the students' changed pages, and optionally the overview."""
        output = self._watcher.output
        with output.lock_exports():
            writer = outputs.ExportWriter(output, self._watcher.results(), self._watcher.roster)
            writer.write_sheets()
            writer.write_students(self._written)
            if with_overview:
                writer.write_overview()
        self.problems = writer.edited_sheet_warnings
