- group: Examples
  points: 4
  tests:
    - {call: sumOfPositives, args: {numbers: [1, 2, 3]}, returns: 6, unchanged: numbers}
    - {call: sumOfPositives, args: {numbers: [5, -2]}, returns: 5, hint: Leave out negative numbers.}
    - {call: sumOfPositives, args: {numbers: []}, returns: 0}
