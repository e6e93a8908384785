"""What a language provides to run tests that are written in its own framework."""

from abc import ABC, abstractmethod

from grader.model.suites import Collection, Test, TestOutcome


class SuiteRun(ABC):
    """One suite and the code that it tests, on one lane."""

    @abstractmethod
    def collect(self) -> Collection: ...

    @abstractmethod
    def run(self, test: Test) -> TestOutcome:
        """Run a test on a fresh instance of the code. No test leaves anything behind for the next."""

    @abstractmethod
    def close(self) -> None: ...
