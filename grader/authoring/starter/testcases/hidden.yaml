- group: Random lists
  points: 6
  tests:
    - {call: sumOfPositives, generate: {using: some_numbers, count: 20, seed: 1}, oracle: reference}
