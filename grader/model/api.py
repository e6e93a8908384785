"""What an assignment's `api` declares: functions, constructors, methods, attributes and constants."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.model.values import ValueType


class Parameter(NamedTuple):
    name: str
    type: ValueType
    default: str = ""  # as written in `api`; empty if the argument is required

    def __str__(self) -> str:
        declaration = f"{self.name}: {self.type}"
        return f"{declaration} = {self.default}" if self.default else declaration


class Signature(NamedTuple):
    name: str  # `parse`, `Stack` or `Stack.push`
    parameters: tuple[Parameter, ...]
    returns: ValueType
    constructs: bool = False
    module: str = ""  # empty for the entry

    @property
    def types(self) -> dict[str, ValueType]:
        """The type of each parameter, by name."""
        return {parameter.name: parameter.type for parameter in self.parameters}

    def __str__(self) -> str:
        declaration = f"{self.name}({', '.join(map(str, self.parameters))})"
        return declaration if self.constructs else f"{declaration} -> {self.returns}"


class Attribute(NamedTuple):
    name: str  # `Jar.size`, or `LIMIT` for a constant
    type: ValueType
    module: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.type}"


class Api(NamedTuple):
    """All the declarations, keyed by the names that cases use, like `area`, `Jar.size` or `prices.total`."""

    functions: Mapping[str, Signature] = {}
    attributes: Mapping[str, Attribute] = {}

    def __bool__(self) -> bool:
        return bool(self.functions or self.attributes)

    @property
    def members(self) -> dict[str, Signature | Attribute]:
        return {**self.functions, **self.attributes}

    @property
    def modules(self) -> list[str]:
        """The modules other than the entry in which something is declared."""
        return sorted({member.module for member in self.members.values()} - {""})

    @property
    def entry_names(self) -> list[str]:
        """The qualified names of what is declared in the entry."""
        return [member.name for member in self.members.values() if not member.module]

    def attributes_of(self, class_name: str) -> Mapping[str, ValueType]:
        """Return the types of a class's declared attributes, keyed by their unqualified names."""
        own = [each for each in self.attributes.values() if each.name.rpartition(".")[0] == class_name]
        return {bare_name(each.name): each.type for each in own}


NO_API = Api()


def bare_name(qualified: str) -> str:
    """Strip the class or module from a dotted name: `Stack.push` gives `push`."""
    return qualified.rpartition(".")[2]
