- group: Adding
  points: 4
  all_or_nothing: true
  tests:
    - {name: A word is copied, argv: [cat], stdout: cat}
    - {name: The words stay in order, argv: [one, two], stdout: one two}
- group: Memory
  points: 2
  all_or_nothing: true
  tests:
    - {name: One word is freed, argv: [dog], stdout: dog, memcheck: true}
    - {name: Three words are freed, argv: [a, b, c], stdout: a b c, memcheck: true}
