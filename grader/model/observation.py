"""What student code was seen to do. Nothing here says whether that was right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from grader.model.actions import Call, Load
from grader.model.errors import Location
from grader.model.objects import Handle


class Stop(Enum):
    """Why an action ended without a result."""

    TIME = auto()
    WALL = auto()
    MEMORY = auto()
    OUTPUT = auto()
    DISK = auto()
    PROCESSES = auto()
    TOO_LARGE = auto()
    EXITED = auto()
    DIED = auto()
    GARBLED = auto()
    MISSING = auto()
    BAD_ACCESS = auto()  # to memory, or other undefined behaviour, which a tool has noticed
    NO_RECEIVER = auto()  # An earlier step gave no object for this one to use.
    UNREADABLE = auto()  # Reading an object's attributes raised an exception.


_LIMITS = (Stop.TIME, Stop.WALL, Stop.MEMORY, Stop.OUTPUT, Stop.DISK, Stop.PROCESSES)


class Frame(NamedTuple):
    where: Location
    function: str


class Raised(NamedTuple):
    """An exception of student code."""

    names: tuple[str, ...]  # the class, then those that it inherits from
    text: str
    frames: tuple[Frame, ...] = ()  # the student's own, outermost first


@dataclass(frozen=True)
class EarlyExit:
    """The student's code ended the course's test driver with status 0, or may have."""

    frames: tuple[Frame, ...] = ()  # where, if that is known
    doubt: str = ""  # why it cannot be told who ended it; empty if the student's code did


@dataclass(frozen=True, slots=True)
class StepOutcome:
    """How one action ended."""

    returned: Any = None
    kept: Handle | None = None  # the result, if the instance was asked to keep it
    raised: Raised | None = None
    summary: str = ""  # of `raised`, as a traceback ends; only for a statement that was executed
    stop: Stop | None = None
    detail: str = ""  # about `stop`
    stdout: str = ""
    stderr: str = ""
    exit_code: int | None = None
    before: Mapping[str, Any] = field(default_factory=dict)  # arguments that hold earlier results, before the call
    after: Mapping[str, Any] = field(default_factory=dict)  # the arguments that were watched, after the call
    files: Mapping[str, str] = field(default_factory=dict)
    replies: tuple[str, ...] = ()  # a dialogue's `stdout` in pieces: before each typed line, and after the last
    is_waiting: bool = False  # It asked for more than the dialogue types, and was stopped there.
    leak: Raised | None = None  # memory that was never freed, and where it was taken
    early_exit: EarlyExit | None = None
    own_main: tuple[Frame, ...] = ()  # where the student's `main` is, if it ran in place of the driver's

    @property
    def has_result(self) -> bool:
        """Whether the action ended normally: it was not stopped, and raised nothing."""
        return not (self.stop or self.raised)


class Observation(NamedTuple):
    """How all the steps of one case ended, and the time that they took."""

    outcomes: tuple[StepOutcome, ...]  # one for each step that was reached
    cpu_seconds: float = 0.0
    failed_early: Load | Call | None = None  # set when the one outcome is that of loading, or of `setup`
    slept: float = 0.0  # seconds

    @property
    def seconds(self) -> float:
        return self.cpu_seconds + self.slept

    @property
    def is_stuck(self) -> bool:
        """Whether loading the code, or its `setup` function, exceeded a limit."""
        return self.failed_early is not None and self.outcomes[0].stop in _LIMITS


Answer = tuple[StepOutcome | None, ...]  # what the reference did in each step of a case that asks for it
