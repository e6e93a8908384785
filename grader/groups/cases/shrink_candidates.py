"""Smaller versions of a generated value."""

from collections.abc import Iterator
from typing import Any

from grader.model.values import sorted_members


def smaller_values(values: dict[str, Any], names: list[str]) -> Iterator[dict[str, Any]]:
    """Copies of `values` in which one of those that `names` lists is smaller, the boldest changes first."""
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
        items = list(value) if isinstance(value, list | tuple) else sorted_members(value)
        yield from (type(value)(items[: chunk.start] + items[chunk.stop :]) for chunk in _chunks(len(items)))
        for at, item in enumerate(items):
            yield from (type(value)([*items[:at], each, *items[at + 1 :]]) for each in _smaller(item))
