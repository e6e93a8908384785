"""Finding expected floats that are so small that their tolerance lets zero pass."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from grader.groups.cases.expectations import Leaves, Returns
from grader.groups.cases.script import Script
from grader.groups.kind import Case
from grader.model.errors import Location
from grader.model.objects import Object, attributes_of
from grader.model.observation import Answer
from grader.model.values import show
from grader.model.verify_checks import CheckStatus, VerifyCheck

_ADVICE = "Use a `relative` tolerance, like `tolerance: {relative: 1e-6}`."


def check_tolerances(cases: Sequence[Case[Script]], answers: Mapping[str, Answer]) -> Iterator[VerifyCheck]:
    """Warn of each step for whose expected floats a result of 0 would pass."""
    for where, expected in passed_by_zero(cases, answers).items():
        yield VerifyCheck(
            CheckStatus.WARNING, f"{where}: 0 passes for {expected}, as it is within the tolerance", _ADVICE
        )


def passed_by_zero(cases: Sequence[Case[Script]], answers: Mapping[str, Answer]) -> dict[Location, str]:
    """Return, by location, each expected value whose floats are not all 0, but are within the tolerance of 0."""
    found: dict[Location, str] = {}
    for case in cases:
        for step, reference in zip_longest(case.spec.steps, answers.get(case.key, ())):
            for expectation in step.expectations_given(reference):
                if isinstance(expectation, Returns | Leaves):
                    floats = _find_floats(expectation.value)
                    if any(floats) and all(expectation.tolerance.accepts(number, 0.0) for number in floats):
                        found.setdefault(step.where, show(expectation.value, 60))
    return found


def _find_floats(value: object) -> list[float]:
    """Return every float in a value, through its collections and its objects' attributes."""
    floats = []
    pending = [value]
    visited = set()
    while pending:
        part = pending.pop()
        if isinstance(part, float):
            floats.append(part)
        elif isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, list | tuple | set | frozenset):
            pending += part
        elif isinstance(part, Object) and part not in visited:
            visited.add(part)
            pending += attributes_of(part).values()
    return floats
