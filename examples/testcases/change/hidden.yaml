- group: Any amount
  points: 6
  tests:
    - {call: change, generate: {using: some_amount, count: 20, seed: 1}, check: adds_up}
