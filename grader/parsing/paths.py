"""Names of files and folders."""

from pathlib import Path

from grader.parsing.nodes import Node


def parse_file_name(node: Node) -> str:
    """Parse the name of a file in a case's working folder. It must have no folder in it."""
    name = node.word()
    if name in (".", "..") or any(character in name for character in "/\\:\0"):
        raise node.mismatch("a file's name, without a folder")
    return name


def parse_inner_path(node: Node) -> str:
    """Parse a relative path that stays inside the assignment's folder, and return it with forward slashes."""
    name = node.word().replace("\\", "/")
    path = Path(name)
    if path.is_absolute() or path.anchor or ".." in path.parts:
        raise node.error(f"`{name}` is outside the assignment's folder. Move it to data/.")
    return name
