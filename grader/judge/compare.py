"""Finding where a value first differs from the expected one, and saying so in a beginner's words."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from grader.judge.texts import Difference, describe_near_miss, with_code_points
from grader.model.api import NO_API, Api
from grader.model.assignment import Tolerance
from grader.model.objects import Foreign, Object, attributes_of, class_of
from grader.model.text import pluralize
from grader.model.values import ANY, TypeKind, ValueType, describe_type, find_type_mismatch, show, sorted_members

WRONG_VALUE = "gives a wrong value"
_MAX_PAIRED = 500  # members of a set that are tried against each other


def check_type(value: object, declared: ValueType, api: Api = NO_API, name: str = "result") -> Difference | None:
    """Describe the first part of `value`, or of an object in it, that is not of its declared type; None if all are."""
    for part, part_type, path in _walk_attributes(value, declared, api):
        if not (found := find_type_mismatch(part, part_type)):
            continue
        what = describe_type(found.found)
        if found.wanted.kind is TypeKind.TUPLE and isinstance(found.found, tuple):
            what = f"a tuple of {pluralize(len(found.found), 'item')}"
        shown = "" if found.found is None or isinstance(found.found, Foreign) else f" ({show(found.found, 60)})"
        wanted = "plain data" if found.wanted.kind is TypeKind.ANY else f"of type {found.wanted}"
        reason = f"{_describe_path(name, path + found.path)} is {what}{shown}, but it must be {wanted}."
        return Difference(reason, f"gives {what} for {found.wanted}")
    return None


def _walk_attributes(value: object, declared: ValueType, api: Api) -> Iterator[tuple[object, ValueType, str]]:
    """Yield the value, then each attribute of each object that it leads to, as (value, declared type, path)."""
    pending = deque([(value, declared, "")])
    visited = set()
    while pending:
        part, part_type, path = pending.popleft()
        yield part, part_type, path
        if not part_type.classes:
            continue
        for inner_path, found in _find_objects(part):
            if found not in visited:
                visited.add(found)
                types = api.attributes_of(class_of(found))
                for name, item in attributes_of(found).items():
                    pending.append((item, types.get(name, ANY), _extend_path(path + inner_path, f".{name}")))


def _find_objects(value: object, path: str = "") -> Iterator[tuple[str, Object]]:
    """Yield each object in nested lists, tuples, sets and dicts' values, after its path, like `[0]["a"]`."""
    if isinstance(value, Object):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _find_objects(item, f"{path}[{show(key, 40)}]")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _find_objects(item, f"{path}[{index}]")
    elif isinstance(value, set | frozenset):
        for item in sorted_members(value):
            yield from _find_objects(item, f"{path} (a member)")


def compare_values(
    expected: Any, got: Any, declared: ValueType, tolerance: Tolerance, api: Api = NO_API, name: str = "result"
) -> Difference | None:
    """Describe the first difference between `got` and `expected`; None if they are equal.

    Objects are equal if their declared attributes are. `name` is what the message calls `got`.
    """
    return _Comparison(tolerance, api, name, {}).run(expected, got, declared)


class _Comparison:
    """One deep comparison. Objects wait in a queue in place of recursion, as they may form a long chain or a cycle."""

    def __init__(
        self, tolerance: Tolerance, api: Api, name: str, assumed: dict[tuple[Object, Object], None], deep: bool = True
    ) -> None:
        self._tolerance = tolerance
        self._api = api
        self._name = name
        self._assumed_equal = assumed  # pairs that are equal unless a difference is found, the newest last
        self._deep = deep  # Otherwise attributes that hold objects are left out.
        self._pending: deque[tuple[Any, Any, ValueType, str]] = deque()  # the arguments of `_compare`

    def run(self, expected: Any, got: Any, declared: ValueType) -> Difference | None:
        """Compare two values, and then the attributes of the objects in them. Return the first difference."""
        self._pending.append((expected, got, declared, ""))
        while self._pending:
            if found := self._compare(*self._pending.popleft()):
                return found
        return None

    def _compare(self, expected: Any, got: Any, declared: ValueType, path: str) -> Difference | None:
        """Describe the first difference between two values. Objects' attributes are only queued, for `run`."""
        declared = declared.required
        subject = _describe_path(self._name, path)
        if declared.kind is TypeKind.FLOAT and {type(expected), type(got)} <= {int, float}:
            expected, got = _as_float(expected), _as_float(got)  # An int may stand for a float.
        if describe_type(expected) != describe_type(got) or isinstance(got, Foreign) or isinstance(expected, Foreign):
            reason = f"{subject} is {describe_type(got)}, but it must be {describe_type(expected)}."
            return Difference(reason, f"gives {describe_type(got)} for {describe_type(expected)}")
        if isinstance(expected, Object):
            self._queue_attributes(expected, got, path)
            return None
        if isinstance(expected, dict):
            return self._compare_dicts(expected, got, declared, path)
        if isinstance(expected, set | frozenset):
            return self._compare_members(expected, got, declared, path)
        if isinstance(expected, list | tuple):
            return self._compare_sequences(expected, got, declared, path)
        is_equal = expected == got
        if isinstance(expected, float):
            is_equal = self._tolerance.accepts(expected, got) or (math.isnan(expected) and math.isnan(got))
        return None if is_equal else _scalar_difference(expected, got, subject if path else "")

    def _queue_attributes(self, expected: Object, got: Object, path: str) -> None:
        """Queue the attributes of two objects for comparing, unless this pair has been queued before."""
        if (expected, got) in self._assumed_equal:
            return
        self._assumed_equal[expected, got] = None
        types = self._api.attributes_of(class_of(expected))
        for name, value in attributes_of(expected).items():
            if self._deep or not types[name].classes:
                self._pending.append((value, attributes_of(got)[name], types[name], _extend_path(path, f".{name}")))

    def _compare_dicts(
        self, expected: dict[Any, Any], got: dict[Any, Any], declared: ValueType, path: str
    ) -> Difference | None:
        """Describe the first difference between two dicts: in their keys, or else in a value."""
        if found := self._compare_members(expected, got, declared, path):
            return found
        item_type = declared.items[1] if declared.items else ANY
        for key, item in expected.items():
            if found := self._compare(item, got[key], item_type, f"{path}[{show(key, 40)}]"):
                return found
        return None

    def _compare_sequences(self, expected: Any, got: Any, declared: ValueType, path: str) -> Difference | None:
        """Describe the first difference between two lists or tuples: in length, in order or in an item."""
        subject = _describe_path(self._name, path)
        if len(expected) != len(got):
            mistake = "too few items" if len(got) < len(expected) else "too many items"
            return Difference(
                f"{subject} has {pluralize(len(got), 'item')}, but it must have {len(expected):,}.", mistake
            )
        for index, (one, other) in enumerate(zip(expected, got, strict=True)):
            item_type = declared.item(index) if declared.items else ANY
            if found := self._compare(one, other, item_type, f"{path}[{index}]"):
                if not declared.classes and repr(expected[::-1]) == repr(got):
                    return Difference(f"{subject} has the right items in reverse order.", "the order is reversed")
                return found
        return None

    def _is_equal(self, expected: Any, got: Any, declared: ValueType) -> bool:
        """Return whether two values are equal, by a nested comparison that leaves no assumptions behind if it fails."""
        known = len(self._assumed_equal)
        inner = _Comparison(self._tolerance, self._api, self._name, self._assumed_equal, self._deep)
        if not inner.run(expected, got, declared):
            return True
        while len(self._assumed_equal) > known:
            self._assumed_equal.popitem()
        return False

    def _compare_members(
        self, expected: Collection[Any], got: Collection[Any], declared: ValueType, path: str
    ) -> Difference | None:
        """Describe the members of a set, or the keys of a dict, that are missing or extra; None if none is."""
        member_type = declared.items[0] if declared.items else ANY
        # Python takes 1 for True, so equal members are compared again. Objects are left for pairing.
        by_hash = {} if member_type.classes else {member: member for member in got}
        missing = [
            one
            for one in sorted_members(expected)
            if one not in by_hash or not self._is_equal(one, by_hash[one], member_type)
        ]
        matched = set(expected) - set(missing)
        extra = [other for other in sorted_members(got) if other not in matched]
        # Floats within the tolerance, and objects, are equal without having the same hash.
        can_pair = member_type.classes or len(missing) == len(extra) <= _MAX_PAIRED
        if can_pair and not isinstance(expected, dict):
            inner_path = _extend_path(path, " (a member)")
            missing = [one for one in missing if not self._remove_equal(one, extra, member_type, inner_path)]
        return _membership_difference(expected, missing, extra, _describe_path(self._name, path))

    def _remove_equal(self, one: Any, others: list[Any], declared: ValueType, path: str) -> bool:
        """Remove a member that equals `one` from `others`, and return whether there was one.

        If only one is equal apart from the objects that it holds, it is taken, and comparing those is queued.
        """
        indexes = list(range(min(len(others), _MAX_PAIRED)))
        attributes = [each for name in declared.classes for each in self._api.attributes_of(name).values()]
        if self._deep and any(each.classes for each in attributes):
            shallow = partial(_Comparison, self._tolerance, self._api, self._name, deep=False)
            indexes = [index for index in indexes if not shallow({}).run(one, others[index], declared)]
            if len(indexes) == 1 and len(others) <= _MAX_PAIRED:  # With no choice to make, it needs no recursion.
                self._pending.append((one, others.pop(indexes[0]), declared, path))
                return True
        for index in indexes:
            if self._is_equal(one, others[index], declared):
                del others[index]
                return True
        return False


def _as_float(number: float) -> float:
    """Convert a number to a float. An int that is too large becomes the infinity of its sign."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _describe_path(name: str, path: str) -> str:
    """Name a part of a value at the start of a message, like `result[2]`, or "The result" for the whole."""
    return f"{name}{path}" if path or name != "result" else "The result"


def _extend_path(path: str, step: str) -> str:
    """Append a step, like `.next`, to a path. The middle of a long path is replaced by an ellipsis."""
    path += step
    return path if len(path) <= 90 else f"{path[:20]}…{path[-60:]}"


def _scalar_difference(expected: object, got: object, subject: str) -> Difference:
    """Describe two unequal scalars. Without a `subject`, the values are not repeated, as the feedback shows them."""
    reason = f"{subject} is {show(got, 80)}, but it must be {show(expected, 80)}." if subject else ""
    found = Difference(reason, f"gives {got} for {expected}" if isinstance(expected, bool) else WRONG_VALUE)
    if not isinstance(expected, str) or not isinstance(got, str):
        return found
    if near := describe_near_miss(expected, got):
        found = Difference(f"{reason} The difference is only {near}.".lstrip(), f"text differs {near}", True)
    return with_code_points(found, expected, got)


def _membership_difference(expected: object, missing: list[Any], extra: list[Any], subject: str) -> Difference | None:
    """Describe the missing and the extra members of a set, or keys of a dict; None if there are none."""
    if not missing and not extra:
        return None
    noun = "key" if isinstance(expected, dict) else "member"
    lacks = f"is missing the {_list_values(noun, missing)}"
    has = f"has the {_list_values(noun, extra)}, which it must not have"
    if missing and extra:
        return Difference(f"{subject} {lacks}, and {has}.", f"has wrong {noun}s")
    if extra:
        return Difference(f"{subject} {has}.", f"has extra {noun}s")
    if isinstance(expected, dict) and all(expected[key] in (set(), [], {}) for key in missing):
        empty = type(expected[missing[0]]).__name__
        return Difference(f"{subject} {lacks}. A key stays even if its {empty} is empty.", f"drops empty {empty}s")
    return Difference(f"{subject} {lacks}.", f"is missing {noun}s")


def _list_values(noun: str, values: list[Any]) -> str:
    """Return a phrase like `key "a"` or `keys "a", "b"`."""
    shown = show(values, 120).removeprefix("[").removesuffix("]")
    return f"{noun}s {shown}" if len(values) > 1 else f"{noun} {shown}"
