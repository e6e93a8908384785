- group: Small amounts
  points: 4
  tests:
    - {call: change, args: {amount: 1}, check: adds_up}
    - {call: change, args: {amount: 8}, check: adds_up}
    - {call: change, args: {amount: 13}, check: adds_up}
