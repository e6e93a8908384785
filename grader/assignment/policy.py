"""The keys of assignment.yaml about attempts, lateness and results → `Policy`."""

from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from importlib import resources

from grader.model.errors import Problem, suggest
from grader.model.policy import Cost, Policy
from grader.parsing import values
from grader.parsing.nodes import Node, Problems
from grader.visibility.results import VISIBILITIES

COUNTS = ("last", "best", "first")


def parse_policy(fields: dict[str, Node], problems: Problems) -> Policy:
    """Parse the keys `attempts`, `hidden_results`, `timezone`, `due` and `late`. Errors go into `problems`."""
    policy = Policy()
    with problems.collect():
        given = problems.fields(fields["attempts"], ("most", "counts")) if "attempts" in fields else {}
        if "most" in given:
            policy = policy._replace(attempts=values.parse_int(given["most"], minimum=1))
        if counts := given.get("counts"):
            policy = policy._replace(counts=_parse_choice(counts, COUNTS))
    with problems.collect():
        if "hidden_results" in fields:
            policy = policy._replace(hidden_results=_parse_choice(fields["hidden_results"], VISIBILITIES))
    with problems.collect():
        if "timezone" in fields:
            policy = policy._replace(timezone=_parse_zone_name(fields["timezone"]))
            if "due" not in fields and "late" not in fields:
                problems.warn_ignored_keys(fields, ["timezone"], "there is no `due` and no `late`")
        if "due" in fields:
            policy = policy._replace(due=_parse_due(fields["due"], policy, problems))
    with problems.collect():
        if "late" in fields:
            given = problems.fields(fields["late"], ("penalty", "per", "grace", "most"))
            if "penalty" not in given:
                raise fields["late"].error("`late` needs a `penalty`, like {penalty: 10%, per: 1d}.")
            per = values.parse_seconds(given["per"]) if "per" in given else 0
            grace = values.parse_seconds(given["grace"]) if "grace" in given else 0
            most = _parse_cost(given["most"]) if "most" in given else policy.most
            policy = policy._replace(cost=_parse_cost(given["penalty"]), per=per, grace=grace, most=most)
    return policy


def _parse_choice(node: Node, choices: tuple[str, ...]) -> str:
    """Parse a word that must be one of `choices`."""
    if node.word() not in choices:
        raise node.error(f"Unknown choice `{node.word()}`. {suggest(node.word(), choices)}")
    return node.word()


def _parse_zone_name(node: Node) -> str:
    """Parse an IANA time zone's name.

    It must be in the `tzdata` package, so that every machine accepts the same names, and a bundle can carry the zone.
    """
    listed = resources.files("tzdata").joinpath("zones").read_text("ascii").split()
    # A name like EST is a fixed offset, which its author hardly means.
    names = sorted(name for name in listed if "/" in name or name == "UTC")
    if node.word() not in names:
        city = "/" + node.word().rpartition("/")[2].replace(" ", "_").casefold()
        meant = next((name for name in names if name.casefold().endswith(city)), "America/New_York")
        raise node.mismatch(f"the name of a time zone, like {meant}")
    return node.word()


def _parse_due(node: Node, policy: Policy, problems: Problems) -> datetime:
    """Parse `due`, which needs an offset or a `timezone`. Return it with a fixed offset, as JSON stores no zone."""
    wanted = "a date and time, like 2027-03-01 22:00"
    if not policy.timezone:
        wanted = "a date and time with its offset, like 2027-03-01T22:00:00-05:00, or with a `timezone` beside it"
    with suppress(ValueError):
        date.fromisoformat(node.word())
        raise node.mismatch(wanted)  # It could mean either end of that day.
    try:
        written = datetime.fromisoformat(node.word())
    except ValueError:
        raise node.mismatch(wanted) from None
    if not policy.timezone:
        if not written.tzinfo:
            raise node.mismatch(wanted)
        return written

    local = policy.to_utc(written).astimezone(policy.zone)
    if written.utcoffset() and written.utcoffset() != local.utcoffset():
        text = f"`due` is {local:%Y-%m-%d %H:%M} in {policy.timezone}. If you mean {written:%H:%M}, remove its offset."
        problems.warnings.append(Problem(node.where, text))
    return local.astimezone(timezone(local.utcoffset() or timedelta()))


def _parse_cost(node: Node) -> Cost:
    """Parse a deduction: points, like `5`, or a share of all points, like `10%`."""
    amount = values.parse_quantity(
        node, {"": 1, "%": Fraction(1, 100)}, "points, or a share of all points, like 5 or 10%"
    )
    return Cost(amount, node.word().endswith("%"))
