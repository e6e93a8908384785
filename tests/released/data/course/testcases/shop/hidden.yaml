- group: Totals
  points: 4
  tests:
    - {name: Large, call: total, generate: {using: prices, count: 2, seed: 2, with: {most: 999}}, oracle: reference}
- {group: Depth, bonus: 1, tests: [{call: depth, args: {n: 50}, returns: 50}]}
- {group: Design, points: 8, manual: Small parts.}
