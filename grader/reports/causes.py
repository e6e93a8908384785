"""Groups failed cases by their cause, so that a report shows each cause once."""

from collections.abc import Iterable
from typing import NamedTuple

from grader.model.actions import RunProgram
from grader.model.grouping import group_pairs
from grader.model.result import ZERO, CaseResult, Result, Verdict, sum_max_scores, sum_scores
from grader.model.text import format_points, pluralize

_MOST_URGENT = (Verdict.GRADER_ERROR, Verdict.NOT_BUILT, Verdict.CRASHED)
_MAX_SYMPTOMS = 10  # that are shown separately, for one vague cause in a program


class FailureGroup(NamedTuple):
    cases: list[CaseResult]  # the one to show is first
    repeats_hint: bool = False  # An earlier failure of the report shows the same hint.

    @property
    def title(self) -> str:
        """The heading of this failure in a report: the groups, and the case's name or the number of cases."""
        first, groups = self.cases[0], list(dict.fromkeys(case.group for case in self.cases))
        where = groups[0] if len(groups) == 1 else f"{groups[0]} and {pluralize(len(groups) - 1, 'other group')}"
        if first.verdict is Verdict.NOT_BUILT:
            return "The submission cannot be run"
        if first.verdict is Verdict.GRADER_ERROR:
            return "The grader failed. This is not the student's fault"
        if first.is_held:
            subject = f"{first.name} is" if len(self.cases) == 1 else f"{len(self.cases)} cases are"
            return f"{where}: {subject} held"
        if not first.feedback.message:
            return f"{where}: {pluralize(len(self.cases), 'hidden case')}, {first.verdict.words}"
        if len(self.cases) > 1:
            are_same = len(set(map(symptom, self.cases))) == 1
            return f"{where}: {len(self.cases)} cases fail{' the same way' if are_same else ', such as this one'}"
        has_generated_name = first.name == first.group or "(" in first.name or first.name.startswith("the program")
        return where if has_generated_name else f"{where}: {first.name}"

    @property
    def hint(self) -> str:
        """The hint to show: empty if the cases have different hints, or an earlier failure has shown it."""
        is_shared = len({case.hint for case in self.cases}) == 1
        return self.cases[0].added_hint if is_shared and not self.repeats_hint else ""

    @property
    def message(self) -> str:
        """The first case's feedback, followed by the hint."""
        hint = f"Hint: {self.hint}" if self.hint else ""
        return "\n".join(filter(None, [self.cases[0].feedback.message, hint]))

    @property
    def points(self) -> str:
        return format_score(self.cases)


def format_score(cases: list[CaseResult]) -> str:
    """Return the cases' points as "3 / 5", or only the score for a penalty, which has no maximum."""
    score, maximum = sum_scores(cases), sum_max_scores(cases)
    return f"{format_points(score)} / {format_points(maximum)}" if maximum or score > ZERO else format_points(score)


def group_failures(result: Result) -> list[FailureGroup]:
    """Group the failed cases by cause. What stops everything comes first, then crashes, then the rest."""
    not_failures = (Verdict.PASSED, Verdict.PENDING, Verdict.HELD)
    failed = [case for case in result.cases if case.verdict not in not_failures and not case.is_marked]
    ranked = []
    for cases in group_pairs((_cause_key(case), case) for case in failed).values():
        for position, failure in enumerate(_split_by_symptom(cases)):
            # Each cause comes once before any comes again, as only the first few may be shown.
            ranked.append(((position, _urgency(failure.cases[0])), failure))
    return [failure for _, failure in sorted(ranked, key=lambda pair: pair[0])]


def _split_by_symptom(cases: list[CaseResult]) -> list[FailureGroup]:
    """Split the failures of one cause by their symptoms if they test a whole program, and else keep them together.

    A function's name narrows a vague cause down, so one example is enough. In a program it may be any part.
    """
    cases = sorted(cases, key=example_rank)
    if cases[0].feedback.subject != RunProgram.title:
        return [FailureGroup(cases)]
    groups = list(group_pairs((symptom(case), case) for case in cases).values())
    rest = [case for group in groups[_MAX_SYMPTOMS:] for case in group]
    return [FailureGroup(group) for group in (*groups[:_MAX_SYMPTOMS], rest) if group]


def example_rank(case: CaseResult) -> tuple[bool, int]:
    """Return a sort key that puts the best example of a failure first: a public case with a short call."""
    return case.hidden, len(case.feedback.call)


def symptom(case: CaseResult) -> object:
    """Return a key that tells failures with the same vague cause apart, or None if the cause is specific."""
    feedback = case.feedback
    if not feedback.is_vague:
        return None
    if case.verdict is Verdict.CRASHED and feedback.lines:
        return feedback.reason
    if feedback.expected and not feedback.got:  # The reason quotes the first line that differs.
        return feedback.reason
    return feedback.reason, feedback.got or feedback.printed or feedback.call


def deduplicate_hints(shown: Iterable[FailureGroup]) -> list[FailureGroup]:
    """Mark each failure whose hint an earlier failure of the same group shows, so that it is shown once."""
    seen = set()
    found = []
    for failure in shown:
        key = failure.cases[0].group, failure.hint
        found.append(failure._replace(repeats_hint=bool(failure.hint) and key in seen))
        seen.add(key)
    return found


def group_held(cases: Iterable[CaseResult]) -> list[FailureGroup]:
    """Return the held cases, grouped by their group and the reason for holding them."""
    by_reason = group_pairs(((case.group, case.feedback.message), case) for case in cases if case.is_held)
    return [FailureGroup(each) for each in by_reason.values()]


def group_revealed(cases: Iterable[CaseResult]) -> dict[str, list[list[CaseResult]]]:
    """Return the revealed cases by group, failures first. Those with the very same feedback share a list."""
    found = {}
    for name, members in by_group(case for case in cases if case.is_revealed).items():
        members = sorted(members, key=lambda case: case.verdict is Verdict.PASSED)
        found[name] = list(group_pairs(((case.verdict, case.message), case) for case in members).values())
    return found


def _cause_key(case: CaseResult) -> object:
    """Return a key that is equal for failed cases which probably have the same cause."""
    feedback = case.feedback
    if case.verdict in (Verdict.NOT_BUILT, Verdict.GRADER_ERROR):
        return case.verdict, feedback.reason if case.verdict is Verdict.GRADER_ERROR else ""
    if not feedback.mistake:
        return case.verdict, case.group, case.hint
    if case.verdict is Verdict.CRASHED and feedback.lines:
        return case.verdict, feedback.mistake, feedback.lines
    return case.verdict, feedback.cause, case.hint if not feedback.reason else ""


def _urgency(case: CaseResult) -> tuple[bool, bool, int]:
    """Return a sort key: failures that stop everything come first, and skipped ones or those with no message last."""
    rank = _MOST_URGENT.index(case.verdict) if case.verdict in _MOST_URGENT else len(_MOST_URGENT)
    stops_everything = case.verdict in (Verdict.GRADER_ERROR, Verdict.NOT_BUILT)
    return not stops_everything and not case.feedback.message, case.verdict is Verdict.SKIPPED, rank


def by_group(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    """Return the cases by the name of their group, in their order."""
    return group_pairs((case.group, case) for case in cases)
