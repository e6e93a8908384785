"""Grouping a class by mistake: students who fail the same cases of a function belong together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from grader.model.result import CaseResult, Result, Verdict
from grader.model.text import pluralize
from grader.reports import causes

Failed = Mapping[str, tuple[str, ...]]  # by function: a name for each of its cases that failed
_MAX_NAMED = 3


class KnownMistake(NamedTuple):
    """One of the assignment's faulty solutions."""

    name: str
    hint: str
    failed: Failed


class Mistake(NamedTuple):
    title: str
    detail: str
    example: CaseResult
    students: list[str]


def failed_cases(result: Result) -> Failed:
    return {function: tuple(sorted(cases)) for function, cases in _failures(result).items()}


def _failures(result: Result) -> dict[str, dict[str, CaseResult]]:
    """A case that names no function, like a rule, stands under its group."""
    repeats: Counter[str] = Counter()
    found: dict[str, dict[str, CaseResult]] = {}
    for case in result.cases:
        name = f"{case.group}/{case.hidden}/{case.name}"
        repeats[name] += 1
        if case.failed and case.verdict is not Verdict.SKIPPED:
            function = "" if case.verdict is Verdict.NOT_BUILT else case.feedback.subject or case.group
            found.setdefault(function, {})[f"{name}/{repeats[name]}"] = case
    return found


def mistakes(results: Mapping[str, Result], known: Sequence[KnownMistake]) -> list[Mistake]:
    """The commonest first. `results` is by student."""
    alike: dict[tuple[tuple[str, tuple[str, ...]], ...], list[KnownMistake]] = {}
    for mistake in sorted(known, key=lambda mistake: -len(mistake.failed)):
        if mistake.failed:
            alike.setdefault(tuple(sorted(mistake.failed.items())), []).append(mistake)
    named: dict[object, Mistake] = {}
    unnamed: dict[tuple[str, tuple[str, ...]], tuple[list[CaseResult], list[str]]] = {}
    for student, result in results.items():
        failures = _failures(result)
        left = {function: tuple(sorted(cases)) for function, cases in failures.items()}
        for pattern, solutions in alike.items():
            if all(left.get(function) == cases for function, cases in pattern):
                cases = [case for function, _ in pattern for case in failures[function].values()]
                named.setdefault(pattern, _named(solutions, cases)).students.append(student)
                left = {function: cases for function, cases in left.items() if function not in dict(pattern)}
        for function, names in left.items():
            unnamed.setdefault((function, names), (list(failures[function].values()), []))[1].append(student)

    # One mistake often shows in several functions, and then the same students fail in each.
    merged: dict[tuple[str, ...], list[CaseResult]] = {}
    for cases, students in unnamed.values():
        merged.setdefault(tuple(students), []).extend(cases)
    found = [*named.values(), *(_unnamed(cases, list(students)) for students, cases in merged.items())]
    return sorted(found, key=lambda mistake: -len(mistake.students))


def _named(solutions: list[KnownMistake], cases: list[CaseResult]) -> Mistake:
    title = " Or: ".join(solution.hint or solution.name for solution in solutions)
    names = " and ".join(f"faulty/{solution.name}" for solution in solutions)
    return Mistake(title, f"{_extent(cases)}, just like {names}.", _example(cases), [])


def _unnamed(cases: list[CaseResult], students: list[str]) -> Mistake:
    example = _example(cases)
    if example.verdict is Verdict.NOT_BUILT:
        return Mistake("The submission cannot be run", "Each student's report says why.", example, students)
    title = _listed(_symptom(case) for case in (example, *cases))
    return Mistake(title, f"{_extent(cases)}.", example, students)


def _symptom(case: CaseResult) -> str:
    cause = case.feedback.cause or case.group
    return f"{cause} ({case.hint})" if causes.explained_by_hint(case) and case.hint else cause


def _example(cases: list[CaseResult]) -> CaseResult:
    return min(cases, key=lambda case: (case.hidden, len(case.feedback.call)))


def _extent(cases: list[CaseResult]) -> str:
    return f"Fails {pluralize(len(cases), 'case')} of {_listed(case.group for case in cases)}"


def _listed(texts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    rest = f"; and {len(distinct) - _MAX_NAMED} more" if len(distinct) > _MAX_NAMED else ""
    return "; ".join(distinct[:_MAX_NAMED]) + rest
