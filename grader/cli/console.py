"""What all commands share: exit statuses, printing and progress."""

import codecs
import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import TextIO

import click

from grader.model.text import escape_controls, format_duration, one_line

_BAR_DELAY = 1.0  # seconds
_FIRST_LINE_DELAY = 10  # where there is no terminal
_LINE_INTERVAL = 30
_ENCODING_HANDLER = "grader-ascii-fallbacks"
# `?` marks what is pending and `!` a warning, so neither replaces another sign.
_FALLBACKS = {
    "✓": "+",
    "✗": "x",
    "→": "->",
    "←": "<-",
    "…": "...",
    "×": "x",
    "−": "-",
}


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    USAGE_ERROR = 2
    GRADER_ERROR = 3


def echo(text: str) -> None:
    """Print to standard output, without colour if it is no terminal or the environment says so."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    with suppress(BrokenPipeError):
        # Without the stream, click would write UTF-8 to one that is set to ASCII.
        click.echo(text, sys.stdout, color=False if plain else None)


def echo_error(text: str) -> None:
    """Print to standard error, with control characters escaped."""
    click.echo(escape_controls(text), sys.stderr)


def warn(warning: object) -> None:
    echo_error(f"Warning: {warning}")


def use_ascii_fallbacks(stream: TextIO) -> None:
    """Have `stream` write ASCII for the signs that it cannot encode, and an escape for any other character."""
    if isinstance(stream, io.TextIOWrapper):
        codecs.register_error(_ENCODING_HANDLER, _replace_unencodable)
        stream.reconfigure(errors=_ENCODING_HANDLER)


def _replace_unencodable(error: UnicodeError) -> tuple[str, int]:
    """Handle an encoding error: replace known signs by their ASCII forms, and escape other characters."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(str.maketrans(_FALLBACKS))
    # Escapes keep two texts apart where question marks would make them look equal.
    return text.encode("ascii", "backslashreplace").decode(), error.end


class Progress:
    """A callback that records how much of some work is done, for another thread to show."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self.remark = ""  # the text beside the bar
        self._start: tuple[float, int] | None = None  # when it was first called, and what was done by then

    def __call__(self, done: int, total: int, remark: str = "") -> None:
        """Record how many items are done, and put an estimate of the time left before `remark`."""
        start_time, done_at_start = self._start = self._start or (time.monotonic(), done)
        if done > done_at_start:
            seconds_per_item = (time.monotonic() - start_time) / (done - done_at_start)
            remark = f"About {format_duration(max(1, round(seconds_per_item * (total - done))))} left. {remark}"
        self.done, self.total, self.remark = done, total, one_line(remark.strip())


@contextmanager
def progress_bar(label: str, when_piped: bool = False) -> Iterator[Progress]:
    """Yield a `Progress` that is shown as a bar on a terminal, or else as occasional lines if `when_piped`."""
    progress = Progress()
    if not sys.stderr.isatty() and not when_piped:
        yield progress
        return
    finished = threading.Event()
    paint = _draw_bar if sys.stderr.isatty() else _print_lines
    painter = threading.Thread(target=paint, args=(label, progress, finished), daemon=True)
    painter.start()
    try:
        yield progress
    finally:
        finished.set()
        painter.join()


def _draw_bar(label: str, progress: Progress, finished: threading.Event) -> None:
    """After a short delay, draw the progress bar on standard error until `finished` is set."""
    if finished.wait(_BAR_DELAY):
        return
    from rich import progress as bars
    from rich.console import Console

    remark = bars.TextColumn("{task.description}", markup=False)
    columns = (label, bars.BarColumn(20), bars.MofNCompleteColumn(), remark)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        while not finished.wait(0.1):
            bar.update(task, completed=progress.done, total=progress.total or None, description=progress.remark)


def _print_lines(label: str, progress: Progress, finished: threading.Event) -> None:
    """Print the progress as a line now and then, until `finished` is set."""
    pause = _FIRST_LINE_DELAY
    while not finished.wait(pause):
        if progress.total:
            echo_error(f"{label}: {progress.done:,} of {progress.total:,} cases. {progress.remark}")
            pause = _LINE_INTERVAL
