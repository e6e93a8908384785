"""Finding expected floats that are so small that their tolerance lets zero pass."""

from collections.abc import Iterator

from grader.engine import Suite
from grader.model.assignment import Step
from grader.model.errors import Where
from grader.model.values import show


def passed_by_zero(suite: Suite) -> dict[Where, str]:
    """The expected value of each step whose floats could all be 0, though they are not."""
    found: dict[Where, str] = {}
    for planned in suite.cases:
        for step in planned.case.steps:
            expected = _expected(step)
            floats = list(_floats(expected))
            if any(floats) and all(step.tolerance.accepts(number, 0.0) for number in floats):
                found.setdefault(step.where, show(expected, 60))
    return found


def _expected(step: Step) -> object:
    if step.returns:
        return step.returns[0]
    if not step.oracle or not step.reference:
        return None
    return dict(step.reference.after) if step.acts_in_place else step.reference.returned


def _floats(value: object) -> Iterator[float]:
    if isinstance(value, float):
        yield value
    elif isinstance(value, dict):
        yield from _floats(list(value.values()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _floats(item)
