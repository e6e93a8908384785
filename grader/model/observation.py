"""What student code was seen to do. Nothing here says whether that was right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from grader.model.errors import Where


class Stop(Enum):
    """Why a step gave no answer."""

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


class Frame(NamedTuple):
    where: Where
    function: str


class Raised(NamedTuple):
    names: tuple[str, ...]  # the class, then those that it inherits from
    text: str
    frames: tuple[Frame, ...] = ()  # the student's own, outermost first


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one step ended."""

    returned: Any = None
    raised: Raised | None = None
    stop: Stop | None = None
    detail: str = ""  # about `stop`
    stdout: str = ""
    stderr: str = ""
    exit_code: int | None = None
    after: Mapping[str, Any] = field(default_factory=dict)  # the arguments that must stay unchanged
    files: Mapping[str, str] = field(default_factory=dict)


class Observation(NamedTuple):
    outcomes: tuple[Outcome, ...]  # one for each step that was reached
    cpu_seconds: float = 0.0
    before: str = ""  # set when the one outcome is that of loading or of `setup`, and says which
