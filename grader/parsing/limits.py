"""The key `limits`."""

from typing import Any

from grader.model.assignment import Limits
from grader.parsing import values
from grader.parsing.nodes import Node, Problems

_LEAST_MEMORY = 32 * 2**20


def parse_limits(node: Node | None, inherited: Limits, problems: Problems) -> Limits:
    """The `inherited` limits, with those that `node` gives in their place."""
    if node is None:
        return inherited
    given: dict[str, Any] = {}
    with problems.collect():
        for key, value in problems.fields(node, Limits._fields).items():
            with problems.collect():
                given[key] = _limit(key, value)
    return inherited._replace(**given)


def _limit(key: str, node: Node) -> float:
    if key == "time":
        return values.parse_seconds(node)
    if key in ("processes", "timeouts"):
        return values.parse_int(node, minimum=1)
    size = values.parse_size(node)
    if key == "memory" and size < _LEAST_MEMORY:
        raise node.mismatch("at least 32MB, as the interpreter itself needs room")
    return size
