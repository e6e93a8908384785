"""Checkers for Boggle. Students get this file, so it holds no search: the reference says which words are there."""

from collections import Counter
from collections.abc import Collection
from functools import cache
from math import isqrt
from pathlib import Path

from grader import Fault, Run


def why_not(word: str, board: str, dictionary: Collection[str]) -> str:
    """For a word that the reference did not find."""
    if word != word.lower():
        return "is not in lower case"
    if len(word) < 3:
        return "is too short"
    if word not in dictionary:
        return "is not in the word list"
    for letter, needed in Counter(word).items():
        if needed > board.count(letter):
            return f'needs {"another" if letter in board else "the letter"} "{letter}", which the board does not have'
    places = {
        letter: [divmod(at, isqrt(len(board))) for at, each in enumerate(board) if each == letter] for letter in word
    }
    ends = places[word[0]]
    for length, letter in enumerate(word[1:], 1):
        ends = [(r, c) for r, c in places[letter] if any(max(abs(r - y), abs(c - x)) == 1 for y, x in ends)]
        if not ends:
            return f'breaks off: no "{letter}" touches the end of "{word[:length]}"'
    return "would use a square twice"


def _compare(got: set[str], expected: set[str], board: str, dictionary: Collection[str]) -> Fault | None:
    missing, extra = (sorted(words, key=lambda word: (len(word), word)) for words in (expected - got, got - expected))
    lines = [f"Missing ({len(missing)}): {', '.join(missing[:12])}{', …' * (len(missing) > 12)}"] if missing else []
    if extra:
        lines += [
            f"Extra ({len(extra)}):",
            *(f'  "{word[:40]}" {why_not(word, board.lower(), dictionary)}.' for word in extra[:6]),
        ]
    cause = " and ".join(["misses words"] * bool(missing) + ["has extra words"] * bool(extra))
    return Fault("\n".join(lines), cause) if lines else None


def all_words(run: Run, reference: Run) -> Fault | None:
    return _compare(run.returned, reference.returned, run.args["board"], set(run.args["words"]))


@cache
def _dictionary(data: Path) -> frozenset[str]:
    return frozenset((data / "dictionary.txt").read_text(encoding="utf-8").split())


def printed_words(run: Run, reference: Run) -> Fault | None:
    board, (*above, last) = run.argv[1].lower(), run.stdout.splitlines() or [""]
    expected, got = reference.stdout.splitlines()[-1], {word.strip() for word in last.split(",")} - {""}
    # The words of another dictionary are not at hand, so an extra one is taken to be in it.
    dictionary = got if "--dictionary" in run.argv else _dictionary(run.data)
    if fault := _compare(got, set(expected.split(", ")), board, dictionary):
        return Fault(f"The last line must list the words.\n{fault.reason}", fault.cause)
    if last != expected:
        return Fault(
            'The words are right, but they must be sorted, each once, and joined by ", ".', "wrong order or form"
        )
    rows, size = ["".join(filter(str.isalpha, line)) for line in above], isqrt(len(board))
    if not all(board[start : start + size] in rows for start in range(0, len(board), size)):
        return Fault("The grid must come before the words, in lower case, with each row on a line.", "no grid")
    return None


def explained(run: Run) -> Fault | None:
    if not (run.stdout + run.stderr).strip():
        return Fault("It must say what is wrong.", "no error message")
    return None
