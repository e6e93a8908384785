"""Where a compiled program went wrong, from the reports of Valgrind, of a sanitizer and of crash.c.

The program could have forged any of them, and would only fail itself by that.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree

from grader.languages.command.compilers import relative
from grader.model.errors import Where
from grader.model.observation import Frame, Outcome, Raised, Stop
from grader.model.text import count

_MOST_FRAMES = 6
_UNSET = "It used a variable, or new memory, that had not been given a value."
_FREED = "It {} memory that had been freed already."
_OUTSIDE = "It {} memory outside an array or a block. Check the index, and the size that you ask for."
_NULL = "It {} memory through a null pointer."
_FOREIGN = "It {} memory that is not its own."
_BAD_FREE = "It freed memory twice, or memory that did not come from `malloc` or `new`."
_MISMATCHED = (
    "It freed memory in the wrong way: `malloc` needs `free`, `new` needs `delete`, and `new[]` needs `delete[]`."
)
_OVERLAP = "It copied memory onto itself. Use `memmove` for that."
_OF_VALGRIND = {
    "InvalidFree": _BAD_FREE,
    "MismatchedFree": _MISMATCHED,
    "UninitCondition": _UNSET,
    "UninitValue": _UNSET,
    "SyscallParam": "It printed or wrote memory that is not its own, or that had not been given a value.",
    "Overlap": _OVERLAP,
    "FishyValue": "It asked for a negative amount of memory.",
}
_OF_SANITIZER = {
    "use-after": _FREED,
    "buffer-": _OUTSIDE,
    "double-free": _BAD_FREE,
    "not malloc": _BAD_FREE,
    "mismatch": _MISMATCHED,
    "overlap": _OVERLAP,
    "stack-overflow": "It overflowed its stack. Look for a recursion that never ends.",
    "address 0x000000000": _NULL,
    "FPE": "It divided by zero.",
    "": _FOREIGN,
}
# Blocks that something still points to are the student's to free if they called one of these themselves.
_ALLOCATORS = re.compile(r"malloc|calloc|realloc|operator new|strn?dup|fopen|getline")
_SANITIZER_ERROR = re.compile(r"^==\d+==\s*ERROR: AddressSanitizer:? (.*)((?:\n.+)*)", re.MULTILINE)
_SANITIZER_FRAME = re.compile(r"#\d+ 0x\w+ in (.+) (\S+?):(\d+)(?::\d+)?$", re.MULTILINE)


def with_valgrinds_report(outcome: Outcome, report: str, own: Collection[str]) -> Outcome:
    """The first bad access, or else the largest leak. `own` are the student's files."""
    leaks = []
    for error in _errors(report):
        kind = error.findtext("kind", "")
        frames = _own_frames(map(_place, _stack(error)), own)
        if not kind.startswith("Leak_"):
            return _with_bad_access(outcome, _OF_VALGRIND.get(kind) or _bad_access(kind, error), frames)
        if kind in ("Leak_DefinitelyLost", "Leak_IndirectlyLost") or _is_own_block(error, own):
            size = error.findtext("xwhat/leakedbytes", "")
            leaks.append((int(size) if size.isdecimal() and len(size) < 20 else 0, kind, frames))
    if leaks:
        # The size of a block that is lost includes those that only it leads to.
        total = sum(size for size, kind, _ in leaks if kind != "Leak_IndirectlyLost")
        reason = f"It never freed {count(total, 'byte')} of memory. The largest part was taken here:"
        return replace(outcome, leak=Raised(("leak",), reason, max(leaks)[2]))
    if "<state>FINISHED</state>" not in report and outcome.exit_code is not None:
        return _with_bad_access(
            outcome, "It ended before its memory could be checked. End it with `return` or `exit`.", ()
        )
    return outcome


def with_sanitizers_report(outcome: Outcome, own: Collection[str]) -> Outcome:
    found = _SANITIZER_ERROR.search(outcome.stderr or outcome.stdout) if outcome.exit_code else None
    if not found:
        return outcome
    sentence = next(sentence for sign, sentence in _OF_SANITIZER.items() if sign in found[1])
    verb = "wrote to" if "WRITE" in found[2] else "read"
    frames = _own_frames(((file, line, name) for name, file, line in _SANITIZER_FRAME.findall(found[2])), own)
    return _with_bad_access(outcome, sentence.format(verb), frames)


def frames_of_crash(report: str, own: Collection[str]) -> tuple[Frame, ...]:
    """`report` is what `addr2line` prints: each function on a line, with its place on the next."""
    places = re.findall(r"^(.*)\n(.*):(\d{1,9})", report, re.MULTILINE)
    return _own_frames(((file, line, name) for name, file, line in places), own)


def _with_bad_access(outcome: Outcome, sentence: str, frames: tuple[Frame, ...]) -> Outcome:
    return replace(outcome, stop=Stop.BAD_ACCESS, detail=sentence, raised=Raised(("bad access",), "", frames))


def _errors(report: str) -> Iterator[ElementTree.Element]:
    """One by one, as the report of a program that was stopped has no end."""
    for piece in report.split("<error>")[1:]:
        with suppress(ElementTree.ParseError):
            yield ElementTree.fromstring(f"<error>{piece.partition('</error>')[0]}</error>")


def _stack(error: ElementTree.Element) -> list[ElementTree.Element]:
    """The frames of the first stack, the innermost first."""
    return error.findall("stack[1]/frame")


def _place(frame: ElementTree.Element) -> tuple[str, str, str]:
    return (
        f"{frame.findtext('dir', '')}/{frame.findtext('file', '')}",
        frame.findtext("line", ""),
        frame.findtext("fn", ""),
    )


def _bad_access(kind: str, error: ElementTree.Element) -> str:
    verb = "wrote to" if kind == "InvalidWrite" else "read"
    address = error.findtext("auxwhat", "")
    if re.search(r"inside a block of size \S+ free'd", address):
        return _FREED.format(verb)
    if re.search(r"(after|before|inside) a block", address):
        return _OUTSIDE.format(verb)
    return (_NULL if re.match(r"Address 0x\w{1,3} ", address) else _FOREIGN).format(verb)


def _is_own_block(error: ElementTree.Element, own: Collection[str]) -> bool:
    """Libraries keep some blocks to the end."""
    called = ""
    for file, _, function in map(_place, _stack(error)):
        if relative(file) in own:
            return bool(_ALLOCATORS.search(called))
        called = function
    return False


def _own_frames(places: Iterable[tuple[str, str, str]], own: Collection[str]) -> tuple[Frame, ...]:
    """`places` have a file, a line and a function, the innermost first. The frames have the outermost first."""
    frames = [
        Frame(Where(relative(file), int(line)), function.partition("(")[0][:100])
        for file, line, function in places
        if relative(file) in own and line.isdecimal() and len(line) < 10
    ]
    return tuple(dict.fromkeys(frames))[:_MOST_FRAMES][::-1]
