"""Describing the call that failed, after the steps that led to it."""

from dataclasses import replace

from grader.groups.cases.script import Script, ScriptStep
from grader.judge import dialogues
from grader.model.actions import FAILS_HERE, RunProgram
from grader.model.observation import StepOutcome

_MAX_EARLIER_STEPS = 8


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
