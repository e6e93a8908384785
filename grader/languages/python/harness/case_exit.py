"""Ending a case from inside."""

from os import _exit, write  # Student code may replace them in `os`.

from .hints import NoReturn

NOTICES: list[int] = []  # in a case's fork, the descriptor on which it tells its parent that the case is over


def end_case() -> NoReturn:
    """End this process at once. If it is a case's fork, its parent makes the next one."""
    for descriptor in NOTICES:
        write(descriptor, b".")
    _exit(0)
