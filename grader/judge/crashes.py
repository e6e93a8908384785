"""Explaining an action that gave no result: an exception, an exit, or an exceeded limit."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from grader.judge.data_files import missing_file_advice
from grader.judge.exceptions import could_not_be_called
from grader.judge.output import last_output
from grader.model.actions import Action, Call, Execute, Get, Load, RunProgram
from grader.model.assignment import Limits
from grader.model.errors import closest_match
from grader.model.hints import hint_keys_of
from grader.model.observation import Frame, Observation, Raised, StepOutcome, Stop
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.submission import Build
from grader.model.terms import Terms
from grader.model.text import clip, format_size, without_addresses

_SIGNALS = {
    "SIGSEGV": "it used memory that is not its own, or its recursion went too deep",
    "SIGBUS": "it used memory that is not its own",
    "SIGABRT": "it aborted",
    "SIGFPE": "it divided by zero",
    "SIGSYS": "it made a system call that is not allowed here",
    "SIGILL": "it ran an instruction that the processor does not have",
}
RETRY_LOOP_ADVICE = "Does it keep asking for input? When the input has run out, it must stop reading."
_GARBLED_REASON = (
    "It wrote to a file descriptor that the grader uses. Write only to standard output, or to your own files."
)
# How programs report what the sandbox refuses, and what that means.
_SANDBOX_ADVICE = (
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


def quote_frame(frame: Frame, build: Build) -> str:
    """Format a frame as its file, line and function, followed by the student's source line."""
    text = f"{frame.where.file} line {frame.where.line}"
    if frame.function and not frame.function.startswith("<"):
        text += f", in {frame.function}"
    if line := build.source_line(frame.where):
        text += f":    {clip(line, 140)}"
    return text


def quote_frames(frames: Sequence[Frame], build: Build) -> dict[str, Any]:
    """Return the `Feedback` fields that quote the student's line for each of `frames`, and mark the innermost."""
    trace = tuple(quote_frame(frame, build) for frame in frames)
    return {"trace": trace, "lines": tuple(frame.where for frame in frames[-1:])}


def with_trace(feedback: Feedback, frames: Sequence[Frame], build: Build) -> Feedback:
    """Return the feedback with the student's line for each of `frames`."""
    return feedback._replace(**quote_frames(frames, build))


def exception_text(raised: Raised) -> str:
    """Format an exception as "Class: message", cut short and without memory addresses."""
    text = without_addresses(raised.text)
    return f"{raised.names[0]}: {clip(text, 500)}" if text else raised.names[0]


class CrashExplainer(NamedTuple):
    """Explains the exceptions, exits and exceeded limits of one submission, in the terms of its language."""

    build: Build
    terms: Terms
    confined: bool
    data_files: tuple[str, ...] = ()  # the names of the assignment's `files`
    command: tuple[str, ...] = ()  # with which a student would start the program

    def judge(
        self, action: Action | Execute | Load, outcome: StepOutcome, limits: Limits, must_raise: str = ""
    ) -> Judgement:
        """Judge an outcome that has a stop, an unexpected exception or an unexpected exit status.

        `must_raise` names the exception that was expected, if any.
        """
        if outcome.stop:
            verdict, feedback = self._explain_stop(action, outcome, limits)
            if outcome.stop in (Stop.TIME, Stop.OUTPUT) and isinstance(action, RunProgram) and action.has_input:
                feedback = feedback._replace(advice=RETRY_LOOP_ADVICE)
        else:
            verdict = Verdict.CRASHED
            feedback = _crash_feedback(outcome, must_raise)._replace(advice=self._find_advice(action, outcome))
        frames = outcome.raised.frames if outcome.raised else ()
        message = feedback.reason + feedback.printed + feedback.advice
        about_files = missing_file_advice(message, outcome, self.build, self.data_files)
        feedback = feedback._replace(
            advice=f"{feedback.advice} {about_files}".strip(),
            call=action.describe(),
            subject=action.title,
        )
        feedback = with_trace(feedback, _without_comprehensions(frames), self.build)
        return Judgement(verdict, feedback, hint_keys_of(verdict, has_run=outcome.stop is not Stop.MISSING))

    def judge_early(self, observation: Observation, limits: Limits) -> Judgement:
        """Judge code that failed before a case's first step: while it loaded, or in `setup`."""
        action = observation.failed_early
        assert action
        judgement = self.judge(action, observation.outcomes[0], limits)
        feedback = judgement.feedback._replace(call=f"{action.describe()}, before the first call")
        return Judgement(judgement.verdict, feedback, hint_keys_of(judgement.verdict, has_run=False))

    def with_definition(self, action: Action | Execute, feedback: Feedback) -> Feedback:
        """Return the feedback with the line that defines the action's function, unless it already quotes a line."""
        function = self.build.definition(action.title)
        if not function or feedback.trace:
            return feedback
        return with_trace(feedback, [Frame(function.where, "")], self.build)

    def _find_advice(self, action: Action | Execute | Load, outcome: StepOutcome) -> str:
        """Return advice for a common exception or error message; empty if none is known."""
        text = exception_text(outcome.raised) if outcome.raised else outcome.stderr
        undefined = re.match(r"NameError: name '(\w+)'", text)
        if undefined and (why := self.build.why_undefined(undefined[1])):
            return f"`{undefined[1]}` was left out: {why}."
        known = self.terms.advice + _SANDBOX_ADVICE if self.confined else self.terms.advice
        advice = next((advice for pattern, advice in known if re.search(pattern, text)), "")
        if outcome.raised and could_not_be_called(outcome.raised) and isinstance(action, Call):
            return f"It must take the arguments of {action.signature}. {advice}".strip()
        if advice and text.startswith("EOFError") and isinstance(action, Call) and not action.stdin:
            return f"{advice} A function gets its data from its arguments."
        return advice

    def _explain_stop(
        self, action: Action | Execute | Load, outcome: StepOutcome, limits: Limits
    ) -> tuple[Verdict, Feedback]:
        """Return the verdict and the feedback for an action that was stopped, as by a limit or a signal."""
        match outcome.stop:
            case Stop.TIME:
                seconds = outcome.detail or f"{limits.time:g}"
                reason = f"It was still running after {seconds} s. Look for a loop that never ends, or for slow work."
                return Verdict.TIME_LIMIT, Feedback(reason, "takes too long")
            case Stop.WALL:
                reason = f"It was still waiting after {limits.wall:g} s. Look for a sleep, or a wait that never ends."
                return Verdict.TIME_LIMIT, Feedback(reason, "waits too long")
            case Stop.MEMORY:
                reason = f"It needed more than {format_size(limits.memory)} of memory. "
                reason += "Look for a collection that keeps growing."
                return Verdict.MEMORY_LIMIT, Feedback(reason, "uses too much memory")
            case Stop.OUTPUT:
                reason = (
                    f"It printed more than {format_size(limits.output)}. Look for a print in a loop or a recursion."
                )
                return Verdict.OUTPUT_LIMIT, Feedback(reason, "prints too much")
            case Stop.DISK:
                reason = f"It wrote more than {format_size(limits.disk)} to files. Look for a loop that keeps writing."
                return Verdict.OUTPUT_LIMIT, Feedback(reason, "writes too much")
            case Stop.PROCESSES:
                reason = f"It started more than {limits.processes} processes or threads. Use fewer at a time."
                return Verdict.CRASHED, Feedback(reason, "starts too many processes")
            case Stop.TOO_LARGE:
                reason = "The result is far too large to be the right one."
                return Verdict.WRONG, Feedback(reason, "gives a huge result")
            case Stop.EXITED:
                reason = f"It ended the whole program instead of returning.{_describe_last_output(outcome)}"
                return Verdict.CRASHED, Feedback(reason, "exits")
            case Stop.DIED:
                how = _SIGNALS.get(outcome.detail, "it was killed")
                feedback = Feedback(f"The process crashed: {how}.", f"crashes ({how})", is_vague=True)
                if isinstance(action, RunProgram):
                    return Verdict.CRASHED, feedback._replace(printed=last_output(outcome))
                return Verdict.CRASHED, feedback._replace(reason=feedback.reason + _describe_last_output(outcome))
            case Stop.UNREADABLE if outcome.raised:
                reason = f"Reading an attribute of its object raised {exception_text(outcome.raised)}"
                return Verdict.CRASHED, Feedback(reason, f"raises {outcome.raised.names[0]}")
            case Stop.BAD_ACCESS:
                return Verdict.CRASHED, Feedback(outcome.detail, "misuses memory", is_vague=True)
            case Stop.MISSING:
                return Verdict.CRASHED, Feedback(self._explain_missing(action, outcome), "is missing")
        return Verdict.CRASHED, Feedback(_GARBLED_REASON, "disturbs the grader")

    def _explain_missing(self, action: Action | Execute | Load, outcome: StepOutcome) -> str:
        """Say why the function or attribute of an action was not found: left out, misplaced, misspelt or absent."""
        owner, _, name = action.title.rpartition(".")
        if why := self.build.why_undefined(name):
            return f"`{name}` was left out: {why}."
        signature = action.signature if isinstance(action, Call) else None
        function = self.build.definition(action.title)
        if function and (signature or (isinstance(action, Execute) and not outcome.detail)):
            is_plain_function = not owner and not (signature and (signature.constructs or signature.module))
            if is_plain_function and function.owner not in ("", self.build.entry_class):
                return f"`{name}` is defined inside the class `{function.owner}`. {self.terms.inside_class}"
            if signature and owner and not function.owner:
                return f"`{name}` is defined outside the class `{owner}`. {self.terms.outside_class}"
        if outcome.detail:
            return outcome.detail
        text = f"`{action.title}` is not defined."
        if declared := action.attribute if isinstance(action, Get) else signature:
            text += f" Define {declared}."
        defined = {word for each in self.build.functions for word in (each.name, each.owner)}
        near = closest_match(name, sorted(defined - {name}))
        return f"{text} You have `{near}`: check the spelling." if near else text


def _without_comprehensions(frames: tuple[Frame, ...]) -> list[Frame]:
    """Drop the frames of comprehensions, which before Python 3.12 repeat the line of the frame before them."""
    return [
        frame
        for position, frame in enumerate(frames)
        if not (position and frame.function.startswith("<") and frame.where == frames[position - 1].where)
    ]


def _crash_feedback(outcome: StepOutcome, must_raise: str) -> Feedback:
    """Return the feedback for an unexpected exception, or else for an exit status that is not 0."""
    if outcome.raised:
        reason = f"It raised {exception_text(outcome.raised)}"
        if must_raise:
            reason += f", but it must raise {must_raise}"
        return Feedback(reason, f"raises {outcome.raised.names[0]}")
    reason = f"It ended with exit status {outcome.exit_code}."
    return Feedback(reason, "ends with an error", printed=last_output(outcome), is_vague=True)


def _describe_last_output(outcome: StepOutcome) -> str:
    """Return a sentence that quotes the first line of stderr, or else the last of stdout; empty if both are.

    That line often says why the program ended, as when a file was not found.
    """
    first_complaint = outcome.stderr.strip().partition("\n")[0]
    last_line = outcome.stdout.strip().rpartition("\n")[2]
    line = first_complaint or last_line
    return f" Before that it printed: {clip(line, 300)}" if line else ""
