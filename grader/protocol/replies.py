"""Parsing a harness's reply, or the end of its process, into an outcome.

Student code shares a process with the harness and can forge any reply, so nothing in one is trusted.
"""

import json
import signal
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.model import wire
from grader.model.errors import Location
from grader.model.objects import Handle
from grader.model.observation import Frame, Raised, StepOutcome, Stop
from grader.sandbox import ProcessResult

# What parsing a forged reply may raise.
PARSE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)
_STOPS = {"missing": Stop.MISSING, "exited": Stop.EXITED, "memory": Stop.MEMORY, "too_large": Stop.TOO_LARGE}


def parse(line: bytes | str, watched: Sequence[str] = ()) -> StepOutcome:
    """Return the outcome that a reply reports, or `Stop.GARBLED`. `watched` names the arguments in its `after`."""
    try:
        return _outcome(json.loads(line if isinstance(line, str) else line.decode()), watched)
    except PARSE_ERRORS:
        return StepOutcome(stop=Stop.GARBLED)


def _outcome(reply: dict[str, Any], watched: Sequence[str]) -> StepOutcome:
    """Convert a decoded reply to an outcome. A malformed one raises any of `PARSE_ERRORS`."""
    raised = _raised(**reply["raised"]) if "raised" in reply else None
    summary = str(reply.get("summary", ""))
    if "stop" in reply:
        detail = str(reply.get("detail", ""))[:300]
        return StepOutcome(raised=raised, summary=summary, stop=_STOPS[reply["stop"]], detail=detail)
    after = dict(zip(watched, map(wire.decode, reply["after"]), strict=True)) if watched else {}
    if raised:
        return StepOutcome(raised=raised, summary=summary, after=after)
    kept = Handle(f"the kept result {reply['kept']:d}", reply["kept"]) if "kept" in reply else None
    return StepOutcome(wire.decode(reply["returned"]), kept, after=after)


def _raised(names: list[str], text: str, frames: list[tuple[str, int, str]]) -> Raised:
    """Convert a reply's description of an exception, cutting each part to a safe length."""
    classes = tuple(str(name)[:100] for name in (names[0], *names[1:20]))
    own = tuple(Frame(Location(str(file)[:300], int(line)), str(name)[:100]) for file, line, name in frames[-8:])
    return Raised(classes, str(text)[:1000], own)


def outcome_of_exit(ending: ProcessResult) -> StepOutcome:
    """Return the outcome of a process that exited, or was killed, instead of replying."""
    if ending.exceeded:
        return StepOutcome(stop=ending.exceeded)
    if ending.code >= 0:
        return StepOutcome(stop=Stop.EXITED, detail=str(ending.code))
    name = signal.Signals(-ending.code).name if -ending.code in set(signal.Signals) else ""
    return StepOutcome(stop=Stop.DIED, detail=name)


def with_output(outcome: StepOutcome, printed: tuple[bytes, bytes]) -> StepOutcome:
    """Return the outcome with the standard output and error in `printed`, decoded."""
    stdout, stderr = printed
    return replace(outcome, stdout=stdout.decode(errors="replace"), stderr=stderr.decode(errors="replace"))
