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
DICTIONARY = Path("five_letter_words.txt")

# Words that differ in one place share a pattern: "STONE" and "STORE" are both under "STO_E".
wordsByPattern: dict[str, set[str]] = defaultdict(set)


def makeDictionary() -> set[str]:
    """The words of five_letter_words.txt in the working folder, in upper case."""
    return set(DICTIONARY.read_text(encoding="utf-8-sig").upper().split())


def patterns(word: str) -> list[str]:
    return [word[:index] + "_" + word[index + 1 :] for index in range(len(word))]


def initialize() -> None:
    """Index the dictionary. Searches only read the index, so none depends on an earlier one."""
    for word in makeDictionary():
        for pattern in patterns(word):
            wordsByPattern[pattern].add(word)


@cache
def neighbours(word: str) -> list[str]:
    """The dictionary's words that are one letter away, in lower case."""
    return sorted({other.lower() for pattern in patterns(word.upper()) for other in wordsByPattern[pattern]} - {word})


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
    return [] if start == QUIT else [start, readWord(keyboard)]


def getWordLadderBFS(start: str, end: str) -> list[str]:
    """A shortest ladder, or [start, end] if there is none. Words are visited in the order of their distance."""
    cameFrom = {start: start}
    queue = deque([start])
    while end not in cameFrom:
        if not queue:
            return [start, end]
        word = queue.popleft()
        for other in neighbours(word):
            if other not in cameFrom:
                cameFrom[other] = word
                queue.append(other)
    ladder = [end]
    while ladder[-1] != start:
        ladder.append(cameFrom[ladder[-1]])
    return ladder[::-1]


def getWordLadderDFS(start: str, end: str) -> list[str]:
    """A ladder, or [start, end] if there is none.

    Left alone, a depth-first search wanders through thousands of words. This one is repeated, and each round may enter
    only the words that earlier rounds have seen, so it goes one step deeper each time. The first ladder that it finds
    is therefore short, and the recursion is no deeper than that ladder is long. When a round sees no new word, there
    is no ladder.
    """
    depths: dict[str, int] = {}
    while True:
        known = len(depths)
        if ladder := descend([start], end, depths, set(depths)):
            return ladder
        if len(depths) == known:
            return [start, end]


def descend(path: list[str], end: str, depths: dict[str, int], unvisited: set[str]) -> list[str] | None:
    """Extend `path` to `end` through unvisited words.

    `depths` has the fewest steps in which each word has been seen. Arriving by a longer way cannot help.
    """
    if path[-1] == end:
        return path
    for word in neighbours(path[-1]):
        if depths.setdefault(word, len(path)) == len(path) and word in unvisited:
            unvisited.remove(word)
            if ladder := descend([*path, word], end, depths, unvisited):
                return ladder
    return None


def printLadder(ladder: list[str]) -> None:
    if len(ladder) == 2:
        print(f"no word ladder can be found between {ladder[0]} and {ladder[1]}.")
    else:
        printFound(ladder)


def printFound(ladder: list[str]) -> None:
    print(f"a {len(ladder[1:-1])}-rung word ladder exists between {ladder[0]} and {ladder[-1]}.")
    print(*ladder, sep="\n")


def answer(keyboard: TextIO) -> None:
    if not DICTIONARY.exists():
        os.chdir(os.environ.get("GRADER_DATA", "."))  # `grader play` says where its own copy is.
    initialize()
    while (words := parse(keyboard)) and QUIT not in words:
        start, end = words
        # For neighbours, [start, end] is a real ladder.
        show = printFound if end in neighbours(start) else printLadder
        show(getWordLadderBFS(start, end))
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
