"""Copying the declared attributes of a student's objects out of an instance."""

from collections import deque
from typing import Any

from grader.model.api import Api
from grader.model.objects import Foreign, Handle, Object, attributes_of, class_of
from grader.model.observation import StepOutcome, Stop
from grader.model.values import TypeKind, ValueType
from grader.protocol.instance import Instance

MAX_OBJECTS = 20_000


class AttributeReadError(Exception):
    """Reading an attribute gave no result."""

    def __init__(self, outcome: StepOutcome) -> None:
        self.outcome = outcome


class ObjectCopier:
    """Copies objects out of an instance. They wait in a queue in place of recursion, as they may form a long chain."""

    def __init__(self, instance: Instance, api: Api) -> None:
        self._instance = instance
        self._api = api

    def copy(self, value: Any, declared: ValueType) -> Any:
        """Return `value` with each handle replaced by a copy of its object. Raises `AttributeReadError`."""
        self._heap: list[dict[str, Any]] = []
        self._copies: dict[tuple[int, str], Object] = {}
        self._unread: deque[tuple[Object, Handle]] = deque()
        value = self._convert(value, declared)
        while self._unread:
            copy, handle = self._unread.popleft()
            for name, attribute_type in self._api.attributes_of(class_of(copy)).items():
                attributes_of(copy)[name] = self._convert(self._read_attribute(copy, name, handle), attribute_type)
        return value

    def _read_attribute(self, copy: Object, name: str, handle: Handle) -> Any:
        """Read one attribute of an object from the instance. Raises `AttributeReadError`."""
        attribute = self._api.attributes[f"{class_of(copy)}.{name}"]
        outcome = self._instance.get(attribute, handle)
        if outcome.stop is Stop.MISSING and not outcome.detail:
            detail = f"It gave {handle.description}, which has no attribute `{name}`. Define {attribute}."
            raise AttributeReadError(StepOutcome(stop=Stop.MISSING, detail=detail))
        if not outcome.has_result:
            raise AttributeReadError(outcome)
        return outcome.returned

    def _convert(self, value: Any, declared: ValueType) -> Any:
        """Replace each handle in `value` by a copy, to be filled in later. A value of a wrong type is skipped."""
        declared = declared.required
        match declared.kind, value:
            case _ if not declared.classes:
                return value
            case TypeKind.OBJECT, Handle() if self._api.attributes_of(declared.name):
                return self._copy_object(value, declared.name)
            case TypeKind.OBJECT, Foreign() if not isinstance(value, Handle):
                raise AttributeReadError(StepOutcome(stop=Stop.TOO_LARGE))
            case (TypeKind.LIST, list()) | (TypeKind.SET, set() | frozenset()):
                return type(value)(self._convert(item, declared.items[0]) for item in value)
            case TypeKind.TUPLE, tuple() if declared.open_ended or len(value) == len(declared.items):
                return tuple(self._convert(item, declared.item(index)) for index, item in enumerate(value))
            case TypeKind.DICT, dict():
                key_type, item_type = declared.items
                return {self._convert(key, key_type): self._convert(item, item_type) for key, item in value.items()}
        return value

    def _copy_object(self, handle: Handle, class_name: str) -> Object:
        """Return the one copy of the object behind a handle. A new one is empty, and is queued to be read."""
        key = handle.number, class_name
        if key not in self._copies:
            if len(self._copies) == MAX_OBJECTS:
                raise AttributeReadError(StepOutcome(stop=Stop.TOO_LARGE))
            self._copies[key] = Object(class_name, self._heap)
            self._unread.append((self._copies[key], handle))
        return self._copies[key]
