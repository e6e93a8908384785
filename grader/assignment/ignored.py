"""Warnings about keys and tags that are valid, but do nothing where they stand."""

from grader.assignment.nodes import STANDARD_TAG, Node, Problems
from grader.model.assignment import Entry, Step
from grader.model.values import Kind, ValueType

_PYTHON_KEYS = ("packages", "lenient", "cut_at", "mutant_floor")
_CALL_KEYS = ("api", "setup")


def check_assignment(fields: dict[str, Node], entries: tuple[Entry, ...], problems: Problems) -> None:
    callable_languages = [entry.language for entry in entries if not entry.run]
    if "python" not in callable_languages:
        _warn_of(fields, _PYTHON_KEYS, "it is for an entry like {python: main.py}", problems)
    if not callable_languages:
        _warn_of(fields, _CALL_KEYS, "an entry with commands can only be run as a program", problems)
    languages = [entry.language for entry in entries]
    layout = _mapping(fields.get("handin")).get("layout")
    for language, place in _mapping(layout).items():
        if language not in languages:
            problems.ignored(place.where, language, "`entry` has no such language")


def check_group(fields: dict[str, Node], problems: Problems) -> None:
    if "tests" in fields:
        return
    _warn_of(fields, ("all_or_nothing",), "it is for a group with `tests`", problems)
    if "manual" in fields:
        _warn_of(fields, ("hint",), "a manual item never fails. Put the advice into `manual`", problems)
    if "evidence" in fields:
        _warn_of(_mapping(fields.get("limits")), ("timeouts",), "it is for a group with `tests`", problems)
    else:
        _warn_of(fields, ("limits",), "this group runs no code", problems)


def check_case(fields: dict[str, Node], problems: Problems) -> None:
    why = "it counts the time-outs of a whole group. Move it to the group's `limits`"
    _warn_of(_mapping(fields.get("limits")), ("timeouts",), why, problems)


def check_tolerance(node: Node, step: Step, problems: Problems) -> None:
    assert step.signature
    compared = []
    if step.returns or step.oracle:
        compared.append(step.signature.returns)
    if step.acts_in_place:
        compared += [declared for _, declared in step.signature.parameters]
    if not any(map(_may_hold_float, compared)):
        why = "it is for floats that `returns` or `oracle` expects, and not for printed text or a checker"
        problems.ignored(node.where, "tolerance", why)


def check_tags(problems: Problems) -> None:
    """Call this after all files have been read."""
    for node in problems.tagged:
        if node.tag and not node.tag_applies:
            why = (
                "the value is read as if it had no tag. Remove the tag, or put quotes around text that starts with `!`"
            )
            problems.ignored(node.where, node.tag.replace(STANDARD_TAG, "!!"), why)


def _may_hold_float(declared: ValueType) -> bool:
    return declared.kind in (Kind.FLOAT, Kind.ANY) or any(map(_may_hold_float, declared.items))


def _warn_of(fields: dict[str, Node], keys: tuple[str, ...], why: str, problems: Problems) -> None:
    for key in keys:
        if key in fields:
            problems.ignored(fields[key].where, key, why)


def _mapping(node: Node | None) -> dict[str, Node]:
    """Empty for anything but a mapping. Whoever reads the node reports that."""
    if node is None or not isinstance(node.value, tuple):
        return {}
    return {key.value.strip(): value for key, value in node.value if isinstance(key.value, str)}
