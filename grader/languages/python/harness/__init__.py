"""Runs beside a student's Python code: loads it, calls it, and sends back plain data. See docs/protocol.md.

A warm parent imports this package once, as `harness`, and each fork calls `main`. It uses the standard library only,
and imports all that it needs before a student's folder is on the path. Every module that it imports makes each fork
dearer, so it does without `typing`, `json` and `contextlib`.
"""

import sys

from .programs import run_program, run_script
from .session import Session

if sys.platform != "win32":
    from .rehearsal import rehearse as rehearse
    from .snapshots import SnapshotSession


def main(argv: list[str]) -> None:
    mode, stage, *arguments = argv
    if mode == "run":
        run_program(stage, arguments)
    elif mode == "script":
        run_script(stage)
    elif sys.platform != "win32" and mode == "snapshot":
        SnapshotSession(stage).serve()
    else:
        Session(stage).serve()
