"""Making cases from a generator's values. A pattern is the script in the YAML, whose inputs are left open."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from grader.groups.cases.script import CaseDefinition, GeneratedFrom, Script
from grader.groups.context import PlanContext
from grader.model.actions import Call, RunProgram
from grader.model.errors import AuthorError, Problem
from grader.model.values import TEXT, Ref, TypeKind, ValueType, describe_type, find_type_mismatch, replace_refs

_PROGRAM_INPUTS = {
    "stdin": TEXT,
    "argv": ValueType(TypeKind.LIST, (TEXT,)),
    "files": ValueType(TypeKind.DICT, (TEXT, TEXT)),
}


def generate_scripts(entry: CaseDefinition, bundle_key: str, ctx: PlanContext) -> list[Script]:
    """Run an entry's generator, and return the script of each case. Raises `AuthorError`."""
    call = entry.generator
    assert call
    generated = []
    for values in ctx.generate(bundle_key, call):
        try:
            script = fill_pattern(entry.script, values)
        except ValueError as error:
            raise AuthorError([Problem(call.where, f"The generator `{call.using}` {error}.")]) from None
        for what in _replaced_inputs(entry.script, values):
            text = f"{what} has no effect where the generator `{call.using}` gives one."
            ctx.warnings.add(Problem(entry.where, text))
        if not ctx.assignment.bundle_data:  # Shrinking needs the reference, which a bundle lacks.
            script = script._replace(origin=GeneratedFrom(entry.script, call, values))
        generated.append(script)
    return generated


def fill_pattern(pattern: Script, values: Mapping[str, Any]) -> Script:
    """Return the pattern with a generator's values as its inputs. Raises `ValueError` if they do not fit it."""
    if isinstance(run := pattern.steps[0].action, RunProgram):
        return _fill_program(pattern, run, values)
    results: set[str] = set()
    unused = set(values)

    def resolve(ref: Ref) -> Any:
        """Return the generated value that a `!ref` names, or the ref itself if it names an earlier step's result."""
        if ref.name in results:
            return ref
        unused.discard(ref.name)
        return _checked_value(values, ref.name, ref.wanted)

    steps = []
    for step in pattern.steps:
        if isinstance(call := step.action, Call):
            # The generator may also give an argument that has a default.
            types = {name: each for name, each in call.signature.types.items() if name in call.args or name in values}
            args = {name: call.args.get(name, Ref(name, declared)) for name, declared in types.items()}
            step = step._replace(action=replace(call, args=replace_refs(args, resolve)))
        steps.append(step)
        results.add(step.name)
    if unused:
        raise ValueError(f"gave `{min(unused)}`, which the case does not use. Remove it")
    return pattern._replace(steps=tuple(steps))


def _fill_program(pattern: Script, run: RunProgram, values: Mapping[str, Any]) -> Script:
    """Return the pattern with the generator's `stdin`, `argv` and `files`. Raises `ValueError` for any other value."""
    if unknown := values.keys() - _PROGRAM_INPUTS.keys():
        raise ValueError(f"gave `{min(unknown)}`, but a run of the program takes only {', '.join(_PROGRAM_INPUTS)}")
    given = {name: _checked_value(values, name, _PROGRAM_INPUTS[name]) for name in values}
    files = given.get("files", {})
    if any("/" in name or "\\" in name for name in files):
        raise ValueError("gave a file's name with a folder in it")
    run = replace(run, stdin=given.get("stdin", run.stdin), argv=tuple(given.get("argv", run.argv)))
    return pattern._replace(steps=(pattern.steps[0]._replace(action=run),), files={**pattern.files, **files})


def _replaced_inputs(pattern: Script, values: Mapping[str, Any]) -> Iterator[str]:
    """Yield the name of each input of a program that the case gives, but its generator replaces."""
    run = pattern.steps[0].action
    if not isinstance(run, RunProgram):
        return
    if run.stdin and "stdin" in values:
        yield "`stdin`"
    if run.argv and "argv" in values:
        yield "`argv`"
    yield from (f"The file `{name}`" for name in pattern.files if name in values.get("files", ()))


def _checked_value(values: Mapping[str, Any], name: str, declared: ValueType) -> Any:
    """Return the generated value `name`. Raises `ValueError` if it is missing, or not of the declared type."""
    if name not in values:
        raise ValueError(f"gave no `{name}`, only: {', '.join(values) or 'nothing'}")
    if found := find_type_mismatch(values[name], declared):
        what = describe_type(found.found)
        raise ValueError(f"gave {what} for `{name}{found.path}`, which must be of type {found.wanted}")
    return values[name]
