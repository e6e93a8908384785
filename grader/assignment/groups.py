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
from grader.parsing.hints import parse_hint
from grader.parsing.limits import parse_limits
from grader.parsing.nodes import AlreadyReported, Node, peek_fields
from grader.visibility.folder import leads_to_hidden


def group_keys(kinds: Iterable[type[AnyKind]]) -> list[str]:
    own = [key for kind in kinds for key in (kind.syntax.key, *kind.syntax.extra_keys)]
    return ["group", *ScoringMode, "limits", "all_or_nothing", "hint", *own]


def parse_groups(root: Node, hidden: bool, earlier: Sequence[LoadedGroup], ctx: ParseContext) -> list[LoadedGroup]:
    if not isinstance(root.value, list):
        raise root.mismatch("a list of groups, each starting with `- group: NAME`")
    groups: dict[str, LoadedGroup] = {}
    for number, node in enumerate(root.value, len(earlier)):
        with ctx.problems.collect():
            group = _group(node, number, hidden, ctx)
            if required := peek_fields(node).get("requires"):
                group = replace(group, requires=_required(required, [*earlier, *groups.values()]))
            first = groups.setdefault(group.name.casefold(), group)
            if first is not group:
                raise node.error(f"There is already a group `{group.name}` on line {first.where.line}. Rename one.")
    return list(groups.values())


def _group(node: Node, number: int, hidden: bool, ctx: ParseContext) -> LoadedGroup:
    problems = ctx.problems
    written = peek_fields(node)
    kinds = [import_kind(key) for key in KINDS if key in written]
    known = kinds if written.keys() <= set(group_keys(kinds)) else import_all_kinds()
    fields = problems.fields(node, group_keys(known))
    worths = [worth for worth in ScoringMode if worth in fields]
    is_weighed = not worths and len(kinds) == 1 and kinds[0].syntax.points_optional
    if len(fields) == len(node.pairs()):  # Otherwise a key is misspelt, and a missing one is no news.
        if "group" not in fields:
            problems.add(node.where, "This group has no name. Add `group: NAME`.")
        if len(worths) != 1 and not is_weighed:
            problems.add(node.where, f"A group needs exactly one of {_listed(ScoringMode, 'and')}.")
        if len(kinds) != 1:
            problems.add(node.where, f"A group needs exactly one of {_listed(KINDS, 'and')}.")

    group: Group = Group(
        where=node.where,
        number=number,
        name=fields["group"].word() if "group" in fields else f"line {node.line}",
        hidden=hidden,
        scoring_mode=worths[0] if worths else ScoringMode.POINTS,
        amount=Fraction(0),
        limits=parse_limits(fields.get("limits"), ctx.assignment.limits, problems),
        kind=None,
        hint=parse_hint(fields.get("hint"), NO_HINT, problems),
        is_weighed=is_weighed,
    )
    if worths:
        with problems.collect():
            group = replace(group, amount=_amount(group.scoring_mode, fields[group.scoring_mode]))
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


def _required(node: Node, earlier: list[LoadedGroup]) -> tuple[int, ...]:
    """Only a kind of group that takes the key can be named, as its cases are never held or pending."""
    able = [group for group in earlier if "requires" in group.kind.syntax.extra_keys]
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
    syntax: GroupSyntax,
    known: list[type[AnyKind]],
    worth: ScoringMode,
    fields: dict[str, Node],
    ctx: ParseContext,
) -> None:
    """Refuse the keys that are for other kinds of group."""
    if worth not in syntax.scoring_modes:
        why = f"does not go with `{syntax.key}`. Use {_listed(syntax.scoring_modes, 'or')}"
        ctx.problems.refuse(fields, [worth], why)
    for other in known:
        foreign = [key for key in other.syntax.extra_keys if key not in syntax.extra_keys]
        ctx.problems.refuse(fields, foreign, f"is for a group with `{other.syntax.key}`. Remove it")


def _listed(keys: Iterable[str], conjunction: str) -> str:
    *others, last = [f"`{key}`" for key in keys]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
