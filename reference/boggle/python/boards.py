"""Word lists, and the boards that are drawn from them."""

import codecs
import math
import os
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

from rules import SHORTEST, neighbours, normalise

DEFAULT = "dictionary.txt"


class GameError(Exception):
    """Something for the player to read."""


def is_letters(text: str) -> bool:
    return text.isalpha() or all(unicodedata.category(character)[0] in "LM" for character in text)


def load_words(path: Path | None) -> list[str]:
    """In any language and any usual encoding. Words with hyphens, digits or apostrophes are left out."""
    if path is None:  # `grader play` says where its own copy is.
        path = Path(DEFAULT) if Path(DEFAULT).exists() else Path(os.environ.get("GRADER_DATA", ""), DEFAULT)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise GameError(f"Cannot read the dictionary {path}: {error.strerror}.") from None
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    words = [word for word in normalise(text).split() if len(word) >= SHORTEST and is_letters(word)]
    if not words:
        raise GameError(f"The dictionary {path} has no word of {SHORTEST} letters or more.")
    return words


def read_board(text: str) -> str:
    board = normalise("".join(text.split()))
    if not is_letters(board):
        raise GameError("A board holds letters only.")
    if not board or math.isqrt(len(board)) ** 2 != len(board):
        raise GameError(f"A board must be square, with 9, 16 or 25 letters, say. This one has {len(board)}.")
    return board


def grid(board: str) -> str:
    size = math.isqrt(len(board))
    rule = "+---" * size + "+"
    rows = (f"| {' | '.join(board[start : start + size])} |\n{rule}" for start in range(0, len(board), size))
    return "\n".join([rule, *rows])


class Ngrams:
    """How often each letter, and each pair of letters side by side, occurs in a word list."""

    def __init__(self, words: list[str]) -> None:
        sample = words[:: len(words) // 20_000 + 1]
        self.letters = Counter("".join(sample))
        self.pairs = Counter(pair for word in sample for pair in pairwise(word))
        self._scale = self.letters.total() ** 2 / (2 * self.pairs.total())

    def affinity(self, one: str, other: str) -> float:
        """Above 1 if the two are neighbours in words more often than chance would have it."""
        together = self.pairs[one, other] + self.pairs[other, one] + 1
        return self._scale * together / (self.letters[one] * self.letters[other])

    def draw(self, size: int, rng: Random) -> str:
        """Each letter is as likely as it is common, and as it suits the letters that are around it already."""
        alphabet, board = sorted(self.letters), ""
        for touching in neighbours(" " * size * size):
            around = [board[square] for square in touching if square < len(board)]
            fits = (math.sqrt(math.prod(self.affinity(letter, other) for other in around)) for letter in alphabet)
            board += rng.choices(
                alphabet, [self.letters[letter] * fit for letter, fit in zip(alphabet, fits, strict=True)]
            )[0]
        return board
