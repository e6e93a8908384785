format: 1
title: Adding up
entry: {python: main.py}
limits: {time: 2s}
api: |
  sumOfPositives(numbers: list[int]) -> int
