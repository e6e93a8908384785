"""The last stage: turning the cases' outcomes into the entries of a result, with their points."""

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

Outcomes = Mapping[str, CaseOutcome]  # by the key of each case
NOT_REACHED = CaseOutcome(Judgement(Verdict.SKIPPED, Feedback("Not run: the time for grading ran out.", "not reached")))


def not_run_outcome(verdict: Verdict, reason: str) -> CaseOutcome:
    """Return the outcome of a case that could not be run, for `reason`."""
    return CaseOutcome(Judgement(verdict, Feedback(reason, verdict.words)))


def score(result: Result, plan: Plan, outcomes: Outcomes, default: CaseOutcome = NOT_REACHED) -> Result:
    """Return `result` with an entry for each case, under the set of allowances that scores best.

    A case without an outcome gets `default`, or is pending if it is a manual item.
    """
    complete = {}
    for case in plan.cases:
        fallback = CaseOutcome.pending(case.group.manual) if case.group.manual else default
        complete[case.key] = outcomes.get(case.key, fallback)
    scorings = tuple(_score_with(applied, plan, complete) for applied in _allowance_sets(plan, complete))
    best = holds.best_scoring(scorings)
    # Rejecting a held case changes which set is best only in an all-or-nothing group, or if an allowance cures it.
    has_held_cure = any(outcome.hold_if_allowed for outcome in complete.values())
    may_change = any(case.hold and (case.hold.all_or_nothing or has_held_cure) for case in best)
    return replace(result, cases=best, alternatives=scorings if may_change and len(scorings) > 1 else ())


def collect_notes(plan: Plan, outcomes: Outcomes) -> Iterator[str]:
    """Yield the cases' notes on the submission as a whole, and then the failures of groups that cost no points."""
    yield from dict.fromkeys(note for case in plan.cases for note in outcomes[case.key].notes)
    for case in plan.cases:
        judgement = outcomes[case.key].judgement
        if case.group.scoring_mode is ScoringMode.NOTE and judgement.verdict is not Verdict.PASSED:
            text = _add_hint(case, judgement).hint or judgement.feedback.reason
            places = "".join(f" ({where})" for where in judgement.feedback.lines[:5])
            yield f"{case.group.name} (no points lost): {text}{places}"


def _allowance_sets(plan: Plan, outcomes: Outcomes) -> Iterator[tuple[Allowance, ...]]:
    """Yield every subset of the allowances that help some case to pass, the smallest first."""
    useful: set[Allowance] = set()
    for outcome in outcomes.values():
        useful.update(*outcome.allowed_by)
    candidates = [allowance for allowance in plan.assignment.allowances if allowance in useful]
    for size in range(len(candidates) + 1):
        yield from combinations(candidates, size)


def _score_with(applied: Sequence[Allowance], plan: Plan, outcomes: Outcomes) -> Scoring:
    """Return the entries of all groups, and the charges, if these allowances are applied. It enforces `requires`."""
    entries: list[CaseResult] = []
    failed: dict[int, str] = {}  # the names of the groups in which a case has failed, by number
    errors: dict[int, Judgement] = {}  # of the groups on which the grader has failed, by number
    for group in plan.groups:
        cases = plan.cases_of(group)
        judgements = [_apply_allowances(case, outcomes[case.key], applied) for case in cases]
        if unmet := [failed[number] for number in group.requires if number in failed]:
            judgements = [_void_for_requirement(each, unmet[0], group.hidden) for each in judgements]
        elif unknown := [errors[number] for number in group.requires if number in errors]:
            judgements = [_withhold_for_requirement(each, unknown[0]) for each in judgements]
        for judgement in judgements:
            if judgement.verdict is Verdict.GRADER_ERROR:
                errors[group.number] = judgement
            elif judgement.verdict is not Verdict.PASSED:  # A group that can be required has no held case.
                failed[group.number] = group.name
        if group.scoring_mode is not ScoringMode.NOTE:
            entries += _score_group_with_holds(cases, judgements, outcomes)
    return (*entries, *(_charge_entry(allowance, applied, plan, outcomes) for allowance in applied))


def _add_hint(case: Case[Any], judgement: Judgement) -> Judgement:
    """Return the judgement with the author's hint for its kind of failure. Hints are not cached, so may be edited."""
    return replace(judgement, hint=case.hint_for(judgement)) if judgement.hint_keys else judgement


def _withhold_for_requirement(judgement: Judgement, error: Judgement) -> Judgement:
    """Turn a judgement that earns points into a `grader_error`, as the grader failed on a group that it requires."""
    if judgement.verdict is not Verdict.PASSED and not judgement.credit:
        return judgement
    reason = "The grader failed on a group that this one requires."
    feedback = Feedback(reason, "requires a group without a score", by_author=error.feedback.by_author)
    return Judgement(Verdict.GRADER_ERROR, feedback)


def _void_for_requirement(judgement: Judgement, required: str, is_hidden: bool) -> Judgement:
    """Return a judgement that earns nothing, because the group named `required` has failed."""
    if judgement.verdict is not Verdict.PASSED:
        return replace(judgement, credit=ZERO)
    reason = f"This group counts only if every case of {required} passes."
    return Judgement(Verdict.SKIPPED, Feedback(reason, f"requires {required}"), hint=reason if is_hidden else "")


def _allowances_used(outcome: CaseOutcome, applied: Sequence[Allowance]) -> frozenset[Allowance]:
    """Return the allowances among `applied` that make a failed case pass; empty if it fails all the same."""
    return next((each for each in outcome.allowed_by if each.issubset(applied)), frozenset())


def _apply_allowances(case: Case[Any], outcome: CaseOutcome, applied: Sequence[Allowance]) -> Judgement:
    """Return a pass, perhaps held, if the `applied` allowances cure the case, and else its judgement with a hint."""
    judgement = outcome.judgement
    if not outcome.allowed_by:
        return _add_hint(case, judgement)
    if used := _allowances_used(outcome, applied):
        if outcome.hold_if_allowed:
            return Judgement(Verdict.HELD, outcome.hold_if_allowed, credit=Fraction(1))
        feedback = Feedback(f"It passes except for one mistake, which costs points only once: {_join_names(used)}.")
        return Judgement(Verdict.PASSED, feedback)
    advice = f"It would pass without this mistake: {_join_names(outcome.allowed_by[0])}."
    hint = advice if case.group.hidden else ""  # Of a hidden case, a student sees only the hint.
    return replace(judgement, feedback=judgement.feedback._replace(advice=advice), hint=hint)


def _join_names(allowances: frozenset[Allowance]) -> str:
    return "; ".join(allowance.name.rstrip(".") for allowance in sorted(allowances))


def _charge_entry(allowance: Allowance, applied: Sequence[Allowance], plan: Plan, outcomes: Outcomes) -> CaseResult:
    """Return the entry that deducts an allowance's cost. Students see it, so its example is a public case."""
    helped = [case for case in plan.cases if allowance in _allowances_used(outcomes[case.key], applied)]
    public = [outcomes[case.key].judgement for case in helped if not case.group.hidden]
    examples = [each.feedback for each in public if each.verdict is not Verdict.HELD]  # Why one is held is for staff.
    example = min(examples, key=lambda feedback: len(feedback.call), default=Feedback())
    advice = "Several cases may have this mistake. The grader lets them pass, and takes points off only once."
    feedback = example._replace(mistake=allowance.name, subject="", advice=advice)
    return CaseResult(allowance.name, allowance.name, False, Verdict.WRONG, -allowance.cost, ZERO, feedback)


def _score_group_with_holds(cases: list[Case[Any]], judgements: list[Judgement], outcomes: Outcomes) -> Scoring:
    """Score one group. An entry whose score depends on a held case gets 0, and a `Hold` with both possible scores."""
    if all(judgement.verdict is not Verdict.HELD for judgement in judgements):
        return _score_group(cases, judgements, outcomes)
    group = cases[0].group
    accepted = _score_group(cases, [_decide_held(each, accept=True) for each in judgements], outcomes)
    rejected = _score_group(cases, [_decide_held(each, accept=False) for each in judgements], outcomes)
    entries = []
    for judgement, entry, if_rejected in zip(judgements, accepted, rejected, strict=True):
        if judgement.verdict is Verdict.HELD or entry.score != if_rejected.score:
            is_pass = entry.verdict is Verdict.PASSED
            hold = Hold(entry.score, if_rejected.score, group.number, is_pass, group.all_or_nothing)
            entry = replace(entry, verdict=judgement.verdict, feedback=judgement.feedback, score=ZERO, hold=hold)
        entries.append(entry)
    return tuple(entries)


def _decide_held(judgement: Judgement, accept: bool) -> Judgement:
    """Return what a held judgement becomes if a person accepts or rejects it. Return any other as it is."""
    if judgement.verdict is not Verdict.HELD:
        return judgement
    if not accept:
        return Judgement(Verdict.WRONG)
    verdict = Verdict.PASSED if judgement.credit == 1 else Verdict.WRONG
    return Judgement(verdict, credit=judgement.credit, extra=judgement.extra)


def _score_group(cases: list[Case[Any]], judgements: list[Judgement], outcomes: Outcomes) -> Scoring:
    """Return the entries of one group, none of whose cases is held. `outcomes` gives only their CPU times."""
    group = cases[0].group
    failures = [each for each in judgements if each.verdict is not Verdict.PASSED and not _is_waived(group, each)]
    is_forfeited = group.all_or_nothing and bool(failures)
    entries = []
    for case, judgement in zip(cases, judgements, strict=True):
        is_pass = judgement.verdict is Verdict.PASSED
        entry = CaseResult(
            group=group.name,
            name=case.name,
            hidden=case.group.hidden,  # A public suite may have hidden tests.
            verdict=judgement.verdict,
            score=_case_score(case, judgement, is_forfeited),
            max_score=ZERO if group.scoring_mode is ScoringMode.PENALTY else group.amount * case.share,
            feedback=FORFEITED if is_pass and is_forfeited else judgement.feedback,
            hint=judgement.hint,
            cpu_seconds=outcomes[case.key].cpu_seconds,
            part=_grade_part(group),
        )
        entries.append(entry)
    return tuple(entries)


def _case_score(case: Case[Any], judgement: Judgement, is_forfeited: bool) -> Fraction:
    """Return the points that a case earns or, below 0, the part of a penalty that it costs.

    `is_forfeited` says that its all-or-nothing group has a failure.
    """
    if _is_waived(case.group, judgement):
        return ZERO
    worth = case.group.amount * case.share
    if is_forfeited:
        earned = ZERO
    else:
        earned = worth if judgement.verdict is Verdict.PASSED else worth * judgement.credit
        if judgement.extra:
            earned += judgement.extra * case.points_per_weight
    return earned - worth if case.group.scoring_mode is ScoringMode.PENALTY else earned


def _is_waived(group: Group, judgement: Judgement) -> bool:
    """Return whether this is a case of a penalty that is not charged, because the case could not be run."""
    if group.scoring_mode is not ScoringMode.PENALTY:
        return False
    return judgement.verdict in (Verdict.NOT_BUILT, Verdict.GRADER_ERROR) or judgement == NOT_REACHED.judgement


def _grade_part(group: Group) -> Part:
    """Return the part of the grade that the group counts towards."""
    if group.scoring_mode is ScoringMode.BONUS:
        return Part.BONUS
    return Part.MANUAL if group.manual else Part.AUTOMATIC
