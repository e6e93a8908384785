"""What assignment.yaml and course.yaml share: a mapping of known keys, with a `format`, under an exact name."""

from collections.abc import Collection, Mapping
from pathlib import Path

from grader.model.errors import Location
from grader.parsing import nodes, values
from grader.parsing.nodes import Node, Problems, YamlError

FORMAT = 1


def read_fields(path: Path, keys: Collection[str], required: Mapping[str, str], problems: Problems) -> dict[str, Node]:
    """Read a file of settings, and return its values by key. Raises `YamlError` if it is no mapping.

    `required` has an example for each key that it must have, besides `format`.
    """
    required = {"format": str(FORMAT), **required}
    root = nodes.read(path, problems)
    if root is None:
        *others, last = (f"`{key}`" for key in required)
        listed = f"{', '.join(others)} and {last}" if others else last
        raise YamlError(Location(str(path), 1), f"This file is empty. Add {listed}.")

    fields = problems.fields(root, keys)
    for key, example in required.items():
        if key not in fields:
            problems.add(root.where, f"`{key}` is missing. Add a line like `{key}: {example}`.")
    with problems.collect():
        if (node := fields.get("format")) and values.parse_int(node) != FORMAT:
            raise node.error(f"This grader reads format {FORMAT}. Upgrade it, or write `format: {FORMAT}`.")
    return fields


def report_misnamed_files(folder: Path, names: Collection[str], problems: Problems) -> None:
    """Record an error for a file like `hidden.yml`, which would otherwise be ignored, and change every grade."""
    for path in sorted(folder.glob("*")):
        meant = path.name.strip().lower().removesuffix(".txt").replace(".yml", ".yaml")
        if meant in names and not (folder / meant).exists():
            problems.add(Location(str(path), 1), f"This file is not read under this name. Rename it to {meant}.")
