"""What to say when a step gave no answer: an exception, an exit, or a limit."""

import re

from grader.model.assignment import Limits, Step
from grader.model.errors import Where, suggest
from grader.model.observation import Frame, Outcome, Raised, Stop
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.submission import Build
from grader.model.text import clip, size

_SIGNALS = {
    "SIGSEGV": "it used memory that is not its own, or overflowed its stack",
    "SIGBUS": "it used memory that is not its own",
    "SIGABRT": "it aborted",
    "SIGFPE": "it divided by zero",
    "SIGSYS": "it made a system call that is not allowed here",
    "SIGILL": "it ran an impossible instruction",
}
_ADVICE = (
    (r"RecursionError|StackOverflowError", "The recursion never reaches a base case, or goes round in a circle."),
    (r"EOFError: EOF when", "It asked for more input than there was. A function gets its data from its arguments."),
    (
        r"NameError: name '(xrange|raw_input|unicode|long|basestring)'|no attribute '(has_key|iteritems|itervalues)'",
        "That is Python 2, and the course uses Python 3.",
    ),
)
_REFUSALS = (
    (
        r"Network is down|gaierror|name resolution|Name or service|UnknownHost|SocketException",
        "Programs may not use the network here.",
    ),
    (
        r"Permission denied|Read-only file|AccessDenied"
        r"|No such file or directory: '(/|\.\./)|(?:NotFound|NoSuchFile|FileSystem)Exception: (/|\.\./)",
        "Programs may use only the files in their working folder here.",
    ),
    (
        r"Operation not permitted|No such process",
        "Programs may not signal or inspect other processes, or change the system, here.",
    ),
)


def quote(frame: Frame, build: Build) -> str:
    inside = f", in {frame.function}" if frame.function and not frame.function.startswith("<") else ""
    line = build.source_line(frame.where)
    return f"{frame.where.file} line {frame.where.line}{inside}" + (f":    {clip(line, 140)}" if line else "")


def exception_text(raised: Raised) -> str:
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", raised.text)  # An address differs from run to run.
    return f"{raised.names[0]}: {clip(text, 500)}" if text else raised.names[0]


def accident(step: Step, outcome: Outcome, limits: Limits, build: Build, confined: bool) -> Judgement:
    frames = outcome.raised.frames if outcome.raised else ()
    verdict, cause, reason = _stopped(step, outcome, limits, build) if outcome.stop else _raised(step, outcome, build)
    return Judgement(
        verdict,
        Feedback(
            reason=reason,
            cause=cause,
            trace=tuple(quote(frame, build) for frame in frames),
            lines=tuple(frame.where for frame in frames[-1:]),
            advice=_advice(step, outcome, build, confined) if not outcome.stop else "",
        ),
    )


def _raised(step: Step, outcome: Outcome, build: Build) -> tuple[Verdict, str, str]:
    if outcome.raised:
        instead = f", but it must raise {step.raises}" if step.raises else ""
        reason = f"It raised {exception_text(outcome.raised)}{instead}"
        return Verdict.CRASHED, f"raises {outcome.raised.names[0]}", reason
    said = f" It said: {clip(outcome.stderr.strip(), 500)}" if outcome.stderr.strip() else ""
    return Verdict.CRASHED, "ends with an error", f"It ended with exit status {outcome.exit_code}.{said}"


def _advice(step: Step, outcome: Outcome, build: Build, confined: bool) -> str:
    text = exception_text(outcome.raised) if outcome.raised else outcome.stderr
    if (undefined := re.match(r"NameError: name '(\w+)'", text)) and undefined[1] in build.left_out:
        return f"`{undefined[1]}` was left out: {build.left_out[undefined[1]]}."
    if outcome.raised and not outcome.raised.frames and outcome.raised.names[0] == "TypeError" and step.signature:
        return f"It must take the arguments of {step.signature}."
    return next((advice for pattern, advice in _ADVICE + _REFUSALS * confined if re.search(pattern, text)), "")


def _stopped(step: Step, outcome: Outcome, limits: Limits, build: Build) -> tuple[Verdict, str, str]:
    match outcome.stop:
        case Stop.TIME:
            reason = f"It was still running after {limits.time:g} s. Look for a loop that never ends, or for slow work."
            return Verdict.TIME_LIMIT, "takes too long", reason
        case Stop.WALL:
            reason = f"It was still waiting after {limits.wall:g} s. Look for a sleep, or a wait that never ends."
            return Verdict.TIME_LIMIT, "waits too long", reason
        case Stop.MEMORY:
            reason = f"It needed more than {size(limits.memory)} of memory. Look for a collection that keeps growing."
            return Verdict.MEMORY_LIMIT, "uses too much memory", reason
        case Stop.OUTPUT:
            reason = f"It printed more than {size(limits.output)}. Look for a print in a loop or a recursion."
            return Verdict.OUTPUT_LIMIT, "prints too much", reason
        case Stop.DISK:
            return Verdict.OUTPUT_LIMIT, "writes too much", f"It wrote more than {size(limits.disk)} to files."
        case Stop.PROCESSES:
            reason = f"It started more than {limits.processes} processes or threads."
            return Verdict.CRASHED, "starts too many processes", reason
        case Stop.TOO_LARGE:
            return Verdict.WRONG, "gives a huge result", "The result is far too large to be the right one."
        case Stop.EXITED:
            return Verdict.CRASHED, "exits", f"It ended the whole program instead of returning.{_last_words(outcome)}"
        case Stop.DIED:
            how = _SIGNALS.get(outcome.detail, "it was killed")
            return Verdict.CRASHED, f"crashes ({how})", f"The process crashed: {how}.{_last_words(outcome)}"
        case Stop.MISSING:
            return Verdict.CRASHED, "is missing", _missing(step, outcome, build)
    return Verdict.CRASHED, "disturbs the grader", "It wrote to a file descriptor that is not its own."


def _last_words(outcome: Outcome) -> str:
    """They often say why, as when a file was not found."""
    lines = (
        outcome.stderr.strip().split("\n")[:1] if outcome.stderr.strip() else outcome.stdout.strip().split("\n")[-1:]
    )
    return f" Before that it printed: {clip(lines[0], 300)}" if lines[0] else ""


def _missing(step: Step, outcome: Outcome, build: Build) -> str:
    name = step.title.rpartition(".")[2]
    if name in build.left_out:
        return f"`{name}` was left out: {build.left_out[name]}."
    if outcome.detail:
        return outcome.detail
    near = suggest(name, [function.name for function in build.functions if function.name != name])
    spelling = f" You have {near[13:-1]}: check the spelling." if near.startswith("Did") else ""
    return f"`{step.title}` is not defined. Define {step.signature}.{spelling}"


def definition(name: str, build: Build) -> Where | None:
    """Where the student defined a function of `api`: the last time, in the first file that does."""
    places = [function.where for function in build.functions if function.name == name.rpartition(".")[2]]
    return [where for where in places if where.file == places[0].file][-1] if places else None
