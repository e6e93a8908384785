"""Writing what an assignment inherits from course.yaml into a copy of its assignment.yaml."""

from collections.abc import Mapping

import yaml

from grader.assignment.policy import LATE_KEYS
from grader.parsing import nodes
from grader.parsing.nodes import Problems, peek_fields


def with_inherited(text: str, inherited: Mapping[str, str]) -> str:
    """Return the text of an assignment.yaml with the values of `Assignment.inherited` added. Its comments stay."""
    if not inherited:
        return text
    text = nodes.with_plain_indents(text).removesuffix("\n") + "\n"
    pairs = [f"{key}: {value}" for key, value in inherited.items() if key not in LATE_KEYS]
    late_pairs = [f"{key}: {value}" for key, value in inherited.items() if key in LATE_KEYS]
    own_late = next((value for key, value in _compose(text).value if key.value == "late"), None)
    if own_late:
        text = _add_pairs(text, own_late, late_pairs)
    elif late_pairs:
        # A `late` that comes from a merge key is replaced whole by the new one.
        merged = peek_fields(peek_fields(nodes.compose(text, "", Problems())).get("late"))
        late_pairs += [f"{key}: {node.word()}" for key, node in merged.items()]
        pairs.append(f"late: {{{', '.join(late_pairs)}}}")
    return _add_pairs(text, _compose(text), pairs)


def _compose(text: str) -> yaml.MappingNode:
    """Parse a valid assignment.yaml into PyYAML's nodes, which know their places in the text."""
    root = yaml.compose(text, nodes.LOADER)
    assert isinstance(root, yaml.MappingNode)
    return root


def _add_pairs(text: str, mapping: yaml.MappingNode, pairs: list[str]) -> str:
    """Return YAML text with more `key: value` pairs in one of its mappings, in that mapping's style."""
    if mapping.flow_style:
        at = text.index("{", mapping.start_mark.index) + 1
        added = ", ".join([*pairs, ""] if mapping.value else pairs)
    else:
        at = text.rfind("\n", 0, mapping.end_mark.index) + 1  # A block ends in the line of whatever follows it.
        added = "".join(" " * mapping.value[0][0].start_mark.column + pair + "\n" for pair in pairs)
    return text[:at] + added + text[at:]
