"""Data files as tables: a JSON or YAML file by its keys, and a folder by the names of its files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import yaml

from grader.authoring.leaks.rows import RowTree, sequence_table
from grader.model.text import decode


def from_documents(folder: Path, names: Iterable[str]) -> Iterator[RowTree]:
    """Yield a table for each of these files that is JSON or YAML."""
    for name in names:
        if name.endswith((".json", ".yaml", ".yml")):
            text = decode((folder / name).read_bytes()).replace("\t", " ")  # JSON may have tabs, and YAML may not.
            try:
                yield _parse_row(name, yaml.compose(text, yaml.SafeLoader) or yaml.ScalarNode("", ""), 1)
            except (yaml.YAMLError, RecursionError):
                continue


def _parse_row(file: str, node: yaml.Node, line: int) -> RowTree:
    """Convert a YAML node, which starts on `line` of `file`, to a row with any rows inside it."""
    if isinstance(node, yaml.MappingNode):
        return RowTree(
            file, line, {_key(key): _parse_row(file, value, key.start_mark.line + 1) for key, value in node.value}
        )
    if isinstance(node, yaml.SequenceNode):
        return sequence_table(file, line, (_parse_row(file, each, each.start_mark.line + 1) for each in node.value))
    return RowTree(file, line)


def _key(node: yaml.Node) -> object:
    return int(node.value) if node.tag.endswith(":int") and node.value.isdecimal() else str(node.value)


def from_folders(names: Iterable[str]) -> list[RowTree]:
    """Return a table for each folder of these files. A file's key is its name, with or without the suffix."""
    tables: defaultdict[PurePosixPath, dict[object, RowTree]] = defaultdict(dict)
    for path in map(PurePosixPath, names):
        rows = tables[path.parent]
        rows[path.name] = rows.setdefault(path.stem, RowTree(path.as_posix(), 0))
    return [RowTree(folder.as_posix(), 0, rows) for folder, rows in tables.items()]
