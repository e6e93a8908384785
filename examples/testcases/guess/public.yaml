- group: A game
  points: 4
  tests:
    - name: Two wrong guesses, then the right one
      argv: ["42"]
      dialogue:
        - expect: {contains: guess, ignore_case: true}
        - send: "50"
        - expect: {contains: lower, ignore_case: true}
        - send: "7"
        - expect: {contains: higher, ignore_case: true}
        - send: "42"
        - expect: {regex: '\b3\b'}
      exit_code: 0
- group: Bad input
  points: 2
  tests:
    - name: It asks again after a word
      argv: ["42"]
      dialogue: [{send: cat}, {expect: {contains: 1 to 100}}, {waits: true}]
