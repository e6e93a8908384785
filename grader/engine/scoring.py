"""A group's findings → its entries in the result."""

from collections.abc import Sequence
from fractions import Fraction

from grader.engine.schedule import Finding
from grader.model.assignment import Group, Worth
from grader.model.result import ZERO, CaseResult, Feedback, Part, Verdict


def pending(group: Group) -> CaseResult:
    part = Part.BONUS if group.worth is Worth.BONUS else Part.MANUAL
    feedback = Feedback(group.manual)
    return CaseResult(group.name, group.name, group.hidden, Verdict.PENDING, ZERO, group.amount, feedback, part=part)


def score(group: Group, entries: Sequence[tuple[str, Fraction, str, Finding]]) -> list[CaseResult]:
    """Each entry is a name, a share of the group, a hint and a finding."""
    forfeited = group.all_or_nothing and any(f.judgement.verdict is not Verdict.PASSED for *_, f in entries)
    cases = []
    for name, share, hint, ((verdict, feedback), cpu_seconds) in entries:
        worth = group.amount * share
        earns = verdict is Verdict.PASSED and not forfeited
        if verdict is Verdict.PASSED and forfeited:
            feedback = Feedback("This case passed, but its group earns points only if every case does.")
        points, most = worth if earns else ZERO, worth
        if group.worth is Worth.PENALTY:
            points, most = ZERO if earns or verdict in (Verdict.NOT_BUILT, Verdict.GRADER_ERROR) else -worth, ZERO
        hint = hint if verdict in (Verdict.WRONG, Verdict.CRASHED, Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT) else ""
        part = Part.BONUS if group.worth is Worth.BONUS else Part.AUTOMATIC
        cases.append(
            CaseResult(group.name, name, group.hidden, verdict, points, most, feedback, hint, cpu_seconds, part)
        )
    return cases
