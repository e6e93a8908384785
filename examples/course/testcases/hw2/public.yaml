- group: Examples
  points: 6
  tests:
    - {call: longest_word, args: {text: a quick fox}, returns: quick}
    - {call: longest_word, args: {text: jump over everything}, returns: everything}
    - {call: longest_word, args: {text: hello}, returns: hello}
