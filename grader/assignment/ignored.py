"""Warnings about keys of assignment.yaml, and tags, that are valid but do nothing where they stand."""

from collections.abc import Mapping

from grader.languages import Feature, Language
from grader.parsing.nodes import STANDARD_TAG, Node, Problems, peek_fields

_LANGUAGE_KEYS = ("packages", "lenient", "cut_at", "mutant_floor")
_CALL_KEYS = ("api", "setup")


def warn_unused_keys(fields: dict[str, Node], languages: Mapping[str, Language], problems: Problems) -> None:
    """Warn of the keys of assignment.yaml that none of the assignment's languages uses."""
    unused = [key for key in _LANGUAGE_KEYS if not any(key in language.keys for language in languages.values())]
    problems.warn_ignored_keys(fields, unused, "no language in `entry` uses it")
    if not any(Feature.CALLS in language.features for language in languages.values()):
        problems.warn_ignored_keys(fields, _CALL_KEYS, "the code of this `entry` can only be run as a program")
    layout = peek_fields(peek_fields(fields.get("handin")).get("layout"))
    problems.warn_ignored_keys(layout, layout.keys() - languages.keys(), "`entry` has no such language")


def warn_unused_tags(problems: Problems) -> None:
    """Warn of each YAML tag that had no effect. Call this after all files have been parsed."""
    why = "the value is read as if it had no tag. Remove the tag, or put quotes around text that starts with `!`"
    for node in problems.tagged:
        if node.tag and not node.tag_applies:
            problems.warn_ignored(node.where, node.tag.replace(STANDARD_TAG, "!!"), why)
