"""Encoding exceptions for replies."""

import os

from .values import quote

_MAX_FRAMES = 8


class MissingName(Exception):
    """The code lacks what a request names. Its message, if any, says why."""


def encode_error(error: BaseException, root: str, others: frozenset[str] = frozenset()) -> str:
    """Return the JSON members that report an exception. The student's code is all in `root` but the paths `others`."""
    if type(error) is MissingName:
        return f'"stop":"missing","detail":{quote(str(error))}'
    names = ",".join([quote(kind.__name__) for kind in type(error).__mro__])
    own = _student_frames(error, root, others)
    frames = ",".join([f"[{quote(file)},{line},{quote(name)}]" for file, line, name in own])
    raised = f'"raised":{{"names":[{names}],"text":{quote(_message(error, root))},"frames":[{frames}]}}'
    if isinstance(error, SystemExit):
        return f'"stop":"exited",{raised}'
    if isinstance(error, MemoryError):
        return f'"stop":"memory",{raised}'
    return raised


def has_frames(members: str) -> bool:
    """Return whether a result of `encode_error` names any line of the student's code."""
    return members.endswith("]]}")


def _student_frames(error: BaseException, root: str, others: frozenset[str]) -> list[tuple[str, int, str]]:
    """Return the file, line and function of the traceback's last frames in the student's code, each once."""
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


def _message(error: BaseException, root: str) -> str:
    """Return an exception's text, shortened and without the sandbox's folder names."""
    try:
        text = str(error)[:2000]
    except BaseException:
        return ""
    for folder in (root, os.environ.get("HOME", root)):  # They differ from run to run.
        text = text.replace(folder + os.sep, "")
    return text
