"""public.yaml and hidden.yaml → groups. What a group holds is read by its driver."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from grader.groups import KINDS, all_drivers, driver_for
from grader.groups.context import ParseContext
from grader.groups.kind import GroupKind, kind_of
from grader.model.assignment import Group, ScoringMode
from grader.model.errors import suggest
from grader.model.hints import NO_HINT
from grader.parsing import values
from grader.parsing.hints import parse_hint
from grader.parsing.limits import parse_limits
from grader.parsing.nodes import Node, peek_fields
from grader.visibility.folder import leads_to_hidden


def group_keys(drivers: Iterable[type[GroupKind[Any]]]) -> list[str]:
    own = [key for driver in drivers for key in (driver.key, *driver.other_keys)]
    return ["group", *ScoringMode, "limits", "all_or_nothing", "hint", *own]


def read_groups(root: Node, hidden: bool, earlier: Sequence[Group], reader: ParseContext) -> list[Group]:
    if not isinstance(root.value, list):
        raise root.mismatch("a list of groups, each starting with `- group: NAME`")
    groups: dict[str, Group] = {}
    for number, node in enumerate(root.value, len(earlier)):
        with reader.problems.collect():
            group = _group(node, number, hidden, reader)
            if required := peek_fields(node).get("requires"):
                group = replace(group, requires=_required(required, [*earlier, *groups.values()]))
            first = groups.setdefault(group.name.casefold(), group)
            if first is not group:
                raise node.error(f"There is already a group `{group.name}` on line {first.where.line}. Rename one.")
    return list(groups.values())


def _group(node: Node, number: int, hidden: bool, reader: ParseContext) -> Group:
    problems = reader.problems
    written = peek_fields(node)
    drivers = [driver_for(key) for key in KINDS if key in written]
    known = drivers if written.keys() <= set(group_keys(drivers)) else all_drivers()
    fields = problems.fields(node, group_keys(known))
    worths = [worth for worth in ScoringMode if worth in fields]
    is_weighed = not worths and len(drivers) == 1 and drivers[0].can_find_points
    if len(fields) == len(node.pairs()):  # Otherwise a key is misspelt, and a missing one is no news.
        if "group" not in fields:
            problems.add(node.where, "This group has no name. Add `group: NAME`.")
        if len(worths) != 1 and not is_weighed:
            problems.add(node.where, f"A group needs exactly one of {_listed(ScoringMode, 'and')}.")
        if len(drivers) != 1:
            problems.add(node.where, f"A group needs exactly one of {_listed(KINDS, 'and')}.")

    group = Group(
        where=node.where,
        number=number,
        name=fields["group"].word() if "group" in fields else f"line {node.line}",
        hidden=hidden,
        scoring_mode=worths[0] if worths else ScoringMode.POINTS,
        amount=Fraction(0),
        limits=parse_limits(fields.get("limits"), reader.assignment.limits, problems),
        hint=parse_hint(fields.get("hint"), NO_HINT, problems),
        is_weighed=is_weighed,
    )
    if worths:
        with problems.collect():
            group = replace(group, amount=_amount(group.scoring_mode, fields[group.scoring_mode]))
    if "all_or_nothing" in fields:
        with problems.collect():
            group = replace(group, all_or_nothing=values.parse_bool(fields["all_or_nothing"]))
    if not drivers:
        return group
    driver = drivers[0]
    _check_keys(driver, known, group.scoring_mode, fields, reader)
    content = driver.read(fields, group, reader)
    for name in () if hidden else content.named_files():
        if leads_to_hidden(reader.assignment.folder, name):
            raise fields[driver.key].error(f"`{name}` is for hidden groups only. Name it in hidden.yaml.")
    return replace(group, driver=content, manual=driver.is_manual)


def _required(node: Node, earlier: list[Group]) -> tuple[int, ...]:
    """Only a kind of group that takes the key can be named, as its cases are never held or pending."""
    able = [group for group in earlier if group.driver and "requires" in kind_of(group).other_keys]
    names = node.words()
    for name in names:
        if name not in (known := [group.name for group in able]):
            raise node.error(f"There is no earlier group of `inputs` called `{name}`. {suggest(name, known)}")
    return tuple(group.number for group in able if group.name in names)


def _amount(worth: ScoringMode, node: Node) -> Fraction:
    if worth is not ScoringMode.NOTE:
        return values.parse_points(node)
    if not values.parse_bool(node):
        raise node.error("Write `note: true`, or give the group `points` or a `penalty`.")
    return Fraction(0)


def _check_keys(
    driver: type[GroupKind[Any]],
    known: list[type[GroupKind[Any]]],
    worth: ScoringMode,
    fields: dict[str, Node],
    reader: ParseContext,
) -> None:
    """Refuse the keys that are for other kinds of group."""
    if worth not in driver.worths:
        why = f"does not go with `{driver.key}`. Use {_listed(driver.worths, 'or')}"
        reader.problems.refuse(fields, [worth], why)
    for other in known:
        foreign = [key for key in other.other_keys if key not in driver.other_keys]
        reader.problems.refuse(fields, foreign, f"is for a group with `{other.key}`. Remove it")


def _listed(keys: Iterable[str], conjunction: str) -> str:
    *others, last = [f"`{key}`" for key in keys]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
