"""Boggle's rules: the graded part of the reference solution. A board is its letters, row by row."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from math import isqrt

SHORTEST = 3
ONE_FORM = str.maketrans("İΣς", "iσσ")  # Otherwise the first would become two characters, and sigma two letters.
Path = tuple[int, ...]  # of squares


def normalise(text: str) -> str:
    """Lower case, with each accented letter as one character."""
    return unicodedata.normalize("NFC", text.translate(ONE_FORM).lower())


def neighbours(board: str) -> list[list[int]]:
    """For each square, those that touch it."""
    places = [divmod(square, isqrt(len(board))) for square in range(len(board))]
    return [
        [other for other, (r, c) in enumerate(places) if max(abs(r - row), abs(c - column)) == 1]
        for row, column in places
    ]


def find_path(board: str, word: str) -> Path | None:
    """Squares that spell `word`, each touching the one before, and none used twice."""
    touching = neighbours(board)

    def extend(path: Path, choices: Iterable[int]) -> Path | None:
        if len(path) == len(word):
            return path
        fitting = (square for square in choices if board[square] == word[len(path)] and square not in path)
        return next(filter(None, (extend((*path, square), touching[square]) for square in fitting)), None)

    return extend((), range(len(board)))


def is_on_board(board: str, word: str) -> bool:
    return find_path(normalise(board), normalise(word)) is not None


class Trie:
    """Words, stored by their beginnings, so that a search can give up on a path that begins none."""

    def __init__(self) -> None:
        self.children: dict[str, Trie] = defaultdict(Trie)
        self.word: str | None = None  # the one that ends here

    def add(self, word: str) -> None:
        node = self
        for letter in word:
            node = node.children[letter]
        node.word = word


def solve_board(board: str, words: Iterable[str]) -> set[str]:
    """All of `words` that are long enough and on the board."""
    board, trie, found = normalise(board), Trie(), set()
    for word in filter(set(board).issuperset, words):  # Most have a letter that the board lacks.
        trie.add(word)
    touching = neighbours(board)

    def search(node: Trie, path: Path, choices: Iterable[int]) -> None:
        if node.word and len(path) >= SHORTEST:
            found.add(node.word)
        for square in choices:
            if square not in path and board[square] in node.children:
                search(node.children[board[square]], (*path, square), touching[square])

    search(trie, (), range(len(board)))
    return found


def points(word: str) -> int:
    """For a word that is long enough."""
    return {3: 1, 4: 1, 5: 2, 6: 3, 7: 5}.get(len(word), 7)


def classic_points(word: str) -> int:
    """As the board game scores."""
    return 11 if len(word) >= 8 else points(word)


def score_players(
    typed: dict[str, list[str]], solution: Collection[str], worth: Callable[[str], int] = points
) -> dict[str, int]:
    """A word scores once, and only if nobody else has it."""
    words = {player: set(map(normalise, own)) for player, own in typed.items()}
    finders = Counter(word for own in words.values() for word in own)
    return {
        player: sum(worth(word) for word in own if word in solution and finders[word] == 1)
        for player, own in words.items()
    }
