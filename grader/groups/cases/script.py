"""A parsed entry of `tests`: a script of steps, each with an action and what is expected of it."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from grader.groups.cases.expectations import (
    Checker,
    Exits,
    Expectation,
    Leaves,
    Oracle,
    Prints,
    Returns,
    Unchanged,
    Writes,
    sort_expectations,
)
from grader.model.actions import Action, Call, Get, RunProgram
from grader.model.assignment import GeneratorCall, Limits
from grader.model.errors import Location
from grader.model.hints import NO_HINT, Hint
from grader.model.matches import TextMatch
from grader.model.observation import StepOutcome
from grader.model.text import clip
from grader.model.values import TypeKind, find_refs

E = TypeVar("E", bound=Expectation)


class ScriptStep(NamedTuple):
    """One call, attribute read or run of the program, with what is expected of it."""

    where: Location
    action: Action
    expectations: tuple[Expectation, ...] = ()
    name: str = ""  # of its result, for later steps
    hint: Hint = NO_HINT

    @property
    def input(self) -> str:
        """All the text that the step gives on standard input, or types in a dialogue."""
        if isinstance(self.action, RunProgram) and self.action.typed:
            return "".join(f"{line}\n" for line in self.action.typed if line is not None)
        return "" if isinstance(self.action, Get) else self.action.stdin

    def find(self, kind: type[E]) -> E | None:
        """Return the step's first expectation of this class, or None."""
        for expectation in self.expectations:
            if isinstance(expectation, kind):
                return expectation
        return None

    @property
    def needs_answer(self) -> bool:
        """Whether judging the step takes the reference's outcome."""
        checker = self.find(Checker)
        return bool(self.find(Oracle) or (checker and checker.takes_reference))

    @property
    def watched(self) -> list[str]:
        """The names of the arguments whose values after the call are judged."""
        names = [each.argument for each in self.expectations if isinstance(each, Unchanged)]
        if oracle := self.find(Oracle):
            names += [name for name in oracle.arguments if name not in names]
        return [name for name in names if isinstance(self.action, Call) and name in self.action.args]

    @property
    def stands_alone(self) -> bool:
        """Whether the step uses no result of an earlier step."""
        if isinstance(self.action, RunProgram):
            return True
        has_refs = isinstance(self.action, Call) and find_refs(list(self.action.args.values()))
        return not self.action.receiver and not has_refs

    def describe(self, length: int = 1200) -> str:
        """Format the step as code, like `s = Stack()`."""
        action = self.action.describe(length)
        return f"{self.name} = {action}" if self.name else action

    def expectations_given(self, reference: StepOutcome | None) -> tuple[Expectation, ...]:
        """Return the step's expectations, with `oracle: reference` expanded to what the reference did.

        That is its result or, for a step without one, its arguments, output, files and exit status.
        """
        oracle = self.find(Oracle)
        if not oracle or not reference:
            return self.expectations
        if self.action.result_type.kind is not TypeKind.NONE:
            return sort_expectations([*self.expectations, Returns(reference.returned, oracle.tolerance)])

        expectations = [_with_reference_file(each, reference) for each in self.expectations]
        for name in oracle.arguments:
            if name in reference.after:
                expectations.append(Leaves(name, reference.after[name], oracle.tolerance))
        if not self.find(Prints):
            expectations.append(Prints(TextMatch(reference.stdout)))
        if reference.exit_code is not None and not self.find(Exits):
            expectations.append(Exits(reference.exit_code))
        return sort_expectations(expectations)


def _with_reference_file(expectation: Expectation, reference: StepOutcome) -> Expectation:
    """Fill in a `writes` that gives no text with what the reference wrote. Return any other expectation as it is."""
    if isinstance(expectation, Writes) and not expectation.match and expectation.file in reference.files:
        return Writes(expectation.file, TextMatch(reference.files[expectation.file]))
    return expectation


class GeneratedFrom(NamedTuple):
    """The pattern, the generator and the values from which a script was made, for shrinking."""

    pattern: "Script"
    generator: GeneratorCall
    values: Mapping[str, Any]


class Script(NamedTuple):
    """The steps of one case, which share an instance."""

    steps: tuple[ScriptStep, ...]
    files: Mapping[str, str | bytes] = {}
    hint: Hint = NO_HINT
    origin: GeneratedFrom | None = None

    @property
    def runs_program(self) -> bool:
        return isinstance(self.steps[0].action, RunProgram)

    @property
    def cache_key(self) -> object:
        """What the script does and expects, without its lines and hints, which cannot change a verdict."""
        return [(step.action, step.expectations, step.name) for step in self.steps], self.files

    @property
    def title(self) -> str:
        """The default name of the case: its first steps, as code."""
        return clip("; ".join(step.describe(60) for step in self.steps[:4]), 90)


class CaseDefinition(NamedTuple):
    """An entry of `tests`. With a `generator`, its script is the pattern of several cases."""

    where: Location
    name: str
    limits: Limits
    script: Script
    generator: GeneratorCall | None = None
