"""A rule about the source, and how it is written in YAML."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from grader.model.errors import suggest
from grader.parsing import values
from grader.parsing.matches import check_regex
from grader.parsing.nodes import AlreadyReported, Node, Problems


class RuleType(StrEnum):
    """The values are the YAML keys."""

    RECURSIVE = "recursive"
    NOT_RECURSIVE = "not_recursive"
    FORBID = "forbid"
    REQUIRE = "require"
    IMPORTS = "imports"
    MAX_LINES = "max_lines"
    FILES = "files"
    HEADER = "header"

    @property
    def is_about_recursion(self) -> bool:
        return self in (RuleType.RECURSIVE, RuleType.NOT_RECURSIVE)


class Rule(NamedTuple):
    type: RuleType
    names: tuple[str, ...] = ()
    number: int = 0  # `max_lines`, or `at_most` beside `forbid`
    except_in: tuple[str, ...] = ()
    language: str = ""  # empty for all
    constructs: tuple[str, ...] = ()  # those of `names` that are no calls

    def applies_to(self, language: str) -> bool:
        """Return whether the rule holds for submissions in this language."""
        return self.language in ("", language)


RULE_KEYS = (*RuleType, "except_in", "at_most", "language")


def parse_rule(node: Node, languages: Collection[str], problems: Problems) -> Rule:
    """Parse the value of `rule`: one key that gives its type, and its options. Raise `YamlError` for a mistake."""
    fields = problems.fields(node, RULE_KEYS)
    types = [each for each in RuleType if each in fields]
    if len(types) != 1:
        if len(fields) < len(node.pairs()):  # A key is misspelt.
            raise AlreadyReported
        raise node.error(f"A rule needs exactly one of: {', '.join(RuleType)}.")
    rule_type = types[0]
    rule = _parse_main_key(rule_type, fields[rule_type])
    if at_most := fields.get("at_most"):
        if rule_type is not RuleType.FORBID:
            raise at_most.error("`at_most` goes with `forbid`. Remove it.")
        rule = rule._replace(number=values.parse_int(at_most, minimum=0))
    if except_in := fields.get("except_in"):
        if rule_type not in (RuleType.FORBID, RuleType.NOT_RECURSIVE, RuleType.MAX_LINES):
            raise except_in.error("`except_in` goes with `forbid`, `not_recursive` or `max_lines`. Remove it.")
        rule = rule._replace(except_in=except_in.words())
    if language := fields.get("language"):
        if language.word() not in languages:
            raise language.error(f"`entry` has no language `{language.word()}`. {suggest(language.word(), languages)}")
        rule = rule._replace(language=language.word())
    return rule


def _parse_main_key(rule_type: RuleType, node: Node) -> Rule:
    """Parse the value of the key that gives a rule its type, such as the names under `forbid`."""
    if rule_type is RuleType.MAX_LINES:
        return Rule(rule_type, number=values.parse_int(node, minimum=1))
    if rule_type is RuleType.NOT_RECURSIVE and node.plain and node.value in ("true", "True"):
        return Rule(rule_type)
    names = node.words()
    if not names and rule_type is not RuleType.IMPORTS:
        raise node.mismatch("at least one name")
    if rule_type is RuleType.HEADER:
        for pattern in names:
            check_regex(pattern, node)
    return Rule(rule_type, names)
