"""The keys of assignment.yaml and course.yaml about attempts, lateness and results → `Policy`."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from importlib import resources
from typing import NamedTuple

from grader.model.course import COURSE_FILE
from grader.model.errors import suggest
from grader.model.policy import DAY, REVEALS, Cost, Policy
from grader.model.text import pluralize
from grader.parsing import values
from grader.parsing.nodes import Node, Problems, peek_fields
from grader.visibility.results import VISIBILITIES

COUNTS = ("last", "best", "first")
INHERITED_KEYS = ("timezone", "late", "reveal")
LATE_KEYS = ("penalty", "per", "grace", "most", "free_days", "closes")
MAX_DAYS = 365
_YEARS = range(1900, 9000)  # far enough from the ends of `datetime` for any extension


class Defaults(NamedTuple):
    """What a course's assignments inherit from course.yaml."""

    policy: Policy
    given: Mapping[str, Node]  # by key, with the keys of `late` in its place


def parse_defaults(fields: dict[str, Node], problems: Problems) -> Defaults:
    """Parse the `INHERITED_KEYS` of course.yaml. Errors go into `problems`."""
    return Defaults(_parse_inherited_keys(fields, None, problems), _flatten(fields))


def _flatten(fields: dict[str, Node]) -> dict[str, Node]:
    """Return the values of the `INHERITED_KEYS` among `fields`, with the keys of `late` in its place."""
    return {key: fields[key] for key in ("timezone", "reveal") if key in fields} | peek_fields(fields.get("late"))


def list_inherited(fields: dict[str, Node], defaults: Defaults | None, policy: Policy) -> dict[str, str]:
    """Return the values that an assignment's `policy` has from its course, as YAML text by key."""
    unused = set(_flatten(fields))
    if not policy.free_days:
        unused.add("free_days")
    if fields.keys().isdisjoint(["due", "opens"]) and not policy.has_late_rules:
        unused.add("timezone")
    given = defaults.given if defaults else {}
    return {key: "".join(str(node.value).split()) for key, node in given.items() if key not in unused}


def parse_policy(fields: dict[str, Node], defaults: Defaults | None, problems: Problems) -> Policy:
    """Parse an assignment's policy, on top of its course's `defaults`. Errors go into `problems`."""
    policy = _parse_inherited_keys(fields, defaults, problems)
    with problems.collect():
        given = problems.fields(fields["attempts"], ("most", "counts", "per_day")) if "attempts" in fields else {}
        if "most" in given:
            policy = policy._replace(attempts=values.parse_int(given["most"], minimum=1))
        if "per_day" in given:
            policy = policy._replace(per_day=values.parse_int(given["per_day"], minimum=1))
        if counts := given.get("counts"):
            policy = policy._replace(counts=_parse_choice(counts, COUNTS))
    with problems.collect():
        if "hidden_results" in fields:
            policy = policy._replace(hidden_results=_parse_choice(fields["hidden_results"], VISIBILITIES))
    with problems.collect():
        if "due" in fields:
            policy = policy._replace(due=_parse_date(fields["due"], "due", policy, problems))
        elif fields.keys().isdisjoint(["late", "opens"]) and not policy.has_late_rules:
            problems.warn_ignored_keys(fields, ["timezone"], "there is no `due` and no `late`")
    policy = _parse_site_keys(fields, policy, problems)
    if not policy.has_penalty:
        if policy.free_days:
            problems.warn_ignored_keys(peek_fields(fields.get("late")), ["free_days"], "being late costs nothing")
        policy = policy._replace(free_days=0)
    return policy


def _parse_site_keys(fields: dict[str, Node], policy: Policy, problems: Problems) -> Policy:
    """Return `policy` with `opens` and `partners`, which only the course's site applies."""
    with problems.collect():
        if "partners" in fields:
            policy = policy._replace(partners=values.parse_bool(fields["partners"]))
    with problems.collect():
        if "opens" in fields:
            opens = _parse_date(fields["opens"], "opens", policy, problems)
            if policy.due and opens >= policy.due:
                raise fields["opens"].error("`opens` must be before `due`.")
            return policy._replace(opens=opens)
        reason = "only the course's site applies it, and that needs `opens`"
        problems.warn_ignored_keys({**fields, **peek_fields(fields.get("attempts"))}, ["partners", "per_day"], reason)
    return policy


def _parse_inherited_keys(fields: dict[str, Node], defaults: Defaults | None, problems: Problems) -> Policy:
    """Parse the keys that both course.yaml and assignment.yaml may have."""
    policy = defaults.policy if defaults else Policy()
    with problems.collect():
        if "timezone" in fields:
            policy = policy._replace(timezone="UTC")  # If the name is wrong, `due` is not to be blamed as well.
            policy = policy._replace(timezone=_parse_zone_name(fields["timezone"]))
    with problems.collect():
        if "reveal" in fields:
            policy = policy._replace(reveal=_parse_choice(fields["reveal"], REVEALS))
    with problems.collect():
        if "late" in fields:
            policy = _parse_late(fields["late"], policy, defaults, problems)
    return policy


def _parse_late(node: Node, policy: Policy, defaults: Defaults | None, problems: Problems) -> Policy:
    """Return `policy` with the keys that `late` gives."""
    given = problems.fields(node, LATE_KEYS)
    for key, value in given.items():
        with problems.collect():
            match key:
                case "penalty":
                    policy = policy._replace(cost=_parse_cost(value))
                case "most":
                    policy = policy._replace(most=_parse_cost(value))
                case "per":
                    policy = policy._replace(per=_parse_period(value))
                case "grace":
                    policy = policy._replace(grace=_parse_delay(value))
                case "closes":
                    policy = policy._replace(closes=_parse_closes(value))
                case "free_days":
                    policy = policy._replace(free_days=_parse_free_days(value, defaults))

    keys = {*given, *(defaults.given if defaults else ())}
    if "penalty" not in keys:
        if "closes" not in keys:
            raise node.error("`late` needs a `penalty`, like {penalty: 10%, per: 1d}, or `closes`, like {closes: 2d}.")
        problems.refuse(given, ["free_days"], "needs a `penalty`, as free days only spare a student that")
        problems.warn_ignored_keys(given, ["per", "most"], "there is no `penalty`")
    return policy


def _parse_period(node: Node) -> float:
    """Parse `per`, into seconds."""
    if not 0.001 <= (seconds := values.parse_seconds(node)) <= MAX_DAYS * DAY:
        raise node.mismatch(f"a time from 1ms to {MAX_DAYS}d")
    return seconds


def _parse_delay(node: Node) -> float:
    """Parse a time after the due date, which may be 0, into seconds."""
    seconds = float(values.parse_quantity(node, values.SECONDS, "a time, like 15m or 2d"))
    if seconds > MAX_DAYS * DAY:
        raise node.mismatch(f"a time from 0 to {MAX_DAYS}d")
    return seconds


def _parse_closes(node: Node) -> float:
    """Parse `closes`. It needs its unit, as a bare 5 is meant as days, and would be read as seconds."""
    seconds = _parse_delay(node)
    if seconds and not node.word()[-1].isalpha():
        raise node.mismatch("a time with its unit, like 5d or 12h")
    return seconds


def _parse_free_days(node: Node, defaults: Defaults | None) -> int:
    """Parse `free_days`, which in a course's assignment can only lower the course's."""
    days = values.parse_int(node, minimum=0, maximum=MAX_DAYS)
    if defaults and days > (bank := defaults.policy.free_days):
        raise node.error(
            f"{COURSE_FILE} gives each student {pluralize(bank, 'free day')} for the term, and an assignment can only "
            "lower that. Raise `free_days` there, or lower it here."
        )
    return days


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


def _parse_date(node: Node, key: str, policy: Policy, problems: Problems) -> datetime:
    """Parse `due` or `opens`, which need an offset or a `timezone`. Return a fixed offset, as JSON stores no zone.

    A day without a time is refused for `due`, where it could mean either end of that day.
    """
    wanted = "a date and time, like 2027-03-01 22:00"
    if not policy.timezone:
        wanted = "a date and time with its offset, like 2027-03-01T22:00:00-05:00, or with a `timezone` beside it"
    with suppress(ValueError):
        if date.fromisoformat(node.word()) and key == "due":
            raise node.mismatch(wanted)
    try:
        written = datetime.fromisoformat(node.word())
    except ValueError:
        raise node.mismatch(wanted) from None
    if written.year not in _YEARS:
        raise node.mismatch(f"a year from {_YEARS[0]} to {_YEARS[-1]}")
    if not policy.timezone:
        if not written.tzinfo:
            raise node.mismatch(wanted)
        return written

    local = policy.to_utc(written).astimezone(policy.zone)
    if written.utcoffset() and written.utcoffset() != local.utcoffset():
        text = (
            f"`{key}` is {local:%Y-%m-%d %H:%M} in {policy.timezone}. If you mean {written:%H:%M}, remove its offset."
        )
        problems.warn(node.where, text)
    return local.astimezone(timezone(local.utcoffset() or timedelta()))


def _parse_cost(node: Node) -> Cost:
    """Parse a deduction: points, like `5`, or a share of all points, like `10%`."""
    amount = values.parse_quantity(
        node, {"": 1, "%": Fraction(1, 100)}, "points, or a share of all points, like 5 or 10%"
    )
    return Cost(amount, node.word().endswith("%"))
