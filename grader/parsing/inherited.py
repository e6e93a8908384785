"""The keys `limits` and `hint`, which a group or a case inherits unless it has its own."""

from typing import Any

from grader.model.assignment import Limits
from grader.model.hints import HINT_KEYS, OTHERWISE, Hint
from grader.parsing import values
from grader.parsing.nodes import Node, Problems

_MIN_MEMORY = 32 * 2**20


def parse_limits(node: Node | None, inherited: Limits, problems: Problems) -> Limits:
    """Return the `inherited` limits, overridden by those in `node`. Errors go into `problems`."""
    if node is None:
        return inherited
    given: dict[str, Any] = {}
    with problems.collect():
        for key, value in problems.fields(node, Limits._fields).items():
            with problems.collect():
                given[key] = _parse_limit(key, value)
    return inherited._replace(**given)


def _parse_limit(key: str, node: Node) -> float:
    """Parse the value of one key of `limits`: seconds, a count or a number of bytes."""
    if key == "time":
        return values.parse_seconds(node)
    if key in ("processes", "timeouts"):
        return values.parse_int(node, minimum=1)
    size = values.parse_size(node)
    if key == "memory" and size < _MIN_MEMORY:
        raise node.mismatch("at least 32MB, as the interpreter itself needs room")
    return size


def parse_hint(node: Node | None, inherited: Hint, problems: Problems) -> Hint:
    """Parse `hint`: one text, or a mapping with a text for each kind of failure. If absent, return `inherited`."""
    if node is None:
        return inherited
    if not node.is_mapping:
        return {OTHERWISE: node.text().strip()}
    fields = problems.fields(node, HINT_KEYS, "kind of failure")
    return {key: text.text().strip() for key, text in fields.items()}
