"""What pytest's runs need: packages, and a record of the suite's import on the reference."""

from dataclasses import dataclass, field

from grader.model.suites import ReferenceInfo

DISTRIBUTIONS = ("pytest", "pytest-timeout")


@dataclass(frozen=True)
class PytestInfo(ReferenceInfo):
    ids: list[str] = field(default_factory=list)  # of the selected tests
    modules: dict[str, list[str]] = field(default_factory=dict)  # as in `SuiteRequest`
    stars: dict[str, dict[str, str]] = field(default_factory=dict)  # as in `ProxySetup`
    uses: list[str] = field(default_factory=list)  # the risky features of proxies that the import needed
