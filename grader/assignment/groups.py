"""public.yaml and hidden.yaml → groups."""

import re
from dataclasses import replace
from fractions import Fraction

from grader.assignment import ignored, values
from grader.assignment.cases import CaseReader, read_limits
from grader.assignment.code import find_function
from grader.assignment.nodes import Node, Problems
from grader.model.assignment import Group, Limits, Rule, RuleKind, Worth
from grader.model.errors import suggest

GROUP_KEYS = ("group", *Worth, "tests", "rule", "manual", "limits", "all_or_nothing", "hint", "evidence")
RULE_KEYS = (*RuleKind, "except_in", "at_most", "language")


def read_groups(root: Node, hidden: bool, limits: Limits, languages: list[str], reader: CaseReader) -> list[Group]:
    if not isinstance(root.value, list):
        raise root.mismatch("a list of groups, each starting with `- group: NAME`")
    groups: dict[str, Group] = {}
    for node in root.value:
        with reader.problems.collect():
            group = _group(node, hidden, limits, languages, reader)
            if (first := groups.setdefault(group.name.casefold(), group)) is not group:
                raise node.slip(f"There is already a group `{group.name}` on line {first.where.line}. Rename one.")
    return list(groups.values())


def _group(node: Node, hidden: bool, limits: Limits, languages: list[str], reader: CaseReader) -> Group:
    problems = reader.problems
    known = len(problems)
    fields = problems.fields(node, GROUP_KEYS)
    misspelt = len(problems) > known  # Then a missing key is no news.
    worths = [worth for worth in Worth if worth in fields]
    kinds = [key for key in ("tests", "rule", "manual") if key in fields]
    for wrong, text in (
        ("group" not in fields, "This group has no name. Add `group: NAME`."),
        (len(worths) != 1, "A group needs exactly one of `points`, `penalty`, `bonus` and `note`."),
        (len(kinds) != 1, "A group needs exactly one of `tests`, `rule` and `manual`."),
    ):
        if wrong and not misspelt:
            problems.add(node.where, text)
    ignored.check_group(fields, problems)
    group = Group(
        where=node.where,
        name=fields["group"].word() if "group" in fields else f"line {node.line}",
        hidden=hidden,
        worth=worths[0] if worths else Worth.POINTS,
        amount=Fraction(0),
        limits=read_limits(fields.get("limits"), limits, problems),
        hint=fields["hint"].text().strip() if "hint" in fields else "",
    )
    with problems.collect():
        if group.worth is Worth.NOTE and not (values.boolean(fields["note"]) and "rule" in fields):
            raise fields["note"].slip("Write `note: true`, beside a `rule`.")
        if group.worth is Worth.PENALTY and "manual" in fields:
            raise fields["penalty"].slip("A manual item has `points` or a `bonus`. Use one of those.")
        if worths and group.worth is not Worth.NOTE:
            group = replace(group, amount=values.amount(fields[group.worth]))
    with problems.collect():
        if "all_or_nothing" in fields:
            group = replace(group, all_or_nothing=values.boolean(fields["all_or_nothing"]))
    if evidence := fields.get("evidence"):
        if "manual" not in fields:
            raise evidence.slip("`evidence` is for whoever marks a `manual` item. Remove it.")
        if reader.has_staff_files:
            find_function(reader.code, "evidence.py", evidence)
            group = replace(group, evidence=evidence.word())
    if "manual" in fields:
        return replace(group, manual=fields["manual"].word())
    if "rule" in fields:
        return replace(group, rule=_rule(fields["rule"], languages, problems))
    if "tests" in fields and not fields["tests"].items():
        raise fields["tests"].slip("`tests` is empty. Add a case, or remove the group.")
    cases = []
    for item in fields["tests"].items() if "tests" in fields else ():
        with problems.collect():
            cases.append(reader.case(item, group.limits, group.hint))
    return replace(group, cases=tuple(cases))


def _rule(node: Node, languages: list[str], problems: Problems) -> Rule | None:
    fields = problems.fields(node, RULE_KEYS)
    kinds = [kind for kind in RuleKind if kind in fields]
    if len(kinds) != 1:
        if len(fields) < len(node.pairs()):
            return None
        raise node.slip(f"A rule needs exactly one of: {', '.join(RuleKind)}.")
    kind, value = kinds[0], fields[kinds[0]]
    rule = Rule(kind)
    if kind is RuleKind.MAX_LINES:
        rule = rule._replace(number=values.integer(value, least=1))
    elif not (kind is RuleKind.NOT_RECURSIVE and value.plain and value.value in ("true", "True")):
        rule = rule._replace(names=tuple(item.word() for item in value.one_or_more()))
        if not rule.names and kind is not RuleKind.IMPORTS:
            raise value.mismatch("at least one name")
    for pattern in rule.names if kind is RuleKind.HEADER else ():
        try:
            re.compile(pattern)
        except re.error as error:
            raise value.slip(f"`{pattern}` is not a regular expression: {error}.") from None
    if at_most := fields.get("at_most"):
        if kind is not RuleKind.FORBID:
            raise at_most.slip("`at_most` goes with `forbid`. Remove it.")
        rule = rule._replace(number=values.integer(at_most, least=0))
    if except_in := fields.get("except_in"):
        if kind not in (RuleKind.FORBID, RuleKind.NOT_RECURSIVE, RuleKind.MAX_LINES):
            raise except_in.slip("`except_in` goes with `forbid`, `not_recursive` or `max_lines`. Remove it.")
        rule = rule._replace(except_in=tuple(item.word() for item in except_in.one_or_more()))
    if language := fields.get("language"):
        if language.word() not in languages:
            raise language.slip(f"`entry` has no language `{language.word()}`. {suggest(language.word(), languages)}")
        rule = rule._replace(language=language.word())
    return rule
