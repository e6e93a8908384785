"""Serving a made-up case a few times in the fork server, before it forks.

Python looks names up and specialises code as it runs. What the parent has not run, each child would have to work out
again, and copy the pages that hold the result.
"""

import _socket
import marshal
import os
import sys

from .session import Session

assert sys.platform != "win32"

_ROUNDS = 10  # Python 3.11 specialises a function after eight calls.
_REQUESTS = (
    b'{"op":"load","skip":[],"trace":""}\n',
    b'{"op":"call","module":"","name":"same","on":null,"args":[1],"keywords":[],"stdin":"","keep":false,"watch":[]}\n',
    b'{"op":"return"}\n',  # It ends the session.
)
_STAND_IN_REQUESTS = (
    b'{"op":"import","args":["rehearsed",true]}\n',
    b'{"op":"get","args":[["yours",0],"same"]}\n',
    b'{"op":"call","args":[["yours",2],null,["copy",2]],"copies":[[2,"builtins.list",[1]]]}\n',
)


def rehearse(folder: str) -> None:
    """`folder` is a path that it may use meanwhile. It leaves this process's streams and `sys` as they were."""
    os.makedirs(f"{folder}/work", exist_ok=True)
    files = {f"{folder}/for-calls": _program(), f"{folder}/stdout": b""}
    for path, data in files.items():
        with open(path, "wb") as file:
            file.write(data)
    start = os.getcwd()
    os.chdir(f"{folder}/work")
    for _ in range(_ROUNDS):
        _serve_once(folder)
    os.chdir(start)
    for path in files:
        os.unlink(path)
    os.rmdir(f"{folder}/work")
    os.rmdir(folder)


def _program() -> bytes:
    """As `staging.pack` would write it."""
    packed = {
        "entry": "rehearsed",
        "others": [],
        "files": {"rehearsed": "rehearsed.py"},
        "statements": {"rehearsed": [_module.__code__]},
        "provided": [],
        "homes": {},
        "packages": [],
    }
    return marshal.dumps(packed)


def _module() -> None:
    """Its code stands for a student's. Compiling some would load Python's syntax tree classes."""
    globals()["same"] = lambda value: value


def _serve_stand_ins(session: Session) -> None:
    from .proxies.callee import Callee
    from .proxies.channel import Channel

    discarded = os.open(os.devnull, os.O_WRONLY)
    channel = Channel(session.requests, discarded, b"".join(_STAND_IN_REQUESTS))
    callee = Callee(session.importer, channel, is_guarded=False, setup=())
    with callee.lock:
        for _ in _STAND_IN_REQUESTS:
            callee.serve_one()
    os.close(discarded)


def _serve_once(stage: str) -> None:
    names, path, finders, depth = dict(vars(sys)), sys.path[:], sys.meta_path[:], sys.getrecursionlimit()
    stdin = os.dup(0)
    ours, theirs = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_DGRAM)  # Each read gets one request.
    for request in _REQUESTS:
        ours.send(request)
    os.dup2(theirs.fileno(), 0)

    session = Session(stage)
    session.serve()
    if "harness.standins.callee" in sys.modules:
        _serve_stand_ins(session)

    os.dup2(stdin, 0)
    os.dup2(session.replies, 1)
    for descriptor in (stdin, session.requests, session.replies, ours.detach(), theirs.detach()):
        os.close(descriptor)
    del sys.modules["rehearsed"]
    vars(sys).update(names)
    sys.path[:] = path
    sys.meta_path[:] = finders
    sys.setrecursionlimit(depth)
