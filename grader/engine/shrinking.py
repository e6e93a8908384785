"""The smallest input on which a generated case still fails in the same way. It never changes a score."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.authorcode.client import AuthorCode
from grader.engine.answers import answered
from grader.engine.building import Program
from grader.engine.diagnosis import stands_alone
from grader.engine.schedule import Finding
from grader.engine.suite import Planned, fill
from grader.model.assignment import Case
from grader.model.errors import AuthorError, GraderError
from grader.model.result import Feedback, Verdict
from grader.model.values import Ref, ordered

TRIES = 150
_MOST_CANDIDATES = 5000
_SHRUNK = "This is the smallest such input that was found; the case's own is larger."


def shrunk(
    planned: Planned,
    finding: Finding,
    program: Program,
    reference: Callable[[], Program],
    code: AuthorCode,
    hidden: bool,
) -> Finding:
    """An input is valid if the assignment's `valid` says so, and the reference passes on it."""
    assert planned.pattern and planned.pattern.generate and planned.values is not None
    valid = planned.pattern.generate.valid
    pattern, original = planned.pattern, finding.judgement.feedback
    kept = slice(original.step if stands_alone(planned.case.steps[original.step]) else 0, original.step + 1)
    used = {arg.name for step in pattern.steps[kept] for arg in step.args.values() if isinstance(arg, Ref)}
    names = [name for name in planned.values if name in used or not pattern.steps[0].signature]

    def case_for(values: Mapping[str, Any]) -> Case:
        case = fill(pattern, values)
        steps = case.steps[kept]
        # What was written down as expected belongs to the original input.
        asking = [
            replace(s, returns=(), stdout=None, oracle=True) if s.returns or s.stdout is not None else s for s in steps
        ]
        return replace(case, steps=tuple(asking), limits=case.limits._replace(time=min(case.limits.time, 2)))

    def failure(case: Case) -> Feedback | None:
        with suppress(AuthorError):
            said = program.attempt(answered(case, reference(), 0, with_checkers=True), 0, hidden).judgement.feedback
            return said if said.cause == original.cause else None
        return None

    best, smallest = dict(planned.values), None
    tried, looked_at = {repr(case_for(best))}, 0
    candidates = _smaller_values(best, names)
    while (
        len(tried) <= TRIES and (looked_at := looked_at + 1) < _MOST_CANDIDATES and (values := next(candidates, None))
    ):
        if valid and not code.is_valid(valid, values):
            continue
        try:
            case = case_for(values)
        except ValueError:  # The smaller value does not have the declared type.
            continue
        if repr(case) not in tried:
            tried.add(repr(case))
            try:
                said = failure(case)
            except (GraderError, OSError):  # The grade is whole without shrinking.
                return finding
            if said:
                best, smallest, candidates = values, said, _smaller_values(values, names)
    if not smallest:
        return finding
    smallest = smallest._replace(step=original.step, advice=f"{smallest.advice} {_SHRUNK}".strip())
    return finding._replace(judgement=finding.judgement._replace(feedback=smallest))


def is_worth_shrinking(planned: Planned, finding: Finding) -> bool:
    order = planned.pattern and planned.pattern.generate
    # Without `valid`, nothing says which text a program must cope with.
    known = order and (order.valid or planned.case.steps[0].signature)
    return bool(known) and finding.judgement.verdict in (Verdict.WRONG, Verdict.CRASHED)


def _smaller_values(values: dict[str, Any], names: list[str]) -> Iterator[dict[str, Any]]:
    for strategy in (_cropped, _without_names, _zeroed, _smaller):
        for name in names:
            yield from (values | {name: each} for each in strategy(values[name]) if each != values[name])


def _chunks(length: int) -> Iterator[range]:
    """Everything, then halves, quarters and so on."""
    size = length
    while size:
        yield from (range(start, min(start + size, length)) for start in range(0, length, size))
        size //= 2


def _cropped(value: Any) -> Iterator[Any]:
    """The corners of a grid."""
    if isinstance(value, list) and all(isinstance(row, list | str) for row in value):
        for size in range(1, len(value)):
            for part in (slice(size), slice(-size, None)):
                yield [row[part] for row in value[part]]


def _without_names(value: Any) -> Iterator[Any]:
    """A graph without some of its nodes, wherever they are mentioned."""

    def drop(item: Any, gone: list[Any]) -> Any:
        if isinstance(item, dict):
            return {key: drop(inner, gone) for key, inner in item.items() if key not in gone}
        return type(item)(each for each in item if each not in gone) if isinstance(item, list | set) else item

    keys = list(value) if isinstance(value, dict) else []
    return (drop(value, keys[chunk.start : chunk.stop]) for chunk in _chunks(len(keys)))


def _zeroed(value: Any) -> Iterator[Any]:
    """A grid of numbers with many of them blanked at once."""
    rows = value if isinstance(value, list) and all(isinstance(row, list) for row in value) else []
    cells = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if type(cell) is int and cell]
    for chunk in _chunks(len(cells)):
        gone = set(cells[chunk.start : chunk.stop])
        yield [[0 if (r, c) in gone else cell for c, cell in enumerate(row)] for r, row in enumerate(rows)]


def _smaller(value: Any) -> Iterator[Any]:
    if type(value) is int:
        sizes = (size for size in (0, 1, abs(value) // 2, abs(value) - 1) if 0 <= size < abs(value))
        yield from (size if value > 0 else -size for size in sizes)
    elif isinstance(value, float):
        yield from (each for each in (0.0, value // 1) if abs(each) < abs(value))
    elif isinstance(value, str):
        parts = value.splitlines(keepends=True) if "\n" in value else list(value)
        yield from ("".join(parts[: chunk.start] + parts[chunk.stop :]) for chunk in _chunks(len(parts)))
    elif isinstance(value, dict):
        yield from (value | {key: each} for key in value for each in _smaller(value[key]))
    elif isinstance(value, list | tuple | set | frozenset):
        items = list(value) if isinstance(value, list | tuple) else ordered(value)
        yield from (type(value)(items[: chunk.start] + items[chunk.stop :]) for chunk in _chunks(len(items)))
        for at, item in enumerate(items):
            yield from (type(value)([*items[:at], each, *items[at + 1 :]]) for each in _smaller(item))
