"""The key `categories` of course.yaml."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from fractions import Fraction

from grader.model.course import Category
from grader.model.errors import suggest
from grader.model.text import compose_accents, pluralize
from grader.parsing import values
from grader.parsing.nodes import Node, Problems

CATEGORY_KEYS = ("assignments", "weight", "drop_lowest")
_EXAMPLE = '{assignments: "hw*", weight: 60}'


def parse_categories(node: Node, ids: Sequence[str], problems: Problems) -> tuple[Category, ...]:
    """Parse the categories of a course whose assignments have these `ids`. Errors go into `problems`."""
    errors_before = len(problems)
    categories: list[Category] = []
    weights: list[Fraction] = []
    for key, value in node.pairs():
        with problems.collect():
            fields = problems.fields(value, CATEGORY_KEYS)
            if missing := [name for name in ("assignments", "weight") if name not in fields]:
                raise key.error(f"`{key.word()}` needs `{missing[0]}`, as in {_EXAMPLE}.")
            weights.append(values.parse_quantity(fields["weight"], {"": 1, "%": 1}, "a percentage, like 60 or 60%"))
            members = _parse_members(fields["assignments"], ids, categories, problems)
            drop_lowest = _parse_drop_lowest(fields, members, problems)
            categories.append(Category(key.word(), members, weights[-1], drop_lowest))

    if len(weights) == len(node.pairs()) and sum(weights) != 100:
        problems.add(node.where, _describe_wrong_sum(weights))
    if len(problems) == errors_before:
        counted = {name for category in categories for name in category.assignments}
        for name in ids:
            if name not in counted:
                problems.warn(node.where, f"`{name}` is in no category, so it does not count in the total.")
    return tuple(categories)


def _parse_members(node: Node, ids: Sequence[str], earlier: list[Category], problems: Problems) -> tuple[str, ...]:
    """Return the ids that a category's `assignments` name. Each id or pattern must match some."""
    if not node.one_or_more():
        raise node.mismatch('ids or patterns, like [p1, p2] or "hw*"')
    owners = {name: category.name for category in earlier for name in category.assignments}
    members: list[str] = []
    for item in node.one_or_more():
        matches = [name for name in ids if fnmatchcase(compose_accents(name), item.word())]
        if not matches:
            problems.add(
                item.where, f"`{item.word()}` matches no assignment in testcases/. {suggest(item.word(), ids)}"
            )
        for name in matches:
            if name in owners:
                problems.add(
                    item.where, f"`{name}` is in the category `{owners[name]}` already. It can be in only one."
                )
        members += matches
    return tuple(dict.fromkeys(members))


def _parse_drop_lowest(fields: dict[str, Node], members: Sequence[str], problems: Problems) -> int:
    """Parse `drop_lowest`. It is no error if that would leave nothing, as the term may have only just begun."""
    if "drop_lowest" not in fields:
        return 0
    count = values.parse_int(fields["drop_lowest"], minimum=0)
    if members and count >= len(members):
        size = pluralize(len(members), "assignment")
        text = f"This category has {size} so far, so `drop_lowest: {count}` keeps each student's best."
        problems.warn(fields["drop_lowest"].where, text)
    return count


def _describe_wrong_sum(weights: Sequence[Fraction]) -> str:
    """Return the error for weights that do not add up to 100."""
    total = sum(weights, Fraction(0))
    terms = " + ".join(f"{float(weight):.15g}" for weight in weights)
    text = f"The weights add up to {float(total):.15g}{f' ({terms})' if len(weights) > 1 else ''}, not to 100."
    return text + (" They are not rounded: for thirds, write 33.33, 33.33 and 33.34." if abs(total - 100) < 1 else "")
