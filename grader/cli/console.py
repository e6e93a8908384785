"""What all commands share: exit statuses, colour and progress."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

import click

from grader.model.text import escape_controls, format_duration, one_line

_QUIET_SECONDS = 1.0
_FIRST_LINE, _LINE_INTERVAL = 10, 30  # seconds, where there is no terminal


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    WRONG_CALL = 2
    GRADER_FAULT = 3


def echo(text: str, newline: bool = True) -> None:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    with suppress(BrokenPipeError):
        # Without the stream, click would write UTF-8 to one that is set to ASCII.
        click.echo(text, sys.stdout, nl=newline, color=False if plain else None)


def echo_error(text: str) -> None:
    click.echo(escape_controls(text), sys.stderr)


def warn(warning: object) -> None:
    echo_error(f"Warning: {warning}")


class Progress:
    """Is called with how much is done, of how much."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self._remark = ""
        self._first: tuple[float, int] | None = None  # when it was first called, and what was done by then

    def __call__(self, done: int, total: int, remark: str = "") -> None:
        self.done, self.total, self._remark = done, total, remark
        self._first = self._first or (time.monotonic(), done)

    @property
    def remark(self) -> str:
        estimate = ""
        if self._first and self.done > self._first[1]:
            each = (time.monotonic() - self._first[0]) / (self.done - self._first[1])
            estimate = f"About {format_duration(max(1, round(each * (self.total - self.done))))} left."
        return one_line(f"{estimate} {self._remark}".strip())


@contextmanager
def progress_bar(label: str, when_piped: bool = False) -> Iterator[Progress]:
    """Shows itself on a terminal's standard error, once the work has taken a moment."""
    progress = Progress()
    over = threading.Event()
    paint = _draw_bar if sys.stderr.isatty() else _print_lines if when_piped else None
    painter = threading.Thread(target=paint, args=(label, progress, over), daemon=True)
    painter.start()
    try:
        yield progress
    finally:
        over.set()
        painter.join()


def _draw_bar(label: str, progress: Progress, over: threading.Event) -> None:
    if over.wait(_QUIET_SECONDS):
        return
    from rich import progress as bars
    from rich.console import Console

    remark = bars.TextColumn("{task.description}", markup=False)
    columns = (label, bars.BarColumn(20), bars.MofNCompleteColumn(), remark)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        while not over.wait(0.1):
            bar.update(task, completed=progress.done, total=progress.total or None, description=progress.remark)


def _print_lines(label: str, progress: Progress, over: threading.Event) -> None:
    pause = _FIRST_LINE
    while not over.wait(pause):
        if progress.total:
            echo_error(f"{label}: {progress.done:,} of {progress.total:,} cases. {progress.remark}")
            pause = _LINE_INTERVAL
