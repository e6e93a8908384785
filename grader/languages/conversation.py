"""The exchange with a harness, which is the same in every language.

Requests and replies are lines of JSON, with values in the form of `model.wire`. Student code shares a process with
the harness and can forge any reply, so a reply carries only what that code could have returned anyway.
"""

import json
import signal
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from grader.model import wire
from grader.model.assignment import Case, Limits, Step
from grader.model.errors import GraderError, Where
from grader.model.observation import Frame, Observation, Outcome, Raised, Stop
from grader.model.text import decode
from grader.model.values import Kind, Signature
from grader.sandbox import Ending, Lane, Launch, Process

_UNCAUGHT = "\x1euncaught "  # starts the line on which a harness reports how a program ended
_STOPS = {"missing": Stop.MISSING, "exited": Stop.EXITED, "memory": Stop.MEMORY, "too_large": Stop.TOO_LARGE}


def call_request(step: Step) -> dict[str, Any]:
    assert step.signature
    signature, args = step.signature, []
    for name, declared in signature.parameters:
        value = wire.encode(step.args[name])
        args.append({"input": value} if declared.kind is Kind.INPUT and isinstance(value, str) else value)
    return {
        "call": signature.name,
        "on": step.receiver,
        "args": args,
        "as": step.bind,
        "stdin": step.stdin,
        "watch": [list(step.args).index(name) for name in step.watched],
    }


def ask(process: Process, request: Mapping[str, Any], watched: tuple[str, ...] = ()) -> Outcome:
    process.send(json.dumps(request).encode())
    return outcome_of(process, process.receive(), watched)


def expect_greeting(process: Process, language: str) -> None:
    """Wait for the line that a harness sends before it runs any student code, and acknowledge it."""
    if process.receive() is None:
        process.stop()
        said = process.printed()[1].decode(errors="replace")[-500:]
        raise GraderError(f"The {language} harness did not start. {said}".strip())
    process.send(b"")


def outcome_of(process: Process, line: bytes | None, watched: tuple[str, ...] = ()) -> Outcome:
    fields = _ended(process.stop()) if line is None else _parse(line, watched)
    if raised := fields.get("raised"):
        process.check_error(f"{raised.names[0]}: {raised.text}")
    stdout, stderr = process.printed()
    return Outcome(stdout=stdout.decode(errors="replace"), stderr=stderr.decode(errors="replace"), **fields)


def _parse(line: bytes | str, watched: tuple[str, ...] = ()) -> dict[str, Any]:
    try:
        reply = json.loads(line)
        fields: dict[str, Any] = {}
        if "stop" in reply:
            fields |= {"stop": _STOPS[reply["stop"]], "detail": str(reply.get("detail", ""))[:300]}
        if "raised" in reply:
            fields["raised"] = _raised(**reply["raised"])
        if not fields:
            fields["returned"] = wire.decode(reply["returned"])
        if watched and "stop" not in reply:
            fields["after"] = dict(zip(watched, map(wire.decode, reply["after"]), strict=True))
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
        return {"stop": Stop.GARBLED}
    return fields


def _raised(names: list[str], text: str, frames: list[tuple[str, int, str]]) -> Raised:
    own = tuple(Frame(Where(str(file)[:300], int(line)), str(name)[:100]) for file, line, name in frames[-8:])
    return Raised(tuple(str(name)[:100] for name in (names[0], *names[1:20])), str(text)[:1000], own)


def _ended(ending: Ending) -> dict[str, Any]:
    if ending.exceeded:
        return {"stop": ending.exceeded}
    if ending.code >= 0:
        return {"stop": Stop.EXITED, "detail": str(ending.code)}
    name = signal.Signals(-ending.code).name if -ending.code in set(signal.Signals) else ""
    return {"stop": Stop.DIED, "detail": name}


class Conversation:
    """Calls into one fresh copy of a submission."""

    def __init__(self, process: Process, limits: Limits, loaded: Outcome | None = None) -> None:
        self.process, self.limits, self._loaded = process, limits, loaded

    def call(self, step: Step) -> Outcome:
        return ask(self.process, call_request(step), step.watched)

    def prepare(self, setup: Signature | None) -> Observation | None:
        """What went wrong before the first step, if anything did."""
        if self._loaded and (self._loaded.stop or self._loaded.raised):
            return Observation((self._loaded,), before="loading the file")
        self.process.restart_clock(self.limits)
        if setup and ((prepared := self.call(Step(Where(""), setup))).stop or prepared.raised):
            return Observation((prepared,), before=f"{setup.name}()")
        return None

    def run(self, case: Case, setup: Signature | None) -> Observation:
        """Call `setup` and the steps, up to the first that gives no result."""
        if unready := self.prepare(setup if case.steps[0].signature != setup else None):
            return unready
        outcomes = []
        for step in case.steps:
            outcomes.append(outcome := self.call(step))
            if outcome.stop or (outcome.raised and not step.raises):
                break
        return Observation(tuple(outcomes))


def settle(observation: Observation, exceeded: Stop | None, cpu_seconds: float) -> Observation:
    """Add what only the end of a case shows: a limit may have been passed between two looks."""
    *earlier, last = observation.outcomes
    last = replace(last, stop=exceeded, raised=None) if exceeded else last
    return Observation((*earlier, last), cpu_seconds, observation.before)


def case_files(shared: Mapping[str, bytes], case: Case) -> Mapping[str, bytes]:
    """The working folder. A student's old copy of a file that the program must write is not in it."""
    replaced = {*case.files, *(name for step in case.steps for name in step.writes)}
    if not replaced:
        return shared
    kept = {name: data for name, data in shared.items() if name.partition("/")[0] not in replaced}
    return kept | {name: text.encode(errors="replace") for name, text in case.files.items()}


def run_program(lane: Lane, launch: Launch, case: Case, files: Mapping[str, bytes]) -> Observation:
    (step,) = case.steps
    launch = launch._replace(argv=launch.argv + step.argv, stdin=step.stdin)
    with lane.start(launch, case.limits, case_files(files, case)) as process:
        ending = process.wait()
        stdout, stderr = (data.decode(errors="replace") for data in process.printed())
    if ending.code and not ending.exceeded:
        process.check_error(stderr)
    stderr, _, uncaught = stderr.partition(_UNCAUGHT)
    fields: dict[str, Any] = {"exit_code": ending.code}
    written = {name: data for name in step.writes if (data := lane.read(name, case.limits.output + 1)) is not None}
    if ending.exceeded or ending.code < 0:
        fields = _ended(ending)
    elif any(len(data) > case.limits.output for data in written.values()):
        fields = {"stop": Stop.OUTPUT}
    elif uncaught:
        fields |= _parse(uncaught.partition("\n")[0])
    texts = {name: decode(data) for name, data in written.items()}
    return Observation((Outcome(stdout=stdout, stderr=stderr, files=texts, **fields),), ending.cpu_seconds)
