"""The key `dialogue`."""

from pathlib import Path

from grader.model.dialogues import Expect, Send, Turn, Waits
from grader.model.values import TEXT
from grader.parsing import values
from grader.parsing.matches import parse_match
from grader.parsing.nodes import Node, Problems

TURN_KEYS = ("send", "expect", "waits", "end_input")
MAX_LINE_BYTES = 4000  # bytes; a terminal takes little more


def can_be_typed(line: str) -> bool:
    return not _has_control_character(line) and len(line.encode(errors="replace")) <= MAX_LINE_BYTES


def _has_control_character(line: str) -> bool:
    return any(character != "\t" and (character < " " or character == "\x7f") for character in line)


def parse_dialogue(node: Node, folder: Path, problems: Problems) -> tuple[Turn, ...]:
    if not node.items():
        raise node.error("`dialogue` is empty. Add a step, like `- send: hello`.")
    turns: list[Turn] = []
    for item in node.items():
        with problems.collect():
            if turns and isinstance(turns[-1], Waits) and not turns[-1].for_input:
                raise item.error("After `waits: false` the program has ended. Move this step above it.")
            turns += _turns(item, folder, problems)
    return tuple(turns)


def _turns(node: Node, folder: Path, problems: Problems) -> list[Turn]:
    """There is none if its key is unknown."""
    fields = problems.fields(node, TURN_KEYS)
    if len(node.pairs()) != 1:
        raise node.error(f"A step of a dialogue has exactly one of: {', '.join(TURN_KEYS)}. Start each with a `-`.")
    turns: list[Turn] = []
    for key, value in fields.items():
        if key == "send":
            turns.append(Send(_line(value)))
        elif key == "expect":
            turns.append(Expect(parse_match(value, folder, problems)))
        elif key == "waits":
            turns.append(Waits(values.parse_bool(value)))
        elif values.parse_bool(value):
            turns.append(Send(None))
        else:
            raise value.error("Write `end_input: true`, or remove this step.")
    return turns


def _line(node: Node) -> str:
    line: str = values.parse_value(node, TEXT).removesuffix("\n")
    if "\n" in line:
        raise node.error("`send` types one line. Give each line a `send` of its own.")
    if _has_control_character(line):
        raise node.error("`send` cannot type a control character. For Ctrl-D, write `end_input: true`.")
    if len(line.encode(errors="replace")) > MAX_LINE_BYTES:
        raise node.error(f"`send` types at most {MAX_LINE_BYTES:,} bytes. For more, use `stdin`.")
    return line
