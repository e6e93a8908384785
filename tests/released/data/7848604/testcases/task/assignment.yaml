format: 1
title: Task
entry: {python: main.py}
api: |
  f(n: int) -> int
due: 2024-03-01T22:00:00Z
late: {penalty: 2}
attempts: {most: 1, counts: last}
