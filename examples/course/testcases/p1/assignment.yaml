format: 1
title: Run-length encoding
due: 2026-12-04 22:00
entry: {python: runs.py}
api: |
  encode(text: str) -> str
