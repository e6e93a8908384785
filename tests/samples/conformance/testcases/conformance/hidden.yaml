- group: passed
  points: 1
  tests:
    - {name: all is well after the accidents, call: count, returns: 1}
