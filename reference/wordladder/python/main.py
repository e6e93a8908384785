"""Word ladders, the reference solution. Name: the course staff. EID: ref000."""

import argparse
import os
import sys
from collections import defaultdict, deque
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import TextIO

QUIT = "/quit"

# Words that differ in one place share a pattern: "stone" and "store" are both under "sto_e".
wordsByPattern: dict[str, list[str]] = defaultdict(list)


def makeDictionary() -> set[str]:
    """The words of five_letter_words.txt, in upper case."""
    path = Path("five_letter_words.txt")
    if not path.exists():
        path = os.environ.get("GRADER_DATA", ".") / path  # `grader play` says where its own copy is.
    try:
        return set(path.read_text(encoding="utf-8-sig").upper().split())
    except OSError as error:
        sys.exit(f"Cannot read the dictionary {path}: {error.strerror}.")


def patterns(word: str) -> list[str]:
    return [word[:index] + "_" + word[index + 1 :] for index in range(len(word))]


def initialize() -> None:
    """Index the dictionary. Searches only read the index, so none depends on an earlier one."""
    wordsByPattern.clear()
    neighbours.cache_clear()
    for word in sorted(word.lower() for word in makeDictionary()):
        for pattern in patterns(word):
            wordsByPattern[pattern].append(word)


@cache
def neighbours(word: str) -> list[str]:
    """The dictionary's words that are one letter away."""
    return [other for pattern in patterns(word) for other in wordsByPattern.get(pattern, []) if other != word]


def readWord(keyboard: TextIO) -> str:
    """The next word, in lower case. The end of the input counts as /quit."""
    word = ""
    while character := keyboard.read(1):
        if not character.isspace():
            word += character
        elif word:
            break
    return word.lower() or QUIT


def parse(keyboard: TextIO) -> list[str]:
    """The start and end words of the next command, or an empty list for /quit."""
    start = readWord(keyboard)
    if start == QUIT:
        return []
    end = readWord(keyboard)
    return [] if end == QUIT else [start, end]


def getWordLadderBFS(start: str, end: str) -> list[str]:
    """A shortest ladder, or [start, end] if there is none. Words are visited in the order of their distance."""
    cameFrom = {start: start}
    queue = deque([start])
    while queue and end not in cameFrom:
        word = queue.popleft()
        for other in neighbours(word):
            if other not in cameFrom:
                cameFrom[other] = word
                queue.append(other)
    if end not in cameFrom:
        return [start, end]
    ladder = [end]
    while ladder[-1] != start:
        ladder.append(cameFrom[ladder[-1]])
    return ladder[::-1]


def getWordLadderDFS(start: str, end: str) -> list[str]:
    """A ladder, or [start, end] if there is none.

    Left alone, a depth-first search wanders through thousands of words. This one may go only one step deep, then two,
    and so on. The first ladder that it finds is therefore short, and the recursion is no deeper than that ladder is
    long. When going deeper reaches no new word, there is no ladder.
    """
    depths = {start: 0}
    known = limit = 0
    while len(depths) > known:
        known = len(depths)
        limit += 1
        if ladder := descend([start], end, limit, depths, set()):
            return ladder
    return [start, end]


def descend(path: list[str], end: str, limit: int, depths: dict[str, int], visited: set[str]) -> list[str]:
    """Extend `path` to `end` within `limit` steps in all, or return an empty list.

    `depths` has the fewest steps in which each word has been reached. Arriving by a longer way cannot help.
    """
    if path[-1] == end:
        return path
    steps = len(path)
    if steps > limit:
        return []
    for word in neighbours(path[-1]):
        if word not in visited and depths.setdefault(word, steps) == steps:
            visited.add(word)
            if ladder := descend([*path, word], end, limit, depths, visited):
                return ladder
    return []


def printLadder(ladder: list[str]) -> None:
    start, end = ladder[0], ladder[-1]
    if len(ladder) == 2 and not oneApart(start, end):
        print(f"no word ladder can be found between {start} and {end}.")
    else:
        print(f"a {max(len(ladder) - 2, 0)}-rung word ladder exists between {start} and {end}.")
        print(*ladder, sep="\n")


def oneApart(one: str, other: str) -> bool:
    return not set(patterns(one)).isdisjoint(patterns(other))


def answer(keyboard: TextIO) -> None:
    initialize()
    while words := parse(keyboard):
        printLadder(getWordLadderBFS(*words))
        sys.stdout.flush()


def main() -> None:
    """Answer commands from the keyboard or, given two files, from the first into the second."""
    parser = argparse.ArgumentParser(description="Type two five-letter words to get a ladder, or /quit.")
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file of commands, and a file for the answers")
    files = parser.parse_args().files
    if len(files) not in (0, 2):
        parser.error("give two files, or none")
    try:
        if files:
            with open(files[0], encoding="utf-8-sig") as commands, open(files[1], "w") as out, redirect_stdout(out):
                answer(commands)
        else:
            answer(sys.stdin)
    except (OSError, UnicodeError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        print()


if __name__ == "__main__":
    main()
