"""`grader check --watch`."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import click

from grader.cli.console import ExitStatus, echo_error
from grader.engine import Options
from grader.engine.grading import Partial
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result, Verdict
from grader.reports import causes, markup, terminal

_LOOK_INTERVAL = 0.2  # seconds


class Watcher:
    def __init__(
        self,
        check: Callable[[Options, Partial], Result],
        cancel: Callable[[], None],
        close: Callable[[], None],
        read: Callable[[], object],
        publish: Callable[[Result], ExitStatus],
    ) -> None:
        """`read` gives the student's files. Another thread calls it, and `cancel`, during a check."""
        self._check = check
        self._cancel = cancel
        self._close = close
        self._read = read
        self._publish = publish
        self._seen = read()
        self._so_far: Callable[[], Result] | None = None
        self._is_outdated = False

    def watch(self, options: Options) -> ExitStatus:
        """Returns the status of the last whole check, after Ctrl-C."""
        status = None
        try:
            while True:
                if result := self._check_unless_changed(options):
                    status = self._publish(result)
                    failed = frozenset((case.group, case.name) for case in result.cases if case.failed)
                    options = options._replace(first=failed)
                    echo_error("Watching for changes. Ctrl-C ends it.")
                    while not self._has_changed():
                        time.sleep(_LOOK_INTERVAL)
                click.clear()
        except KeyboardInterrupt:
            if status is None:
                raise
            return status

    def _has_changed(self) -> bool:
        before = self._seen
        with suppress(UsageError):  # An editor may have taken a file away for a moment.
            self._seen = self._read()
        return self._seen != before

    def _check_unless_changed(self, options: Options) -> Result | None:
        self._so_far = None
        self._is_outdated = False
        over = threading.Event()
        follower = threading.Thread(target=self._follow, args=(over,), daemon=True)
        follower.start()
        try:
            result = self._check(options, self._note)
        except (GraderError, UsageError):
            if not self._is_outdated and not self._has_changed():
                raise
            self._is_outdated = True
        finally:
            over.set()
            follower.join()
        if self._is_outdated:
            self._close()  # A sandbox that was cancelled after its last case would cancel the next check.
            return None
        click.clear()
        return result

    def _note(self, so_far: Callable[[], Result]) -> None:
        self._so_far = so_far

    def _follow(self, over: threading.Event) -> None:
        shown: set[object] = set()
        while not over.wait(_LOOK_INTERVAL):
            self._is_outdated = self._is_outdated or self._has_changed()
            if self._is_outdated:
                self._cancel()  # Again and again, because it only reaches what is running at that moment.
            elif self._so_far:
                for failure in causes.group_failures(markup.with_quotes(self._so_far().for_student())):
                    case = failure.cases[0]
                    key = case.verdict, case.feedback.cause, causes.symptom(case)
                    if case.verdict is not Verdict.SKIPPED and key not in shown:
                        shown.add(key)
                        echo_error(click.unstyle("\n".join(terminal.failure_lines(failure, ""))))
