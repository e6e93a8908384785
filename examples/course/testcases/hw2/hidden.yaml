- group: More texts
  points: 4
  tests:
    - {call: longest_word, args: {text: ""}, returns: ""}
    - {call: longest_word, args: {text: cats and dogs}, returns: cats}
