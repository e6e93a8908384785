"""Applying a person's decisions about held cases to a result."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.model.result import FORFEITED, CaseResult, Feedback, Part, Result, Scoring, Verdict, sum_scores

_ACCEPTED = Feedback("A person looked at this case, and accepted it.")
_ACCEPTED_IN_PART = Feedback(
    "The test gives it a part of its points. A person looked at it, and accepted those.",
    "earns part of a test's points",
)
_REJECTED = Feedback("A person looked at this case, and did not accept its result.", "is rejected by staff")
_OVERRIDDEN = Feedback("A person looked at this case, and set the points of its group.")


def decide(result: Result, decisions: Mapping[int, bool]) -> Result:
    """Return the result with held cases accepted (True) or rejected (False), by their positions in `result.cases`.

    The other held cases stay held. A decided one no longer says why it was held, so students may see it.
    The allowances are chosen anew, so the result must have no marks yet.
    """
    if not result.alternatives:
        return replace(result, cases=_decide(result.cases, decisions))
    scorings = tuple(_decide(each, decisions) for each in result.alternatives)
    cases = list(best_scoring(scorings))
    for position, case in enumerate(result.cases):
        if case.evidence or case.pictures:
            cases[position] = replace(cases[position], evidence=case.evidence, pictures=case.pictures)
    is_undecided = any(case.is_held for case in cases)
    return replace(result, cases=tuple(cases), alternatives=scorings if is_undecided else ())


def best_scoring(scorings: Sequence[Scoring]) -> Scoring:
    """Return the first of those that have the most automatic points if their held cases are accepted."""
    return max(scorings, key=_claimed_points) if len(scorings) > 1 else scorings[0]


def _claimed_points(entries: Scoring) -> Fraction:
    """Return the automatic points that the entries would earn if every held case were accepted."""
    return sum_scores([case for case in _accept_all(entries) if case.part is Part.AUTOMATIC])


def _accept_all(entries: Scoring) -> Scoring:
    """Return the entries with every held case accepted."""
    return _decide(entries, {position: True for position, case in enumerate(entries) if case.is_held})


def _decide(entries: Scoring, decisions: Mapping[int, bool]) -> Scoring:
    """Return the entries with the verdicts and scores that follow from accepting or rejecting held cases, by position.

    In an all-or-nothing group, one rejection forfeits every pass, and nothing scores until all are accepted.
    """
    held = {position: case for position, case in enumerate(entries) if case.is_held}
    undecided = {_hold_group(case) for position, case in held.items() if position not in decisions}
    rejected = {_hold_group(case) for position, case in held.items() if decisions.get(position) is False}
    cases = []
    for position, case in enumerate(entries):
        hold = case.hold
        if hold and position in decisions:
            case = _with_verdict(case, decisions[position], hold.is_pass)
        if hold and not case.is_held:
            if not hold.all_or_nothing:
                case = replace(case, score=hold.if_accepted if decisions[position] else hold.if_rejected, hold=None)
            elif _hold_group(case) in rejected:
                feedback = FORFEITED if case.verdict is Verdict.PASSED else case.feedback
                case = replace(case, score=hold.if_rejected, feedback=feedback, hold=None)
            elif _hold_group(case) not in undecided:
                case = replace(case, score=hold.if_accepted, hold=None)
        cases.append(case)
    return tuple(cases)


def skip_held_cases(result: Result, positions: Collection[int]) -> Result:
    """Return the result with these held cases skipped, because a person has given their group its points."""
    cases = list(result.cases)
    for position in positions:
        cases[position] = replace(cases[position], verdict=Verdict.SKIPPED, feedback=_OVERRIDDEN, hold=None)
    waiting = {_hold_group(case) for case in cases if case.is_held}
    cases = [case if _hold_group(case) in waiting else replace(case, hold=None) for case in cases]
    return replace(result, cases=tuple(cases), alternatives=())


def accept_all(result: Result) -> Result:
    """Return the result as it would be if every held case were accepted."""
    if not result.held:
        return result
    return replace(result, cases=_accept_all(result.cases), alternatives=())


def _hold_group(case: CaseResult) -> int | None:
    """Return the number of the group of a case whose score awaits a decision; None for any other case."""
    return case.hold.group if case.hold else None


def _with_verdict(case: CaseResult, is_accepted: bool, is_pass: bool) -> CaseResult:
    """Return a held case with the verdict and feedback of a decision. Without `is_pass`, it claimed partial credit."""
    if not is_accepted:
        return replace(case, verdict=Verdict.WRONG, feedback=_REJECTED)
    if is_pass:
        return replace(case, verdict=Verdict.PASSED, feedback=_ACCEPTED)
    return replace(case, verdict=Verdict.WRONG, feedback=_ACCEPTED_IN_PART)
