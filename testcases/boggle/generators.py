"""Boards, with words that are on them and words that nearly are."""

from functools import cache
from math import isqrt
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Any

COMMON = "aaabcddeeeeefghiiiklllmnnnooopprrrssstttuuwy"


def _touch(one: int, other: int, size: int) -> bool:
    return max(abs(one // size - other // size), abs(one % size - other % size)) == 1


def _walk(rng: Random, size: int, length: int) -> list[int]:
    path = [rng.randrange(size * size)]
    while len(path) < length and (
        free := [s for s in range(size * size) if s not in path and _touch(s, path[-1], size)]
    ):
        path.append(rng.choice(free))
    return path


def _is_there(board: str, word: str) -> bool:
    paths: list[list[int]] = [[]]
    for letter in word:
        squares = [square for square, each in enumerate(board) if each == letter]
        paths = [
            [*p, s] for p in paths for s in squares if s not in p and (not p or _touch(s, p[-1], isqrt(len(board))))
        ]
    return bool(paths)


def path_and_miss(rng: Random, index: int) -> dict[str, str]:
    """All letters differ. The miss comes back to a square, wraps around an edge, or jumps."""
    size = 3 + index // 3 % 3
    board, path = "".join(rng.sample(ascii_lowercase, size * size)), _walk(rng, size, rng.randint(4, size * size))
    edge = size * rng.randrange(1, size)
    wraps = [[edge - 1, edge], [edge, edge - 1], [edge, edge + size - 1], [1, size * size - size + 1]]
    jump = [edge - size, edge - size + 2]
    miss = [[*path[:3], path[1]], wraps[index // 3 % 4], jump][index % 3]
    return {"board": board, "present": "".join(board[s] for s in path), "absent": "".join(board[s] for s in miss)}


def ambiguous_path(rng: Random) -> dict[str, str]:
    while True:
        board = "".join(rng.choices("abcd", k=16))
        present, absent = "".join(board[square] for square in _walk(rng, 4, 11)), "".join(rng.choices("abcd", k=7))
        if not _is_there(board, absent):
            return {"board": board, "present": present, "absent": absent}


@cache
def _short_words(data: Path) -> list[str]:
    return [word for word in (data / "dictionary.txt").read_text(encoding="utf-8").split() if len(word) <= 6]


def board_and_words(rng: Random, index: int, data: Path) -> dict[str, Any]:
    """Words made of the board's letters, and some strings that are surely on it."""
    size = (4, 3, 5, 2, 6)[index % 5]
    board = "".join(rng.choices(COMMON, k=size * size))
    possible = list(filter(set(board).issuperset, _short_words(data)))
    planted = ["".join(board[square] for square in _walk(rng, size, length)) for length in (3, 4, 9, 13)]
    return {
        "board": board,
        "words": sorted({*rng.sample(possible, min(len(possible), 300)), *planted, planted[-1][:-1]}),
    }


def few_letters(rng: Random) -> dict[str, Any]:
    words = {"".join(rng.choices("abc", k=rng.randint(3, 7))) for _ in range(40)}
    return {"board": "".join(rng.sample("aaabbbccc", 9)), "words": sorted(words)}


def is_square(board: str, **others: Any) -> bool:
    texts = [each for value in others.values() for each in (value if isinstance(value, list) else [value])]
    return bool(board) and isqrt(len(board)) ** 2 == len(board) and all(texts)


def players(rng: Random) -> dict[str, Any]:
    words = ["".join(rng.choices(COMMON, k=length)) for length in range(3, 11) for _ in range(2)]
    typed = {name: rng.choices(words, k=rng.randint(3, 8)) for name in ("ann", "bo", "cy", "di")[: rng.randint(2, 4)]}
    return {"typed": typed, "solution": set(rng.sample(words, 13))}
