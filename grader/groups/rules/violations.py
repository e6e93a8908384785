"""Checking a rule against the functions, calls and imports that a language found in the source."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.groups.rules.names import matches, may_match
from grader.groups.rules.rule import Rule, RuleType
from grader.judge.call_graph import possible_callees
from grader.judge.crashes import quote_frame
from grader.judge.texts import Difference
from grader.model.errors import Location
from grader.model.graphs import reachable
from grader.model.notebook import file_of
from grader.model.observation import Frame
from grader.model.result import PASSED, Judgement
from grader.model.submission import Build, Function, Use, missing_files
from grader.model.text import compose_accents

_MAX_QUOTED = 10


class _Violation(NamedTuple):
    reason: str
    frames: Sequence[Frame] = ()  # the lines that break the rule


def judge_rule(rule: Rule, build: Build, files: Collection[str]) -> Judgement:
    """Return a pass, or a failure that quotes the lines that break the rule. `files` has all paths handed in."""
    violation = _check_files(rule, files) if rule.type is RuleType.FILES else _CHECKS[rule.type](rule, build)
    if not violation:
        return PASSED
    frames = sorted(set(violation.frames))
    trace = [quote_frame(frame, build) for frame in frames[:_MAX_QUOTED]]
    if len(frames) > _MAX_QUOTED:
        trace.append("…")
    mistake = f"breaks the rule `{rule.type}`"
    if rule.names:
        mistake += f" ({', '.join(rule.names)})"
    lines = tuple(frame.where for frame in frames)
    return Difference(violation.reason, mistake).to_judgement(trace=tuple(trace), lines=lines)


def _function_ids(name: str, build: Build) -> list[str]:
    """Return the call graph's ids of the function called `name`, and of any lambda on its line."""
    defined = build.definition(name)
    return [function.id for function in build.functions if defined and function.where == defined.where]


def _is_excepted(function: Function, rule: Rule) -> bool:
    """Return whether the rule's `except_in` names the function, alone or after its class."""
    return function.name in rule.except_in or f"{function.owner}.{function.name}" in rule.except_in


def _check_recursive(rule: Rule, build: Build) -> _Violation | None:
    """Check that each named function, or a helper of it, calls itself. A doubtful call counts for the student."""
    callees = possible_callees(build)
    for name in rule.names:
        defined = build.definition(name)
        if not defined:
            why = f"was left out: {build.left_out[name]}" if name in build.left_out else "is not defined"
            return _Violation(f"`{name}` must be recursive, but it {why}.")
        used = reachable(_function_ids(name, build), callees.get)
        if not any(function in reachable(callees.get(function, ()), callees.get) for function in used):
            reason = f"`{name}` must be recursive, but neither it nor a helper of it calls itself."
            return _Violation(reason, [Frame(defined.where, "")])
    return None


def _check_not_recursive(rule: Rule, build: Build) -> _Violation | None:
    """Check that the named functions, or all, lead to no recursion. Only calls that are certain count."""
    callees = {each.id: [callee for callee, _ in each.calls] for each in build.functions}
    roots = [root for name in rule.names for root in _function_ids(name, build)] if rule.names else list(callees)
    used = set(reachable(roots, callees.get))
    frames = []
    for function in build.functions:
        if function.id in used and not _is_excepted(function, rule):
            for callee, line in function.calls:
                if function.id in reachable([callee], callees.get):
                    frames.append(Frame(Location(function.where.file, line), function.name))
    return _Violation("Recursion is not allowed here. Use a loop.", frames) if frames else None


def _enclosing_names(use: Use) -> set[str]:
    """Return the functions and classes around a use, by bare and by qualified name."""
    return {*use.inside, *(f"{outer}.{inner}" for outer, inner in pairwise(use.inside))}


def _check_forbid(rule: Rule, build: Build) -> _Violation | None:
    """Check that the forbidden names are used at most `rule.number` times outside of `except_in`."""
    uses = [use for use in build.uses if not use.own and not _enclosing_names(use).intersection(rule.except_in)]
    uses = [use for use in uses if any(matches(name, use, rule.constructs) for name in rule.names)]
    if len(uses) <= rule.number:
        return None
    names = " and ".join(dict.fromkeys(f"`{use.names[0].lstrip('.')}`" for use in uses))
    if rule.number:
        times = "once" if rule.number == 1 else f"{rule.number} times"
        reason = f"{names} may not be used more than {times}."
    elif rule.except_in:
        reason = f"{names} may be used only in {_describe_except_in(rule, build)}."
    else:
        reason = f"{names} may not be used here."
    return _Violation(reason, [Frame(use.where, use.inside[-1] if use.inside else "") for use in uses])


def _describe_except_in(rule: Rule, build: Build) -> str:
    """Return the names under `except_in` for a message, with advice if the code defines none of them."""
    places = " or ".join(f"`{name}`" for name in rule.except_in)
    defined = {name for each in build.functions for name in (each.name, each.owner, f"{each.owner}.{each.name}")}
    if defined.isdisjoint(rule.except_in):
        return f"{places}, which your code does not have. If you renamed it, change the name back"
    return places


def _check_require(rule: Rule, build: Build) -> _Violation | None:
    """Check that the code uses each of the named calls and constructs."""
    unused = [f"`{name}`" for name in rule.names if not any(may_match(name, use) for use in build.uses)]
    return _Violation(f"The code must use {' and '.join(unused)}, but never does.") if unused else None


def _check_imports(rule: Rule, build: Build) -> _Violation | None:
    """Check that only the named modules are imported."""
    allowed = tuple(f"{name}." for name in (*rule.names, "__future__"))
    forbidden = [use for use in build.imports if not f"{use.names[0]}.".startswith(allowed)]
    frames = [Frame(use.where, "") for use in forbidden]
    reason = f"Only these may be imported: {', '.join(rule.names)}." if rule.names else "Nothing may be imported."
    return _Violation(reason, frames) if frames else None


def _check_max_lines(rule: Rule, build: Build) -> _Violation | None:
    """Check that no function outside of `except_in` has more than `rule.number` lines of code."""
    long = [each for each in build.functions if each.lines > rule.number and not _is_excepted(each, rule)]
    lengths = ", ".join(f"`{function.name}` has {function.lines}" for function in long[:10])
    frames = [Frame(function.where, "") for function in long]
    return _Violation(f"A function may have {rule.number} lines of code, but {lengths}.", frames) if long else None


def _check_header(rule: Rule, build: Build) -> _Violation | None:
    """Check that the comment at the top of the entry matches each of the rule's regular expressions."""
    header = compose_accents(build.header[:5000])
    if all(re.search(pattern, header, re.IGNORECASE | re.MULTILINE) for pattern in rule.names):
        return None
    entry_file = file_of(next(iter(build.sources)))
    return _Violation(f"The comment at the top of {entry_file} does not say what the assignment asks for.")


def _check_files(rule: Rule, files: Collection[str]) -> _Violation | None:
    """Check that the submission has each of the files that the rule names."""
    missing = missing_files(rule.names, files)
    return _Violation(f"The submission has no {', '.join(missing)}.") if missing else None


_CHECKS: dict[RuleType, Callable[[Rule, Build], _Violation | None]] = {
    RuleType.RECURSIVE: _check_recursive,
    RuleType.NOT_RECURSIVE: _check_not_recursive,
    RuleType.FORBID: _check_forbid,
    RuleType.REQUIRE: _check_require,
    RuleType.IMPORTS: _check_imports,
    RuleType.MAX_LINES: _check_max_lines,
    RuleType.HEADER: _check_header,
}
