"""The key `allow`."""

from collections.abc import Iterable

from grader.groups.lookups import find_function
from grader.hooks.client import Hooks
from grader.model.assignment import Allowance, Group
from grader.parsing import values
from grader.parsing.nodes import Node, Problems

ALLOWANCE_KEYS = ("name", "cost", "using")
MAX_ALLOWANCES = 6  # Every combination of them may be tried.


def parse_allowances(node: Node, groups: Iterable[Group], hooks: Hooks, problems: Problems) -> tuple[Allowance, ...]:
    """Parse the key `allow`. No allowance may have the name of a group, or of another allowance."""
    if len(node.items()) > MAX_ALLOWANCES:
        raise node.error(f"There may be up to {MAX_ALLOWANCES} allowances. Keep those for the most common mistakes.")
    taken = {group.name.casefold() for group in groups}
    allowances = []
    for item in node.items():
        with problems.collect():
            allowance = _parse_allowance(item, hooks, problems)
            if allowance.name.casefold() in taken:
                raise item.error(f"A group or an allowance is called `{allowance.name}` already. Rename one.")
            taken.add(allowance.name.casefold())
            allowances.append(allowance)
    return tuple(allowances)


def _parse_allowance(node: Node, hooks: Hooks, problems: Problems) -> Allowance:
    """Parse one item of `allow`, and check that its function in checks.py takes one argument."""
    fields = problems.fields(node, ALLOWANCE_KEYS)
    if fields.keys() != set(ALLOWANCE_KEYS):
        example = "{name: The lists run backwards, cost: 5, using: backwards}"
        raise node.error(f"An allowance needs `name`, `cost` and `using`, like {example}.")
    using = fields["using"]
    if len(find_function(hooks, "checks.py", using).required) != 1:
        raise using.error(f"Define the allowance as `{using.word()}(step)` in checks.py.")
    return Allowance(node.where, fields["name"].word(), values.parse_points(fields["cost"]), using.word())
