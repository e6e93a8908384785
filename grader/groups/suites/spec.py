"""The parsed content of a `suite` group, and the description of one of its cases."""

from dataclasses import dataclass
from typing import NamedTuple

from grader.frameworks.framework import Framework
from grader.model.suites import Suite, Test


@dataclass(frozen=True)
class SuiteConfig:
    paths: tuple[str, ...]  # of the test files; none in a student bundle, which has them listed
    select: str
    same_process: bool  # Passes are not audited.
    framework: Framework


class SuiteTest(NamedTuple):
    suite: Suite
    test: Test
