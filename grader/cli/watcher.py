"""`grader check --watch`."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from grader.cli.console import ExitStatus, echo_error
from grader.engine import Grader, GradingOptions, Plan, student_check
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result, Verdict
from grader.reports import causes, markup, terminal

_POLL_INTERVAL = 0.2  # seconds


class Watcher:
    """Checks a student's work again whenever its files change."""

    def __init__(self, grader: Grader, plan: Plan, path: Path, ignored: list[Path]) -> None:
        self._grader = grader
        self._plan = plan
        self._path = path
        self._ignored = ignored
        self._seen = grader.read(path, without=ignored)
        self._partial_result: Callable[[], Result] | None = None
        self._is_outdated = False

    def watch(self, options: GradingOptions, report: Callable[[Result], ExitStatus]) -> ExitStatus:
        """Check and `report` after each change until Ctrl-C. Return the status of the last complete check."""
        status = None
        try:
            while True:
                if result := self._check_unless_changed(options):
                    status = report(result)
                    failed = frozenset((case.group, case.name) for case in result.cases if case.failed)
                    options = options._replace(first=failed)
                    echo_error("Watching for changes. Ctrl-C ends it.")
                    while not self._has_changed():
                        time.sleep(_POLL_INTERVAL)
                click.clear()
        except KeyboardInterrupt:
            if status is None:
                raise
            return status

    def _has_changed(self) -> bool:
        """Read the student's files again, and return whether they differ from the last reading."""
        before = self._seen
        with suppress(UsageError):  # An editor may have taken a file away for a moment.
            self._seen = self._grader.read(self._path, without=self._ignored)
        return self._seen != before

    def _check_unless_changed(self, options: GradingOptions) -> Result | None:
        """Run one check and return its result, or None if a file changed meanwhile and cancelled it."""
        self._partial_result = None
        self._is_outdated = False
        finished = threading.Event()
        monitor = threading.Thread(target=self._monitor, args=(finished,), daemon=True)
        monitor.start()
        try:
            result = student_check.check(
                self._grader, self._plan, self._path, options, partial=self._set_partial_result
            )
        except (GraderError, UsageError):
            if not self._is_outdated and not self._has_changed():
                raise
            self._is_outdated = True
        finally:
            finished.set()
            monitor.join()
        if self._is_outdated:
            self._grader.close()  # A sandbox that was cancelled after its last case would cancel the next check.
            return None
        click.clear()
        return result

    def _set_partial_result(self, so_far: Callable[[], Result]) -> None:
        """Remember how to get the running check's result so far, which is shown while it runs."""
        self._partial_result = so_far

    def _monitor(self, finished: threading.Event) -> None:
        """Until `finished` is set, print the running check's new failures, and cancel it if a file changes."""
        shown: set[object] = set()
        while not finished.wait(_POLL_INTERVAL):
            self._is_outdated = self._is_outdated or self._has_changed()
            if self._is_outdated:
                self._grader.builder.cancel()  # Repeated, because it only reaches what is running at that moment.
            elif self._partial_result:
                for failure in causes.group_failures(markup.with_quotes(self._partial_result().for_student())):
                    case = failure.cases[0]
                    key = case.verdict, case.feedback.cause, causes.symptom(case)
                    if case.verdict is not Verdict.SKIPPED and key not in shown:
                        shown.add(key)
                        echo_error(click.unstyle("\n".join(terminal.failure_lines(failure, ""))))
