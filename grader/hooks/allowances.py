"""Running an allowance's function, inside the worker.

The function is called twice. The first time, `Step.run` ends it, and the grader runs the student's code on the inputs
that it asked for. The second time, `Step.run` returns that run. So the worker keeps nothing in between.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.hooks.messages import StepInputs
from grader.model import wire
from grader.model.checkers import Run


class _RunRequested(BaseException):
    """Ends an allowance at `Step.run`. It is no `Exception`, so that the author's own handlers let it pass."""

    def __init__(self, inputs: StepInputs) -> None:
        self.inputs = inputs


class Step:
    """The argument of an allowance: one step of a case that failed.

    `name` is the function or attribute as `api` has it, or "" for a run of the program. `args` has the arguments that
    are plain data.
    """

    def __init__(self, data: Path, inputs: StepInputs, run: Run | None) -> None:
        self.name = inputs.name
        self.args = inputs.args
        self.stdin = inputs.stdin
        self.argv = inputs.argv
        self.data = data
        self._run = run
        self._has_run = False

    def run(
        self, args: Mapping[str, Any] | None = None, stdin: str | None = None, argv: Sequence[str] | None = None
    ) -> Run:
        """Run the student's code, once, with the inputs that are given in place of the step's own."""
        if self._has_run:
            raise RuntimeError("a step can be run only once")
        self._has_run = True
        if self._run:
            return self._run
        if unknown := (args or {}).keys() - self.args.keys():
            raise TypeError(f"this step has no argument `{min(unknown)}`")
        args = _plain_copy({**self.args, **(args or {})})
        stdin = self.stdin if stdin is None else str(stdin)
        argv = self.argv if argv is None else tuple(map(str, argv))
        raise _RunRequested(StepInputs(self.name, args, stdin, argv))


def adapt(function: Callable[[Step], object], step: Step) -> StepInputs | Run | None:
    """Call an allowance. Return the inputs that it asks to be run, or the run as it has changed it, or None."""
    try:
        run = function(step)
    except _RunRequested as request:
        return request.inputs
    if run is None:
        return None
    if not isinstance(run, Run) or not step._has_run:
        raise TypeError(f"it returned {run!r:.200}, but must return None, or the run of `step.run()`")
    files = {str(name): str(text) for name, text in run.files.items()}
    return replace(run, args={}, returned=_plain_copy(run.returned), stdout=str(run.stdout), files=files)


def _plain_copy(value: object) -> Any:
    """Copy a value without objects of the author's classes, which the grader could not unpickle."""
    return wire.decode_with_objects(wire.encode_with_objects(value))
