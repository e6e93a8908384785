"""Text matches, as under `stdout` and `message`."""

import re
from pathlib import Path

from grader.model.assignment import Tolerance
from grader.model.matches import MatchKind, TextMatch, regex_flags
from grader.model.text import decode
from grader.model.values import TEXT
from grader.parsing import values
from grader.parsing.nodes import Node, Problems

_TEXT_KEYS = (*MatchKind, "file")
MATCH_KEYS = (*_TEXT_KEYS, "ignore_case", "tolerance", "example")


def parse_match(node: Node, folder: Path, problems: Problems) -> TextMatch:
    """Parse an expected text: plain text, or a mapping that says how to compare. A `file` is read from `folder`."""
    if not node.is_mapping:
        return TextMatch(values.parse_value(node, TEXT))
    fields = problems.fields(node, MATCH_KEYS)
    sources = [key for key in _TEXT_KEYS if key in fields]
    if len(sources) != 1:
        raise node.error(
            f"A text match needs exactly one of: {', '.join(_TEXT_KEYS)}. Plain text like this needs quotes."
        )

    source = fields[sources[0]]
    if "file" in fields:
        match = _read_expected_file(source, folder)
    else:
        match = TextMatch(values.parse_value(source, TEXT), MatchKind(sources[0]))
    if match.kind is MatchKind.REGEX:
        check_regex(match.text, source)
    if match.kind in (MatchKind.CONTAINS, MatchKind.REGEX) and not match.text:
        raise source.mismatch("something to look for")
    if "ignore_case" in fields:
        match = match._replace(ignore_case=values.parse_bool(fields["ignore_case"]))
    if "tolerance" in fields:
        if match.kind is not MatchKind.TOKENS and not match.file:
            raise fields["tolerance"].error("`tolerance` goes with `tokens` or `file`. Use one of those.")
        match = match._replace(kind=MatchKind.TOKENS, tolerance=parse_tolerance(fields["tolerance"], problems))
    if "example" in fields:
        match = match._replace(example=_parse_example(fields["example"], match))
    return match


def _parse_example(node: Node, match: TextMatch) -> str:
    """Parse the `example` beside a `regex`, and check that the regular expression finds it."""
    if match.kind is not MatchKind.REGEX:
        raise node.error("`example` goes with `regex`. Remove it.")
    example: str = values.parse_value(node, TEXT)
    if not re.search(match.text, example, regex_flags(match)):
        raise node.error("The `regex` does not find this example, so it would mislead students. Correct one of them.")
    return example


def parse_tolerance(node: Node, problems: Problems) -> Tolerance:
    """Parse `tolerance`: one number for both bounds, or a mapping with `absolute`, `relative` or both."""
    if not node.is_mapping:
        return Tolerance(absolute=values.parse_bound(node), relative=values.parse_bound(node))
    if not node.pairs():
        raise node.error("`tolerance` is empty. Write it like {absolute: 0.01} or {relative: 1e-6}.")
    bounds = problems.fields(node, Tolerance._fields)
    return Tolerance(**{kind: values.parse_bound(value) for kind, value in bounds.items()})


def check_regex(pattern: str, node: Node) -> None:
    """Raise a `YamlError` at `node` if `pattern` is not a valid regular expression."""
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise node.error(f"`{pattern}` is not a regular expression: {error}.") from None


def _read_expected_file(node: Node, folder: Path) -> TextMatch:
    """Read the expected text from the file in the assignment's `folder` that `node` names."""
    name = values.parse_inner_path(node)
    if not (folder / name).is_file():
        raise node.error(f"There is no file `{name}` in the assignment's folder.")
    return TextMatch(decode((folder / name).read_bytes()), file=name)
