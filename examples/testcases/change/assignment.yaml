format: 1
title: Giving change
entry: {python: change.py}
limits: {time: 2s}
api: |
  change(amount: int) -> list[int]
