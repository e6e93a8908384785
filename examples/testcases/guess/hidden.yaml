- group: Bad input
  points: 2
  hint: What is not a number from 1 to 100 is no guess, and does not count.
  tests:
    - argv: ["100"]
      dialogue: [{send: "101"}, {send: "0"}, {send: ""}, {send: "100"}, {expect: {regex: '\b1\b'}}]
      exit_code: 0
