"""Finding the smallest input on which a generated case still fails in the same way. It never changes a score."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from grader.groups.cases.generators import fill_pattern
from grader.groups.cases.runner import extract_answer, observe_within_budget, rerun_case, with_time_limit
from grader.groups.cases.script import Script, ScriptStep
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Case, CaseOutcome
from grader.model.actions import Call
from grader.model.errors import AuthorError, GraderError
from grader.model.result import Feedback
from grader.model.values import find_refs, sorted_members

_MAX_TRIES = 150
_MAX_CANDIDATES = 5000
_MAX_SECONDS_PER_TRY = 2
_SHRUNK = "This is the smallest such input that was found; the case's own is larger."


def shrink(
    case: Case[Script], outcome: CaseOutcome, built: BuiltSubmission, reference: Callable[[], BuiltSubmission]
) -> CaseOutcome:
    """Return a failed case's outcome with the feedback for a smaller input that fails alike, if one is found.

    An input is valid if the assignment's `valid` function accepts it, and the reference passes on it.
    """
    assert case.spec.origin
    pattern, generator, values = case.spec.origin
    original = outcome.judgement.feedback
    # The failed step runs alone, unless it needs the earlier ones.
    needed = slice(original.step if case.spec.steps[original.step].stands_alone else 0, original.step + 1)
    names = list(values) if pattern.runs_program else _names_used(pattern.steps[needed], values)
    case = with_time_limit(case, _MAX_SECONDS_PER_TRY)

    def make_script(values: Mapping[str, Any]) -> Script | None:
        """Return the steps that must run, with these generated values; None if those have the wrong types."""
        try:
            script = fill_pattern(pattern, values)
        except ValueError:
            return None
        return script._replace(steps=tuple(map(_with_oracle, script.steps[needed])))

    tried = {repr(make_script(values))}
    candidates = _smaller_values(dict(values), names)
    for _ in range(_MAX_CANDIDATES):
        candidate = next(candidates, None)
        if candidate is None or len(tried) > _MAX_TRIES or not built.budget.left:
            break
        is_valid = not generator.valid or built.hooks.is_valid(generator.valid, candidate)
        if not is_valid or not (script := make_script(candidate)) or repr(script) in tried:
            continue
        tried.add(repr(script))
        try:
            feedback = _feedback_for(replace(case, spec=script), built, reference())
        except AuthorError:  # The reference fails it too.
            continue
        except (GraderError, OSError):  # The grade is whole without shrinking.
            break
        if feedback.cause == original.cause:
            advice = f"{feedback.advice} {_SHRUNK}".strip()
            outcome = outcome.with_feedback(feedback._replace(step=original.step, advice=advice))
            candidates = _smaller_values(candidate, names)
    return outcome


def _names_used(steps: tuple[ScriptStep, ...], values: Mapping[str, Any]) -> list[str]:
    """Return the names of the generated `values` that these steps take: by a `!ref`, or as an omitted argument."""
    used = {ref.name for step in steps for ref in find_refs(step.args)}
    for step in steps:
        if isinstance(step.action, Call):
            used |= step.action.signature.types.keys() - step.args.keys()
    return [name for name in values if name in used]


def _feedback_for(case: Case[Script], built: BuiltSubmission, reference: BuiltSubmission) -> Feedback:
    """Run a case on the reference, and then on the submission. Raises `ReferenceFails` if the former fails it."""
    observation = observe_within_budget(case, reference, built.budget, 0)
    answer = extract_answer(observation, case, reference, with_checkers=True)
    return rerun_case(case, RunContext(built, answer, slot=0)).feedback


def _with_oracle(step: ScriptStep) -> ScriptStep:
    """Replace a step's written `returns` and `stdout`, which fit only the original input, by `oracle: reference`."""
    if not step.expected.has_returns and not step.expected.stdout:
        return step
    return step._replace(expected=step.expected._replace(returns=..., stdout=None, oracle=True))


def _smaller_values(values: dict[str, Any], names: list[str]) -> Iterator[dict[str, Any]]:
    """Yield copies of `values` in which one of those in `names` is smaller, the largest changes first."""
    for strategy in (_grid_corners, _without_graph_nodes, _with_zeroed_cells, _shrink_by_type):
        for name in names:
            yield from (values | {name: each} for each in strategy(values[name]) if each != values[name])


def _chunk_ranges(length: int) -> Iterator[range]:
    """Yield ranges that cover `length` indexes: the whole, then its halves, its quarters, and so on."""
    size = length
    while size:
        yield from (range(start, min(start + size, length)) for start in range(0, length, size))
        size //= 2


def _grid_corners(value: Any) -> Iterator[Any]:
    """Yield the top left and the bottom right squares of a grid, smallest first; nothing for any other value."""
    if isinstance(value, list) and all(isinstance(row, list | str) for row in value):
        for size in range(1, len(value)):
            for part in (slice(size), slice(-size, None)):
                yield [row[part] for row in value[part]]


def _without_graph_nodes(value: Any) -> Iterator[Any]:
    """Yield a dict, taken for a graph, without chunks of its keys, wherever those are mentioned in it."""

    def drop(item: Any, gone: list[Any]) -> Any:
        """Return `item` without the keys and the members that are in `gone`."""
        if isinstance(item, dict):
            return {key: drop(inner, gone) for key, inner in item.items() if key not in gone}
        return type(item)(each for each in item if each not in gone) if isinstance(item, list | set) else item

    keys = list(value) if isinstance(value, dict) else []
    return (drop(value, keys[chunk.start : chunk.stop]) for chunk in _chunk_ranges(len(keys)))


def _with_zeroed_cells(value: Any) -> Iterator[Any]:
    """Yield a grid of ints with chunks of its cells set to 0; nothing for any other value."""
    rows = value if isinstance(value, list) and all(isinstance(row, list) for row in value) else []
    cells = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if type(cell) is int and cell]
    for chunk in _chunk_ranges(len(cells)):
        gone = set(cells[chunk.start : chunk.stop])
        yield [[0 if (r, c) in gone else cell for c, cell in enumerate(row)] for r, row in enumerate(rows)]


def _shrink_by_type(value: Any) -> Iterator[Any]:
    """Yield smaller versions of a value: numbers nearer to 0, and collections with items removed or shrunk."""
    if type(value) is int:
        sizes = (size for size in (0, 1, abs(value) // 2, abs(value) - 1) if 0 <= size < abs(value))
        yield from (size if value > 0 else -size for size in sizes)
    elif isinstance(value, float):
        yield from (each for each in (0.0, value // 1) if abs(each) < abs(value))
    elif isinstance(value, str):
        parts = value.splitlines(keepends=True) if "\n" in value else list(value)
        yield from ("".join(parts[: chunk.start] + parts[chunk.stop :]) for chunk in _chunk_ranges(len(parts)))
    elif isinstance(value, dict):
        yield from (value | {key: each} for key in value for each in _shrink_by_type(value[key]))
    elif isinstance(value, list | tuple | set | frozenset):
        items = list(value) if isinstance(value, list | tuple) else sorted_members(value)
        yield from (type(value)(items[: chunk.start] + items[chunk.stop :]) for chunk in _chunk_ranges(len(items)))
        for at, item in enumerate(items):
            yield from (type(value)([*items[:at], each, *items[at + 1 :]]) for each in _shrink_by_type(item))
