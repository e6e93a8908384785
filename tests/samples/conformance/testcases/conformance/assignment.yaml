format: 1
title: What every language must do alike
entry: {python: main.py, java: Main}
limits: {time: 10s, memory: 128MB, output: 100KB, timeouts: 10}
api: |
  misbehave(how: str) -> list[int]
  echo(value: Any) -> Any
  count() -> int
  total(numbers: list[int]) -> int
  mean(numbers: list[float]) -> float
  initials(words: set[str]) -> dict[str, set[str]]
  firstWord(keyboard: Input) -> str | None
  sortInPlace(numbers: list[int]) -> None
  greet(name: str) -> None
  depth(n: int) -> int
  leaveFile() -> bool
  absent(n: int) -> int
  Stack()
  Stack.push(x: int) -> None
  Stack.pop() -> int
  drain(stack: Stack) -> list[int]
