"""A case's own NAME.yaml, with the keys that Kattis gives it."""

from pathlib import Path
from typing import NamedTuple

from grader.model.hints import NO_HINT, Hint
from grader.model.matches import TextMatch
from grader.parsing import nodes
from grader.parsing.commands import parse_argv
from grader.parsing.hints import parse_hint
from grader.parsing.nodes import Problems
from grader.parsing.validator import parse_validator_args

_KEYS = ("args", "output_validator_args", "hint")
_KATTIS_ONLY = (
    "description",
    "input_validator_args",
    "input_visualizer_args",
    "output_visualizer_args",
    "full_feedback",
)


class CaseSettings(NamedTuple):
    file: str = ""  # by path in the assignment's folder, if there is one
    argv: tuple[str, ...] = ()
    match: TextMatch | None = None  # in place of the group's
    hint: Hint = NO_HINT


def read_settings(path: Path, root: Path, problems: Problems) -> CaseSettings:
    """Read a case's NAME.yaml at `path`, or return the defaults if there is none. `root` is the assignment's folder."""
    node = nodes.read(path, problems) if path.is_file() else None
    if node is None:
        return CaseSettings()
    fields = problems.fields(node, (*_KEYS, *_KATTIS_ONLY))
    problems.warn_ignored_keys(fields, _KATTIS_ONLY, "it is only for Kattis")
    match = None
    if args := fields.get("output_validator_args"):
        try:
            match = parse_validator_args(parse_argv(args))
        except ValueError as error:
            raise args.error(str(error)) from None
    hint = parse_hint(fields.get("hint"), NO_HINT, problems)
    return CaseSettings(path.relative_to(root).as_posix(), parse_argv(fields.get("args")), match, hint)
