format: 1
title: Word ladders
entry: {python: main.py, java: assignment3.Main}
files: [data/five_letter_words.txt]
limits: {time: 30s, memory: 512MB, output: 1MB}
handin:
  name: [Project3_*.zip, Project3_*.gz, Project3_*.gzip]
  files: [test_plan.pdf, team_plan.pdf]
  layout: {java: src/assignment3/Main.java}
mutant_floor: 95%
allow:
  - {name: The searches work with upper-case words only, cost: 5, using: upper_case_words}
  - {name: The ladders run backwards, cost: 8, using: reversed_ladders}
setup: initialize
api: |
  initialize() -> None
  parse(keyboard: Input) -> list[str]
  getWordLadderDFS(start: str, end: str) -> list[str]
  getWordLadderBFS(start: str, end: str) -> list[str]
  printLadder(ladder: list[str]) -> None
