- group: More texts
  points: 6
  tests:
    - {call: encode, args: {text: abba}, returns: a1b2a1}
    - {call: encode, args: {text: xxxxxxxxxxxx}, returns: x12}
