"""The last stage: findings → the entries of a result, with their points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from grader.engine.plan import Plan
from grader.groups.kind import Case, CaseOutcome
from grader.model import holds
from grader.model.assignment import Allowance, Group, ScoringMode
from grader.model.result import FORFEITED, ZERO, CaseResult, Feedback, Hold, Judgement, Part, Result, Scoring, Verdict

Findings = Mapping[str, CaseOutcome]  # by the key of each case
NOT_REACHED = CaseOutcome(Judgement(Verdict.SKIPPED, Feedback("Not run: the time for grading ran out.", "not reached")))


def not_run(verdict: Verdict, reason: str) -> CaseOutcome:
    return CaseOutcome(Judgement(verdict, Feedback(reason, verdict.words)))


def score(result: Result, plan: Plan, outcomes: Findings, otherwise: CaseOutcome = NOT_REACHED) -> Result:
    """Return the result with the entries for these findings. A case without a finding gets `otherwise`."""
    scorings = _scorings(plan, outcomes, otherwise)
    best = holds.best_scoring(scorings)
    # A rejection changes what an allowance is worth only in an all-or-nothing group, or for a case that it cures.
    has_held_cure = any(outcome.hold_if_allowed for outcome in outcomes.values())
    is_open = any(case.hold and (case.hold.all_or_nothing or has_held_cure) for case in best)
    return replace(result, cases=best, alternatives=scorings if is_open and len(scorings) > 1 else ())


def _scorings(plan: Plan, outcomes: Findings, otherwise: CaseOutcome) -> tuple[Scoring, ...]:
    """Return the entries under each set of the allowances that cure something, the smallest sets first."""
    outcomes = {
        case.key: _with_hint(case, outcomes.get(case.key) or _default_outcome(case, otherwise)) for case in plan.cases
    }
    useful = {allowance for outcome in outcomes.values() for each in outcome.allowed_by for allowance in each}
    candidates = [allowance for allowance in plan.assignment.allowances if allowance in useful]
    return tuple(
        tuple(_entries(plan, outcomes, applied))
        for size in range(len(candidates) + 1)
        for applied in combinations(candidates, size)
    )


def _default_outcome(case: Case[Any], otherwise: CaseOutcome) -> CaseOutcome:
    return CaseOutcome.pending(case.group.manual) if case.group.manual else otherwise


def notes(plan: Plan, outcomes: Findings) -> Iterator[str]:
    """What cases have found out about the submission as a whole, and the failures of groups that cost nothing."""
    yield from dict.fromkeys(note for case in plan.cases for note in outcomes[case.key].notes)
    for case in plan.cases:
        judgement = _with_hint(case, outcomes[case.key]).judgement
        if case.group.scoring_mode is ScoringMode.NOTE and judgement.verdict is not Verdict.PASSED:
            places = "".join(f" ({where})" for where in judgement.feedback.lines[:5])
            yield f"{case.group.name} (no points lost): {judgement.hint or judgement.feedback.reason}{places}"


def _with_hint(case: Case[Any], outcome: CaseOutcome) -> CaseOutcome:
    judgement = outcome.judgement
    if not judgement.hint_keys:
        return outcome
    return replace(outcome, judgement=replace(judgement, hint=case.hint_for(judgement)))


def _entries(plan: Plan, outcomes: Findings, applied: Sequence[Allowance]) -> list[CaseResult]:
    results = []
    failed: dict[int, str] = {}  # the names of the groups in which a case has failed, by number
    errors: dict[int, Judgement] = {}  # of the groups on which the grader has failed, by number
    for group, cases in plan.groups:
        allowed = [_allowing(outcomes[case.key], applied, case.group.hidden) for case in cases]
        if unmet := [failed[number] for number in group.requires if number in failed]:
            allowed = [_not_counted(outcome, unmet[0], group.hidden) for outcome in allowed]
        elif unknown := [errors[number] for number in group.requires if number in errors]:
            allowed = [_not_known(outcome, unknown[0]) for outcome in allowed]
        for outcome in allowed:
            if outcome.judgement.verdict is Verdict.GRADER_ERROR:
                errors[group.number] = outcome.judgement
            elif outcome.judgement.verdict is not Verdict.PASSED:  # A group that can be required has no held case.
                failed[group.number] = group.name
        if group.scoring_mode is not ScoringMode.NOTE:
            results += _group_entries(group, cases, allowed)
    return results + [_charge(allowance, plan, outcomes, applied) for allowance in applied]


def _not_known(outcome: CaseOutcome, error: Judgement) -> CaseOutcome:
    """Return a finding whose points are unknown, because the grader failed on a group that its own requires."""
    if outcome.judgement.verdict is not Verdict.PASSED and not outcome.judgement.credit:
        return outcome
    reason = "The grader failed on a group that this one requires."
    feedback = Feedback(reason, "requires a group without a score", by_author=error.feedback.by_author)
    return replace(outcome, judgement=Judgement(Verdict.GRADER_ERROR, feedback))


def _not_counted(outcome: CaseOutcome, required: str, is_hidden: bool) -> CaseOutcome:
    """Return a finding that earns nothing, because a group that its own requires has failed."""
    if outcome.judgement.verdict is not Verdict.PASSED:
        return replace(outcome, judgement=replace(outcome.judgement, credit=ZERO))
    reason = f"This group counts only if every case of {required} passes."
    feedback = Feedback(reason, f"requires {required}")
    return replace(outcome, judgement=Judgement(Verdict.SKIPPED, feedback, hint=reason if is_hidden else ""))


def _allowed_by(outcome: CaseOutcome, applied: Sequence[Allowance]) -> frozenset[Allowance]:
    """The allowances among `applied` with which a failed case passes; none if it fails all the same."""
    return next((each for each in outcome.allowed_by if each.issubset(applied)), frozenset())


def _allowing(outcome: CaseOutcome, applied: Sequence[Allowance], is_hidden: bool) -> CaseOutcome:
    if not outcome.allowed_by:
        return outcome
    if needed := _allowed_by(outcome, applied):
        if outcome.hold_if_allowed:
            return replace(outcome, judgement=Judgement(Verdict.HELD, outcome.hold_if_allowed, credit=Fraction(1)))
        feedback = Feedback(f"It passes except for one mistake, which costs points only once: {_names(needed)}.")
        return replace(outcome, judgement=Judgement(Verdict.PASSED, feedback))
    advice = f"It would pass without this mistake: {_names(outcome.allowed_by[0])}."
    feedback = outcome.judgement.feedback._replace(advice=advice)
    hint = advice if is_hidden else ""  # Of a hidden case, a student sees only the hint.
    return replace(outcome, judgement=replace(outcome.judgement, feedback=feedback, hint=hint))


def _names(allowances: frozenset[Allowance]) -> str:
    return "; ".join(allowance.name.rstrip(".") for allowance in sorted(allowances))


def _charge(allowance: Allowance, plan: Plan, outcomes: Findings, applied: Sequence[Allowance]) -> CaseResult:
    """The entry for an allowance. Students see it, so its example is a public case."""
    helped = [case for case in plan.cases if allowance in _allowed_by(outcomes[case.key], applied)]
    public = [outcomes[case.key].judgement for case in helped if not case.group.hidden]
    examples = [each.feedback for each in public if each.verdict is not Verdict.HELD]  # Why one is held is for staff.
    example = min(examples, key=lambda feedback: len(feedback.call), default=Feedback())
    advice = "Several cases may have this mistake. The grader lets them pass, and takes points off only once."
    feedback = example._replace(mistake=allowance.name, subject="", advice=advice)
    return CaseResult(allowance.name, allowance.name, False, Verdict.WRONG, -allowance.cost, ZERO, feedback)


def _group_entries(group: Group, cases: list[Case[Any]], outcomes: list[CaseOutcome]) -> list[CaseResult]:
    """Score a group. An entry whose score depends on a held case gets 0, and a `Hold` with both outcomes."""
    if all(outcome.judgement.verdict is not Verdict.HELD for outcome in outcomes):
        return _scored(group, cases, outcomes)
    accepted = _scored(group, cases, [_decided(outcome, is_accepted=True) for outcome in outcomes])
    rejected = _scored(group, cases, [_decided(outcome, is_accepted=False) for outcome in outcomes])
    results = []
    for outcome, entry, otherwise in zip(outcomes, accepted, rejected, strict=True):
        hold = Hold(entry.score, otherwise.score, group.number, entry.verdict is Verdict.PASSED, group.all_or_nothing)
        judgement = outcome.judgement
        if judgement.verdict is Verdict.HELD or hold.if_accepted != hold.if_rejected:
            entry = replace(entry, verdict=judgement.verdict, feedback=judgement.feedback, score=ZERO, hold=hold)
        results.append(entry)
    return results


def _decided(outcome: CaseOutcome, is_accepted: bool) -> CaseOutcome:
    """Return a held finding with what it claims, or with nothing. Any other is returned as it is."""
    held = outcome.judgement
    if held.verdict is not Verdict.HELD:
        return outcome
    if not is_accepted:
        return replace(outcome, judgement=Judgement(Verdict.WRONG))
    verdict = Verdict.PASSED if held.credit == 1 else Verdict.WRONG
    return replace(outcome, judgement=Judgement(verdict, credit=held.credit, extra=held.extra))


def _scored(group: Group, cases: list[Case[Any]], outcomes: list[CaseOutcome]) -> list[CaseResult]:
    is_forfeited = group.all_or_nothing and any(_counts_as_failed(group, each.judgement) for each in outcomes)
    part = _part(group)
    results = []
    for case, outcome in zip(cases, outcomes, strict=True):
        judgement = outcome.judgement
        verdict, feedback, hint = judgement.verdict, judgement.feedback, judgement.hint
        credit, extra = judgement.credit, judgement.extra
        if verdict is Verdict.PASSED:
            credit = Fraction(1)
            feedback = FORFEITED if is_forfeited else feedback
        if is_forfeited:
            credit = extra = ZERO
        points, most = _points(group, group.amount * case.share, outcome.judgement, credit)
        if extra:
            points += extra * case.points_per_weight
        results.append(
            CaseResult(
                group.name,
                case.name,
                case.group.hidden,
                verdict,
                points,
                most,
                feedback,
                hint,
                outcome.cpu_seconds,
                part,
            )
        )
    return results


def _counts_as_failed(group: Group, judgement: Judgement) -> bool:
    return judgement.verdict is not Verdict.PASSED and not _is_waived(group, judgement)


def _is_waived(group: Group, judgement: Judgement) -> bool:
    """Return whether this is a penalty that nothing was found for, because its case could not be run."""
    was_not_run = judgement.verdict in (Verdict.NOT_BUILT, Verdict.GRADER_ERROR) or judgement == NOT_REACHED.judgement
    return group.scoring_mode is ScoringMode.PENALTY and was_not_run


def _points(group: Group, worth: Fraction, judgement: Judgement, credit: Fraction) -> tuple[Fraction, Fraction]:
    """A case's score and its maximum."""
    if group.scoring_mode is not ScoringMode.PENALTY:
        return worth * credit, worth
    if _is_waived(group, judgement):
        return ZERO, ZERO
    return worth * (credit - 1), ZERO


def _part(group: Group) -> Part:
    if group.scoring_mode is ScoringMode.BONUS:
        return Part.BONUS
    return Part.MANUAL if group.manual else Part.AUTOMATIC
