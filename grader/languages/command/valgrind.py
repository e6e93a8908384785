"""Valgrind's command and limits, and what its reports say."""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree

from grader.languages.command import faults
from grader.model.assignment import Limits
from grader.model.errors import GraderError, NotInstalled
from grader.model.observation import Raised, StepOutcome
from grader.model.text import pluralize

REPORTS = "memcheck-"  # starts the names of its files in the scratch folder, two for each process
_OPTIONS = f"""--quiet --vgdb=no --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all --xml=yes
    --xml-file=%q{{HOME}}/{REPORTS}%p.xml --log-file=%q{{HOME}}/{REPORTS}%p.log --child-silent-after-fork=yes
    --num-callers=20"""
# Valgrind starts in a second or so, is some 20 to 30 times slower, and keeps a shadow of all memory.
_TIME_TO_START, _SLOWER, _OWN_MEMORY = 5, 20, 256 * 2**20
_SENTENCES = {
    "InvalidFree": faults.BAD_FREE,
    "MismatchedFree": faults.MISMATCHED,
    "UninitCondition": faults.UNSET,
    "UninitValue": faults.UNSET,
    "SyscallParam": "It printed or wrote memory that is not its own, or that had not been given a value.",
    "Overlap": faults.OVERLAP,
    "FishyValue": faults.BAD_SIZE,
}
_NOT_BEHIND_SCRIPT = (
    "At the level `landlock`, Valgrind cannot check a program that a script starts. "
    "Make the program itself the case's `run`, or grade at the level `namespaces`."
)
_UNCHECKED = "It ended before its memory could be checked. End it with `return` or `exit`."
# Blocks that something still points to are the student's to free if they called one of these themselves.
_ALLOCATORS = re.compile(r"malloc|calloc|realloc|operator new|strn?dup|fopen|getline")


def command() -> tuple[str, ...]:
    """Return Valgrind with its options, to put before a program. Raises `NotInstalled`."""
    found = shutil.which("valgrind")
    if not found:
        raise NotInstalled(
            "This case checks memory with Valgrind, on Linux. On Debian or Ubuntu: apt-get install valgrind."
        )
    return found, *_OPTIONS.split()


def raised_limits(limits: Limits) -> Limits:
    """Return a case's limits with the extra time, memory and disk that Valgrind needs."""
    return limits._replace(
        time=limits.time * _SLOWER + _TIME_TO_START,
        memory=2 * limits.memory + _OWN_MEMORY,
        disk=limits.disk + faults.MAX_REPORT,
    )


def plain_seconds(cpu_seconds: float) -> float:
    """Convert a time under Valgrind to what the case's limit counts."""
    return max(cpu_seconds - _TIME_TO_START, 0) / _SLOWER


def with_reports(outcome: StepOutcome, files: Mapping[str, str], own: Collection[str], is_direct: bool) -> StepOutcome:
    """Add the first bad access, or else the largest leak, of any process. `own` are the student's files.

    With `is_direct`, Valgrind was the case's first process, and no script.
    """
    reports = [text for name, text in files.items() if name.endswith(".xml")]
    is_finished = any("<state>FINISHED</state>" in report for report in reports)
    errors = [error for report in reports for error in _parse_errors(report)]
    logs = "".join(text for name, text in files.items() if name.endswith(".log"))
    output = f"{outcome.stderr or outcome.stdout}{logs}"
    if "valgrind:" in output.lower() and not (errors or is_finished or outcome.stop):
        if not is_direct and "/proc/self/maps" in output:
            raise GraderError(_NOT_BEHIND_SCRIPT)
        raise GraderError(f"Valgrind could not run the program. {output.strip()[:500]}")
    leaks = []
    for error in errors:
        kind = error.findtext("kind", "")
        frames = faults.own_frames(_stack(error), own)
        if not kind.startswith("Leak_"):
            return faults.with_fault(outcome, _SENTENCES.get(kind) or _describe_bad_access(kind, error), frames)
        if kind in ("Leak_DefinitelyLost", "Leak_IndirectlyLost") or _is_own_block(error, own):
            size = error.findtext("xwhat/leakedbytes", "")
            leaks.append((int(size) if size.isdecimal() and len(size) < 20 else 0, kind, frames))
    if leaks:
        # The size of a block that is lost includes those that only it leads to.
        total = sum(size for size, kind, _ in leaks if kind != "Leak_IndirectlyLost")
        reason = f"It never freed {pluralize(total, 'byte')} of memory. The largest part was taken here:"
        return replace(outcome, leak=Raised(("leak",), reason, max(leaks)[2]))
    if (is_direct or reports) and not is_finished and outcome.exit_code is not None:
        return faults.with_fault(outcome, _UNCHECKED, ())
    return outcome


def _parse_errors(report: str) -> Iterator[ElementTree.Element]:
    """Yield the `<error>` elements of Valgrind's XML. They are parsed one by one, as a stopped run's has no end."""
    for piece in report.split("<error>")[1:]:
        with suppress(ElementTree.ParseError):
            yield ElementTree.fromstring(f"<error>{piece.partition('</error>')[0]}</error>")


def _stack(error: ElementTree.Element) -> Iterator[faults.SourceLine]:
    """Yield the frames of an error's first stack, the innermost first."""
    for frame in error.findall("stack[1]/frame"):
        file = f"{frame.findtext('dir', '')}/{frame.findtext('file', '')}"
        yield faults.parse_source_line(file, frame.findtext("line", ""), frame.findtext("fn", ""))


def _describe_bad_access(kind: str, error: ElementTree.Element) -> str:
    """Return the sentence for an invalid read or write, by what Valgrind says of the address."""
    verb = "wrote to" if kind == "InvalidWrite" else "read"
    address = error.findtext("auxwhat", "")
    if re.search(r"inside a block of size \S+ free'd", address):
        return faults.FREED.format(verb)
    if re.search(r"(after|before|inside) a block", address):
        return faults.OUTSIDE.format(verb)
    return (faults.NULL if re.match(r"Address 0x\w{1,3} ", address) else faults.FOREIGN).format(verb)


def _is_own_block(error: ElementTree.Element, own: Collection[str]) -> bool:
    """Return whether the student's code itself allocated a leaked block. Libraries keep some of theirs to the end."""
    called = ""
    for line in _stack(error):
        if line.file in own:
            return bool(_ALLOCATORS.search(called))
        called = line.function
    return False
