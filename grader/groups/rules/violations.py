"""Judging a source rule, from the facts that a language gathered."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise

from grader.groups.rules.names import matches, may_match
from grader.groups.rules.rule import Rule, RuleType
from grader.groups.rules.unused_imports import is_unused
from grader.judge.call_graph import possible_callees, reachable, sure_callees
from grader.judge.crashes import quote_frame
from grader.model.errors import Location
from grader.model.notebook import file_of
from grader.model.observation import Frame
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from grader.model.submission import Build, Function, Use, missing_files
from grader.model.text import compose_accents

_MAX_QUOTED = 10

Breach = tuple[str, list[Frame]]  # the reason, and the lines that break the rule


def judge_rule(rule: Rule, build: Build, files: Collection[str]) -> Judgement:
    """`files` has the paths of all that was handed in."""
    breach = _missing_files(rule, files) if rule.kind is RuleType.FILES else _RULES[rule.kind](rule, build)
    if not breach:
        return PASSED
    reason, frames = breach
    frames = sorted(set(frames))
    trace = [quote_frame(frame, build) for frame in frames[:_MAX_QUOTED]]
    if len(frames) > _MAX_QUOTED:
        trace.append("…")
    mistake = f"breaks the rule `{rule.kind}`"
    if rule.names:
        mistake += f" ({', '.join(rule.names)})"
    lines = tuple(frame.where for frame in frames)
    return Judgement(Verdict.WRONG, Feedback(reason, mistake, trace=tuple(trace), lines=lines))


def _roots(name: str, build: Build) -> list[str]:
    """The ids of the function that `name` means, and of any lambda on its line."""
    defined = build.definition(name)
    return [function.id for function in build.functions if defined and function.where == defined.where]


def _is_excepted(function: Function, rule: Rule) -> bool:
    return function.name in rule.except_in or f"{function.owner}.{function.name}" in rule.except_in


def _recursive(rule: Rule, build: Build) -> Breach | None:
    """Doubtful calls count here, and do not count against a student in `_not_recursive`."""
    callees = possible_callees(build)
    for name in rule.names:
        defined = build.definition(name)
        if not defined:
            why = f"was left out: {build.left_out[name]}" if name in build.left_out else "is not defined"
            return f"`{name}` must be recursive, but it {why}.", []
        used = reachable(_roots(name, build), callees)
        if not any(function in reachable(callees.get(function, ()), callees) for function in used):
            reason = f"`{name}` must be recursive, but neither it nor a helper of it calls itself."
            return reason, [Frame(defined.where, "")]
    return None


def _not_recursive(rule: Rule, build: Build) -> Breach | None:
    callees = sure_callees(build)
    roots = [root for name in rule.names for root in _roots(name, build)] if rule.names else list(callees)
    used = reachable(roots, callees)
    frames = []
    for function in build.functions:
        if function.id in used and not _is_excepted(function, rule):
            for callee, line in function.calls:
                if function.id in reachable([callee], callees):
                    frames.append(Frame(Location(function.where.file, line), function.name))
    return ("Recursion is not allowed here. Use a loop.", frames) if frames else None


def _frame(use: Use) -> Frame:
    return Frame(use.where, use.inside[-1] if use.inside else "")


def _places(use: Use) -> set[str]:
    """The functions and classes around a use, by bare and by qualified name."""
    return {*use.inside, *(f"{outer}.{inner}" for outer, inner in pairwise(use.inside))}


def _forbid(rule: Rule, build: Build) -> Breach | None:
    uses = [use for use in build.uses if not use.own and not _places(use).intersection(rule.except_in)]
    uses = [use for use in uses if any(matches(name, use, rule.constructs) for name in rule.names)]
    if len(uses) <= rule.number:
        return None
    names = " and ".join(dict.fromkeys(f"`{use.names[0].lstrip('.')}`" for use in uses))
    if rule.except_in and not rule.number:
        return f"{names} may be used only in {_excepted_places(rule, build)}.", list(map(_frame, uses))
    extent = f"more than {'once' if rule.number == 1 else f'{rule.number} times'}" if rule.number else "here"
    return f"{names} may not be used {extent}.", list(map(_frame, uses))


def _excepted_places(rule: Rule, build: Build) -> str:
    places = " or ".join(f"`{name}`" for name in rule.except_in)
    defined = {name for each in build.functions for name in (each.name, each.owner, f"{each.owner}.{each.name}")}
    if defined.isdisjoint(rule.except_in):
        return f"{places}, which your code does not have. If you renamed it, change the name back"
    return places


def _require(rule: Rule, build: Build) -> Breach | None:
    unused = [f"`{name}`" for name in rule.names if not any(may_match(name, use) for use in build.uses)]
    return (f"The code must use {' and '.join(unused)}, but never does.", []) if unused else None


def _imports(rule: Rule, build: Build) -> Breach | None:
    def allowed(use: Use) -> bool:
        return any(f"{use.names[0]}.".startswith(f"{name}.") for name in (*rule.names, "__future__"))

    forbidden = [use for use in build.imports if not allowed(use)]
    frames = [Frame(use.where, "") for use in forbidden]
    reason = f"Only these may be imported: {', '.join(rule.names)}." if rule.names else "Nothing may be imported."
    for where in dict.fromkeys(use.where for use in forbidden[:_MAX_QUOTED] if is_unused(use, build)):
        reason += f" The import in {where.file} line {where.line} is never used: delete that line."
    return (reason, frames) if frames else None


def _max_lines(rule: Rule, build: Build) -> Breach | None:
    long = [each for each in build.functions if each.lines > rule.number and not _is_excepted(each, rule)]
    lengths = ", ".join(f"`{function.name}` has {function.lines}" for function in long[:10])
    frames = [Frame(function.where, "") for function in long]
    return (f"A function may have {rule.number} lines of code, but {lengths}.", frames) if long else None


def _header(rule: Rule, build: Build) -> Breach | None:
    header = compose_accents(build.header[:5000])
    if all(re.search(pattern, header, re.IGNORECASE | re.MULTILINE) for pattern in rule.names):
        return None
    return (
        f"The comment at the top of {file_of(next(iter(build.sources)))} does not say what the assignment asks for.",
        [],
    )


def _missing_files(rule: Rule, files: Collection[str]) -> Breach | None:
    missing = missing_files(rule.names, files)
    return (f"The submission has no {', '.join(missing)}.", []) if missing else None


_RULES: dict[RuleType, Callable[[Rule, Build], Breach | None]] = {
    RuleType.RECURSIVE: _recursive,
    RuleType.NOT_RECURSIVE: _not_recursive,
    RuleType.FORBID: _forbid,
    RuleType.REQUIRE: _require,
    RuleType.IMPORTS: _imports,
    RuleType.MAX_LINES: _max_lines,
    RuleType.HEADER: _header,
}
