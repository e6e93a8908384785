"""Groups a class by mistake: students who fail the same cases of a function belong together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from grader.model.grouping import group_pairs
from grader.model.result import CaseResult, Result, Verdict
from grader.model.text import pluralize
from grader.reports.causes import example_rank

Failed = Mapping[str, tuple[str, ...]]  # by function: a name for each of its cases that failed
_Signature = tuple[str, tuple[str, ...]]  # an item of that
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
    """Return the sorted keys of the failed cases, by the function that they test."""
    return {function: tuple(sorted(cases)) for function, cases in _failures_by_function(result).items()}


def _failures_by_function(result: Result) -> dict[str, dict[str, CaseResult]]:
    """Return the failed cases by function, and then by a unique key. A case with no function is under its group."""
    repeats: Counter[str] = Counter()
    found: dict[str, dict[str, CaseResult]] = {}
    for case in result.cases:
        name = f"{case.group}/{case.hidden}/{case.name}"
        repeats[name] += 1
        if case.failed and case.verdict is not Verdict.SKIPPED:
            function = "" if case.verdict is Verdict.NOT_BUILT else case.feedback.subject or case.group
            found.setdefault(function, {})[f"{name}/{repeats[name]}"] = case
    return found


def find_mistakes(results: Mapping[str, Result], known: Sequence[KnownMistake]) -> list[Mistake]:
    """Group students by the cases that they fail, the commonest mistake first. `results` is by student.

    A mistake is named after a `known` one if the student fails exactly its cases in each of its functions.
    """
    widest_first = sorted(known, key=lambda mistake: -len(mistake.failed))
    by_signature = group_pairs((frozenset(each.failed.items()), each) for each in widest_first if each.failed)

    named: dict[frozenset[_Signature], Mistake] = {}
    examples: dict[_Signature, list[CaseResult]] = {}
    students: dict[_Signature, list[str]] = {}
    for student, result in results.items():
        failures = _failures_by_function(result)
        unexplained = {(function, tuple(sorted(cases))): list(cases.values()) for function, cases in failures.items()}
        for signatures, solutions in by_signature.items():
            if signatures <= unexplained.keys():
                cases = [case for signature in sorted(signatures) for case in unexplained.pop(signature)]
                named.setdefault(signatures, _known_mistake(solutions, cases)).students.append(student)
        for signature, cases in unexplained.items():
            examples.setdefault(signature, cases)
            students.setdefault(signature, []).append(student)

    # One mistake often shows in several functions, and then the same students fail in each.
    merged = group_pairs((tuple(students[signature]), case) for signature in examples for case in examples[signature])
    found = [*named.values(), *(_unknown_mistake(cases, list(keys)) for keys, cases in merged.items())]
    return sorted(found, key=lambda mistake: -len(mistake.students))


def _known_mistake(solutions: list[KnownMistake], cases: list[CaseResult]) -> Mistake:
    """Return a mistake, with no students yet, that is titled by the hints of these faulty solutions."""
    title = " Or: ".join(solution.hint or solution.name for solution in solutions)
    names = " and ".join(f"faulty/{solution.name}" for solution in solutions)
    return Mistake(title, f"{_describe_failed(cases)}, just like {names}.", min(cases, key=example_rank), [])


def _unknown_mistake(cases: list[CaseResult], students: list[str]) -> Mistake:
    """Return a mistake that no faulty solution has, titled by the causes of its failed cases."""
    example = min(cases, key=example_rank)
    if example.verdict is Verdict.NOT_BUILT:
        return Mistake("The submission cannot be run", "Each student's report says why.", example, students)
    title = _join_first_few(_describe_cause(case) for case in (example, *cases))
    return Mistake(title, f"{_describe_failed(cases)}.", example, students)


def _describe_cause(case: CaseResult) -> str:
    """Return a failure's cause, with the hint if there is no other reason, as for a False that should be True."""
    cause = case.feedback.cause or case.group
    return f"{cause} ({case.hint})" if case.hint and not case.feedback.reason else cause


def _describe_failed(cases: list[CaseResult]) -> str:
    return f"Fails {pluralize(len(cases), 'case')} of {_join_first_few(case.group for case in cases)}"


def _join_first_few(texts: Iterable[str]) -> str:
    """Join the first few distinct texts with semicolons, and say how many more there are."""
    distinct = list(dict.fromkeys(texts))
    rest = f"; and {len(distinct) - _MAX_NAMED} more" if len(distinct) > _MAX_NAMED else ""
    return "; ".join(distinct[:_MAX_NAMED]) + rest
