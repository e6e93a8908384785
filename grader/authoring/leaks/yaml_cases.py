"""The cases under `tests` in public.yaml or hidden.yaml, as they are written there."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from grader.model.text import decode
from grader.parsing import nodes

_INPUTS = ("args", "stdin", "argv")


class YamlCase(NamedTuple):
    line: int
    text: str
    command: str  # under `run`
    inputs: list[frozenset[str]]  # the plain values that each step is given


def read_yaml_cases(path: Path) -> Iterator[YamlCase]:
    """Yield the cases under `tests` in a valid public.yaml or hidden.yaml. A missing file has none."""
    text = nodes.with_plain_indents(decode(path.read_bytes())) if path.is_file() else ""
    for group in _items(yaml.compose(text, yaml.SafeLoader)):
        for case in _items(_fields(group).get("tests")):
            fields = _fields(case)
            steps = [fields, *map(_fields, _items(fields.get("steps")))]
            inputs = [frozenset(value for key in _INPUTS for value in _scalars(step.get(key))) for step in steps]
            source = text[case.start_mark.index : case.end_mark.index]
            command = " ".join(_scalars(fields.get("run")))
            yield YamlCase(case.start_mark.line + 1, source, command, list(filter(None, inputs)))


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    """Return the items of a YAML list. Any other node has none."""
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _fields(node: yaml.Node) -> dict[str, yaml.Node]:
    """Return the values of a YAML mapping by key, with those merged in by `<<`. Any other node has none."""
    if not isinstance(node, yaml.MappingNode):
        return {}
    yaml.SafeLoader("").flatten_mapping(node)
    return {str(key.value): value for key, value in node.value}


def _scalars(node: yaml.Node | None) -> list[str]:
    """Return the text of every scalar value in and below a YAML node."""
    if isinstance(node, yaml.ScalarNode):
        return [node.value.strip()]
    inner = _fields(node).values() if isinstance(node, yaml.MappingNode) else _items(node)
    return [value for each in inner for value in _scalars(each)]
