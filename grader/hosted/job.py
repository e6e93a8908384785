"""Grades one submission inside a platform, within the platform's time limit."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace

from grader.engine import Grader
from grader.groups.kind import LoadedAssignment
from grader.languages import language_of
from grader.languages.toolchains import check_not_older
from grader.model.errors import GraderError
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.reports import causes

Report = Callable[[Result], None]

_NOBODY = 65534
_CHECKPOINT_INTERVAL = 0.2  # seconds
_CANCEL_INTERVAL = 0.05
_UNCONFINED = (
    "This platform gives no isolation, so student code could give away the hidden cases. Nothing was graded. "
    "Staff: remove the hidden cases, or accept the risk by exporting with --allow-basic."
)
_OUT_OF_TIME = "The platform's time ran out. The cases that were not run are skipped; you keep what the others earned."
_INTERRUPTED = "Grading was stopped, or its time ran out, before every case was run."
_NOT_STARTED = "The platform's time ran out before your submission was run. Staff: raise the time limit."


@dataclass(frozen=True)
class BundleSettings:
    """The options that a bundle was exported with."""

    assignment: str
    allow_basic: bool
    problem: str
    language: str | None
    time_limit: float  # the platform's, in seconds
    hidden_results: str  # the assignment's, or later if a test is marked so
    versions: Mapping[str, str]  # that the assignment was verified with, by program


def safety_margin(time_limit: float) -> float:
    """Return the seconds to keep back from a time limit, for the platform's own start-up and for reporting."""
    return min(max(time_limit / 10, 5), 60)


@dataclass(frozen=True)
class HostedJob:
    assignment: LoadedAssignment
    settings: BundleSettings
    isolation: str
    started: float  # by `time.monotonic`
    fail: Callable[[Exception], int]  # Reports a failure of the grader, and returns the exit status.

    def grade(
        self, submission: Submission, report: Report, checkpoint: Report | None = None, reveal: str = "none"
    ) -> None:
        """Grade the submission, and `report` the student's view of its result before the time limit.

        `checkpoint` is given the result so far as cases end. `reveal` says which hidden cases those views have in full.
        Raise `GraderError` if there is no result to report.
        """
        user = _NOBODY if sys.platform != "win32" and os.geteuid() == 0 else None
        margin = safety_margin(self.settings.time_limit)
        stop_at = self.started + self.settings.time_limit - margin
        progress = _PartialResults(checkpoint, reveal)
        stdout = sys.stdout

        def abandon() -> None:
            """End the process from the watchdog's thread, because the main one is stuck."""
            status = 3
            try:
                report(progress.at_deadline())
                status = 0
            except GraderError as error:
                sys.stdout = stdout
                status = self.fail(error)
            finally:
                stdout.flush()
                os._exit(status)

        with redirect_stdout(sys.stderr), Grader(self.assignment, self.isolation, slots=1, user=user) as grader:
            with watchdog(stop_at, margin / 2, grader.builder.cancel, abandon) as expired:
                try:
                    result = self._plan_and_grade(grader, submission, progress)
                except GraderError:
                    if not expired.is_set():
                        raise
                    result = None
            # Cancelling makes the engine withhold the score, so report the cases that had ended instead.
            if result is None or (result.withheld and expired.is_set()):
                report(progress.at_deadline())
            else:
                report(_for_student(result, reveal))

    def _plan_and_grade(self, grader: Grader, submission: Submission, progress: "_PartialResults") -> Result:
        """Grade the submission, after checking that the isolation, its language and that language's version will do."""
        plan = grader.plan()
        has_hidden_cases = any(case.group.hidden for case in plan.cases)
        if grader.builder.level() == "basic" and has_hidden_cases and not self.settings.allow_basic:
            raise GraderError(_UNCONFINED)

        if found := grader.builder.locate(submission):
            entry = found.entry
            if self.settings.language in (None, entry.language):
                if self.settings.versions:
                    check_not_older(language_of(entry).toolchain(self.assignment, entry), self.settings.versions)
                plan = grader.with_answers(plan)
            else:
                submission = Submission("", problem=f"This assignment must be handed in in {self.settings.language}.")

        # Up to here, running out of time is not the student's fault, and must not become their 0.
        progress.start(grader.unstarted_result(plan))
        return grader.grade(submission, plan, partial=progress.update)


class _PartialResults:
    """Tracks the result so far, so that something can be reported if time runs out."""

    def __init__(self, checkpoint: Report | None, reveal: str) -> None:
        self._checkpoint = checkpoint
        self._reveal = reveal
        self._get_result: Callable[[], Result] | None = None
        self._last_checkpoint = time.monotonic()

    def start(self, result: Result) -> None:
        """Record the result in which no case has run yet."""
        self._get_result = lambda: result

    def update(self, so_far: Callable[[], Result]) -> None:
        """Record how to get the result so far, and pass that result to the checkpoint callback now and then."""
        self._get_result = so_far
        if self._checkpoint and time.monotonic() - self._last_checkpoint > _CHECKPOINT_INTERVAL:
            result = so_far()
            if not result.withheld:
                self._checkpoint(_for_student(result, self._reveal, _INTERRUPTED))
            self._last_checkpoint = time.monotonic()

    def at_deadline(self) -> Result:
        """Return the result so far, with a note that time ran out. Raise `GraderError` if grading had not begun."""
        if not self._get_result:
            raise GraderError(_NOT_STARTED)
        return _for_student(self._get_result(), self._reveal, _OUT_OF_TIME)


@contextmanager
def watchdog(
    stop_at: float, grace: float, cancel: Callable[[], None], abandon: Callable[[], None]
) -> Iterator[threading.Event]:
    """From the time `stop_at`, call `cancel` until the block ends. If it lasts `grace` seconds more, call `abandon`.

    Yield an event that is set once that time has come.
    """
    expired = threading.Event()
    finished = threading.Event()

    def watch() -> None:
        """Wait for the deadline, then cancel repeatedly, and abandon the work once the grace period is over."""
        if finished.wait(stop_at - time.monotonic()):
            return
        expired.set()
        give_up_at = time.monotonic() + grace
        while True:
            cancel()  # Repeated, because it only reaches what is running at that moment.
            if finished.wait(_CANCEL_INTERVAL):
                return
            if time.monotonic() > give_up_at:
                abandon()
                return

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield expired
    finally:
        finished.set()
        thread.join()


def _for_student(result: Result, reveal: str, *first_notes: str) -> Result:
    """Return the student's view of a result, but with staff's notes. Raise `GraderError` if its score is withheld."""
    why_held = [f"{each.title}\n{each.message}" for each in causes.group_held(result.held)]
    result = replace(result.for_student(reveal), staff_notes=(*result.staff_notes, *why_held))
    for case in result.cases:
        if case.verdict is Verdict.GRADER_ERROR:
            raise GraderError(case.message)
    return replace(result, notes=(*first_notes, *result.notes))
