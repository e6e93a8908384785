# YOUR NAMES AND EIDS

import sys
from contextlib import redirect_stdout
from typing import TextIO


def initialize() -> None:
    """Called once, before anything else."""


def parse(keyboard: TextIO) -> list[str]:
    """The next command's two words, or an empty list for /quit."""
    raise NotImplementedError("write parse")


def getWordLadderDFS(start: str, end: str) -> list[str]:
    """A ladder found by recursive depth-first search, or [start, end] if there is none."""
    raise NotImplementedError("write getWordLadderDFS")


def getWordLadderBFS(start: str, end: str) -> list[str]:
    """A shortest ladder, found by breadth-first search, or [start, end] if there is none."""
    raise NotImplementedError("write getWordLadderBFS")


def printLadder(ladder: list[str]) -> None:
    raise NotImplementedError("write printLadder")


def answerCommands(keyboard: TextIO) -> None:
    """Print a ladder for each command, until /quit."""
    raise NotImplementedError("write answerCommands")


def makeDictionary() -> set[str]:
    """The words of five_letter_words.txt in the working folder, in upper case."""
    with open("five_letter_words.txt", encoding="utf-8-sig") as file:
        return set(file.read().upper().split())


def main() -> None:
    sys.setrecursionlimit(100_000)  # As in the grader: enough for a search through the whole dictionary.
    initialize()
    if len(sys.argv) == 3:
        with open(sys.argv[1]) as commands, open(sys.argv[2], "w") as output, redirect_stdout(output):
            answerCommands(commands)
    else:
        answerCommands(sys.stdin)


if __name__ == "__main__":
    main()
