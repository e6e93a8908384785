"""A test's arguments for a function that `api` declares."""

import inspect
from collections.abc import Callable
from typing import Any

from grader.model.api import Signature
from grader.model.values import ValueType, find_type_mismatch


def bind(signature: Signature, args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """By name, in the signature's order. Raises `TypeError`."""
    parameters = []
    for each in signature.parameters:
        default = each.default or inspect.Parameter.empty  # It is never passed on.
        parameters.append(inspect.Parameter(each.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default))
    return dict(inspect.Signature(parameters).bind(*args, **keywords).arguments)


def copied(value: object, convert: Callable[[object], object]) -> object:
    """A copy of its lists, dicts, tuples and sets, with all else converted."""
    if type(value) is dict:
        return {key: copied(item, convert) for key, item in value.items()}
    if type(value) is list or type(value) is tuple or type(value) is set:
        return type(value)(copied(item, convert) for item in value)
    return convert(value)


def check(name: str, value: object, declared: ValueType) -> None:
    if find_type_mismatch(value, declared):
        raise TypeError(f"`{name}` must be of type {declared}")
