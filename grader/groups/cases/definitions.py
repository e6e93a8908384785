"""Parsing an entry of `tests` into a `CaseDefinition`, or a `Doctest`."""

from pathlib import Path

from grader.groups.cases.script import CaseDefinition, Expected, Script, ScriptStep
from grader.groups.cases.steps import CALL_KEYS, PROGRAM_KEYS, SHARED_KEYS, StepParser
from grader.groups.context import ParseContext
from grader.groups.lookups import find_function
from grader.languages import Feature
from grader.model.assignment import GeneratorCall, Group
from grader.model.doctests import Doctest
from grader.model.text import clip
from grader.model.values import ANY, TEXT, TypeKind, ValueType
from grader.parsing import values
from grader.parsing.inherited import parse_hint, parse_limits
from grader.parsing.nodes import AlreadyReported, Node, peek_fields

STEP_KEYS = (*CALL_KEYS, *SHARED_KEYS, "hint")
DOCTEST_KEYS = ("name", "hint", "limits", "files", "doctest")
CASE_KEYS = (*DOCTEST_KEYS, "generate", "steps", *CALL_KEYS, *PROGRAM_KEYS, *SHARED_KEYS)
GENERATE_KEYS = ("using", "count", "seed", "with", "valid")
MAX_GENERATED = 100_000


def parse_case(node: Node, group: Group, ctx: ParseContext) -> CaseDefinition | Doctest:
    """Parse one entry of `tests`. Errors go into `ctx.problems`, or are raised as `YamlError`."""
    problems = ctx.problems
    known = len(problems)
    fields = problems.fields(node, CASE_KEYS)
    limits = parse_limits(fields.get("limits"), group.limits, problems)
    why = "it counts the time-outs of a whole group. Move it to the group's `limits`"
    problems.warn_ignored_keys(peek_fields(fields.get("limits")), ("timeouts",), why)
    hint = parse_hint(fields.get("hint"), group.hint, problems)
    name = fields["name"].word() if "name" in fields else ""
    pairs = fields["files"].pairs() if "files" in fields else ()
    files = {values.parse_file_name(file): values.parse_value(text, TEXT) for file, text in pairs}
    if "doctest" in fields:
        from grader.groups.doctests.parser import parse_inline_examples  # The doctest module is slow to load.

        others = [key for key in fields if key not in DOCTEST_KEYS]
        problems.refuse(fields, others, "does not go with `doctest`. Remove it, or make it a case of its own")
        examples = parse_inline_examples(fields["doctest"], ctx)
        title = clip("; ".join(example.source.partition("\n")[0] for example in examples[:4]), 90)
        return Doctest(node.where, name or title, Path(node.file).name, examples, limits, hint, files)

    generator = None
    if "generate" in fields:
        with problems.collect():
            generator = _parse_generate(fields["generate"], ctx)

    steps = _parse_steps(node, fields, ctx)
    script = Script(steps, files)
    if not script.runs_program:
        for language in ctx.languages_without(Feature.CALLS):
            advice = "Use `stdin` and `stdout`, not `call`."
            problems.add(steps[0].where, f"In {language}, cases can only run the program. {advice}")
    if len(problems) == known and all(step.expected == Expected(tolerance=step.expected.tolerance) for step in steps):
        wanted = "`exit_code`" if script.runs_program else "`returns`, `raises`"
        raise node.error(f"This case expects nothing. Add {wanted}, `stdout`, `check` or `oracle: reference`.")
    return CaseDefinition(node.where, name, limits, hint, script, generator)


def _parse_steps(node: Node, fields: dict[str, Node], ctx: ParseContext) -> tuple[ScriptStep, ...]:
    """Parse an entry's `steps`. An entry without that key is itself the only step."""
    problems = ctx.problems
    step_parser = StepParser(ctx, is_generated="generate" in fields)
    if "steps" not in fields:
        return (step_parser.parse(node, fields),)
    problems.refuse(fields, CALL_KEYS + PROGRAM_KEYS + SHARED_KEYS, "belongs inside one of the steps")
    if not fields["steps"].items():
        raise fields["steps"].error("`steps` is empty. Add a step, like `- {call: f, returns: 1}`.")
    steps = []
    for item in fields["steps"].items():
        with problems.collect():
            inner = problems.fields(item, STEP_KEYS)
            if "call" not in inner and "get" not in inner:
                raise item.error("A step needs a `call` or a `get`. A run of the program is a case of its own.")
            steps.append(step_parser.parse(item, inner))
    if not steps:
        raise AlreadyReported
    return tuple(steps)


def _parse_generate(node: Node, ctx: ParseContext) -> GeneratorCall:
    """Parse the key `generate`, and check that its functions exist, except in a student bundle."""
    fields = ctx.problems.fields(node, GENERATE_KEYS)
    if "using" not in fields or "count" not in fields:
        raise node.error("`generate` needs `using` and `count`, like {using: random_list, count: 20, seed: 1}.")
    generator = GeneratorCall(
        where=node.where,
        using=fields["using"].word(),
        cases=values.parse_int(fields["count"], 1, MAX_GENERATED),
        seed=values.parse_int(fields["seed"]) if "seed" in fields else 0,
        options=values.parse_value(fields["with"], ValueType(TypeKind.DICT, (TEXT, ANY))) if "with" in fields else {},
        valid=fields["valid"].word() if "valid" in fields else "",
    )
    for key in ("using", "valid"):
        if key in fields and ctx.has_staff_files:
            find_function(ctx.hooks, "generators.py", fields[key])
    return generator
