"""What to say when an action gave no answer: an exception, an exit, or a limit."""

import re
from dataclasses import replace
from typing import NamedTuple

from grader.judge.data_files import missing_file_advice
from grader.judge.exceptions import could_not_be_called
from grader.judge.output import last_output
from grader.model.actions import Action, Call, Execute, Get, Load, RunProgram
from grader.model.api import bare_name
from grader.model.assignment import Limits
from grader.model.errors import closest_match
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
_DISTURBS = "It wrote to a file descriptor that the grader uses. Write only to standard output, or to your own files."
# How programs report what the sandbox refuses, and what that means.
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


def quote_frame(frame: Frame, build: Build) -> str:
    """The place of `frame`, with the student's line."""
    text = f"{frame.where.file} line {frame.where.line}"
    if frame.function and not frame.function.startswith("<"):
        text += f", in {frame.function}"
    if line := build.source_line(frame.where):
        text += f":    {clip(line, 140)}"
    return text


def exception_text(raised: Raised) -> str:
    text = without_addresses(raised.text)
    return f"{raised.names[0]}: {clip(text, 500)}" if text else raised.names[0]


class CrashExplainer(NamedTuple):
    """Explains the accidents of one submission, in the terms of its language."""

    build: Build
    terms: Terms
    confined: bool
    data_files: tuple[str, ...] = ()  # the names of the assignment's `files`
    command: tuple[str, ...] = ()  # with which a student would start the program

    def judge(
        self, action: Action | Execute | Load, outcome: StepOutcome, limits: Limits, must_raise: str = ""
    ) -> Judgement:
        """The verdict on an outcome that has a stop, an unexpected exception or an unexpected exit status."""
        if outcome.stop:
            verdict, feedback = self._stopped(action, outcome, limits)
            if outcome.stop in (Stop.TIME, Stop.OUTPUT) and isinstance(action, RunProgram) and action.has_input:
                feedback = feedback._replace(advice=RETRY_LOOP_ADVICE)
        else:
            verdict = Verdict.CRASHED
            feedback = _crash(outcome, must_raise)._replace(advice=self._advice(action, outcome))
        frames = outcome.raised.frames if outcome.raised else ()
        said = feedback.reason + feedback.printed + feedback.advice
        about_files = missing_file_advice(said, outcome, self.build, self.data_files)
        feedback = feedback._replace(
            advice=f"{feedback.advice} {about_files}".strip(),
            call=action.describe(),
            subject=action.title,
            trace=tuple(quote_frame(frame, self.build) for frame in _without_comprehensions(frames)),
            lines=tuple(frame.where for frame in frames[-1:]),
        )
        return Judgement(verdict, feedback)

    def judge_early(self, observation: Observation, limits: Limits) -> Judgement:
        """The verdict on code that failed while it loaded, or in `setup`."""
        action = observation.failed_early
        assert action
        judgement = self.judge(action, observation.outcomes[0], limits)
        call = f"{action.describe()}, before the first call"
        return replace(judgement, feedback=judgement.feedback._replace(call=call))

    def with_definition(self, action: Action | Execute, feedback: Feedback) -> Feedback:
        """Feedback that quotes no line of the student's gets the one that defines the function."""
        function = self.build.definition(action.title)
        if not function or feedback.trace:
            return feedback
        return feedback._replace(trace=(quote_frame(Frame(function.where, ""), self.build),), lines=(function.where,))

    def _advice(self, action: Action | Execute | Load, outcome: StepOutcome) -> str:
        text = exception_text(outcome.raised) if outcome.raised else outcome.stderr
        undefined = re.match(r"NameError: name '(\w+)'", text)
        if undefined and self.build.why_undefined(undefined[1]):
            return self._left_out(undefined[1])
        known = self.terms.advice + _REFUSALS if self.confined else self.terms.advice
        advice = next((advice for pattern, advice in known if re.search(pattern, text)), "")
        if outcome.raised and could_not_be_called(outcome.raised) and isinstance(action, Call):
            return f"It must take the arguments of {action.signature}. {advice}".strip()
        if advice and text.startswith("EOFError") and isinstance(action, Call) and not action.stdin:
            return f"{advice} A function gets its data from its arguments."
        return advice

    def _stopped(
        self, action: Action | Execute | Load, outcome: StepOutcome, limits: Limits
    ) -> tuple[Verdict, Feedback]:
        match outcome.stop:
            case Stop.TIME:
                reason = f"It was still running after {outcome.detail or f'{limits.time:g}'} s. "
                reason += "Look for a loop that never ends, or for slow work."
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
                reason = f"It ended the whole program instead of returning.{_last_words(outcome)}"
                return Verdict.CRASHED, Feedback(reason, "exits")
            case Stop.DIED:
                how = _SIGNALS.get(outcome.detail, "it was killed")
                feedback = Feedback(f"The process crashed: {how}.", f"crashes ({how})", is_vague=True)
                if isinstance(action, RunProgram):
                    return Verdict.CRASHED, feedback._replace(printed=last_output(outcome))
                return Verdict.CRASHED, feedback._replace(reason=feedback.reason + _last_words(outcome))
            case Stop.UNREADABLE if outcome.raised:
                reason = f"Reading an attribute of its object raised {exception_text(outcome.raised)}"
                return Verdict.CRASHED, Feedback(reason, f"raises {outcome.raised.names[0]}")
            case Stop.BAD_ACCESS:
                return Verdict.CRASHED, Feedback(outcome.detail, "misuses memory", is_vague=True)
            case Stop.MISSING:
                return Verdict.CRASHED, Feedback(self._missing(action, outcome), "is missing")
        return Verdict.CRASHED, Feedback(_DISTURBS, "disturbs the grader")

    def _left_out(self, name: str) -> str:
        return f"`{name}` was left out: {self.build.why_undefined(name)}."

    def _missing(self, action: Action | Execute | Load, outcome: StepOutcome) -> str:
        name = bare_name(action.title)
        if self.build.why_undefined(name):
            return self._left_out(name)
        if isinstance(action, Call) and (owner := self._class_around(action)):
            return f"`{name}` is defined inside the class `{owner}`. {self.terms.inside_class}"
        if isinstance(action, Call) and (owner := self._class_missed(action)):
            return f"`{name}` is defined outside the class `{owner}`. {self.terms.outside_class}"
        if outcome.detail or not isinstance(action, Call | Get):
            return outcome.detail
        declared = action.signature if isinstance(action, Call) else action.attribute
        text = f"`{action.title}` is not defined. Define {declared}."
        if near := closest_match(name, [function.name for function in self.build.functions if function.name != name]):
            text += f" You have `{near}`: check the spelling."
        return text

    def _class_around(self, call: Call) -> str:
        """The class in which the student defined what `api` declares as a plain function, if any."""
        signature = call.signature
        if signature.constructs or signature.module or "." in signature.name:
            return ""
        function = self.build.definition(signature.name)
        return function.owner if function and function.owner != self.build.entry_class else ""

    def _class_missed(self, call: Call) -> str:
        """The class of what `api` declares as a method, if the student defined that as a plain function."""
        function = self.build.definition(call.signature.name)
        return call.signature.name.rpartition(".")[0] if function and not function.owner else ""


def _without_comprehensions(frames: tuple[Frame, ...]) -> list[Frame]:
    """Before Python 3.12, a comprehension has a frame of its own, on the line of the one before it."""
    return [
        frame
        for position, frame in enumerate(frames)
        if not (position and frame.function.startswith("<") and frame.where == frames[position - 1].where)
    ]


def _crash(outcome: StepOutcome, must_raise: str) -> Feedback:
    if outcome.raised:
        reason = f"It raised {exception_text(outcome.raised)}"
        if must_raise:
            reason += f", but it must raise {must_raise}"
        return Feedback(reason, f"raises {outcome.raised.names[0]}")
    reason = f"It ended with exit status {outcome.exit_code}."
    return Feedback(reason, "ends with an error", printed=last_output(outcome), is_vague=True)


def _last_words(outcome: StepOutcome) -> str:
    """They often say why, as when a file was not found."""
    first_complaint = outcome.stderr.strip().partition("\n")[0]
    last_line = outcome.stdout.strip().rpartition("\n")[2]
    line = first_complaint or last_line
    return f" Before that it printed: {clip(line, 300)}" if line else ""
