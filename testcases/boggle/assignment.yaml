format: 1
title: Boggle
entry: {python: boggle.py}
files: [data/dictionary.txt]
limits: {time: 5s}
mutant_floor: 95%
api: |
  is_on_board(board: str, word: str) -> bool
  solve_board(board: str, words: list[str]) -> set[str]
  score_players(typed: dict[str, list[str]], solution: set[str]) -> dict[str, int]
