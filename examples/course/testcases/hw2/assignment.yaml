format: 1
title: The longest word
due: 2026-10-30 22:00
entry: {python: longest.py}
api: |
  longest_word(text: str) -> str
