format: 1
title: Sudoku and friends of friends
entry: {python: hw7.py}
cut_at: ignore_rest
limits: {time: 5s}
attempts: {most: 5, counts: last}
mutant_floor: 95%
api: |
  isLegalSudoku(board: list[list[int]]) -> bool
  friendsOfFriends(d: dict[str, set[str]]) -> dict[str, set[str]]
