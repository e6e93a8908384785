"""Smaller versions of a generated value."""

from collections.abc import Iterator
from typing import Any

from grader.model.values import sorted_members


def smaller_values(values: dict[str, Any], names: list[str]) -> Iterator[dict[str, Any]]:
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
