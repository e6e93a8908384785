"""Findings and rules → the entries of a result, with their points."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.engine.building import Program
from grader.engine.schedule import Finding
from grader.engine.suite import Planned, Suite
from grader.judge import judge_rule
from grader.model.assignment import Group, RuleKind, Worth
from grader.model.result import ZERO, CaseResult, Feedback, Judgement, Part, Verdict

_UNREACHED = Finding(Judgement(Verdict.SKIPPED, Feedback("Not run: the time for grading ran out.", "not reached")))
_HINTED = (Verdict.WRONG, Verdict.CRASHED, Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)


class _Item(NamedTuple):
    name: str
    finding: Finding
    hint: str = ""
    share: Fraction = Fraction(1)


def entries(suite: Suite, program: Program, findings: Mapping[str, Finding]) -> list[CaseResult]:
    cases = []
    for group, planned in suite.groups:
        if group.rule and group.worth is not Worth.NOTE:
            cases += _score(group, [_Item(group.name, Finding(_rule(group, program)), group.hint)])
        else:
            cases += _score(group, [_item(each, findings.get(each.key, _UNREACHED)) for each in planned])
    return cases


def all_alike(suite: Suite, verdict: Verdict, reason: str) -> list[CaseResult]:
    """The entries of a submission that was not run."""
    finding = Finding(Judgement(verdict, Feedback(reason, verdict.words)))
    return [
        case
        for group, planned in suite.groups
        if group.worth is not Worth.NOTE
        for case in _score(group, [_item(each, finding) for each in planned] or [_Item(group.name, finding)])
    ]


def notes(suite: Suite, program: Program) -> Iterator[str]:
    """The rules that are broken at no cost."""
    for group, _ in suite.groups:
        if group.worth is Worth.NOTE and (found := _rule(group, program)).verdict is not Verdict.PASSED:
            places = "".join(f" ({where})" for where in found.feedback.lines[:5])
            yield f"{group.name} (no points lost): {group.hint or found.feedback.reason}{places}"


def _rule(group: Group, program: Program) -> Judgement:
    assert group.rule
    rule = group.rule
    if rule.language not in ("", program.entry.language):
        return Judgement(Verdict.PASSED)
    if rule.kind is RuleKind.REQUIRE and group.worth is not Worth.POINTS:
        # What is required may stand in code with a syntax error, which has cost its cases already.
        rule = rule._replace(names=tuple(name for name in rule.names if not program.build.may_use_unread(name)))
    return judge_rule(rule, program.build, program.submission.files)


def _item(planned: Planned, finding: Finding) -> _Item:
    hint = planned.case.steps[finding.judgement.feedback.step].hint or planned.case.hint
    return _Item(planned.name, finding, hint, planned.share)


def _score(group: Group, items: list[_Item]) -> list[CaseResult]:
    part = Part.BONUS if group.worth is Worth.BONUS else Part.MANUAL if group.manual else Part.AUTOMATIC
    if group.manual:
        said = Feedback(group.manual)
        return [CaseResult(group.name, group.name, group.hidden, Verdict.PENDING, ZERO, group.amount, said, part=part)]
    forfeited = group.all_or_nothing and any(item.finding.judgement.verdict is not Verdict.PASSED for item in items)
    cases = []
    for name, ((verdict, said), cpu_seconds), hint, share in items:
        worth = group.amount * share
        earns = verdict is Verdict.PASSED and not forfeited
        if verdict is Verdict.PASSED and forfeited:
            said = Feedback("This case passed, but its group earns points only if every case does.")
        points, most = worth if earns else ZERO, worth
        if group.worth is Worth.PENALTY:
            points, most = ZERO if earns or verdict in (Verdict.NOT_BUILT, Verdict.GRADER_ERROR) else -worth, ZERO
        hint = hint if verdict in _HINTED else ""
        cases.append(CaseResult(group.name, name, group.hidden, verdict, points, most, said, hint, cpu_seconds, part))
    return cases
