"""What all commands share: exit statuses, colour and progress."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

import click

from grader.model.text import visible

_QUIET_SECONDS = 1.0


class Status(IntEnum):
    PASSED = 0
    FAILED = 1
    WRONG_CALL = 2
    GRADER_FAULT = 3


def say(text: str, newline: bool = True) -> None:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    with suppress(BrokenPipeError):
        # Without the stream, click would write UTF-8 to one that is set to ASCII.
        click.echo(text, sys.stdout, nl=newline, color=False if plain else None)


def complain(text: str) -> None:
    click.echo(visible(text), sys.stderr)


def warn(warning: object) -> None:
    complain(f"Warning: {warning}")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Shows itself on a terminal's standard error, once the work has taken a moment."""
    state = [0, 0]
    over = threading.Event()

    def update(done: int, total: int) -> None:
        state[:] = done, total

    def draw() -> None:
        if over.wait(_QUIET_SECONDS):
            return
        from rich import progress
        from rich.console import Console

        columns = (label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left")
        console = Console(stderr=True)
        with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=None)
            while not over.wait(0.1):
                bar.update(task, completed=state[0], total=state[1] or None)

    painter = threading.Thread(target=draw if sys.stderr.isatty() else None, daemon=True)
    painter.start()
    try:
        yield update
    finally:
        over.set()
        painter.join()
