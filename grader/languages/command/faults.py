"""What to say about a compiled program's fault, and which of the student's lines to show, whichever tool found it.

The program could have forged any tool's report, and would only fail itself by that.
"""

import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from grader.languages.command.compilers import strip_working_folder
from grader.model.errors import Location
from grader.model.observation import Frame, Raised, StepOutcome, Stop

UNSET = "It used a variable, or new memory, that had not been given a value."
FREED = "It {} memory that had been freed already."
OUTSIDE = "It {} memory outside an array or a block. Check the index, and the size that you ask for."
NULL = "It {} memory through a null pointer."
FOREIGN = "It {} memory that is not its own."
BAD_FREE = "It freed memory twice, or memory that did not come from `malloc` or `new`."
MISMATCHED = (
    "It freed memory in the wrong way: `malloc` needs `free`, `new` needs `delete`, and `new[]` needs `delete[]`."
)
OVERLAP = "It copied memory onto itself. Use `memmove` for that."
BAD_SIZE = "It asked for a negative amount of memory, or for far too much."
MAX_REPORT = 8 * 2**20  # bytes of any tool's report that are read
_MAX_FRAMES = 6


class SourceLine(NamedTuple):
    file: str  # from the working folder, if it lies there
    line: int
    function: str


def parse_source_line(file: str, line: str, function: str) -> SourceLine:
    """Convert the texts of one frame in a tool's report. An unknown line becomes 0."""
    number = int(line) if line.isdecimal() and len(line) < 10 else 0
    return SourceLine(posixpath.normpath(strip_working_folder(file)), number, function.partition("(")[0][:100])


def parse_addr2line(report: str) -> list[SourceLine]:
    """Parse what `addr2line` prints: each function on a line, with its place on the next."""
    found = re.findall(r"^(.*)\n(.*):(\d+|\?)", report, re.MULTILINE)
    return [parse_source_line(file, line, function) for function, file, line in found]


def own_frames(places: Iterable[SourceLine], own: Collection[str]) -> tuple[Frame, ...]:
    """Return the frames among `places` that lie in the student's files `own`, reversed to be outermost first."""
    frames = [Frame(Location(each.file, each.line), each.function) for each in places if each.file in own and each.line]
    return tuple(dict.fromkeys(frames))[:_MAX_FRAMES][::-1]


def with_fault(outcome: StepOutcome, sentence: str, frames: tuple[Frame, ...]) -> StepOutcome:
    """Return the outcome as a bad memory access, which `sentence` describes and `frames` locate."""
    return replace(outcome, stop=Stop.BAD_ACCESS, detail=sentence, raised=Raised(("bad access",), "", frames))
