"""Exceptions, as replies tell of them."""

import os

from .values import quote

_MAX_FRAMES = 8


class MissingName(Exception):
    """What a request names is not there. Any text says why."""


def encode_error(error: BaseException, root: str, others: frozenset[str] = frozenset()) -> str:
    """The members of a reply that tell of an exception. The student's code is all in `root` but the paths `others`."""
    if type(error) is MissingName:
        return f'"stop":"missing","detail":{quote(str(error))}'
    names = ",".join([quote(kind.__name__) for kind in type(error).__mro__])
    own = _own_frames(error, root, others)
    frames = ",".join([f"[{quote(file)},{line},{quote(name)}]" for file, line, name in own])
    raised = f'"raised":{{"names":[{names}],"text":{quote(_text(error, root))},"frames":[{frames}]}}'
    if isinstance(error, SystemExit):
        return f'"stop":"exited",{raised}'
    if isinstance(error, MemoryError):
        return f'"stop":"memory",{raised}'
    return raised


def _own_frames(error: BaseException, root: str, others: frozenset[str]) -> list[tuple[str, int, str]]:
    frames: dict[tuple[str, int, str], None] = {}
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        file = code.co_filename[len(root) + 1 :].replace(os.sep, "/")
        if code.co_filename.startswith(root) and file not in others:
            frame = file, trace.tb_lineno or 0, code.co_name
            frames.pop(frame, None)  # Recursion shows each line once.
            frames[frame] = None
        trace = trace.tb_next
    return list(frames)[-_MAX_FRAMES:]


def _text(error: BaseException, root: str) -> str:
    try:
        text = str(error)[:2000]
    except BaseException:
        return ""
    for folder in (root, os.environ.get("HOME", root)):  # They differ from run to run.
        text = text.replace(folder + os.sep, "")
    return text
