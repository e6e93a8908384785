"""Running a function in a forked process that kills itself just before a chosen write."""

import os
import signal
import sqlite3
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

_FILE_EVENTS = {"open": "write", "os.rename": "rename", "os.remove": "unlink", "os.mkdir": "mkdir", "os.rmdir": "rmdir"}
_STATEMENTS = ("CREATE", "INSERT", "COMMIT")
_TIMEOUT = 120  # seconds


class Write(NamedTuple):
    number: int
    kind: str
    target: str


def run_forked(action, root, kill_before=None):
    """Return the writes under `root` that `action(root)` began. It dies at the one numbered `kill_before`."""
    scratch = Path(tempfile.mkdtemp(dir=root.parent))
    log = scratch / "writes"
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_TIMEOUT)
            tempfile.tempdir = str(scratch)  # A killed process leaves its temporary files.
            _watch_writes(root, os.open(log, os.O_WRONLY | os.O_CREAT), kill_before)
            action(root)
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status == (0 if kill_before is None else -signal.SIGKILL)
    return [Write(number, *line.split(" ", 1)) for number, line in enumerate(log.read_text().splitlines())]


def _watch_writes(root, log, kill_before):
    count = 0
    folders = {path.stat().st_ino for path in root.rglob("*") if path.is_dir()}
    connect = sqlite3.connect

    def note(kind, target):
        nonlocal count
        os.write(log, f"{kind} {target}\n".encode())
        if count == kill_before:
            os.kill(os.getpid(), signal.SIGKILL)
        count += 1

    def on_event(event, args):
        if event not in _FILE_EVENTS or isinstance(args[0], int):
            return
        if event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR):
            return
        path = Path(os.path.abspath(os.fsdecode(args[0])))
        if event in ("os.remove", "os.rmdir") and args[1] != -1:  # `rmtree` gives a name in an open folder.
            if os.fstat(args[1]).st_ino in folders:
                note(_FILE_EVENTS[event], path.name)
        elif path.is_relative_to(root) and (event == "open" or path.exists() != (event == "os.mkdir")):
            note(_FILE_EVENTS[event], path.relative_to(root))

    def traced_connect(*args, **options):
        connection, last = connect(*args, **options), "COMMIT"

        def on_statement(statement):
            nonlocal last
            verb, *words = statement.split()
            if verb in _STATEMENTS and (verb, last) != ("COMMIT", "COMMIT"):
                last = verb
                note(verb, " ".join(words[:5]))

        # With no cache, a transaction writes into the file as it goes, as a large one does. A kill leaves it half done.
        connection.execute("PRAGMA cache_size = 0")
        connection.set_trace_callback(on_statement)
        return connection

    sqlite3.connect = traced_connect
    sys.addaudithook(on_event)
