"""Homework 7, the reference solution. Name: the course staff. Id: staff."""

from math import isqrt

Board = list[list[int]]
Cell = tuple[int, int]


def regions(size: int) -> list[list[Cell]]:
    """The cells of every row, every column and every block of a board."""
    n = isqrt(size)
    rows = [[(row, col) for col in range(size)] for row in range(size)]
    cols = [[(row, col) for row in range(size)] for col in range(size)]
    corners = [(top, left) for top in range(0, size, n) for left in range(0, size, n)]
    blocks = [[(top + row, left + col) for row in range(n) for col in range(n)] for top, left in corners]
    return rows + cols + blocks


def areLegalValues(values: list[int]) -> bool:
    """Whether one row, column or block has only numbers in range, none of them twice."""
    numbers = [value for value in values if value != 0]
    return all(1 <= number <= len(values) for number in numbers) and len(set(numbers)) == len(numbers)


def isLegalSudoku(board: Board) -> bool:
    return all(areLegalValues([board[row][col] for row, col in region]) for region in regions(len(board)))


def friendsOfFriends(d: dict[str, set[str]]) -> dict[str, set[str]]:
    result = {}
    for person, friends in d.items():
        twoStepsAway = {other for friend in friends for other in d[friend]}
        result[person] = twoStepsAway - friends - {person}
    return result


# ignore_rest: the autograder does not read what is below this line.
