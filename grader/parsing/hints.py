"""The key `hint`."""

from grader.model.hints import HINT_KEYS, OTHERWISE, Hint
from grader.parsing.nodes import Node, Problems


def parse_hint(node: Node | None, inherited: Hint, problems: Problems) -> Hint:
    """Parse `hint`: one text, or a mapping with a text for each kind of failure. If absent, return `inherited`."""
    if node is None:
        return inherited
    if not node.is_mapping:
        return Hint({OTHERWISE: node.text().strip()})
    fields = problems.fields(node, HINT_KEYS, "kind of failure")
    return Hint({key: text.text().strip() for key, text in fields.items()})
