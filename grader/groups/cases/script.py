"""A parsed entry of `tests`: a script of steps, each with an action and what is expected of it."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from grader.model.actions import Action, Call, Get, RunProgram
from grader.model.assignment import DEFAULT_TOLERANCE, GeneratorCall, Limits, Tolerance
from grader.model.errors import Location
from grader.model.hints import NO_HINT, Hint
from grader.model.matches import TextMatch, Turn
from grader.model.observation import StepOutcome
from grader.model.text import clip
from grader.model.values import TypeKind, find_refs

ExitCode = int | Literal["nonzero"]


class Expected(NamedTuple):
    """What a step must do. Most fields are YAML keys, and each default demands nothing."""

    raises: str = ""
    message: TextMatch | None = None
    returns: Any = ...  # None is a value that may be expected.
    tolerance: Tolerance = DEFAULT_TOLERANCE
    unchanged: tuple[str, ...] = ()
    leaves: Mapping[str, Any] = {}  # the values of arguments after the call
    dialogue: tuple[Turn, ...] = ()
    stdout: TextMatch | None = None
    stderr: TextMatch | None = None
    writes: Mapping[str, TextMatch | None] = {}  # by file. None: it must exist, for a checker to read.
    exit_code: ExitCode | None = None
    memcheck: bool = False
    oracle: bool = False
    oracle_arguments: tuple[str, ...] = ()  # that a function without a result must leave as the reference does
    checker: str = ""  # a function of checks.py
    checker_takes_reference: bool = False

    @property
    def has_returns(self) -> bool:
        """Whether a particular result is expected."""
        return self.returns is not ...

    @property
    def needs_answer(self) -> bool:
        """Whether judging the step takes the reference's outcome."""
        return self.oracle or self.checker_takes_reference


class ScriptStep(NamedTuple):
    """One call, attribute read or run of the program, with what is expected of it."""

    where: Location
    action: Action
    expected: Expected = Expected()
    name: str = ""  # of its result, for later steps
    hint: Hint = NO_HINT

    @property
    def input(self) -> str:
        """All the text that the step gives on standard input, or types in a dialogue."""
        if isinstance(self.action, RunProgram) and self.action.typed:
            return "".join(f"{line}\n" for line in self.action.typed if line is not None)
        return "" if isinstance(self.action, Get) else self.action.stdin

    @property
    def args(self) -> Mapping[str, Any]:
        """The arguments of a call by name; empty for any other step."""
        return self.action.args if isinstance(self.action, Call) else {}

    @property
    def watched(self) -> list[str]:
        """The names of the arguments whose values after the call are judged."""
        return [name for name in self.args if name in self.expected.unchanged + self.expected.oracle_arguments]

    @property
    def stands_alone(self) -> bool:
        """Whether the step uses no result of an earlier step."""
        return isinstance(self.action, RunProgram) or not (self.action.receiver or find_refs(self.args))

    def describe(self, length: int = 1200) -> str:
        """Format the step as code, like `s = Stack()`."""
        action = self.action.describe(length)
        return f"{self.name} = {action}" if self.name else action

    def expected_given(self, reference: StepOutcome | None) -> Expected:
        """Return what the step expects, with `oracle: reference` expanded to what the reference did.

        That is its result or, for a step without one, its arguments, output, files and exit status.
        """
        expected = self.expected
        if not expected.oracle or not reference:
            return expected
        if self.action.result_type.kind is not TypeKind.NONE:
            return expected._replace(returns=reference.returned)
        written = {name: TextMatch(text) for name, text in reference.files.items()}
        return expected._replace(
            leaves={name: value for name, value in reference.after.items() if name in expected.oracle_arguments},
            stdout=expected.stdout or TextMatch(reference.stdout),
            writes={name: match or written.get(name) for name, match in expected.writes.items()},
            exit_code=reference.exit_code if expected.exit_code is None else expected.exit_code,
        )


class GeneratedFrom(NamedTuple):
    """The pattern, the generator and the values from which a script was made, for shrinking."""

    pattern: "Script"
    generator: GeneratorCall
    values: Mapping[str, Any]


class Script(NamedTuple):
    """The steps of one case, which share an instance."""

    steps: tuple[ScriptStep, ...]
    files: Mapping[str, str | bytes] = {}
    origin: GeneratedFrom | None = None

    @property
    def runs_program(self) -> bool:
        return isinstance(self.steps[0].action, RunProgram)

    @property
    def cache_key(self) -> object:
        """What the script does and expects, without its lines and hints, which cannot change a verdict."""
        return [(step.action, step.expected, step.name) for step in self.steps], self.files

    @property
    def title(self) -> str:
        """The default name of the case: its first steps, as code."""
        return clip("; ".join(step.describe(60) for step in self.steps[:4]), 90)


class CaseDefinition(NamedTuple):
    """An entry of `tests`. With a `generator`, its script is the pattern of several cases."""

    where: Location
    name: str
    limits: Limits
    hint: Hint
    script: Script
    generator: GeneratorCall | None = None
