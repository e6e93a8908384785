"""What is recorded while a JUnit suite is collected on the reference."""

from dataclasses import dataclass, field
from typing import Any

from grader.model.suites import ReferenceInfo


@dataclass(frozen=True)
class JUnitInfo(ReferenceInfo):
    roots: list[str] = field(default_factory=list)  # the classes of the code that the suite names
    wanted: dict[str, list[list[Any]]] = field(default_factory=dict)  # what each line of the suite uses of them
    helpers: list[str] = field(default_factory=list)  # the suite's classes that have no tests
    order: list[list[str]] = field(default_factory=list)  # each test's id and address, in JUnit's order
    stateful: list[str] = field(default_factory=list)  # the reference's classes with fields that the suite names
    libraries: list[str] = field(default_factory=list)  # that the reference uses, and the screening therefore allows
