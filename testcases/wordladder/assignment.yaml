format: 1
title: Word ladders
entry: {python: main.py, java: assignment3.Main}
files: [data/five_letter_words.txt]
limits: {time: 30s, memory: 512MB, output: 1MB}
setup: initialize
api: |
  initialize() -> None
  parse(keyboard: Input) -> list[str]
  getWordLadderDFS(start: str, end: str) -> list[str]
  getWordLadderBFS(start: str, end: str) -> list[str]
  printLadder(ladder: list[str]) -> None
