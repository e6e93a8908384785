"""Taking the site's work into each class by running `grader class`, which finds the queue's results in its cache."""

import subprocess
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from grader.site.commands import CommandResult, finish_command, start_command
from grader.site.grading.messages import GradingSettings, RegradeOrder
from grader.site.state import Site

_FIRST_RETRY, _LAST_RETRY = 5, 3600  # seconds


@dataclass(frozen=True)
class _Run:
    assignment: str
    process: subprocess.Popen[bytes]
    result: Future[CommandResult]
    started: float
    inputs: object


@dataclass(frozen=True)
class _Pause:
    """How long an assignment's next run must wait, after one that had these `inputs`."""

    inputs: object
    for_new_work: float  # so that a steady stream of uploads leaves half of the time free
    for_retry: float | None  # None if the run succeeded
    failures: int


class ClassRuns:
    """Runs one class at a time. A run that fails, or meets a grader's error, is repeated at growing intervals."""

    def __init__(self, site: Site, settings: GradingSettings, wake: Callable[[], None]) -> None:
        self._site, self._settings, self._wake = site, settings, wake
        self._executor = ThreadPoolExecutor(1)
        self._current: _Run | None = None
        self._pauses: dict[str, _Pause] = {}
        self.orders: dict[str, RegradeOrder] = {}  # by assignment
        self.results: dict[str, CommandResult] = {}

    @property
    def running(self) -> tuple[str, ...]:
        return *self.orders, *([self._current.assignment] if self._current else [])

    def due(self) -> list[str]:
        """Return the assignments whose run could start now."""
        if self._current and self._current.result.done():
            self._finish(self._current)
        return [] if self._current else list(filter(self._is_due, self._site.course.policies))

    def _is_due(self, assignment: str) -> bool:
        pause = self._pauses.get(assignment)
        if assignment in self.orders:
            return True
        if pause and pause.for_retry is not None:
            is_changed = pause.inputs != self._inputs(assignment)
            return time.monotonic() > (pause.for_new_work if is_changed else pause.for_retry)
        if pause:
            return time.monotonic() > pause.for_new_work and self._site.has_new_work(assignment)
        info = self._site.class_info(assignment)  # An earlier start of the site may have left errors to retry.
        return self._site.has_new_work(assignment) or bool(info and info.site_work and info.has_grader_errors)

    def _inputs(self, assignment: str) -> object:
        site = self._site
        return site.settings_version, *(
            table.version_of(assignment) for table in (site.hand_ins, site.fixes, site.pairs)
        )

    def start(self, assignment: str) -> None:
        settings, order = self._settings, self.orders.pop(assignment, RegradeOrder(assignment))
        options = {
            f"--isolation={settings.isolation}": True,
            f"--jobs={settings.jobs}": settings.jobs,
            f"--cluster={settings.cluster}": settings.cluster,
            "--allow-unencrypted": settings.allow_unencrypted,
            "--fresh": order.fresh,
        }
        args = ["class", *(option for option, is_set in options.items() if is_set), "--", assignment]
        process = start_command(self._site.course.folder, args, order.author)
        result = self._executor.submit(finish_command, process)
        result.add_done_callback(lambda _: self._wake())
        self._current = _Run(assignment, process, result, time.monotonic(), self._inputs(assignment))

    def _finish(self, run: _Run) -> None:
        self._current = None
        result = self.results[run.assignment] = run.result.result()
        earlier = self._pauses.get(run.assignment)
        failures = 0 if result.succeeded else 1 + (earlier.failures if earlier else 0)
        end = time.monotonic()
        retry = end + min(_FIRST_RETRY * 2 ** (failures - 1), _LAST_RETRY) if failures else None
        self._pauses[run.assignment] = _Pause(run.inputs, end + (end - run.started), retry, failures)

    def close(self) -> None:
        """End the running command. If it was for new work, the next start of the site runs it again."""
        if self._current:
            self._current.process.terminate()
        self._executor.shutdown()
