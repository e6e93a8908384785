"""How one step of a script failed, and the calls that led to it."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from grader.groups.cases.script import Script, ScriptStep
from grader.judge import dialogues
from grader.model.actions import FAILS_HERE, RunProgram
from grader.model.observation import StepOutcome
from grader.model.result import ZERO, Feedback, Verdict

_MAX_EARLIER_STEPS = 8


class StepFailure(NamedTuple):
    feedback: Feedback
    verdict: Verdict = Verdict.WRONG
    is_near_miss: bool = False
    credit: Fraction = ZERO
    hint: str | None = None  # in place of the step's
    has_run: bool = True
    replies: int | None = None  # how many of a dialogue's had come, if not all


def describe_call(
    script: Script, index: int, outcome: StepOutcome, replies: int | None, command: tuple[str, ...]
) -> str:
    """Describe the steps up to `index`, one on each line. Of a dialogue, show the first `replies`, or else all."""
    first = max(0, index - _MAX_EARLIER_STEPS)
    calls = ["…"] if first else []
    calls += [earlier.describe(200) for earlier in script.steps[first:index]]
    calls.append(_describe_failing_step(script.steps[index], outcome, replies, command) + (FAILS_HERE if calls else ""))
    return "\n".join(calls)


def _describe_failing_step(
    step: ScriptStep, outcome: StepOutcome, replies: int | None, command: tuple[str, ...]
) -> str:
    """Describe the step that failed: a call, or a run of the program with its command line and what was typed."""
    action = step.action
    if not isinstance(action, RunProgram):
        return step.describe()
    given = action.describe_input()
    if outcome.replies:
        screen = dialogues.transcript(action.typed or (), outcome.replies[:replies])
        given = f"what was typed in « »\n{screen}"
    if action.argv and (command or action.command):
        return f"$ {action.command_line(command)}" + (f"\nwith {given}" if given else "")
    return f"{replace(action, typed=None).describe()}, with {given}" if outcome.replies else step.describe()
