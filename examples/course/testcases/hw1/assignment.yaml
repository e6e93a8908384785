format: 1
title: Counting vowels
due: 2026-09-18 22:00
entry: {python: vowels.py}
api: |
  count_vowels(text: str) -> int
