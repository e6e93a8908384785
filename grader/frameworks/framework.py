"""What a language provides to run tests that are written in its own framework."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from grader.model.observation import StepOutcome

if TYPE_CHECKING:  # Most assignments have no suite, and start sooner without it.
    from grader.model.suites import CollectedSuite, Test, TestOutcome


class SuiteRun(ABC):
    """One suite and the code that it tests, on one slot."""

    @abstractmethod
    def collect(self) -> "CollectedSuite": ...

    @abstractmethod
    def run(self, test: "Test") -> "TestOutcome":
        """Run a test on a fresh instance of the code. No test leaves anything behind for the next.

        The earlier tests that `test.after` names run first. Whether they pass does not matter.
        """

    def audit(self, test: "Test") -> "TestOutcome | None":
        """Check a test that has earned points in a way that the code cannot forge. None if there is no such way."""
        return None

    @abstractmethod
    def close(self) -> None: ...


class StandIns(ABC):
    """Objects in this process that stand in for those of an instance."""

    @abstractmethod
    def member(self, module: str, name: str) -> Any:
        """What `api` calls `name` in `module`. With no name it is that module, and with neither the entry."""

    @abstractmethod
    def is_stand_in(self, value: object) -> bool: ...


class Listener(ABC):
    """What stand-ins ask of whoever uses them."""

    @abstractmethod
    def attribute(self, classes: Sequence[str], name: str, find: Callable[[], Any]) -> Any:
        """What to give for an attribute of an object of these classes. `find` asks the instance for it."""

    @abstractmethod
    def explain(self, outcome: StepOutcome) -> str:
        """A note for an exception that the code has raised."""

    @abstractmethod
    def fail(self, outcome: StepOutcome) -> NoReturn: ...
