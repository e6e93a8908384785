"""What is recorded while a JUnit suite is collected on the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.suites import ReferenceInfo


class ExpectedUse(NamedTuple):
    """A class of the reference, or a member of one, that a line of the suite uses."""

    owner: str
    member: str  # empty for the class itself
    declaration: str  # as one would write it


ExpectedUses = dict[str, list[ExpectedUse]]  # by the location of the line


@dataclass(frozen=True)
class JUnitInfo(ReferenceInfo):
    roots: list[str] = field(default_factory=list)  # the classes of the code that the suite names
    wanted: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)  # `expected_uses`, as JSON has them
    helpers: list[str] = field(default_factory=list)  # the suite's classes that have no tests
    order: list[list[str]] = field(default_factory=list)  # each test's id and address, in JUnit's order
    stateful: list[str] = field(default_factory=list)  # the reference's classes with fields that the suite names
    libraries: list[str] = field(default_factory=list)  # that the reference uses, and the screening therefore allows

    def expected_uses(self) -> ExpectedUses:
        """Return what each line of the suite uses of the reference. Old bundles have longer rows."""
        return {line: [ExpectedUse(*row[:3]) for row in rows] for line, rows in self.wanted.items()}
