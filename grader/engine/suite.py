"""An assignment's entries → the cases that are run, each with its share of the points."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from grader.authorcode.client import AuthorCode
from grader.model.assignment import Assignment, Case, Frozen, Group, Step
from grader.model.errors import AuthorError, Problem, UsageError, suggest
from grader.model.values import TEXT, Kind, Ref, ValueType, misfit, type_name

_PROGRAM_INPUTS = {"stdin": TEXT, "argv": ValueType(Kind.LIST, (TEXT,)), "files": ValueType(Kind.DICT, (TEXT, TEXT))}


class Planned(NamedTuple):
    case: Case
    name: str
    share: Fraction  # of its group's points
    key: str  # the same whichever cases are selected
    pattern: Case | None = None  # for a generated case: its entry, and what was filled in
    values: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Suite:
    assignment: Assignment
    groups: tuple[tuple[Group, tuple[Planned, ...]], ...]
    notes: tuple[str, ...] = ()
    unseen: tuple[Fraction, Fraction] | None = None  # the automatic and the manual points of hidden.yaml, if left out
    explains: bool = True  # Failures are diagnosed and shrunk.
    warnings: tuple[Problem, ...] = ()  # for staff: what shows only once the generators have run

    @property
    def cases(self) -> list[Planned]:
        return [planned for _, cases in self.groups for planned in cases]

    def with_cases(self, change: Callable[[Planned], Planned]) -> "Suite":
        return replace(self, groups=tuple((group, tuple(map(change, cases))) for group, cases in self.groups))

    def matching(self, text: str, hidden_names: bool = True) -> "Suite":
        """The groups and cases that have `text` in their name."""
        wanted, groups = text.casefold(), []
        for group, cases in self.groups:
            named = tuple(
                each for each in cases if wanted in each.name.casefold() and (hidden_names or not group.hidden)
            )
            if wanted in group.name.casefold():
                groups.append((group, cases))
            elif named:
                groups.append((group, named))
        if not groups:
            advice = suggest(text, [group.name for group, _ in self.groups])
            raise UsageError(f"No group or case has `{text}` in its name. {advice}")
        note = f"Only cases that match `{text}` were run: this is not the whole grade."
        return replace(self, groups=tuple(groups), notes=(note,))


def expand(assignment: Assignment) -> Suite:
    orders = [case.generate for group in assignment.groups for case in group.cases if case.generate]
    batches: Iterator[list[dict[str, Any]]] = iter([])
    if assignment.frozen:
        batches = iter(assignment.frozen.generated)
    elif orders:
        batches = iter(AuthorCode.of(assignment).generate(orders))
    groups, problems = [], []
    warnings: set[Problem] = set()
    for number, group in enumerate(assignment.groups):
        planned = []
        share = Fraction(1, len(group.cases) or 1)
        for position, case in enumerate(group.cases):
            key = f"{number}.{position}"
            if not case.generate:
                planned.append(Planned(case, case.title, share, key))
                continue
            for index, values in enumerate(next(batches)):
                try:
                    filled = fill(case, values)
                except ValueError as error:
                    problems.append(Problem(case.generate.where, f"The generator `{case.generate.using}` {error}."))
                    break
                warnings.update(_replaced_inputs(case, values))
                name = f"{case.name} #{index + 1}" if case.name else filled.title
                planned.append(Planned(filled, name, share / case.generate.cases, f"{key}.{index}", case, values))
        groups.append((group, tuple(planned)))
    if problems:
        raise AuthorError(problems)
    suite = Suite(assignment, tuple(groups), warnings=tuple(sorted(warnings)))
    if not (frozen := assignment.frozen):
        return suite
    return replace(
        suite.with_cases(lambda planned: _thawed(planned, frozen)), unseen=(frozen.hidden_points, frozen.manual_points)
    )


def _thawed(planned: Planned, frozen: Frozen) -> Planned:
    if planned.key not in frozen.answers:
        return planned
    steps = zip(planned.case.steps, frozen.answers[planned.key], strict=True)
    return planned._replace(
        case=replace(planned.case, steps=tuple(replace(step, reference=seen) for step, seen in steps))
    )


def fill(pattern: Case, values: Mapping[str, Any]) -> Case:
    """The case that a generator's values make of a pattern. Values that do not fit raise `ValueError`."""
    if pattern.steps[0].signature is None:
        return _fill_program(pattern, values)
    bound: set[str] = set()
    used: set[str] = set()
    steps = []
    for step in pattern.steps:
        assert step.signature
        args = dict(step.args)
        for name, declared in step.signature.parameters:
            if isinstance(ref := args[name], Ref) and ref.name not in bound:
                args[name] = _value(values, ref.name, declared)
                used.add(ref.name)
        bound.add(step.bind)
        steps.append(replace(step, args=args))
    if unused := values.keys() - used:
        raise ValueError(f"gave `{min(unused)}`, which the case does not use. Remove it")
    return replace(pattern, steps=tuple(steps), generate=None)


def _fill_program(pattern: Case, values: Mapping[str, Any]) -> Case:
    if unknown := values.keys() - _PROGRAM_INPUTS.keys():
        raise ValueError(f"gave `{min(unknown)}`, but a run of the program takes only {', '.join(_PROGRAM_INPUTS)}")
    given = {name: _value(values, name, _PROGRAM_INPUTS[name]) for name in values}
    if any(set(name) & set("/\\") for name in given.get("files", ())):
        raise ValueError("gave a file's name with a folder in it")
    step: Step = pattern.steps[0]
    step = replace(step, stdin=given.get("stdin", step.stdin), argv=tuple(given.get("argv", step.argv)))
    return replace(pattern, steps=(step,), files={**pattern.files, **given.get("files", {})}, generate=None)


def _replaced_inputs(pattern: Case, values: Mapping[str, Any]) -> Iterator[Problem]:
    """Warn of each input of a program that both the case and its generator give."""
    assert pattern.generate
    step = pattern.steps[0]
    if step.signature:
        return
    own = {"stdin": step.stdin, "argv": step.argv}
    replaced = [f"`{key}`" for key in own if own[key] and key in values]
    replaced += [f"The file `{name}`" for name in pattern.files if name in values.get("files", ())]
    for what in replaced:
        yield Problem(pattern.where, f"{what} has no effect where the generator `{pattern.generate.using}` gives one.")


def _value(values: Mapping[str, Any], name: str, declared: ValueType) -> Any:
    if name not in values:
        raise ValueError(f"gave no `{name}`, only: {', '.join(values) or 'nothing'}")
    if found := misfit(values[name], declared):
        raise ValueError(
            f"gave {type_name(found.found)} for `{name}{found.path}`, which must be of type {found.wanted}"
        )
    return values[name]
