"""Runs beside a student's Python code: loads it, calls it, and sends back plain data.

See docs/contributors/protocol.md.

A fork server imports this package once, as `harness`, and each fork calls `main`. It uses the standard library only,
and imports all that it needs before a student's folder is on the path. Every module that it imports makes each fork
slower, so it does without `typing`, `json` and `contextlib`.
"""

import os
import sys

from .adjustments import adjust_interpreter
from .programs import run_program, run_script
from .session import Session

if sys.platform != "win32":
    from .snapshots import SnapshotSession

if __name__ == "harness":  # The grader imports parts of it too, under its full name.
    adjust_interpreter()
    for _name in os.environ.pop("GRADER_PRELOAD", "").split():
        __import__(_name)
_PACKAGES = os.environ.pop("GRADER_IMPORTS", "").split() if __name__ == "harness" else []
if _PACKAGES:
    from . import preload

    preload.preload(_PACKAGES, os.environ.pop("GRADER_IMPORT_PATHS").split(os.pathsep))


def main(argv: list[str]) -> None:
    """Run the harness in a new fork. `argv` is the mode, the folder with the staged code, and a program's arguments."""
    mode, stage, *arguments = argv
    if _PACKAGES:
        preload.adjust_in_fork()
    if mode == "run":
        run_program(stage, arguments)
    elif mode == "terminal":
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]  # It was opened before the fork.
        run_program(stage, arguments)
    elif mode == "dialogue":
        from .dialogues import connect_keyboard

        connect_keyboard()
        run_program(stage, arguments)
    elif mode == "script":
        run_script(stage)
    elif mode == "plain":
        from .testing import plain

        plain.PlainPlugin().serve()
    elif mode == "proxied":
        from .testing import proxied

        proxied.ProxyPlugin().serve()
    elif mode == "solution":  # Its code is a file in the working folder, which no test must find.
        session = Session(os.getcwd(), program=stage)
        os.unlink(stage)
        session.serve()
    elif sys.platform != "win32" and mode == "snapshot":
        SnapshotSession(stage).serve()
    else:
        Session(stage).serve()
