"""Values that are not plain data: the student's objects."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Foreign:
    """A result that is no plain data, and so equals nothing."""

    description: str


@dataclass(frozen=True, eq=False)
class Handle(Foreign):
    """Something that lives in an instance, which knows it by its number."""

    number: int


class Object:
    """A copy of the declared attributes of a student's object. A checker reads them as it would the original's.

    Objects that refer to each other share one flat `heap`, so that pickling a long linked list needs no recursion.
    Its own fields have underscores, and it has no public methods, to leave every other name to the attributes.
    """

    __slots__ = ("_class", "_heap", "_index")

    def __init__(self, class_name: str, heap: list[dict[str, Any]]) -> None:
        self._class = class_name
        self._heap = heap
        self._index = len(heap)
        heap.append({})

    def __getattr__(self, name: str) -> Any:
        if name in Object.__slots__ or name.startswith("__"):  # Unpickling asks before the slots are filled.
            raise AttributeError(name)
        if name not in attributes_of(self):
            raise AttributeError(f"`{self._class}.{name}` is not declared in `api`")
        return attributes_of(self)[name]

    def __repr__(self) -> str:
        return f"<{self._class}>"


def class_of(value: Object) -> str:
    """Return the name of the class that `api` declares for an object."""
    return value._class


def attributes_of(value: Object) -> dict[str, Any]:
    """Return the dict that holds an object's attributes. Changing it changes the object."""
    return value._heap[value._index]
