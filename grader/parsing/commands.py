"""Commands: a line as for a shell, or a list of words."""

import shlex

from grader.model.values import TEXT
from grader.parsing import values
from grader.parsing.nodes import Node


def parse_command(node: Node) -> str:
    """Parse a command, written as a line or as a list of words, into a line for a shell."""
    return shlex.join(item.text() for item in node.value) if isinstance(node.value, list) else node.word()


def parse_command_words(node: Node) -> tuple[str, ...]:
    """Parse a command, written as a line or as a list of words, into the program and its arguments."""
    try:
        words = shlex.split(parse_command(node))
    except ValueError as error:
        raise node.error(f"Cannot read a command: {error}. Check its quotes.") from None
    if not words or not words[0] or any("\0" in word for word in words):
        raise node.mismatch("a command, like ./main")
    return tuple(words)


def parse_argv(node: Node | None) -> tuple[str, ...]:
    """Parse the key `argv`, a list of arguments; empty if the key is absent."""
    if node is None:
        return ()
    argv = tuple(values.parse_value(item, TEXT) for item in node.items())
    if any("\0" in word for word in argv):
        raise node.error("An argument cannot hold a NUL character. Remove it.")
    return argv
