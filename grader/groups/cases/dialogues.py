"""The key `dialogue`."""

from pathlib import Path

from grader.model.matches import Send, Turn, Waits
from grader.model.values import TEXT
from grader.parsing import values
from grader.parsing.matches import parse_match
from grader.parsing.nodes import Node, Problems

TURN_KEYS = ("send", "expect", "waits", "end_input")
MAX_LINE_BYTES = 4000  # A terminal takes little more.


def why_untypable(line: str) -> str:
    """Return why a terminal cannot take this text as one typed line, as an error about `send`; empty if it can."""
    if "\n" in line:
        return "`send` types one line. Give each line a `send` of its own."
    if any(character != "\t" and (character < " " or character == "\x7f") for character in line):
        return "`send` cannot type a control character. For Ctrl-D, write `end_input: true`."
    if len(line.encode(errors="replace")) > MAX_LINE_BYTES:
        return f"`send` types at most {MAX_LINE_BYTES:,} bytes. For more, use `stdin`."
    return ""


def parse_dialogue(node: Node, folder: Path, problems: Problems) -> tuple[Turn, ...]:
    """Parse the key `dialogue`, a list of steps with one key each. Errors in a step go into `problems`."""
    if not node.items():
        raise node.error("`dialogue` is empty. Add a step, like `- send: hello`.")
    turns: list[Turn] = []
    for item in node.items():
        with problems.collect():
            if turns and isinstance(turns[-1], Waits) and not turns[-1].for_input:
                raise item.error("After `waits: false` the program has ended. Move this step above it.")
            fields = problems.fields(item, TURN_KEYS)
            if len(item.pairs()) != 1:
                keys = ", ".join(TURN_KEYS)
                raise item.error(f"A step of a dialogue has exactly one of: {keys}. Start each with a `-`.")
            turns += [_parse_turn(key, value, folder, problems) for key, value in fields.items()]
    return tuple(turns)


def _parse_turn(key: str, value: Node, folder: Path, problems: Problems) -> Turn:
    """Parse one step of a dialogue, whose key is `send`, `expect`, `waits` or `end_input`."""
    if key == "send":
        line = values.parse_value(value, TEXT).removesuffix("\n")
        if why := why_untypable(line):
            raise value.error(why)
        return Send(line)
    if key == "expect":
        return parse_match(value, folder, problems)
    if key == "waits":
        return Waits(values.parse_bool(value))
    if not values.parse_bool(value):
        raise value.error("Write `end_input: true`, or remove this step.")
    return Send(None)
