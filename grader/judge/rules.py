"""Judging a source rule, from the facts that a language gathered."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from grader.judge import accidents
from grader.model.assignment import Rule, RuleKind
from grader.model.errors import Where
from grader.model.observation import Frame
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.submission import Build, Function, Use

Breach = tuple[str, list[Frame]]


def judge_rule(rule: Rule, build: Build, files: Collection[str]) -> Judgement:
    breach = _missing_files(rule, files) if rule.kind is RuleKind.FILES else _RULES[rule.kind](rule, build)
    if not breach:
        return Judgement(Verdict.PASSED)
    reason, frames = breach
    frames = sorted(set(frames))
    trace = [accidents.quote(frame, build) for frame in frames[:10]] + ["…"] * (len(frames) > 10)
    cause = f"breaks the rule `{rule.kind}`" + (f" ({', '.join(rule.names)})" if rule.names else "")
    return Judgement(Verdict.WRONG, Feedback(reason, cause, trace=tuple(trace), lines=tuple(f.where for f in frames)))


def _reachable(start: Iterable[str], callees: Mapping[str, list[str]]) -> set[str]:
    found, pending = set(), list(start)
    while pending:
        if (function := pending.pop()) not in found:
            found.add(function)
            pending += callees.get(function, ())
    return found


def _roots(name: str, build: Build) -> list[Function]:
    where = accidents.definition(name, build)
    return [function for function in build.functions if function.where == where]


def _possible_callees(build: Build) -> dict[str, list[str]]:
    return {each.id: [callee for callee, _ in each.calls] + list(each.may_call) for each in build.functions}


def reached_from(names: Collection[str], build: Build) -> list[Function]:
    """What these names of `api` may lead to. A method counts only if its class is made or named on the way."""
    wanted, callees = {name.rpartition(".")[2] for name in names}, _possible_callees(build)
    reached: list[Function] = []
    while True:
        inside = {(each.where.file, each.name) for each in reached}
        called = {callee for each in reached for callee, _ in each.calls}
        classes = {
            "",
            *names,
            *(use.names[0] for use in build.uses if use.own and (use.where.file, *use.inside[-1:]) in inside),
        }
        possible = {callee for each in reached for callee in callees[each.id]}
        now = [
            each
            for each in build.functions
            if each.name in wanted
            or each.id in called
            or (each.owner in classes and (each.id in possible or each.name == "__init__"))
        ]
        if len(now) == len(reached):
            return reached
        reached = now


def _recursive(rule: Rule, build: Build) -> Breach | None:
    """Doubtful calls count here, and do not count against a student in `_not_recursive`."""
    callees = _possible_callees(build)
    for name in rule.names:
        if not (roots := _roots(name, build)):
            why = f"was left out: {build.left_out[name]}" if name in build.left_out else "is not defined"
            return f"`{name}` must be recursive, but it {why}.", []
        used = _reachable([root.id for root in roots], callees)
        if not any(function in _reachable(callees.get(function, ()), callees) for function in used):
            return f"`{name}` must be recursive, but neither it nor a helper of it calls itself.", [
                Frame(roots[0].where, "")
            ]
    return None


def _not_recursive(rule: Rule, build: Build) -> Breach | None:
    callees = {each.id: [callee for callee, _ in each.calls] for each in build.functions}
    roots = [root.id for name in rule.names for root in _roots(name, build)] if rule.names else list(callees)
    used = _reachable(roots, callees)
    frames = [
        Frame(Where(function.where.file, line), function.name)
        for function in build.functions
        if function.id in used and function.name not in rule.except_in
        for callee, line in function.calls
        if function.id in _reachable([callee], callees)
    ]
    return ("Recursion is not allowed here. Use a loop.", frames) if frames else None


def _matches(name: str, use: Use) -> bool:
    """`sort` names the function and the method; `.sort` the method alone."""
    return name in use.names or (f".{name}" in use.names and name != "exit")


def _frame(use: Use) -> Frame:
    return Frame(use.where, use.inside[-1] if use.inside else "")


def _forbid(rule: Rule, build: Build) -> Breach | None:
    allowed = set(rule.except_in)
    uses = [use for use in build.uses if not use.own and not allowed & set(use.inside)]
    uses = [use for use in uses if any(_matches(name, use) for name in rule.names)]
    if len(uses) <= rule.number:
        return None
    names = " and ".join(dict.fromkeys(f"`{use.names[0].lstrip('.')}`" for use in uses))
    extent = f"more than {'once' if rule.number == 1 else f'{rule.number} times'}" if rule.number else "here"
    return f"{names} may not be used {extent}.", list(map(_frame, uses))


def _require(rule: Rule, build: Build) -> Breach | None:
    unused = [f"`{name}`" for name in rule.names if not any(_matches(name, use) for use in build.uses)]
    return (f"The code must use {' and '.join(unused)}, but never does.", []) if unused else None


def _imports(rule: Rule, build: Build) -> Breach | None:
    def allowed(use: Use) -> bool:
        return any(f"{use.names[0]}.".startswith(f"{name}.") for name in (*rule.names, "__future__"))

    frames = [Frame(use.where, "") for use in build.imports if not allowed(use)]
    reason = f"Only these may be imported: {', '.join(rule.names)}." if rule.names else "Nothing may be imported."
    return (reason, frames) if frames else None


def _max_lines(rule: Rule, build: Build) -> Breach | None:
    long = [each for each in build.functions if each.lines > rule.number and each.name not in rule.except_in]
    lengths = ", ".join(f"`{function.name}` has {function.lines}" for function in long[:10])
    frames = [Frame(function.where, "") for function in long]
    return (f"A function may have {rule.number} lines of code, but {lengths}.", frames) if long else None


def _header(rule: Rule, build: Build) -> Breach | None:
    if all(re.search(pattern, build.header[:5000], re.IGNORECASE | re.MULTILINE) for pattern in rule.names):
        return None
    return f"The comment at the top of {next(iter(build.sources))} lacks what the assignment asks for.", []


def missing_files(patterns: Iterable[str], files: Collection[str]) -> list[str]:
    return [
        name for name in patterns if not any(fnmatchcase(f"/{file}".lower(), f"*/{name}".lower()) for file in files)
    ]


def _missing_files(rule: Rule, files: Collection[str]) -> Breach | None:
    missing = missing_files(rule.names, files)
    return (f"The submission lacks {', '.join(missing)}.", []) if missing else None


_RULES: dict[RuleKind, Callable[[Rule, Build], Breach | None]] = {
    RuleKind.RECURSIVE: _recursive,
    RuleKind.NOT_RECURSIVE: _not_recursive,
    RuleKind.FORBID: _forbid,
    RuleKind.REQUIRE: _require,
    RuleKind.IMPORTS: _imports,
    RuleKind.MAX_LINES: _max_lines,
    RuleKind.HEADER: _header,
}
