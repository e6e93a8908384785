"""Detecting that an assignment has changed since its class was graded."""

from pathlib import Path

from grader.parsing import nodes
from grader.storage.digests import digest, file_digest
from grader.storage.folders import is_clutter, list_files

_SETTINGS = "assignment.yaml"
# These change no result, and are read anew by each command.
_POLICY_KEYS = ("timezone", "opens", "due", "late", "attempts", "partners", "reveal", "hidden_results")


def assignment_digest(folder: Path) -> str:
    """Return a digest of the files in an assignment's folder, without its policy and what editors leave behind."""
    paths = {name: path for name, path in list_files(folder).items() if not is_clutter(Path(name))}
    files = {name: file_digest(path) for name, path in paths.items() if name != _SETTINGS and not name.endswith("~")}
    fields = nodes.peek_fields(nodes.read(folder / _SETTINGS, nodes.Problems()))
    settings = {key: _plain(node) for key, node in fields.items() if key not in _POLICY_KEYS}
    return digest({}, sorted(files.items()), sorted(settings.items()))


def _plain(node: nodes.Node) -> object:
    """Return a node's text, or its items or pairs, without their lines."""
    if isinstance(node.value, str):
        return node.value
    if isinstance(node.value, list):
        return [_plain(item) for item in node.value]
    return [(_plain(key), _plain(value)) for key, value in node.value]
