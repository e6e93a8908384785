"""Following the edges of a graph."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def reachable(start: Iterable[T], successors: Callable[[T], Iterable[T] | None]) -> Iterator[T]:
    """Yield, once each, the nodes in `start` and all that they lead to. `successors` gives a node's next ones."""
    pending, seen = list(start), set()
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending += successors(node) or ()
