"""public.yaml and hidden.yaml → groups. What a group holds is parsed by its kind."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import cast

from grader.groups import KINDS, import_all_kinds, import_kind
from grader.groups.context import ParseContext
from grader.groups.kind import AnyKind, GroupSyntax, LoadedGroup
from grader.model.assignment import Group, ScoringMode
from grader.model.errors import suggest
from grader.model.hints import NO_HINT
from grader.parsing import values
from grader.parsing.inherited import parse_hint, parse_limits
from grader.parsing.nodes import AlreadyReported, Node, peek_fields
from grader.visibility.folder import leads_to_hidden


def group_keys(kinds: Iterable[type[AnyKind]]) -> list[str]:
    """Return the YAML keys that every group may have, and those of these kinds."""
    own = [key for kind in kinds for key in (kind.syntax.key, *kind.syntax.extra_keys)]
    return ["group", *ScoringMode, "limits", "all_or_nothing", "hint", *own]


def parse_groups(root: Node, hidden: bool, earlier: Sequence[LoadedGroup], ctx: ParseContext) -> list[LoadedGroup]:
    """Parse the groups of public.yaml or hidden.yaml, numbering them after the `earlier` ones. Names must be unique."""
    if not isinstance(root.value, list):
        raise root.mismatch("a list of groups, each starting with `- group: NAME`")
    groups: dict[str, LoadedGroup] = {}
    for number, node in enumerate(root.value, len(earlier)):
        with ctx.problems.collect():
            group = _parse_group(node, number, hidden, ctx)
            if required := peek_fields(node).get("requires"):
                group = replace(group, requires=_parse_requires(required, [*earlier, *groups.values()]))
            first = groups.setdefault(group.name.casefold(), group)
            if first is not group:
                raise node.error(f"There is already a group `{group.name}` on line {first.where.line}. Rename one.")
    return list(groups.values())


def _parse_group(node: Node, number: int, hidden: bool, ctx: ParseContext) -> LoadedGroup:
    """Parse the keys that all groups share, and have the group's kind parse the rest."""
    problems = ctx.problems
    written = peek_fields(node)
    kinds = [import_kind(key) for key in KINDS if key in written]
    known = kinds if written.keys() <= set(group_keys(kinds)) else import_all_kinds()
    fields = problems.fields(node, group_keys(known))
    modes = [mode for mode in ScoringMode if mode in fields]
    is_weighed = not modes and len(kinds) == 1 and kinds[0].syntax.points_optional
    if len(fields) == len(node.pairs()):  # Otherwise a key is misspelt, and a missing one is no news.
        if "group" not in fields:
            problems.add(node.where, "This group has no name. Add `group: NAME`.")
        if len(modes) != 1 and not is_weighed:
            problems.add(node.where, f"A group needs exactly one of {_join_keys(ScoringMode, 'and')}.")
        if len(kinds) != 1:
            problems.add(node.where, f"A group needs exactly one of {_join_keys(KINDS, 'and')}.")

    group: Group = Group(
        where=node.where,
        number=number,
        name=fields["group"].word() if "group" in fields else f"line {node.line}",
        hidden=hidden,
        scoring_mode=modes[0] if modes else ScoringMode.POINTS,
        amount=Fraction(0),
        limits=parse_limits(fields.get("limits"), ctx.assignment.limits, problems),
        kind=None,
        hint=parse_hint(fields.get("hint"), NO_HINT, problems),
        is_weighed=is_weighed,
    )
    if modes:
        with problems.collect():
            group = replace(group, amount=_parse_amount(group.scoring_mode, fields[group.scoring_mode]))
    if "all_or_nothing" in fields:
        with problems.collect():
            group = replace(group, all_or_nothing=values.parse_bool(fields["all_or_nothing"]))
    if not kinds:
        raise AlreadyReported
    syntax = kinds[0].syntax
    _check_keys(syntax, known, group.scoring_mode, fields, ctx)
    kind = kinds[0].parse(fields, group, ctx)
    for name in kind.needs.files:
        if not hidden and leads_to_hidden(ctx.assignment.folder, name):
            raise fields[syntax.key].error(f"`{name}` is for hidden groups only. Name it in hidden.yaml.")
    return cast(LoadedGroup, replace(group, kind=kind, manual=kind.needs.manual))


def _parse_requires(node: Node, earlier: list[LoadedGroup]) -> tuple[int, ...]:
    """Parse `requires` into the numbers of earlier groups.

    Only a group whose kind takes that key can be named, as its cases are never held or pending.
    """
    eligible = [group for group in earlier if "requires" in group.kind.syntax.extra_keys]
    names = node.words()
    known = [group.name for group in eligible]
    for name in names:
        if name not in known:
            raise node.error(f"There is no earlier group of `inputs` called `{name}`. {suggest(name, known)}")
    return tuple(group.number for group in eligible if group.name in names)


def _parse_amount(mode: ScoringMode, node: Node) -> Fraction:
    """Parse the value of `points`, `penalty` or `bonus`. For `note: true` it is 0."""
    if mode is not ScoringMode.NOTE:
        return values.parse_points(node)
    if not values.parse_bool(node):
        raise node.error("Write `note: true`, or give the group `points` or a `penalty`.")
    return Fraction(0)


def _check_keys(
    syntax: GroupSyntax, known: list[type[AnyKind]], mode: ScoringMode, fields: dict[str, Node], ctx: ParseContext
) -> None:
    """Record an error for a scoring mode that this kind lacks, and for each key that belongs to another kind."""
    if mode not in syntax.scoring_modes:
        why = f"does not go with `{syntax.key}`. Use {_join_keys(syntax.scoring_modes, 'or')}"
        ctx.problems.refuse(fields, [mode], why)
    for other in known:
        foreign = [key for key in other.syntax.extra_keys if key not in syntax.extra_keys]
        ctx.problems.refuse(fields, foreign, f"is for a group with `{other.syntax.key}`. Remove it")


def _join_keys(keys: Iterable[str], conjunction: str) -> str:
    """List keys in backticks, like "`a`, `b` and `c`"."""
    *others, last = [f"`{key}`" for key in keys]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
