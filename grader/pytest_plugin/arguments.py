"""A test's arguments for a function that `api` declares."""

import inspect
from collections.abc import Callable
from typing import Any

from grader.model.api import Signature
from grader.model.values import ValueType, find_type_mismatch


def bind(signature: Signature, args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """Return a call's arguments by parameter name, in the signature's order. Raise `TypeError` if they do not fit."""
    parameters = []
    for each in signature.parameters:
        default = each.default or inspect.Parameter.empty  # It is never passed on.
        parameters.append(inspect.Parameter(each.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default))
    return dict(inspect.Signature(parameters).bind(*args, **keywords).arguments)


def copy_containers(value: object, convert: Callable[[object], object]) -> object:
    """Return a deep copy of a value's lists, dicts, tuples and sets, with `convert` applied to all else."""
    if type(value) is dict:
        return {key: copy_containers(item, convert) for key, item in value.items()}
    if type(value) is list or type(value) is tuple or type(value) is set:
        return type(value)(copy_containers(item, convert) for item in value)
    return convert(value)


def check_type(name: str, value: object, declared: ValueType) -> None:
    """Raise `TypeError` unless the argument `name` has the type that `api` declares."""
    if find_type_mismatch(value, declared):
        raise TypeError(f"`{name}` must be of type {declared}")
