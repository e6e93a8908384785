"""Boards that break exactly one rule, and networks of friends."""

from itertools import combinations
from math import isqrt
from random import Random

Board = list[list[int]]
Network = dict[str, set[str]]
Cell = tuple[int, int]
UNITS = ("row", "column", "block")
NAMES = ("ann", "bo", "cy", "di", "ed", "flo", "gus", "Hal", "Ida", "jo", "kit", "lu", "mo", "nan", "oz")


def _solved(rng: Random, size: int) -> Board:
    n = isqrt(size)
    rows, columns = (
        [n * band + line for band in rng.sample(range(n), n) for line in rng.sample(range(n), n)] for _ in "rc"
    )
    numbers = rng.sample(range(1, size + 1), size)
    return [[numbers[(n * (row % n) + row // n + column) % size] for column in columns] for row in rows]


def _partial(rng: Random, size: int) -> Board:
    filled = rng.uniform(0.2, 0.8)
    return [[number if rng.random() < filled else 0 for number in row] for row in _solved(rng, size)]


def _units_of(cell: Cell, size: int) -> tuple[int, int, int]:
    n = isqrt(size)
    return cell[0], cell[1], cell[0] // n * n + cell[1] // n


def _with_repeat(rng: Random, size: int, unit: str, which: int) -> dict[str, Board]:
    """A legal board, and the same with one more number: a repeat in that unit and in no other."""
    kind, number = UNITS.index(unit), rng.choice([1, size, rng.randint(1, size)])
    cells = [(r, c) for r in range(size) for c in range(size) if _units_of((r, c), size)[kind] == which]
    pairs = [
        (one, other)
        for one, other in combinations(cells, 2)
        if sum(a == b for a, b in zip(_units_of(one, size), _units_of(other, size), strict=True)) == 1
    ]
    at_an_end = [pair for pair in pairs if cells[0] in pair or cells[-1] in pair]
    (row, column), (other_row, other_column) = rng.choice(rng.choice([pairs, at_an_end]))
    legal = [[0 if value == number else value for value in line] for line in _partial(rng, size)]
    legal[row][column] = number
    illegal = [list(line) for line in legal]
    illegal[other_row][other_column] = number
    return {"legal": legal, "illegal": illegal}


def boards(rng: Random, index: int, sizes: list[int]) -> dict[str, Board]:
    size = sizes[index % len(sizes)]
    return _with_repeat(rng, size, UNITS[index % 3], rng.randrange(size))


def one_repeat(rng: Random, index: int, unit: str) -> dict[str, Board]:
    places = [(size, which) for size in (4, 9, 16) for which in range(size)]
    size, which = places[index % len(places)]
    return _with_repeat(rng, size, unit, which)


def one_out_of_range(rng: Random, index: int) -> dict[str, Board]:
    size = (1, 4, 9, 16)[index % 4]
    legal = _partial(rng, size)
    illegal = [list(row) for row in legal]
    row, column = rng.choice([(0, 0), (size - 1, size - 1), (rng.randrange(size), rng.randrange(size))])
    illegal[row][column] = (size + 1, -1, size * size + 1, -size)[index // 4 % 4]
    return {"legal": legal, "illegal": illegal}


def extremes(rng: Random, index: int) -> dict[str, Board]:
    """A solved or an empty board, and a full one that is illegal although its sums are right."""
    size = (4, 9, 16, 25, 9)[index % 5]
    legal = _solved(rng, size) if index < 5 else [[0] * size for _ in range(size)]
    swapped = {1: 2, size: size - 1}
    return {"legal": legal, "illegal": [[swapped.get(number, number) for number in row] for row in _solved(rng, size)]}


def are_boards(**boards: Board) -> bool:
    return all(b and isqrt(len(b)) ** 2 == len(b) and all(len(row) == len(b) for row in b) for b in boards.values())


def friends(rng: Random, people: int, mutual: bool = False, loner: bool = False) -> dict[str, Network]:
    """All but a loner have a friend of a friend, so that dropping empty sets does not fail every case."""
    names = [NAMES[i % len(NAMES)] + str(i // len(NAMES) or "") for i in range(people)]
    sociable = rng.sample(names, people - loner)
    while True:
        links = [(one, other) for one in sociable for other in rng.sample(sociable, rng.randint(2, 3)) if one != other]
        network: Network = {name: set() for name in names}
        for one, other in links + [(other, one) for one, other in links if mutual or rng.random() < 0.3]:
            network[one].add(other)
        if all(any(network[friend] - network[one] - {one} for friend in network[one]) for one in sociable):
            return {"d": network}


def is_network(d: Network) -> bool:
    return all(person not in named and named <= d.keys() for person, named in d.items())
