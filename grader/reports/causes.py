"""Failures that have one cause, so that each is shown once."""

from collections.abc import Iterable
from typing import NamedTuple

from grader.model.actions import RunProgram
from grader.model.result import ZERO, CaseResult, Result, Verdict, sum_max_scores, sum_scores
from grader.model.text import format_points, pluralize

_FIRST = (Verdict.GRADER_ERROR, Verdict.NOT_BUILT, Verdict.CRASHED)
_MAX_APART = 10  # failures of a program that have one vague cause


class FailureGroup(NamedTuple):
    cases: list[CaseResult]  # the one to show is first
    repeats_hint: bool = False  # A failure above it has shown the same.

    @property
    def title(self) -> str:
        first, groups = self.cases[0], list(dict.fromkeys(case.group for case in self.cases))
        where = groups[0] if len(groups) == 1 else f"{groups[0]} and {pluralize(len(groups) - 1, 'other group')}"
        if first.verdict is Verdict.NOT_BUILT:
            return "The submission cannot be run"
        if first.verdict is Verdict.GRADER_ERROR:
            return "The grader failed. This is not the student's fault"
        if first.is_held:
            return (
                f"{where}: {first.name} is held"
                if len(self.cases) == 1
                else f"{where}: {len(self.cases)} cases are held"
            )
        if not first.feedback.message:
            return f"{where}: {pluralize(len(self.cases), 'hidden case')}, {first.verdict.words}"
        if len(self.cases) > 1:
            are_same = len(set(map(symptom, self.cases))) == 1
            return f"{where}: {len(self.cases)} cases fail{' the same way' if are_same else ', such as this one'}"
        named = first.name != first.group and first.name.partition("(")[0] == first.name
        return f"{where}: {first.name}" if named and not first.name.startswith("the program") else where

    @property
    def hint(self) -> str:
        """One case's hint would mislead if the others have different ones."""
        is_shared = len({case.hint for case in self.cases}) == 1
        return self.cases[0].added_hint if is_shared and not self.repeats_hint else ""

    @property
    def message(self) -> str:
        return "\n".join(filter(None, [self.cases[0].feedback.message, self.hint and f"Hint: {self.hint}"]))

    @property
    def points(self) -> str:
        return format_score(self.cases)


def format_score(cases: list[CaseResult]) -> str:
    score, most = sum_scores(cases), sum_max_scores(cases)
    return f"{format_points(score)} / {format_points(most)}" if most or score > ZERO else format_points(score)


def group_failures(result: Result) -> list[FailureGroup]:
    """The most useful first: what stops everything, then crashes, then what has something to show."""
    alike: dict[object, list[CaseResult]] = {}
    for case in result.cases:
        if case.verdict not in (Verdict.PASSED, Verdict.PENDING, Verdict.HELD) and not case.is_marked:
            alike.setdefault(_key(case), []).append(case)
    found = [(turn, failure) for cases in alike.values() for turn, failure in enumerate(_told_apart(cases))]
    # Each cause comes once before any comes again, as only the first few may be shown.
    found.sort(key=lambda each: (each[0], _urgency(each[1].cases[0])))
    return [failure for _, failure in found]


def _told_apart(cases: list[CaseResult]) -> list[FailureGroup]:
    """A function's name narrows a vague cause down, so one example does. A whole program's may be any of its parts."""
    cases = sorted(cases, key=lambda case: (case.hidden, len(case.feedback.call)))
    if cases[0].feedback.subject != RunProgram.title:
        return [FailureGroup(cases)]
    same: dict[object, list[CaseResult]] = {}
    for case in cases:
        same.setdefault(symptom(case), []).append(case)
    groups = list(same.values())
    rest = [case for group in groups[_MAX_APART:] for case in group]
    return [FailureGroup(group) for group in (*groups[:_MAX_APART], rest) if group]


def symptom(case: CaseResult) -> object:
    """Return what two failures with one cause must also share to be the same."""
    said = case.feedback
    if not said.is_vague:
        return None
    if case.verdict is Verdict.CRASHED and said.lines:
        return said.reason
    if said.expected and not said.got:  # The reason quotes the first line that differs.
        return said.reason
    return said.reason, said.got or said.printed or said.call


def deduplicate_hints(shown: Iterable[FailureGroup]) -> list[FailureGroup]:
    """Return the failures of one report, of which only the first in a group shows a hint that several have."""
    seen = set()
    found = []
    for failure in shown:
        key = failure.cases[0].group, failure.hint
        found.append(failure._replace(repeats_hint=bool(failure.hint) and key in seen))
        seen.add(key)
    return found


def group_held(cases: Iterable[CaseResult]) -> list[FailureGroup]:
    """Return the held ones among the cases. Those of a group that are held for the same reason are together."""
    alike: dict[tuple[str, str], list[CaseResult]] = {}
    for case in cases:
        if case.is_held:
            alike.setdefault((case.group, case.feedback.message), []).append(case)
    return list(map(FailureGroup, alike.values()))


def _key(case: CaseResult) -> object:
    said = case.feedback
    if case.verdict in (Verdict.NOT_BUILT, Verdict.GRADER_ERROR):
        return case.verdict, said.reason if case.verdict is Verdict.GRADER_ERROR else ""
    if not said.mistake:
        return case.verdict, case.group, case.hint
    if case.verdict is Verdict.CRASHED and said.lines:
        return case.verdict, said.mistake, said.lines
    return case.verdict, said.cause, case.hint if explained_by_hint(case) else ""


def explained_by_hint(case: CaseResult) -> bool:
    """Whether only the hint says what is wrong, as for a False that should be True."""
    return not case.feedback.reason


def _urgency(case: CaseResult) -> tuple[bool, bool, int]:
    rank = _FIRST.index(case.verdict) if case.verdict in _FIRST else len(_FIRST)
    return rank > 1 and not case.feedback.message, case.verdict is Verdict.SKIPPED, rank


def by_group(cases: list[CaseResult]) -> dict[str, list[CaseResult]]:
    groups: dict[str, list[CaseResult]] = {}
    for case in cases:
        groups.setdefault(case.group, []).append(case)
    return groups
