"""Programs that were built with `-fsanitize`, and what their reports say."""

import re
from collections.abc import Collection

from grader.languages.command import faults
from grader.model.observation import StepOutcome
from grader.model.text import clip, without_escapes

ENVIRONMENT = {
    # LeakSanitizer needs ptrace, which the sandbox refuses. The grader's preloaded libraries replace no allocator.
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
    "UBSAN_OPTIONS": "print_stacktrace=1:halt_on_error=1",
}
_REPORT = re.compile(r"(?:==\d+==\s*(?:ERROR|WARNING): |WARNING: (?=Thread))(?!Leak)\w+Sanitizer:? (.*)((?:\n.+)*)")
# An interpreter may word its own errors alike, but names no file of C and prints no stack.
_UBSAN_REPORT = re.compile(
    r"(?:\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx)(?::\d+){1,2}|:\d+(?=: runtime error: .*\n(?:.+\n){0,5} +#0 ))"
    r": runtime error: (.*)((?:\n.+)*)"
)
_FRAME = re.compile(r"#\d+ (?:0x\w+ in )?(.+) (\S+?):(\d+)(?::\d+)?(?: \(\S+\))*$", re.MULTILINE)
_DANGLING = "It {} a local variable that no longer exists. Do not keep a pointer to one after its block has ended."
_UNDEFINED = "It did something whose result the language leaves undefined: {}."
_DIVIDED = "It divided by zero."
# By how the headline starts.
_SENTENCES = {
    r"heap-use-after-free": faults.FREED,
    r"stack-use-after-(scope|return)": _DANGLING,
    r"[\w-]+-buffer-(over|under)flow|container-overflow": faults.OUTSIDE,
    r"attempting (double-free|free on address)": faults.BAD_FREE,
    r"alloc-dealloc-mismatch": faults.MISMATCHED,
    r"new-delete-type-mismatch": (
        "It deleted an object through a pointer of another type. If that is a base class, give it a virtual destructor."
    ),
    r"mem\w+-param-overlap": faults.OVERLAP,
    r"str\w+-param-overlap": "It copied a string onto itself. Use `memmove` for that.",
    r"requested allocation size|\w+ parameters overflow": faults.BAD_SIZE,
    r"negative-size-param": "It gave a negative size to a function like `memcpy`.",
    r"stack-overflow": "It overflowed its stack. Look for a recursion that never ends.",
    r"SEGV on unknown address 0x0{9}": faults.NULL,
    r"SEGV|BUS|unknown-crash": faults.FOREIGN,
    r"FPE": _DIVIDED,
    r"use-of-uninitialized-value": faults.UNSET,
    r"data race": "Two threads used the same memory at once, and one changed it. Protect it with a lock.",
}
_SENTENCES_OF_UNDEFINED = {
    r"(load of|member access within|reference binding to) null pointer": faults.NULL.format("read"),
    r"store to null pointer": faults.NULL.format("wrote to"),
    r"load of address \w+ with insufficient space": faults.OUTSIDE.format("read"),
    r"store to address \w+ with insufficient space": faults.OUTSIDE.format("wrote to"),
    r"division by zero": _DIVIDED,
}


def has_ubsan(binary: bytes) -> bool:
    return b"__ubsan_handle_" in binary


def replaces_malloc(binary: bytes) -> bool:
    """Return whether a binary has the address, thread, memory or leak sanitizer, each of which has its own `malloc`."""
    return any(b"__%csan_init" % letter in binary for letter in b"atml")


def with_report(outcome: StepOutcome, own: Collection[str], has_ubsan: bool) -> StepOutcome:
    """Add the fault of the first sanitizer report in the output, whatever the exit status, which a script may hide.

    Without `has_ubsan`, a line that says "runtime error" is the program's own.
    """
    for text in map(without_escapes, (outcome.stderr, outcome.stdout)):
        if has_ubsan and (found := _UBSAN_REPORT.search(text)):
            sentence = _matching_sentence(_SENTENCES_OF_UNDEFINED, found[1])
            otherwise = _UNDEFINED
        elif "Sanitizer" in text and (found := _REPORT.search(text)):
            verb = "wrote to" if "write" in found[2].partition("#0")[0].lower() else "read"
            sentence = _matching_sentence(_SENTENCES, found[1]).format(verb)
            otherwise = "A sanitizer stopped it: {}."
        else:
            continue
        places = [faults.parse_source_line(file, line, name) for name, file, line in _FRAME.findall(found[2])]
        sentence = sentence or otherwise.format(_without_addresses(found[1]))
        # UBSan may have had no stack to print.
        if first := re.search(r"([\w./+-]+):(\d+):\d+: runtime error: $", text[: found.start(1)][-300:]):
            places = places or [faults.parse_source_line(first[1], first[2], "")]
        return faults.with_fault(outcome, sentence, faults.own_frames(places, own))
    return outcome


def _matching_sentence(sentences: dict[str, str], text: str) -> str:
    """Return the sentence of the first pattern that matches the start of `text`, or ""."""
    return next((sentence for pattern, sentence in sentences.items() if re.match(pattern, text)), "")


def _without_addresses(text: str) -> str:
    """Return a report's headline without the addresses and process ids that differ from run to run."""
    return clip(re.sub(r" (?:on |at )?(?:address |pc )?0x[0-9a-f]+| \(pid=\d+\)", "", text).strip(), 200)
